import shutil
import unittest

import numpy as np
from client_case import ClientCase, read_csv, sql
from scipy.spatial.distance import cdist
from test_fpcalc import write_tune


class Find(ClientCase):
    def test_the_nearest_vectors_with_and_without_an_index(self):
        vectors = np.random.default_rng(5).normal(size=(3002, 6)).astype("f4")
        np.save(self.folder / "v.npy", vectors[2:])
        np.save(self.folder / "q.npy", vectors[:2])
        self.succeed("load", "t", "v.npy", "--first-id", 0)
        status, scanned, errors = self.outcome("find", "t", "q.npy", "--vectors", "-k", 3)
        self.assertEqual(status, 0)
        sql(errors.partition("run: ")[2])
        self.assertEqual(self.succeed("find", "t", "q.npy", "--vectors", "-k", 3), scanned)
        self.assertEqual(sql("SELECT rows FROM minima.indexes WHERE index = 't_data_idx'::regclass"), "3000")

        for metric, distances in [
            ("cosine", cdist(vectors[:2], vectors[2:], "cosine")),
            ("l1", cdist(vectors[:2], vectors[2:], "cityblock")),
            ("inner_product", -vectors[:2].astype(float) @ vectors[2:].T),
        ]:
            header, *found = read_csv(self.succeed("find", "t", "q.npy", "--vectors", "--metric", metric))
            self.assertEqual(header, ["file", "id", "distance", "name"])
            self.assertEqual([int(row[1]) for row in found], np.argsort(distances)[:, :10].ravel().tolist())
            np.testing.assert_allclose([float(row[2]) for row in found], np.sort(distances)[:, :10].ravel())
        self.refuse("holds bytes, but t holds float vectors", "find", "t", "q.npy", "--vectors", "--format", "bytes")

    def test_an_index_of_the_column_itself_or_of_its_packed_form(self):
        np.save(self.folder / "q.npy", np.array([[5, 1]], "f4"))
        np.save(self.folder / "h.npy", np.array([[77]], "i8"))
        for data, arguments, packed in [
            ("ARRAY[i, 1]::real[]", ["q.npy"], "minima.pack(data) minima.float_ops"),
            ("ARRAY[i, 1]::float8[]", ["q.npy"], None),
            ("i::bigint", ["h.npy", "--metric", "hamming"], "minima.to_bytes(data)"),
        ]:
            sql(f"CREATE TABLE t AS SELECT i AS id, {data} AS data FROM generate_series(1, 5000) AS i")
            find = ["find", "t", *arguments, "--vectors"]
            _, scanned, errors = self.outcome(*find)
            self.assertIn("CREATE INDEX ON t USING minima (data)", errors.replace('"', "").replace("client.", ""))
            for indexed in filter(None, ["data", packed]):
                sql(f"CREATE INDEX own ON t USING minima ({indexed})")
                self.assertEqual(self.succeed(*find), scanned)
                self.assertEqual(sql("SELECT rows FROM minima.indexes WHERE index = 'own'::regclass"), "5000")
                sql("DROP INDEX own")
            sql("DROP TABLE t")

    def test_slices_of_any_file(self):
        sql("CREATE TABLE t (id, data) AS VALUES ('a', bytea 'the quick fox'), ('b', 'a quick dog'), ('c', NULL)")
        sql("CREATE INDEX ON t USING minima (data)")
        (self.folder / "it's").write_bytes(b"quick f")
        find = ["find", "t", "it's", "--size", 7, "--shift", 1]
        lines = ["file,id,distance,offset_a,offset_b", '"it\'s",a,0,0,4', f'"it\'s",b,{2 / 7},0,2']
        self.assertEqual(self.succeed(*find).splitlines(), lines)
        self.assertEqual(self.succeed(*find, "--max-distance", 0.1).splitlines(), lines[:2])

    @unittest.skipUnless(shutil.which("fpcalc"), "fpcalc is not installed")
    def test_audio_needs_no_options(self):
        for name, seed, seconds in [("a.wav", 1, 30), ("b.wav", 2, 30), ("clip.wav", 2, 15)]:
            write_tune(self.folder / name, seed, seconds)
        self.succeed("load", "t", "a.wav", "b.wav", "--format", "audio")
        sql("CREATE INDEX ON t USING minima (data)")
        self.assertEqual(
            read_csv(self.succeed("find", "t", "clip.wav", "--seeded"))[1:],
            [["clip.wav", "2", "0", "0", "0", "0.0", "0.0", "b.wav"]],
        )
