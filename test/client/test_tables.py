"""What the client knows of a table: the kind of its data, and its columns and keys."""

import shutil
import unittest
import uuid

import numpy as np
from client_case import ClientCase, read_csv, rows, sql
from scipy.spatial.distance import cdist
from test_fpcalc import write_tune


class Kinds(ClientCase):
    def setUp(self):
        super().setUp()
        self.bytes = np.random.default_rng(3).integers(0, 256, (9, 8), "uint8")
        np.save(self.folder / "bytes.npy", self.bytes)
        np.save(self.folder / "floats.npy", self.bytes.astype("f4"))
        np.save(self.folder / "items.npy", self.bytes.view("<u4"))

    def test_the_wrong_kind_of_search_or_file_is_refused(self):
        self.succeed("load", "f", "floats.npy")
        self.succeed("load", "b", "items.npy")
        self.refuse("Give --vectors", "pairs", "f", "--size", 4)
        self.refuse("Give --vectors", "pairs", "b", "--against", "f", "--size", 4)
        self.refuse("their bits", "neighbors", "f", "--vectors", "--metric", "hamming")
        self.refuse("would read them as floats", "neighbors", "b", "--vectors")
        self.refuse("holds float vectors", "load", "f", "bytes.npy")
        self.refuse("holds float vectors", "load", "b", "floats.npy")

    def test_uint8_is_compared_by_its_values(self):
        self.succeed("load", "t", "bytes.npy", "--first-id", 0)
        found = read_csv(self.succeed("neighbors", "t", "--vectors", "--metric", "l2"))[1:]
        np.testing.assert_allclose([float(row[3]) for row in found], np.sort(cdist(self.bytes, self.bytes))[:, 1])

    def test_a_table_without_the_mark_takes_any_file_and_any_search(self):
        sql("CREATE TABLE t (id bigint PRIMARY KEY, name text, data bytea); COMMENT ON COLUMN t.data IS 'mine'")
        self.succeed("load", "t", "floats.npy")
        self.assertEqual(sql("SELECT col_description('t'::regclass, 3)"), "mine")
        for search in [["--vectors"], ["--size", 4, "--shift", 4]]:
            self.assertEqual(len(read_csv(self.succeed("neighbors", "t", *search))), 10)


@unittest.skipUnless(shutil.which("fpcalc"), "fpcalc is not installed")
class Audio(ClientCase):
    def setUp(self):
        super().setUp()
        for name, seed, seconds in [("a.wav", 1, 30), ("b.wav", 2, 30), ("clip.wav", 2, 15)]:
            write_tune(self.folder / name, seed, seconds)
        sql("CREATE TABLE t (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), name text, data bytea)")
        sql("CREATE INDEX ON t USING minima (data)")

    def names_found(self, *options):
        return [row[-1] for row in read_csv(self.succeed("find", "t", "clip.wav", *options))[1:]]

    def test_an_empty_table_of_ones_own_gets_the_defaults(self):
        self.succeed("load", "t", "a.wav", "b.wav", "--format", "audio")
        self.assertEqual(self.names_found(), ["b.wav"])
        self.assertEqual(self.names_found("--size", 200), ["b.wav"])
        self.assertEqual(self.names_found("--metric", "l1"), ["b.wav", "a.wav"])  # a limit of 1 is for bits
        self.refuse("Give --format audio", "load", "t", "clip.wav")
        self.assertEqual(sql("SELECT count(*) FROM t"), "2")

    def test_a_table_with_other_rows_is_marked_only_by_its_owner(self):
        sql("INSERT INTO t (name) VALUES ('earlier')")
        self.succeed("load", "t", "a.wav", "b.wav", "clip.wav", "--format", "audio")
        self.assertEqual(sorted(self.names_found("--format", "audio")), ["b.wav", "clip.wav"])
        advice = self.outcome("groups", "t")[2]
        sql(advice[advice.index("COMMENT ON") :].splitlines()[0])
        self.assertEqual(
            [sorted(row[-2:]) for row in read_csv(self.succeed("pairs", "t"))[1:]], [["b.wav", "clip.wav"]]
        )


class Keys(ClientCase):
    def test_uuids_and_integer_arrays_need_no_conversion(self):
        prints = np.random.default_rng(4).integers(-(2**31), 2**31, (4, 200))
        prints[3, 100:170] = prints[1, 10:80]
        keys = [str(uuid.UUID(int=key << 120)) for key in (5, 200, 7, 9)]
        sql("CREATE TABLE tracks (gid uuid, fingerprint int4[])")
        for key, items in zip(keys, prints, strict=True):
            sql(f"INSERT INTO tracks VALUES ('{key}', ARRAY{items.tolist()})")
        table = ["tracks", "--id", "gid", "--data", "fingerprint"]
        self.assertEqual(
            read_csv(self.succeed("pairs", *table))[1:], [[keys[3], keys[1], "0", "400", "40", "12.4", "1.2"]]
        )
        self.assertEqual(read_csv(self.succeed("groups", *table))[1:], [])
        self.succeed("pairs", *table, "--into", "close")
        self.assertEqual(rows("SELECT id_a, pg_typeof(id_a) FROM close"), [[keys[3], "uuid"]])
        sql(f"UPDATE tracks SET fingerprint = ARRAY{prints[1, 2:].tolist()} WHERE gid = '{keys[3]}'")
        self.assertEqual(read_csv(self.succeed("groups", *table))[1:], [[keys[3], keys[3]], [keys[1], keys[3]]])
        self.refuse("name the one to use with --data", "pairs", "tracks", "--id", "gid")

    def test_text_keys_stay_text(self):
        sql("""CREATE TABLE t (id, data) AS VALUES ('=1+1', 7::bigint), ('a, "b"', 4), ('c', -1)""")
        hashes = ["t", "--vectors", "--metric", "hamming", "--max-distance", 2]
        self.assertEqual(read_csv(self.succeed("pairs", *hashes))[1:], [["'=1+1", 'a, "b"', "2"]])
        self.assertEqual(read_csv(self.succeed("groups", *hashes))[1:], [["'=1+1", "'=1+1"], ['a, "b"', "'=1+1"]])
        self.succeed("pairs", *hashes, "--into", "close")
        self.assertEqual(rows("TABLE close"), [["=1+1", 'a, "b"', 2]])
