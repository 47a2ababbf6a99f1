"""pairs, neighbors and matrix, against SciPy's distances."""

import itertools
import os
import pty
import re
import signal

import numpy as np
from client_case import ClientCase, read_csv, rows, sql
from PIL import Image
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, squareform

SLICES = ["--size", 8, "--shift", 4]
# One pair of 4e14 slice pairs.
ENDLESS = [
    "--query",
    "SELECT i, repeat('xxxxxxxxxx', 2000000)::bytea FROM generate_series(1, 2) AS i",
    "--size",
    264,
    "--shift",
    1,
]


class Search(ClientCase):
    def load_corpus(self):
        """150 vectors, of which 3 and 77 are alike; returns their distances."""
        vectors = np.random.default_rng(1).integers(0, 256, (150, 24), "uint8")
        vectors[77, 12:20] = vectors[3, 4:12]
        np.save(self.folder / "v.npy", vectors)
        self.succeed("load", "t", "v.npy", "--first-id", 0)
        slices = np.lib.stride_tricks.sliding_window_view(vectors, 8, 1)[:, ::4].reshape(-1, 8)
        return cdist(slices, slices, "cityblock").reshape(150, 5, 150, 5).min((1, 3)) / 8

    def test_pairs_as_csv_in_several_batches_and_into_a_table(self):
        distances = self.load_corpus()
        header, *found = read_csv(self.succeed("pairs", "t", *SLICES))
        self.assertEqual(header, ["id_a", "id_b", "distance", "offset_a", "offset_b", "name_a", "name_b"])
        expected = [[a, b, distances[a, b]] for a, b in itertools.combinations(range(150), 2)]
        self.assertEqual(sorted([int(row[0]), int(row[1]), float(row[2])] for row in found), expected)
        self.assertIn(["3", "77", "0", "4", "12", "v.npy[3]", "v.npy[77]"], found)

        self.succeed("pairs", "t", *SLICES, "--max-distance", 30, "--into", "close", "--parts", 4)
        self.assertEqual(
            rows("SELECT id_a, id_b, distance FROM close ORDER BY 1, 2"), [row for row in expected if row[2] <= 30]
        )
        self.assertEqual(rows("SELECT parts_done FROM minima.jobs WHERE target = 'close'"), [[4]])
        self.assertIn("finished earlier", self.succeed("pairs", "t", *SLICES, "--max-distance", 30, "--into", "close"))

    def test_neighbors(self):
        distances = self.load_corpus()
        np.fill_diagonal(distances, np.inf)
        nearest = np.argsort(distances, kind="stable")[:, :3]
        expected = [[a, b, rank + 1] for a in range(150) for rank, b in enumerate(nearest[a])]
        found = read_csv(self.succeed("neighbors", "t", *SLICES, "-k", 3))[1:]
        self.assertEqual([list(map(int, row[:3])) for row in found], expected)
        self.succeed("neighbors", "t", *SLICES, "-k", 3, "--into", "near", "--parts", 7)
        self.assertEqual(rows("SELECT id_a, id_b, rank FROM near ORDER BY 1, 3"), expected)

    def test_options_and_queries(self):
        self.load_corpus()
        three = [
            "pairs",
            "--query",
            "SELECT id, data FROM t WHERE id = 3;",
            "--against",
            "t",
            *SLICES,
            "--max-distance",
            0,
        ]
        self.assertEqual(
            self.succeed(*three, "--lags", "[1,)", "--metric", "hamming", "--device", "cpu", "--threads", 1),
            'id_a,id_b,distance,offset_a,offset_b,name_b\n3,77,0,4,12,"v.npy[77]"\n',
        )
        self.assertEqual(len(read_csv(self.succeed(*three, "--min-activity", 255))), 1)

    def test_overlaps_with_and_without_seeds(self):
        self.load_corpus()
        sql("UPDATE t SET data = (SELECT overlay(data PLACING '\\x00' FROM 1) FROM t WHERE id = 9) WHERE id = 90")
        for more in [SLICES, ["--size", 8, "--seeded"]]:
            self.assertEqual(
                self.succeed("overlaps", "t", *more, "--max-distance", 0),
                "id_a,id_b,offset_a,offset_b,length,distance,name_a,name_b\n"
                '3,77,4,12,8,0,"v.npy[3]","v.npy[77]"\n9,90,4,4,20,0,"v.npy[9]","v.npy[90]"\n',
            )
        self.refuse("needs shift 4", "groups", "t", "--size", 8, "--shift", 8, "--seeded", "--max-distance", 0)

    def test_without_a_shift_it_says_which_offsets_it_compares(self):
        sql("CREATE TABLE t (id, data) AS VALUES (1, bytea 'abcdefgh'), (2, 'bcdefgh')")
        search = ["pairs", "t", "--size", 4, "--max-distance", 0]
        status, out, errors = self.outcome(*search)
        self.assertEqual((status, read_csv(out)[1:]), (0, []))
        self.assertIn("multiples of 4", errors)
        self.assertEqual(read_csv(self.succeed(*search, "--shift", 1))[1:], [["1", "2", "0", "1", "0"]])

    def test_a_search_of_hours_is_told_of_seeds(self):
        limit = ("timeout", "--foreground", "30")  # without the flag it passes a signal on twice
        process = self.start("pairs", *ENDLESS[:-1], 4, "--device", "cpu", "--threads", 1, through=limit)
        self.assertRegex(process.stderr.readline(), rb"slice_pairs is estimated to take \d+ (minutes|hours)")
        self.assertIn(b"seeded => true", process.stderr.readline())
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(30), 130)

    def test_float_vectors(self):
        vectors = np.random.default_rng(2).normal(size=(40, 5)).astype("f4")
        np.save(self.folder / "v.npy", vectors)
        self.succeed("load", "t", "v.npy", "--first-id", 0)
        found = read_csv(self.succeed("neighbors", "t", "--vectors", "--metric", "l2"))[1:]
        self.assertEqual([int(row[1]) for row in found], list(np.argsort(cdist(vectors, vectors))[:, 1]))
        found = read_csv(self.succeed("pairs", "t", "--vectors", "--max-distance", 0.2))[1:]
        expected = np.argwhere(np.triu(cdist(vectors, vectors, "cosine") <= 0.2, 1)).tolist()
        self.assertGreater(len(expected), 10)
        self.assertEqual(sorted([int(row[0]), int(row[1])] for row in found), expected)

    def test_scipy_takes_the_matrix(self):
        distances = self.load_corpus()
        self.succeed("matrix", "t", *SLICES, "-o", "m.npy", "--labels", "l.csv")
        matrix = np.load(self.folder / "m.npy")
        np.testing.assert_array_equal(squareform(matrix), distances)
        groups = fcluster(linkage(matrix), 1, "distance")
        self.assertEqual((groups[3], len(set(groups))), (groups[77], 149))
        self.assertEqual(read_csv((self.folder / "l.csv").read_text())[:2], [["id", "name"], ["0", "v.npy[0]"]])

        self.assertIn("no distance: 11175", self.succeed("matrix", "t", *SLICES, "--lags", "[99,)", "-o", "m.npy"))
        self.refuse("size must be at least 1", "matrix", "t", "--size", 0, "-o", "m.npy")
        np.testing.assert_array_equal(np.load(self.folder / "m.npy"), np.full(11175, 255))
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["l.csv", "m.npy", "v.npy"])

    def test_a_heat_map_is_darker_where_vectors_are_closer(self):
        distances = squareform(self.load_corpus())
        self.succeed("matrix", "t", *SLICES, "-o", "m.png")
        with Image.open(self.folder / "m.png") as image:
            self.assertEqual(image.size, (600, 600))
            grey = np.asarray(image.convert("L")).astype(int)[::4, ::4]
        np.testing.assert_array_equal(grey, grey.T)
        by_distance = squareform(grey, checks=False)[np.argsort(distances)]
        self.assertGreaterEqual(np.diff(by_distance).min(), 0)
        self.assertGreater(by_distance[-1] - by_distance[0], 200)

    def test_a_shrunk_heat_map_keeps_a_lone_duplicate(self):
        query = "SELECT i, sha256(int4send(CASE i WHEN 3000 THEN 1000 ELSE i END)) FROM generate_series(0, 4095) AS i"
        self.succeed("matrix", "--query", query, "--size", 32, "-o", "m.png")
        with Image.open(self.folder / "m.png") as image:
            grey = np.asarray(image.convert("L"))
        self.assertEqual(np.argwhere(grey == grey.min()).tolist(), [[500, 1500], [1500, 500]])

    def test_a_terminal_shows_the_time_left_and_ctrl_c_cancels_on_the_server(self):
        for more in [["pairs"], ["neighbors", "--into", "slow"], ["matrix", "-o", "m.npy"]]:
            with self.subTest(more[0]):
                screen, terminal = pty.openpty()
                process = self.start(*more, *ENDLESS, stderr=terminal)
                os.close(terminal)
                shown = b""
                while not re.search(rb"\] +\d+%  \d+ (s|min|h)\b.* left", shown):
                    shown += os.read(screen, 1000)
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(30), 130)
                os.close(screen)
                self.await_rows("SELECT 1 WHERE NOT EXISTS (TABLE minima.activity)")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertEqual(rows("SELECT finished FROM minima.jobs WHERE target = 'slow'"), [[None]])

    def test_refusals(self):
        sql("CREATE TABLE t AS SELECT 1 AS id, bytea 'a' AS data")
        for cause, *arguments in [
            ("--size", "pairs", "t"),
            ("name a table", "pairs", "--size", 1),
            ('"missing" does not exist', "pairs", "missing", "--size", 1),
            ("is not a number", "pairs", "t", "--size", "1); DROP TABLE t; --"),
            ("is empty", "pairs", "t", "--size", 1, "--max-distance", ""),
            ("tpu", "pairs", "t", "--size", 1, "--device", "tpu"),
            ("not the table of a batch job", "pairs", "t", "--size", 1, "--into", "t"),
            ("--max-distance", "pairs", "t", "--vectors"),
            ("excludes", "neighbors", "t", "--vectors", "--size", 1),
            ("--max-distance", "groups", "t", "--size", 1),
            (".npy or .png", "matrix", "t", "--size", 1, "-o", "m.csv"),
            ("the same file", "matrix", "t", "--size", 1, "-o", "m.npy", "--labels", "./m.npy"),
            ("cannot write", "matrix", "t", "--size", 1, "-o", "nowhere/m.png"),
            ("two vectors or more", "matrix", "t", "--size", 1, "-o", "m.png"),
        ]:
            with self.subTest(cause):
                self.assertEqual(self.refuse(cause, *arguments), "")
