"""scripts/reached-since, in a small repository."""

import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "reached-since"
FILES = {
    ".gitignore": "/build/",
    "README.md": "",
    "src/core/base.hpp": "",
    "src/core/a.hpp": '#if RARE\n#include "core/base.hpp"\n#endif',
    "src/core/a.cpp": '#include "a.hpp"',
    "src/core/b.cpp": "",
    "test/support/base.hpp": "",
    "test/unit/c.cpp": '#include "support/base.hpp"',
    "build/core.cxx": '#include "/anywhere/src/core/a.cpp"',
    "build/unit.cxx": '#include "test/unit/c.cpp"',
}


class ReachedSince(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.units = ["build/core.cxx", str(self.folder / "build/unit.cxx"), str(self.folder / "src/core/b.cpp")]
        for name, text in FILES.items():
            self.write(name, text)
        self.run_here("git", "init")
        self.commit()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text + "\n")

    def run_here(self, *command):
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True).stdout.split()

    def commit(self):
        self.run_here("git", "add", ".")
        self.run_here("git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-m", "a")

    def reached(self, base="HEAD"):
        return self.run_here(SCRIPT, base, *self.units)

    def test_a_change_reaches_what_includes_it(self):
        self.assertEqual(self.reached(), [])
        for name, expected in [
            ("README.md", []),
            ("src/core/base.hpp", self.units[:1]),
            ("test/support/base.hpp", self.units[1:2]),
            ("src/core/b.cpp", self.units[2:]),
        ]:
            with self.subTest(name):
                self.write(name, "// changed")
                self.assertEqual(self.reached(), expected)
                self.commit()
                self.assertEqual(self.reached("HEAD~"), expected)

    def test_new_and_removed_files_count(self):
        self.write("test/unit/d.cpp", "")
        self.write("build/unit.cxx", '#include "test/unit/d.cpp"')
        (self.folder / "src/core/base.hpp").unlink()
        self.assertEqual(self.reached(), self.units[:2])

    def test_new_rules_and_an_unknown_commit_reach_all(self):
        for base in ["0" * 40, ""]:
            self.assertEqual(self.reached(base), self.units)
        self.write("test/CMakeLists.txt", "")
        self.assertEqual(self.reached(), self.units)
