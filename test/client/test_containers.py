"""HDF5, stdin, and the containers that the client does not read."""

import gzip
import importlib.util
import io
import shlex
import subprocess
import sys
import tarfile
import unittest
import zipfile

import h5py
import numpy as np
from client_case import ClientCase, rows, sql, stored

ARRAY = (np.arange(24).reshape(4, 6) - 7) / 8


def hex_rows(array, element="<f4"):
    return [row.astype(element).tobytes().hex() for row in array]


class Hdf5(ClientCase):
    def save(self, name, options=None, **arrays):
        with h5py.File(self.folder / name, "w") as file:
            for key, array in arrays.items():
                file.create_dataset(key, data=array, **(options or {}))
        return name

    def test_a_file_of_ann_benchmarks_gives_train_unless_another_is_chosen(self):
        self.save("a.hdf5", train=ARRAY, test=ARRAY[:2] + 1, neighbors=np.zeros((2, 3), "i4"), distances=ARRAY)
        self.succeed("load", "t", "a.hdf5", "--first-id", 0)
        expected = [[i, f"a.hdf5[{i}]", row] for i, row in enumerate(hex_rows(ARRAY))]
        self.assertEqual(stored(), expected)
        for array in ["test", "train", "/test"]:
            self.succeed("load", "t", "a.hdf5", "--array", array)
        self.assertEqual([row[2] for row in stored()], hex_rows(ARRAY) + hex_rows(ARRAY[:2] + 1))

    def test_an_array_that_was_alone_keeps_its_rows_when_another_is_loaded(self):
        def save_npz(name, **arrays):
            np.savez(self.folder / name, **arrays)

        for name, save in [("a.h5", self.save), ("a.npz", save_npz)]:
            sql("DROP TABLE IF EXISTS t")
            save(name, train=ARRAY)
            self.succeed("load", "t", name)
            save(name, train=ARRAY, test=ARRAY[:2] + 1)
            for array in ["test", "train"]:
                self.succeed("load", "t", name, "--array", array)
                self.assertEqual([row[2] for row in stored()], hex_rows(ARRAY) + hex_rows(ARRAY[:2] + 1))

    def test_every_way_of_saving_gives_the_same_rows(self):
        names = [self.save(f"{i}.h5", x=ARRAY.astype(t)) for i, t in enumerate(["<f2", ">f2", "<f4", ">f4", ">f8"])]
        names.append(self.save("packed.h5", {"chunks": (3, 2), "compression": "gzip", "shuffle": True}, x=ARRAY))
        names.append(self.save("cube.dat", **{"group/x": ARRAY.reshape(4, 2, 3)}))
        self.succeed("load", "t", *names)
        self.assertEqual([row[2] for row in stored()], hex_rows(ARRAY) * len(names))

    def test_integers_booleans_and_many_blocks(self):
        random = np.random.default_rng(1)
        bits = random.integers(0, 2, (3, 12)).astype(bool)
        hashes = np.array([[1], [2**64 - 2]], "<u8")
        self.succeed("load", "b", self.save("bits.h5", x=bits), self.save("hashes.h5", x=hashes))
        self.assertEqual(
            [row[2] for row in stored("b")], hex_rows(np.packbits(bits, 1), "u1") + hex_rows(hashes, ">u8")
        )
        wide = random.normal(size=(5, 2**18))  # two rows to a block
        self.succeed("load", "t", self.save("wide.h5", x=wide))
        self.assertEqual(
            [
                row[0]
                for row in rows(
                    "SELECT encode(right_end, 'hex') FROM t, substr(data, 1048573) AS right_end ORDER BY id"
                )
            ],
            hex_rows(wide[:, -1:]),
        )

    def test_bad_files_name_the_cause(self):
        self.write("cut.h5", (self.folder / self.save("whole.h5", x=ARRAY)).read_bytes()[:-9])
        self.write("text.h5", "1,2")
        with h5py.File(self.folder / "unwritten.h5", "w") as file:
            file.create_dataset("x", (2, 2), "f4")
        with h5py.File(self.folder / "half.h5", "w") as file:
            file.create_dataset("x", (4, 2), "f4", chunks=(2, 2))[:2] = 1
        with h5py.File(self.folder / "outside.h5", "w") as file:
            file.create_dataset("x", (1, 3), "u1", external=[(self.folder / "text.h5", 0, 3)])
        for name, cause in [
            ("cut.h5", "truncated"),
            ("text.h5", "cannot be read as HDF5"),
            ("unwritten.h5", "never written"),
            ("half.h5", "only 1 of its 2 chunks"),
            ("outside.h5", "kept in other files"),
            (self.save("two.h5", x=ARRAY, y=ARRAY), "choose with --array among x, y"),
            (self.save("none.h5"), "no arrays"),
            (self.save("empty.h5", x=ARRAY[:0]), "empty"),
            (self.save("words.h5", x=[b"a"]), "not integers, floats or booleans"),
            (self.save("nan.h5", x=[[1], [np.nan]]), "row 1 holds nan"),
            (self.save("sparse.h5", train=[1, 2], size_train=[2]), "sparse"),
            (self.save("lzf.h5", {"compression": "lzf"}, x=np.ones((99, 99))), "filter"),
        ]:
            with self.subTest(name):
                self.refuse(cause, "load", "t", "whole.h5", name)
        self.assertEqual(sql("SELECT to_regclass('t') IS NULL"), "t")

    def test_stdin_takes_any_format_and_leaves_no_copy(self):
        np.save(self.folder / "a.npy", ARRAY)
        np.savez(self.folder / "a.npz", x=ARRAY)
        self.write("a.csv", gzip.compress(("data\n" + "".join(f'"{row.tolist()}"\n' for row in ARRAY)).encode()))
        (self.folder / "spare").mkdir()
        for name in [self.save("a.hdf5", x=ARRAY), "a.npy", "a.npz", "a.csv"]:
            content = (self.folder / name).read_bytes()
            self.succeed("load", "t", "-", "--format", name[2:], given=content, environment={"TMPDIR": "spare"})
        self.assertEqual([row[2] for row in stored()], hex_rows(ARRAY) * 4)
        self.assertEqual(list((self.folder / "spare").iterdir()), [])


