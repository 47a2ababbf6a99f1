"""The links between the pages of the manual."""

import re
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self):
        pages = [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]
        links = [(page, link) for page in pages for link in re.findall(r"\]\((?!https:)([^)]+)\)", prose_of(page))]
        self.assertGreater(len(links), 100)
        broken = []
        for page, link in links:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {link}")
        self.assertEqual(broken, [])

    def test_the_readme_lists_every_page(self):
        listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", prose_of(PROJECT / "README.md")))
        self.assertEqual(listed, {page.name for page in PROJECT.glob("docs/*.md")})
