"""scripts/demo, as a person runs it. Each run builds what is missing and starts a cluster of its own."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

DEMO = Path(__file__).resolve().parents[2] / "scripts" / "demo"
MUSIC = Path("/usr/share/scummvm/drascula/audio")


def rows_of(output, columns):
    rows = ([cell.strip() for cell in line.split("|")] for line in output.splitlines())
    return [row for row in rows if len(row) == columns]


def texts_of(picture):
    return [text.text for text in ElementTree.parse(picture).iter("{http://www.w3.org/2000/svg}text")]


class Demo(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def demo(self, *arguments, status=0):
        done = subprocess.run([DEMO, *arguments], cwd=self.folder, capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_without_an_argument_it_finds_what_it_planted(self):
        pairs = [row for row in rows_of(self.demo().stdout, 5) if row[0].isdigit() and float(row[2]) < 4]
        planted = [(101 * n, 7000 - 333 * n) for n in range(1, 9)]
        self.assertEqual(sorted((int(a), int(b)) for a, b, *_ in pairs), planted)

    def test_wrong_usage_is_refused(self):
        self.assertIn("cannot read nowhere", self.demo("nowhere", status=2).stderr)
        self.assertIn("do not go with a folder", self.demo(".", "--size", "8", status=2).stderr)
        self.assertIn("ends in .svg", self.demo("--picture", ".", status=2).stderr)

    @unittest.skipUnless(MUSIC.exists() and shutil.which("sox"), "no drascula-music or sox")
    def test_a_folder_gives_names_times_lengths_and_a_picture(self):
        music = self.folder / "Zoë's $(music)"
        (music / "live").mkdir(parents=True)
        for track in ["track3.ogg", "track5.ogg", "track7.ogg", "track28.ogg"]:
            shutil.copy(MUSIC / track, music)
        odd = "live/<b> & 'copy' \\ :x\x01.flac"
        subprocess.run(["sox", music / "track3.ogg", music / odd], check=True)
        subprocess.run(["sox", music / "track5.ogg", music / "excerpt.wav", "trim", "40", "30"], check=True)
        subprocess.run(["sox", music / "track7.ogg", music / "cut.wav", "trim", "0", "-6"], check=True)
        (music / "notes.txt").write_text("no sound")

        done = self.demo(f"{music.name}/", "--picture", "picture.svg")
        # track3.ogg lasts 1:38 and cut.wav 1:11, and a fingerprint is two to three seconds shorter than its sound.
        self.assertEqual(
            rows_of(done.stdout, 6)[1:],
            [
                ["duplicate", odd.replace("\x01", "\\x01"), "0:00", "track3.ogg", "0:00", "1:35"],
                ["mostly alike", "cut.wav", "0:00", "track7.ogg", "0:00", "1:09"],
                ["a is part of b", "excerpt.wav", "0:00", "track5.ogg", "0:40", "0:27"],
            ],
        )
        self.assertRegex(done.stdout, r"shorter than 10 seconds\s+-+\s+track28.ogg")
        self.assertIn("notes.txt is left out", done.stderr)
        drawn = {odd.replace("\x01", "?"), "track3.ogg", "track5.ogg", "excerpt.wav", "track7.ogg", "cut.wav"}
        self.assertEqual({text for text in texts_of(self.folder / "picture.svg") if "Each bar" not in text}, drawn)

        for name in [odd, "excerpt.wav", "cut.wav"]:
            (music / name).unlink()
        self.assertIn("No two files share sound.", self.demo(music, "--picture", "picture.svg").stdout)
        self.assertEqual(texts_of(self.folder / "picture.svg"), ["No two files share sound."])