class Others(ClientCase):
    def test_no_container_is_taken_for_its_bytes(self):
        zipped, tarred = io.BytesIO(), io.BytesIO()
        with zipfile.ZipFile(zipped, "w") as archive:
            archive.writestr("a", "1")
        with tarfile.open(fileobj=tarred, mode="w") as archive:
            archive.addfile(tarfile.TarInfo("a"))
        files = {
            "part-0": (b"PAR1....PAR1", "Parquet"),
            "a.parquet": (b"PAR1", "Parquet"),
            "a.arrow": (b"ARROW1\0\0", "Arrow"),
            "a.safetensors": (b"\2\0\0\0\0\0\0\0{}", "numpy.save"),
            "a.npy.gz": (gzip.compress(b"1"), "gzip"),
            "zipped": (zipped.getvalue(), "zip archive"),
            "tarred": (tarred.getvalue(), "tar archive"),
        }
        for name, (content, cause) in files.items():
            self.refuse(cause, "load", "t", self.write(name, content))
        self.succeed("load", "t", *files, "--format", "bytes")
        self.assertEqual([row[2] for row in stored()], [content.hex() for content, _ in files.values()])

    @unittest.skipUnless(importlib.util.find_spec("pyarrow"), "pyarrow is not installed")
    def test_the_command_for_parquet_works(self):
        import pyarrow.parquet

        vectors = (ARRAY / 3).astype("f4")
        table = pyarrow.table({"id": range(4), "name": ["Zoë", None, "c", "d"], "data": list(vectors)})
        pyarrow.parquet.write_table(table, self.folder / "it's $(here).parquet")
        command = self.outcome("load", "t", "it's $(here).parquet")[2].splitlines()[-1]
        command = shlex.quote(sys.executable) + command.removeprefix("python3")
        lines = subprocess.run(command, shell=True, cwd=self.folder, check=True, stdout=subprocess.PIPE)
        self.succeed("load", "t", "-", "--format", "json", given=lines.stdout)
        self.assertEqual(
            stored(), [list(row) for row in zip(range(4), ["Zoë", None, "c", "d"], hex_rows(vectors), strict=True)]
        )
