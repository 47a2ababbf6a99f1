import subprocess
import sys
import unittest
from pathlib import Path

READER = Path(__file__).parents[2] / "scripts/demo-parts/read_corpus.py"
EXPECTED = b"1\t\\\\x0aff10\n-2\t\\\\x001234\n"


def read(content):
    return subprocess.run([sys.executable, READER], input=content, capture_output=True, check=False)


class ReadCorpus(unittest.TestCase):
    def test_files_as_people_save_them(self):
        for content in [
            b"id,data\n1,\\x0aff10\n-2,\\x001234\n",
            b"1,0aff10\n-2,001234",
            b"1,0aff10,\n-2,001234,\n",
            b'\xef\xbb\xbf"ID";"Data"\r\n"1";"0x0AFF10"\r\n;\r\n\r\n"-2";"0x001234"\r\n',
            b"key\tbytes\n1\t0a ff 10\n-2\t\\\\x001234\n",
            b'Recordings, March\n\ndata, label, id\n\\x0aff10, "caf\xe9, two\nlines", 1\n\\x001234, b, -2\n',
        ]:
            with self.subTest(content):
                self.assertEqual(read(content).stdout, EXPECTED)

    def test_a_vector_of_a_megabyte(self):
        self.assertEqual(read(b"7," + b"ab" * 2**20).stdout, b"7\t\\\\x" + b"ab" * 2**20 + b"\n")

    def test_bad_files_name_the_cause(self):
        for content, cause in [
            (b"", b"the file is empty"),
            (b"id,data\n", b"no rows"),
            (b"1,a,0a\n", b"needs two columns"),
            (b"id,data\n1,0a\n2\n", b"line 3: expected 2 columns, found 1"),
            (b"id,data\n1,0a,0b\n", b"line 2: expected 2 columns, found 3"),
            (b"1.5,0aff10\n2,0aff10\n", b"line 1: the id '1.5' is not"),
            (b"9223372036854775808,0a\n", b"is not a 64-bit integer"),
            (b"id,data\n1,0af\n", b"line 2: the data of id 1 is not an even number of hex digits"),
            (b"id,data\n1,1.2E+10\n", b"hex digits: '1.2E+10'"),
            (b"id,data\n1,0a\n\n1,0b\n", b"line 4: id 1 is already on line 2"),
            ("id,data\n1,0a\n".encode("utf-16"), b"not UTF-8"),
        ]:
            with self.subTest(content):
                result = read(content)
                self.assertEqual(result.returncode, 1)
                self.assertIn(cause, result.stderr)
