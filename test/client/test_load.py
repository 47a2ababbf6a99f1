import io

import numpy as np
from client_case import CLUSTER, ClientCase, read_csv, sql, stored

AWKWARD = ["it's", 'say "hi", then', "Zoë 東京", "back\\slash\ttab\nline", "x'); DROP TABLE t; --"]


def npy(array, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, **options)
    return file.getvalue()


def vecs(array, element="<f4"):
    return b"".join(np.int32(len(row)).tobytes() + np.asarray(row, element).tobytes() for row in array)


def counted(array, element):
    return np.array(array.shape, "<u4").tobytes() + array.astype(element).tobytes()


def npz(save=np.savez, **arrays):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


class Load(ClientCase):
    def test_files_and_folders_in_order(self):
        for name, data in {"d/b": bytes(range(256)), "d/a/c": b"", "e": b"\\.", "f": b"1"}.items():
            self.write(name, data)
        self.assertEqual(self.succeed("load", "t", "e", "d"), "Loaded 3 rows into t, with ids from 1 to 3.\n")
        self.succeed("load", "Client.T", "f")
        self.assertEqual(
            stored(), [[1, "e", "5c2e"], [2, "d/a/c", ""], [3, "d/b", bytes(range(256)).hex()], [4, "f", "31"]]
        )

    def test_names_with_a_dot_are_loaded_and_what_systems_keep_is_counted(self):
        albums = ["d/...and more/a", "d/.38 Special/a", "d/.hidden"]
        for name in [*albums, "d/.git/x", "d/.DS_Store", "d/._a", "d/.Trash-1000/files/a"]:
            self.write(name, "1")
        (self.folder / "d/dangling").symlink_to("nowhere")
        self.assertIn("System files and folders left out: 5.", self.succeed("load", "t", "d"))
        self.assertEqual([row[1] for row in stored()], albums)

    def test_names_stay_text_in_sql_and_in_csv(self):
        for i, name in enumerate([*AWKWARD, "=1+1"]):
            (self.folder / name).write_bytes(bytes([i * i]))
        table = 'Zoë\'s "files"; --'
        self.succeed("load", table, *AWKWARD, "=1+1")
        self.assertEqual([row[1] for row in stored('"Zoë\'s ""files""; --"')], [*AWKWARD, "=1+1"])
        found = read_csv(self.succeed("neighbors", table, "--size", 1))[1:]
        self.assertEqual([row[-2] for row in found], [*AWKWARD, "'=1+1"])
        self.assertEqual([row[-1] for row in found], [AWKWARD[1], *AWKWARD])
        self.assertIn("15 rows", self.succeed("pairs", table, "--size", 1, "--into", "it's {0} %s"))
        self.assertEqual(sql('SELECT count(*) FROM "it\'s {0} %s"'), "15")

    def test_every_way_of_saving_an_array_gives_the_same_rows(self):
        array = (np.arange(24).reshape(4, 6) - 7) / 8
        array[0, 0] = 2**-24  # the least float16
        files = {f"{name}.npy": npy(array.astype(name)) for name in ["<f2", "<f4", "<f8", ">f2", ">f4", ">f8"]}
        files |= {
            "fortran.npy": npy(np.asfortranarray(array)),
            "cube.npy": npy(array.reshape(4, 2, 3)),
            "fortran cube.NPY": npy(np.asfortranarray(array.reshape(4, 2, 3))),
            "version3.npy": npy(array, version=(3, 0)),
            "rows.fvecs": vecs(array),
            "rows.fbin": counted(array, "<f4"),
            "plain.npz": npz(x=array),
            "compressed.npz": npz(np.savez_compressed, x=array),
        }
        for spelling in ["float32", "f4", "=f4", "f", "<d", "half", "float"]:
            header = io.BytesIO()
            np.lib.format.write_array_header_1_0(header, {"descr": spelling, "fortran_order": False, "shape": (4, 6)})
            files[f"spelt {spelling}.npy"] = header.getvalue() + array.astype(spelling).tobytes()
            np.testing.assert_array_equal(np.load(io.BytesIO(files[f"spelt {spelling}.npy"])), array)
        for name, data in files.items():
            (self.folder / name).write_bytes(data)
        self.succeed("load", "t", *files, "--first-id", 0)
        expected = [
            [f"{name}[{i}]", row.astype("<f4").tobytes().hex()] for name in files for i, row in enumerate(array)
        ]
        self.assertEqual(stored(), [[i, *row] for i, row in enumerate(expected)])

    def test_bytes_stay_bytes_and_one_axis_is_one_row(self):
        np.save(self.folder / "m.npy", np.array([[1, 255], [0, 16]], "uint8"))
        np.save(self.folder / "v.npy", np.array([7, 8, 9], "uint8"))
        self.succeed("load", "t", "m.npy", "v.npy")
        self.assertEqual(stored(), [[1, "m.npy[0]", "01ff"], [2, "m.npy[1]", "0010"], [3, "v.npy[0]", "070809"]])

    def test_integers_lose_no_bit(self):
        for element, kept_as in [
            ("u1", "u1"),
            ("i1", "<f4"),
            ("<i2", "<f4"),
            (">u2", "<f4"),
            ("<i4", "<i4"),
            (">u4", "<u4"),
            ("<i8", ">i8"),
            (">u8", ">u8"),
        ]:
            array = np.array([[np.iinfo(element).min, 1], [2, np.iinfo(element).max]], element)
            files = {"a.npy": npy(array), "a.npz": npz(a=array, other=[1.5])} | {
                "u1": {"a.bvecs": vecs(array, element), "a.u8bin": counted(array, element)},
                "i1": {"a.i8bin": counted(array, element)},
                "<i4": {"a.ivecs": vecs(array, element)},
            }.get(element, {})
            with self.subTest(element):
                for name, data in files.items():
                    (self.folder / name).write_bytes(data)
                self.succeed("load", "t", *files, "--array", "a")
                expected = [row.astype(kept_as).tobytes().hex() for row in array]
                self.assertEqual([row[2] for row in stored()], expected * len(files))
            sql("DROP TABLE IF EXISTS t")

    def test_text_and_audio_load_as_their_bytes_with_a_warning(self):
        for name, flag in [("a.MP3", "audio"), ("a.txt", "fpcalc")]:
            (self.folder / name).write_bytes(b"1,2")
            status, _, errors = self.outcome("load", "t", name)
            self.assertEqual(status, 0)
            self.assertIn(f"needs --format {flag}", errors)
            self.succeed("load", "t", name, "--format", "bytes")
        self.assertEqual([row[2] for row in stored()], ["312c32"] * 2)

    def test_a_bad_file_names_its_cause_and_nothing_is_loaded(self):
        good = np.ones((3, 4), "f4")
        (self.folder / "good").write_bytes(b"1")
        for name, data, cause in [
            ("a.npy", npy(good)[:-1], "truncated"),
            ("a.npy", npy(good)[:40], "truncated"),
            ("a.npy", npy(good) * 2, "more than one array"),
            ("a.npy", b"", "not a .npy"),
            ("a.npy", vecs(good), "not a .npy"),
            ("a.npy", npy(good).replace(b"(3, 4)", b"(3, x)"), "damaged"),
            ("a.npy", npy(good).replace(b"descr", b"other"), "damaged"),
            ("a.npy", npy(good.astype("c8")), "'<c8'"),
            ("a.npy", npy(good.astype(bool)), "packbits"),
            ("a.npy", npy(good.astype(object)), "'|O'"),
            ("a.npy", npy(np.zeros(2, "f4,f4")), "records"),
            ("a.npy", npy(np.array([[1], [np.nan]])), "row 1 holds nan"),
            ("a.npy", npy(np.array([[1e39]])), "row 0 holds 1e+39"),
            ("a.npy", npy(good[:0]), "empty"),
            ("a.npz", npz(x=good)[:-30], "numpy.savez"),
            ("a.npz", npz(x=good, y=good[0, :2]), "choose with --array among x, y"),
            ("a.fbin", counted(good, "<f4")[:-1], "truncated"),
            ("a.u8bin", counted(good, "<f4"), "too long"),
            ("a.bvecs", b"", "truncated"),
            ("a.fvecs", vecs(good)[:-1], "truncated: row 2"),
            ("a.fvecs", vecs([[1, 2], [3]]), "row 1 claims 1 dimensions"),
            ("a.fvecs", b"1,2,3\n4,5,6\n", "not a .fvecs"),
            ("a.fvecs", npy(good), "must end in .npy"),
        ]:
            with self.subTest(cause):
                (self.folder / name).write_bytes(data)
                status, _, errors = self.outcome("load", "t", "good", name)
                self.assertEqual(status, 1)
                self.assertTrue(errors.startswith(f"minima: {name}: "), errors)
                self.assertIn(cause, errors)
        self.assertEqual(sql("SELECT to_regclass('t') IS NULL"), "t")

    def test_loads_at_once_and_an_identity_get_ids_of_their_own(self):
        for name in "abcde":
            self.write(name, "1")
        self.assertEqual([load.wait() for load in [self.start("load", "t", "a", name) for name in "bcde"]], [0] * 4)
        self.assertEqual([row[0] for row in stored()], list(range(1, 6)))
        sql("CREATE TABLE u (id int GENERATED ALWAYS AS IDENTITY, name text, data bytea)")
        self.succeed("load", "u", "a", "--first-id", "010")
        self.assertEqual(sql("INSERT INTO u DEFAULT VALUES RETURNING id"), "11")

    def test_a_role_that_may_not_move_the_sequence_is_told_before_any_file_is_read(self):
        (self.folder / "a").write_bytes(b"1")
        (self.folder / "bad.npy").write_bytes(b"1")
        self.addCleanup(sql, "DROP OWNED BY loader; DROP ROLE loader")
        sql(
            "CREATE ROLE loader LOGIN; CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, name text, data bytea);"
            "GRANT USAGE ON SCHEMA client TO loader; GRANT SELECT, INSERT ON t TO loader"
        )
        loader = {"connection": ("-d", CLUSTER + " user=loader")}
        grant = "GRANT UPDATE ON SEQUENCE client.t_id_seq TO loader"
        self.refuse(grant, "load", "t", "bad.npy", **loader)
        sql(grant)
        self.assertIn("Loaded 1 row", self.succeed("load", "t", "a", **loader))

    def test_other_refusals(self):
        (self.folder / "good").write_bytes(b"1")
        (self.folder / "empty").mkdir()
        with (self.folder / "huge").open("wb") as file:
            file.truncate(500_000_001)
        self.succeed("load", "t", "good")
        self.refuse("missing: No such file", "load", "t", "good", "missing")
        self.refuse("has no files", "load", "t", "empty")
        self.refuse("past the limit", "load", "t", "good", "huge")
        self.refuse("(id)=(1) already exists", "load", "t", self.write("more", "2"), "--first-id", 1)
        self.assertEqual(len(stored()), 1)
        sql("CREATE TABLE other (id int, name text, data text)")
        self.refuse("lacks the columns", "load", "other", "good")
