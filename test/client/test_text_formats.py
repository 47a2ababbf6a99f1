"""load of CSV, JSON, saved fingerprints and audio."""

import gzip
import json
import shutil
import textwrap
import unittest
import uuid

import numpy as np
from client_case import ClientCase, read_csv, rows, sql, stored
from test_fpcalc import fpcalc, parsed, write_tune


class Csv(ClientCase):
    def load(self, content, *more):
        sql("DROP TABLE IF EXISTS t")
        (self.folder / "a.csv").write_bytes(content)
        return self.succeed("load", "t", "a.csv", *more)

    def test_files_as_people_save_them(self):
        for content in [
            b"id,data\n1,\\x0aff10\n-2,\\x001234\n",
            b"1,0aff10\n-2,001234",
            b"1.0,0aff10,\r-2.0,001234,\r",
            b'\xef\xbb\xbf"ID";"Data"\r\n"1";"0x0AFF10"\r\n;\r\n\r\n"-2";"0x001234"\r\n',
            b"key\tbytes\n1\t0a ff 10\n-2\t\\\\x001234\n",
            b'Recordings, March\n\ndata, label, id\n\\x0aff10, "caf\xe9, two\nlines", 1\n\\x001234, b, -2\n',
            gzip.compress(b"1|0aff10\n-2|001234\n"),
            b'"Hashes" of March\nid,data\n1,0aff10\n"-2",001234\n',
            b'"id";"data"\n"1";0aff10\n"-2";001234\n',
            b'"id"\t"data"\t"n"\n1\t"0aff10"\t3\n-2\t"001234"\t4\n',
            b"id,data\n1,0xaff10\n-2,0x1234\n",
        ]:
            with self.subTest(content):
                self.load(content)
                self.assertEqual(stored(), [[-2, "a.csv[1]", "001234"], [1, "a.csv[0]", "0aff10"]])

    def test_quotes_and_nulls(self):
        self.load(b'id\tname\tdata\n1\tBlue 12"\t0a\n2\t"""Low"" (live)"\t\\N\n3\t\\N\t0b\n4\t"a\n b "\t0c\n')
        self.assertEqual(
            stored(), [[1, 'Blue 12"', "0a"], [2, '"Low" (live)', None], [3, None, "0b"], [4, "a\n b ", "0c"]]
        )

    def test_ids_keep_their_leading_zeros(self):
        for ids in [["007", "120"], ["120", "007", "7"]]:
            self.load("".join(f"{key},0a\n" for key in ids).encode())
            self.assertEqual([row[0] for row in stored()], sorted(ids))
        sql("CREATE TABLE u (id int, data bytea)")
        self.refuse("line 2: the id '007' would lose its leading zeros", "load", "u", "a.csv")

    def test_hashes_as_pythons_hex_writes_them(self):
        for hashes in [[0x00A5F00F12487E81, 2**64 - 1], [0x03A5F00F12487E81, 0, 2**63]]:
            self.load("".join(f"{i},{hex(number)}\n" for i, number in enumerate(hashes)).encode())
            self.assertEqual([row[2] for row in stored()], [f"{number:016x}" for number in hashes])
        self.load(b"1,0xab\n2,0xabcdef\n")
        self.assertEqual([row[2] for row in stored()], ["ab", "abcdef"])

    def test_other_encodings(self):
        text = "id,name,data\r\n1,Zoë €,0a\r\n"
        for encoding, line in [("utf-16", 1), ("windows-1252", 2)]:
            self.load(text.encode(encoding), "--encoding", encoding)
            self.assertEqual(stored(), [[1, "Zoë €", "0a"]])
            self.refuse(
                f"a.csv: line {line}: it is not UTF-8 text. Name its encoding, as in --encoding", "load", "u", "a.csv"
            )
        self.refuse("line 2: it is not text in ascii", "load", "u", "a.csv", "--encoding", "ascii")
        self.refuse("iconv -l", "load", "u", "a.csv", "--encoding", "morse")

    def test_lists_of_numbers(self):
        expected = [np.array(row, "<f4").tobytes().hex() for row in [[0.1, -2], [3e-5, 4]]]
        for content in [
            b'id,data\n1,"[0.1,-2]"\n2,"[3e-05, +4.0]"\n',
            b'data\n"{0.1,-2}"\n"{3E-5,4}"\n',
            b"1;[0.1,-2]\n2;[3e-5,4]\n",
            b',text,data\n0,a,[ 0.1 -2. ]\n1,b,"[3.e-05\n 4.e+00]"\n',
        ]:
            with self.subTest(content):
                self.load(content)
                self.assertEqual([[row[0], row[2]] for row in stored()], [[1, expected[0]], [2, expected[1]]])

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
            (b"1,12345678901234567890\n", "looks like decimal numbers"),
            (b"id,data\n1,[1,2]\n", "line 2: expected 2 columns, found 3. A list with commas needs quotes"),
            (b'id,data\n1,"[1,2]"\n2,"[1,2,3]"\n', "line 3: the data has 3 numbers, but the first row's has 2"),
            (b'id,data\n1,"[1,2"\n', "line 2: the list '[1,2' has no closing bracket"),
            (b"id,data\n1,[1 ... 2]\n", "line 2: element 2 of the data is '...'"),
            (b"id;data\n1;[1,5 2,5]\n", "line 2: element 2 of the data is '5 2'"),
            (b'id,data\n1,"[1,nan]"\n', "line 2: it holds nan"),
            (b"cat,None\ndog,0a\n", "line 1: the data is not pairs of hex digits: 'None'"),
            (b'id,name,data\n1,a,0a\n2,"Low" (live),0b\n3,c,0c\n4,12",0d\n', "line 3: a quoted cell goes on"),
            (b'id,name,data\n1,"Low,0a\n2,b,0b\n3,"c",0c\n', "line 2: a quote opens a cell"),
            (b'id\tname\tdata\n1\t"Low\t0a\n2\tBlue 12"\t0b\n', "line 2: a quote opens a cell"),
            (b"1,0a\n2,0b\nid,data\n3,0c\n", "line 1: it looks like a row"),
            (b"id,data\n1,0a\n\n1,0b\n", "a.csv: line 4: ERROR:  duplicate key"),
            (b'id,data,name\n1,0a,"open\nstill\n', "line 2: the file ends inside a quoted cell"),
            ("id,data\n1,0a\n".encode("utf-16"), "not UTF-8"),
            (gzip.compress(b"1,0a\n2,0b\n")[:-4], "truncated"),
        ]:
            with self.subTest(content):
                (self.folder / "a.csv").write_bytes(content)
                self.refuse(cause, "load", "t", "a.csv", "--format", "csv")
        self.assertEqual(sql("SELECT to_regclass('t') IS NULL"), "t")


