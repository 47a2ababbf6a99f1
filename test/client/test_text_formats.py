"""load --format csv, fpcalc and audio."""

import gzip
import json
import shutil
import unittest
import uuid

import numpy as np
from client_case import ClientCase, read_csv, rows, sql, stored
from test_fpcalc import fpcalc, write_tune


class Csv(ClientCase):
    def load(self, content, *more):
        sql("DROP TABLE IF EXISTS t")
        (self.folder / "a.csv").write_bytes(content)
        self.succeed("load", "t", "a.csv", "--format", "csv", *more)

    def test_files_as_people_save_them(self):
        for content in [
            b"id,data\n1,\\x0aff10\n-2,\\x001234\n",
            b"1,0aff10\n-2,001234",
            b"1.0,0aff10,\r-2.0,001234,\r",
            b'\xef\xbb\xbf"ID";"Data"\r\n"1";"0x0AFF10"\r\n;\r\n\r\n"-2";"0x001234"\r\n',
            b"key\tbytes\n1\t0a ff 10\n-2\t\\\\x001234\n",
            b'Recordings, March\n\ndata, label, id\n\\x0aff10, "caf\xe9, two\nlines", 1\n\\x001234, b, -2\n',
            gzip.compress(b"1|0aff10\n-2|001234\n"),
        ]:
            with self.subTest(content):
                self.load(content)
                self.assertEqual(stored(), [[-2, "a.csv[1]", "001234"], [1, "a.csv[0]", "0aff10"]])

    def test_a_vector_of_a_megabyte(self):
        self.load(b"7," + b"ab" * 2**20)
        self.assertEqual(stored(), [[7, "a.csv[0]", "ab" * 2**20]])

    def test_the_first_id_gives_their_type(self):
        key = str(uuid.UUID(int=2**100))
        for given, kind in [("7", "bigint"), (key, "uuid"), ("7 Zoë's.jpg", "text")]:
            self.load(f'file,name,phash\n"{given}","a, ""b""",0a\n'.encode(), "--id", "file", "--data", "phash")
            self.assertEqual(rows("SELECT file::text, pg_typeof(file), name FROM t"), [[given, kind, 'a, "b"']])

    def test_bad_files_name_the_cause(self):
        for content, cause in [
            (b"", "it is empty"),
            (b"id,data\n", "no rows"),
            (b"1,a,0a\n", "needs two columns"),
            (b"id,data\n1,0a\n2\n", "line 3: expected 2 columns, found 1"),
            (b"id,data\n1,0a,0b\n", "line 2: expected 2 columns, found 3"),
            (b"id,data\n1,0a\n,0b\n", "line 3: the id is empty"),
            (b"1.5,0aff10\n2,0aff10\n", "line 1: the id '1.5' is not"),
            (b"9223372036854775808,0a\n", "is not a 64-bit integer"),
            (b"id,data\n1,0af\n", "line 2: the data is not pairs of hex digits"),
            (b"id,data\n1,1.2E+10\n", "hex digits: '1.2E+10'"),
            (b"1,10 20 30\n2,11 21 31\n", "looks like decimal numbers"),
            (b'id,data\n1,"[1,200]"\n', "looks like decimal numbers"),
            (b"id,data\n1,0a\n\n1,0b\n", "(id)=(1) already exists"),
            (b'id,data,name\n1,0a,"open\n2,0b,x\n', "inside a quoted cell"),
            ("id,data\n1,0a\n".encode("utf-16"), "not UTF-8"),
            (gzip.compress(b"1,0a\n2,0b\n")[:-4], "truncated"),
        ]:
            with self.subTest(content):
                (self.folder / "a.csv").write_bytes(content)
                self.refuse(cause, "load", "t", "a.csv", "--format", "csv")
        self.assertEqual(sql("SELECT to_regclass('t') IS NULL"), "t")


class SavedFingerprints(ClientCase):
    def test_one_to_a_file_or_several(self):
        (self.folder / "a").write_text("\ufeffDURATION=1\r\nFINGERPRINT=7,4294967295\r\n")
        (self.folder / "b").write_text("FILE=it's.mp3\nFINGERPRINT=1\n\nFILE=y.mp3\nDURATION=2\nFINGERPRINT=2\n")
        (self.folder / "c").write_text("\n".join(json.dumps({"duration": 1, "fingerprint": [i]}) for i in (3, -1)))
        self.succeed("load", "t", "a", "b", "c", "--format", "fpcalc")
        self.assertEqual(
            [row[1:] for row in stored()],
            [
                ["a", "07000000ffffffff"],
                ["it's.mp3", "01000000"],
                ["y.mp3", "02000000"],
                ["c[0]", "03000000"],
                ["c[1]", "ffffffff"],
            ],
        )
        (self.folder / "d").write_text("ERROR: Could not open the input file\n")
        self.refuse("minima: d: ", "load", "t", "a", "d", "--format", "fpcalc")
        self.assertEqual(len(stored()), 5)


@unittest.skipUnless(shutil.which("fpcalc"), "fpcalc is not installed")
class Audio(ClientCase):
    def test_one_load_and_one_search_give_the_duplicates_in_a_folder(self):
        music = self.folder / "music"
        music.mkdir()
        for name, seed, seconds in [("-a", 1, 130), ("b", 2, 30), ("c's", 1, 20), ("d", 3, 30)]:
            write_tune(music / f"{name}.wav", seed, seconds)
        (music / "cover.jpg").write_bytes(b"\xff\xd8 not sound")
        status, out, errors = self.outcome("load", "t", "music", "--format", "audio")
        self.assertEqual(status, 0, errors)
        self.assertRegex(errors, r"\Aminima: warning: music/cover.jpg is left out: .*\n\Z")
        self.assertIn("Loaded 4 rows", out)
        whole = np.array(fpcalc("-raw", "-plain", "-length", 130, music / "-a.wav").split(","), "<u4")
        self.assertEqual(stored()[0], [1, "music/-a.wav", whole.tobytes().hex()])
        self.assertEqual(
            read_csv(self.succeed("groups", "t")),
            [["id", "group_id", "name"], ["1", "1", "music/-a.wav"], ["3", "1", "music/c's.wav"]],
        )
        self.refuse("none of the files", "load", "u", "music/cover.jpg", "--format", "audio")
        self.refuse("libchromaprint-tools", "load", "u", "music", "--format", "audio", environment={"PATH": "/nowhere"})
