"""Loading into, and searching, tables that the user made."""

import json

import numpy as np
from client_case import CLUSTER, ClientCase, read_csv, rows, sql
from scipy.spatial.distance import cdist

HASHES = [0xC3A5F00F12487E81, 0xC3A5F00F12487E86, 0x0123456789012345]


class Vectors(ClientCase):
    def check(self, column, element):
        vectors = np.random.default_rng(1).normal(size=(12, 5))
        kept = vectors.astype(element)
        np.save(self.folder / "v.npy", vectors[:6])
        np.save(self.folder / "q.npy", vectors[3:4])
        self.write("v.jsonl", "\n".join(json.dumps({"embedding": row.tolist()}) for row in vectors[6:]))
        sql(f"CREATE TABLE t (id serial PRIMARY KEY, name text, embedding {column})")
        table = ["t", "--data", "embedding"]
        self.succeed("load", *table, "v.npy", "v.jsonl")
        self.assertIn("0 new, 0 replaced, 2 unchanged", self.succeed("load", *table, "v.npy", "v.jsonl"))
        texts = rows("SELECT translate(embedding::text, '{}', '[]') FROM t ORDER BY id")
        np.testing.assert_array_equal(np.array([json.loads(text) for (text,) in texts], element), kept)

        order = np.argsort(cdist(kept, kept, "cosine")) + 1
        self.assertEqual([int(row[1]) for row in read_csv(self.succeed("neighbors", *table))[1:]], list(order[:, 1]))
        found = read_csv(self.outcome("find", *table, "q.npy", "-k", 3)[1])[1:]
        self.assertEqual([int(row[1]) for row in found], list(order[3, :3]))
        np.testing.assert_allclose(
            [float(row[2]) for row in found], np.sort(cdist(kept[3:4], kept, "cosine"))[0, :3], atol=1e-12
        )
        self.refuse("line 1: it holds bytes, but the column takes numbers", "load", *table, self.write("a.csv", "1,0a"))

    def test_real_arrays(self):
        self.check("real[]", "f4")

    def test_float8_arrays_keep_their_precision(self):
        self.check("float8[]", "f8")

    def test_pgvector(self):
        if not rows("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
            self.skipTest("pgvector is not installed")
        sql("CREATE EXTENSION vector SCHEMA client")
        self.check("vector(5)", "f4")


class Hashes(ClientCase):
    def test_each_way_to_write_a_hash_goes_into_each_type(self):
        for column, bits in [("bigint", 64), ("bit(64)", 64), ("integer", 32), ("varbit", 32)]:
            hashes = [number % 2**bits for number in HASHES]
            signed = [number - (number >> (bits - 1) << bits) for number in hashes]
            own = [f"{number:0{bits}b}" for number in hashes] if "bit" in column else signed
            files = {"hex": [f"{number:0{bits // 4}x}" for number in hashes], "python": map(hex, hashes), "own": own}
            files |= {} if "bit" in column else {"unsigned": hashes}
            names = [self.write(f"{name}.csv", "hash\n" + "\n".join(map(str, cells))) for name, cells in files.items()]
            np.save(self.folder / "a.npy", np.array(hashes, f"u{bits // 8}").reshape(-1, 1))
            with self.subTest(column):
                sql(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id int, hash {column})")
                table = ["t", "--data", "hash"]
                self.succeed("load", *table, "a.npy", *names)
                self.assertEqual(rows("SELECT hash FROM t ORDER BY id"), [[value] for value in own] * (len(names) + 1))
                sql("DELETE FROM t WHERE id > 3")
                self.assertEqual(read_csv(self.succeed("pairs", *table, "--max-distance", 6))[1:], [["1", "2", "3"]])
                found = read_csv(self.outcome("find", *table, names[0], "-k", 3)[1])[1:4]
                self.assertEqual([int(row[2]) for row in found], [(hashes[0] ^ other).bit_count() for other in hashes])

    def test_what_does_not_fit_is_refused(self):
        sql("CREATE TABLE t (id int, data bigint); CREATE TABLE u (id int, data int)")
        for table, content, cause in [
            ("t", "1,c3a5f00f12487e81\n2,c3a5", "line 2: it holds 16 bits, but the column takes 64"),
            ("t", "1,1234567890123456", "could be hex"),
            ("t", "1,7\n2,1.2E+19", "line 1: the data is not pairs"),
            ("t", "1,18446744073709551616", "line 1: the data is '18446744073709551616', not an integer of 64 bits"),
            ("t", '1,"[1,2]"', "the column takes hashes"),
            ("u", "1,4294967296", "the column takes 32"),
        ]:
            with self.subTest(content):
                self.refuse(cause, "load", table, self.write("a.csv", content))

    def test_fingerprints_go_into_an_integer_array(self):
        sql("CREATE TABLE t (id int, data int[])")
        said = self.succeed("load", "t", self.write("a", "FINGERPRINT=7,4294967295"), "--format", "fpcalc")
        self.assertEqual(rows("TABLE t"), [[1, [7, -1]]])
        sql(said.partition("run: ")[2])
        for _ in range(2):
            self.succeed("load", "t", self.write("b", "FINGERPRINT=8"), "--format", "fpcalc")
        self.assertEqual(rows("SELECT data FROM t ORDER BY id"), [[[7, -1]], [[8]]])


class FurtherColumns(ClientCase):
    def setUp(self):
        super().setUp()
        sql("""CREATE TABLE t (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), data real[], "Title" text, tags text[],
               year int DEFAULT 1999, price numeric, notes jsonb, twice int GENERATED ALWAYS AS (2 * year) STORED)""")

    def test_from_json(self):
        notes = {"a": [1, None, 'x"\\\n'], "b": {}}
        records = [
            {"data": [1], "title": "a\tb\\", "tags": ['x,"y', "NULL", None], "notes": notes, "twice": 1},
            {"data": [2], "year": None, "notes": "plain", "tags": []},
        ]
        lines = "\n".join(map(json.dumps, records)) + '\n{"data": [3], "year": 7, "price": 0.12345678901234567890}'
        self.assertIn("lacks: twice.", self.succeed("load", "t", self.write("a.jsonl", lines)))
        self.assertEqual(
            rows('SELECT "Title", tags, year, price::text, notes FROM t ORDER BY data'),
            [
                ["a\tb\\", ['x,"y', "NULL", None], 1999, None, notes],
                [None, [], None, None, "plain"],
                [None, None, 7, "0.12345678901234567890", None],
            ],
        )

    def test_from_a_csv(self):
        self.succeed("load", "t", self.write("a.csv", 'YEAR,data,Title,tags\n2001,[1],Zoë,"{a,b}"\n,[2],,\n'))
        self.succeed("load", "t", self.write("b.csv", "title,data\nc,[3]\n"))
        self.assertEqual(
            rows('SELECT "Title", tags, year FROM t ORDER BY data'),
            [["Zoë", ["a", "b"], 2001], [None, None, None], ["c", None, 1999]],
        )

    def test_a_date_is_not_guessed(self):
        sql("ALTER TABLE t ADD day date")
        self.write("a.csv", "data,year,day\n[1],7.0,2024-02-03\n[2],8,03/02/2024\n")
        self.refuse("line 3: the day '03/02/2024' could have the day first", "load", "t", "a.csv")
        self.succeed("load", "t", "a.csv", environment={"PGDATESTYLE": "DMY"})
        self.assertEqual(rows("SELECT year, day FROM t ORDER BY data"), [[7, "2024-02-03"], [8, "2024-02-03"]])

    def test_the_servers_error_names_the_files_line(self):
        self.write("a.csv", "data,year\n[1],1\n")
        self.write("b.csv", "data,year\n[1],1\n\n[2],soon\n")
        self.refuse("b.csv: line 4, column year: ERROR:  invalid input syntax", "load", "t", "a.csv", "b.csv")
        self.assertEqual(rows("TABLE t"), [])

    def test_names_reach_a_database_of_another_encoding(self):
        self.addCleanup(sql, "DROP DATABASE latin")
        sql("CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'")
        latin = {"connection": ("-d", CLUSTER + " dbname=latin"), "environment": {"PGOPTIONS": ""}}
        self.write("Zoë", "1")
        self.succeed("load", "t", "Zoë", **latin)
        (self.folder / "Zoë").rename(self.folder / "René")
        self.assertIn("1 unchanged", self.succeed("load", "t", ".", **latin))