class Json(ClientCase):
    def test_lines_an_array_or_stdin(self):
        records = [{"id": 7, "name": 'Zoë "a"', "data": [0.1, -2]}, {"data": None, "more": {"data": [1]}, "id": "9"}]
        lines = "".join(json.dumps(record) + "\n" for record in records).encode()
        for name, content in {
            "a.jsonl": lines,
            "b.ndjson.gz": gzip.compress(b"\xef\xbb\xbf\r\n" + lines.replace(b"\n", b"\r\n").strip()),
            "c.json": json.dumps(records, indent=2, ensure_ascii=False),
            "stdin": lines,
        }.items():
            with self.subTest(name):
                sql("DROP TABLE IF EXISTS t")
                paths = ["-", "--format", "json"] if name == "stdin" else [self.write(name, content).name]
                self.assertIn("Columns that the table lacks: more.", self.succeed("load", "t", *paths, given=lines))
                vector = np.array([0.1, -2], "<f4").tobytes().hex()
                self.assertEqual(stored(), [[7, 'Zoë "a"', vector], [9, f"{name}[1]", None]])

    def test_bare_vectors_and_hashes(self):
        for content, expected in [
            ("[1, 2]\n[3, 4]\n", ["0000803f00000040", "0000404000008040"]),
            ("[[1, 2], [3, 4]]", ["0000803f00000040", "0000404000008040"]),
            ('{"data": 18446744073709551614} {"data": -2} {"data": "00ff"}', ["f" * 15 + "e"] * 2 + ["00ff"]),
        ]:
            sql("DROP TABLE IF EXISTS t")
            self.succeed("load", "t", self.write("a.json", content))
            self.assertEqual([row[2] for row in stored()], expected)

    def test_bad_files_name_the_line(self):
        good = b'{"id": 1, "data": [1]}\n'
        for content, cause in [
            (b"\n", "it is empty"),
            (good + b'{"id": 2, "data": [1', "line 2: it is truncated"),
            (b"[" + good, "it is truncated"),
            (good + b"{'id': 2}", "line 2: it is not JSON"),
            (good + b'{"id": 2, "data": [NaN]}', "line 2: it is not JSON at 'NaN]}'"),
            (good + b'{"id": 2, "vector": [1]}', 'line 2: it has no "data"; --data'),
            (good + b'{"id": 2, "data": [1], "data": [2]}', 'line 2: it has "data" twice'),
            (good + b'{"id": 2, "data": [null]}', "line 2: element 1 of the data is 'null'"),
            (good + b'{"data": [1]}', "line 2: it has no id"),
            (good + b'{"id": 2, "data": [1], "name": "\xe9"}', "line 2: it is not UTF-8"),
            (good + b'{"id": 2, "data": [1], "name": "a\\u0000b"}', "line 2: PostgreSQL's text cannot hold"),
            (good + b"7\n", "line 2: a row must be an object"),
            (b'{"duration": 1, "fingerprint": [1]}', "needs --format fpcalc"),
        ]:
            with self.subTest(content):
                self.refuse(cause, "load", "t", self.write("a.jsonl", content))
        self.refuse("need --format", "load", "t", "-", given=good)
        self.assertEqual(sql("SELECT to_regclass('t') IS NULL"), "t")


class SavedFingerprints(ClientCase):
    ITEMS = np.random.default_rng(1).integers(0, 2**32, (2, 100))
    RAW = tuple(",".join(map(str, items)) for items in ITEMS)
    HEX = tuple(items.astype("<u4").tobytes().hex() for items in ITEMS)

    def loaded(self, content, *more):
        sql("DROP TABLE IF EXISTS t")
        self.succeed("load", "t", self.write("a", content).name, "--format", "fpcalc", *more)
        return [row[1:] for row in stored()]

    def test_chromaprint_joins_a_wrapped_line_and_stops_at_other_text(self):
        for text, items in [
            ("FINGERPRINT=1,2\r\n3,\r\n\r\n  4\r\n", [1, 23, 4]),
            ("FINGERPRINT=1,2\nDURATION=3\n4", [1, 2]),
            ("FINGERPRINT=1,2\n3.mp3", [1, 2]),
            ("FINGERPRINT=AQAA\nAUkA\n\ndone", [7]),
        ]:
            self.assertEqual(parsed(text), np.array(items, "<u4").tobytes(), text)

    def test_a_wrapped_line_is_whole_or_an_error(self):
        wrapped = textwrap.fill("FINGERPRINT=" + self.RAW[0], 76)
        self.assertEqual(self.loaded(f"DURATION=15\n{wrapped}\n"), [["a", self.HEX[0]]])
        self.assertEqual(self.loaded(f"FILE=x\n{wrapped}\nFILE=y\n{wrapped}"), [["x", self.HEX[0]], ["y", self.HEX[0]]])
        self.assertEqual(self.loaded(textwrap.fill(self.RAW[0], 76)), [["a", self.HEX[0]]])
        unclear = self.write("b", textwrap.fill(self.RAW[0][:90], 60))
        self.refuse("line 2: it may start a fingerprint", "load", "t", unclear, "--format", "fpcalc")

    def test_plain_lines_json_with_names_and_utf16(self):
        self.assertEqual(self.loaded("\n".join(self.RAW)), [["a[0]", self.HEX[0]], ["a[1]", self.HEX[1]]])
        self.assertEqual(self.loaded("AQAAAUkA\nAQAAAUkA\n"), [["a[0]", "07000000"], ["a[1]", "07000000"]])
        records = [{"file": f"{i}.mp3", "fingerprint": items.tolist()} for i, items in enumerate(self.ITEMS)]
        for content in [json.dumps(records, indent=1), "\n".join(map(json.dumps, records))]:
            self.assertEqual(self.loaded(content), [["0.mp3", self.HEX[0]], ["1.mp3", self.HEX[1]]])
        self.assertEqual(self.loaded(self.RAW[0].encode("utf-16"), "--encoding", "utf-16"), [["a", self.HEX[0]]])

    def test_it_counts_what_is_empty_or_cut_short(self):
        self.write("d/cover", "")
        for name, seconds in [("whole", 15), ("long", 200), ("longer", 300)]:
            self.write(f"d/{name}", f"DURATION={seconds}\nFINGERPRINT={self.RAW[0]}\n")
        status, out, errors = self.outcome("load", "t", "d", "--format", "fpcalc")
        self.assertEqual((status, len(stored())), (0, 3))
        self.assertIn("Files that could not be read: 1.", out)
        self.assertRegex(errors, r"(?s)d/cover is left out.*2 fingerprints are cut short.*-length 0")

    def test_algorithms_do_not_mix_in_one_load_or_in_two(self):
        # The first byte is the algorithm less one. Number 4 is number 2 without leading silence.
        for algorithm, start in {1: "AA", 2: "AQ", 4: "Aw", 5: "BA"}.items():
            self.write(str(algorithm), f"FINGERPRINT={start}AAAUkA")
        self.refuse("-algorithm 2, and others for t are by 1", "load", "t", 1, 2, "--format", "fpcalc")
        self.succeed("load", "t", 2, 4, "--format", "fpcalc")
        self.refuse("-algorithm 5, and others for t are by 2", "load", "t", 5, "--format", "fpcalc")
        self.assertEqual(len(stored()), 2)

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
        for name, seed, seconds in [("-a", 1, 130), ("b", 2, 30), ("c's", 2, 29), ("d", 1, 20)]:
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
            [["id", "group_id", "name"], ["2", "2", "music/b.wav"], ["3", "2", "music/c's.wav"]],
        )
        self.refuse("none of the files", "load", "u", "music/cover.jpg", "--format", "audio")
        self.refuse("libchromaprint-tools", "load", "u", "music", "--format", "audio", environment={"PATH": "/nowhere"})
