"""A file has one row, however often and under whatever path it is loaded."""

import os

import numpy as np
from client_case import CLUSTER, ClientCase, rows, sql, stored

# As release 0.2.0 made its tables.
OLD_TABLE = "CREATE TABLE t (id bigint PRIMARY KEY, name text, data bytea); COMMENT ON COLUMN t.data IS 'minima: files'"


class LoadAgain(ClientCase):
    def setUp(self):
        super().setUp()
        self.write("d/a", "a")
        self.write("d/b", "b")

    def test_new_changed_and_gone_files(self):
        self.write("d/c", "c")
        self.succeed("load", "t", "d")
        sql("ALTER TABLE t ADD stars int; UPDATE t SET stars = id")
        before = (self.folder / "d/b").stat()
        os.utime(self.write("d/b", "B"), ns=(before.st_atime_ns, before.st_mtime_ns))  # as tag editors do
        self.write("d/e", "e")
        (self.folder / "d/c").unlink()
        self.assertEqual(
            self.succeed("load", "t", "d"),
            "Loaded 2 rows into t. Files: 1 new, 1 replaced, 1 unchanged.\n"
            "Files that have gone: 1. Their rows stay; --prune deletes them.\n  d/c\n",
        )
        self.assertEqual(stored(), [[1, "d/a", "61"], [2, "d/b", "42"], [3, "d/c", "63"], [4, "d/e", "65"]])
        self.assertEqual(rows("SELECT stars FROM t ORDER BY id"), [[1], [2], [3], [None]])
        self.assertNotIn("gone", self.succeed("load", "t", "d/a", "--prune"))
        self.assertIn("Rows pruned: 1.", self.succeed("load", "t", "d", "--prune"))
        self.assertEqual([row[0] for row in stored()], [1, 2, 4])

    def test_a_title_is_no_file_that_has_gone(self):
        sql("CREATE TABLE t (id int, name text, data bytea); INSERT INTO t VALUES (1, 'Either/Or'), (2, 'Solo')")
        self.assertNotIn("gone", self.succeed("load", "t", ".", "--prune"))
        self.assertEqual(len(stored()), 4)

    def test_an_unchanged_file_is_not_read(self):
        self.succeed("load", "t", "d")
        sql("UPDATE t SET data = 'x'")
        self.assertIn("0 new, 0 replaced, 2 unchanged", self.succeed("load", "t", "d"))
        self.assertEqual([row[2] for row in stored()], ["78", "78"])

    def test_every_path_to_a_file_gives_one_row(self):
        (self.folder / "d/0 link").symlink_to("a")
        (self.folder / "d/0 loop").symlink_to(".")
        (self.folder / "other").symlink_to("d")
        (self.folder / "hard").hardlink_to(self.folder / "d/b")
        self.assertIn(
            "Second paths to the same file or folder left out: 4.", self.succeed("load", "t", "d", "other", "hard")
        )
        for paths, within in [(["other", "hard"], "."), ([self.folder / "d"], "."), (["a", "../d/./b"], "d")]:
            self.assertIn("0 new, 0 replaced, 2 unchanged", self.succeed("load", "t", *paths, within=within))
        self.assertEqual(stored(), [[1, "d/a", "61"], [2, "d/b", "62"]])

    def test_one_name_in_two_folders_is_two_files(self):
        self.write("e/a", "other")
        for folder in "de":
            self.succeed("load", "t", "a", within=folder)
        self.assertEqual([row[2] for row in stored()], ["61", b"other".hex()])

    def test_a_moved_file_keeps_its_row(self):
        self.succeed("load", "t", "d")
        (self.folder / "d").rename(self.folder / "Zoë 100%")
        for _ in range(2):
            self.assertEqual(
                self.succeed("load", "t", "."), "Loaded 0 rows into t. Files: 0 new, 0 replaced, 2 unchanged.\n"
            )
        self.assertEqual(stored(), [[1, "./Zoë 100%/a", "61"], [2, "./Zoë 100%/b", "62"]])

    def test_names_that_the_user_has_set_stay(self):
        self.write("d/c.csv", "data\n0a\n")
        self.succeed("load", "t", "d")
        sql("UPDATE t SET name = 'title ' || id")
        (self.folder / "d").rename(self.folder / "e")
        self.succeed("load", "t", "e")
        self.write("e/a", "A")
        self.assertIn("0 new, 1 replaced, 2 unchanged", self.succeed("load", "t", "e"))
        self.assertEqual(stored(), [[1, "title 1", "41"], [2, "title 2", "62"], [3, "title 3", "0a"]])

    def test_an_id_is_never_given_out_again(self):
        for made in ["SELECT", OLD_TABLE]:
            sql(f"DROP TABLE IF EXISTS t; {made}")
            self.succeed("load", "t", "d")
            sql("DELETE FROM t WHERE id = 2")
            self.refuse("not a .npy", "load", "t", "d", self.write("bad.npy", ""))
            self.succeed("load", "t", self.write("c", "c"))
            self.assertEqual([row[0] for row in stored()], [1, 3])

    def test_rows_of_an_array_keep_their_ids_while_they_keep_their_data(self):
        for made in ["SELECT", "CREATE TABLE t (id serial, name text, data bytea, part int, key int, pairing int)"]:
            sql(f"DROP TABLE IF EXISTS t; {made}")
            for values, said in [
                ([1, 2, 2, 3], "Loaded 4"),
                ([1, 2, 2, 3], "1 unchanged"),
                ([9, 2, 1, 2], "1 replaced"),
            ]:
                np.save(self.folder / "v.npy", np.array(values, "u1").reshape(-1, 1))
                self.assertIn(said, self.succeed("load", "t", "v.npy"))
            self.assertEqual(
                stored(), [[1, "v.npy[2]", "01"], [2, "v.npy[1]", "02"], [3, "v.npy[3]", "02"], [5, "v.npy[0]", "09"]]
            )

    def test_first_id_numbers_the_rows_of_arrays_in_turn(self):
        np.save(self.folder / "a.npy", np.array([[1], [2]], "u1"))
        for values in [[3], [4, 3]]:
            np.save(self.folder / "b.npy", np.array(values, "u1").reshape(-1, 1))
            self.succeed("load", "t", "a.npy", "b.npy", "--first-id", 0)
        self.assertEqual([[row[0], row[2]] for row in stored()], [[0, "01"], [1, "02"], [2, "04"], [3, "03"]])

    def test_rows_with_ids_or_names_are_replaced_by_those(self):
        for key, keys in [("id", [1, 2, 3, 4]), ("name", list("abcd"))]:
            sql("DROP TABLE IF EXISTS t; CREATE TABLE t (id int, name text, data bytea, year int, minima_file text)")
            self.write("a.csv", f"{key},data,year\n{keys[0]},0a,1\n{keys[1]},0b,2\n{keys[2]},0c,3\n")
            self.succeed("load", "t", "a.csv")
            self.write("a.csv", f"{key},data,year\n{keys[3]},0d,4\n{keys[1]},ff,2\n{keys[0]},0a,9\n")
            self.assertIn("Rows deleted that their files no longer have: 1.", self.succeed("load", "t", "a.csv"))
            self.assertEqual(
                rows("SELECT id, encode(data, 'hex'), year FROM t ORDER BY id"),
                [[1, "0a", 9], [2, "ff", 2], [4, "0d", 4]],
            )

    def test_a_table_without_origins_knows_rows_by_id_or_name_and_data(self):
        sql("CREATE TABLE t (id int PRIMARY KEY, data bytea); CREATE TABLE u (id int, name text, data bytea)")
        for lines in [1, 2]:
            self.succeed("load", "t", self.write("a.csv", "\n".join(["1,0a", "2,0b"][:lines])))
            prints = self.write("prints", "".join(f"FILE={i}.mp3\nFINGERPRINT={i}\n" for i in range(lines + 1)))
            self.succeed("load", "u", prints, "--format", "fpcalc")
        self.assertEqual(rows("SELECT (SELECT count(*) FROM t) AS t, count(*) FROM u"), [[2, 3]])
        self.refuse("(id)=(1) already exists", "load", "t", self.write("b.csv", "1,ff"))

    def test_a_table_of_release_0_2_keeps_all_its_rows(self):
        self.write("d/c", "changed")
        self.write("d/e", "e")
        sql(OLD_TABLE + "; INSERT INTO t VALUES (1, 'd/a', 'a'), (2, 'd/b', 'b'), (3, 'd/c', 'c')")
        sql("INSERT INTO t VALUES (4, './d/a', 'a'), (5, 'd/x', 'x')")
        said = self.succeed("load", "t", self.folder / "d")
        self.assertIn("1 new, 1 replaced, 2 unchanged", said)
        self.assertTrue(said.endswith("\n  d/x\n"), said)
        self.assertIn("0 new, 0 replaced, 4 unchanged", self.succeed("load", "t", ".", within="d"))
        self.assertEqual([bytes.fromhex(row[2]) for row in stored()], [b"a", b"b", b"changed", b"a", b"x", b"e"])

    def test_relative_names_of_release_0_2_from_another_folder(self):
        self.write("e/a", "1")
        self.write("e/b", "2")
        sql(OLD_TABLE + "; INSERT INTO t VALUES (1, 'a', 'a'), (2, 'b', 'b')")
        self.refuse("all of them differ", "load", "t", ".", within="e")
        self.assertIn("2 unchanged", self.succeed("load", "t", "d"))
        self.succeed("load", "t", ".", within="e")
        self.assertEqual(stored(), [[1, "d/a", "61"], [2, "d/b", "62"], [3, "./a", "31"], [4, "./b", "32"]])

    def test_a_role_needs_to_update_only_what_has_changed(self):
        self.addCleanup(sql, "DROP OWNED BY loader; DROP ROLE loader")
        sql(
            OLD_TABLE
            + "; CREATE ROLE loader LOGIN; GRANT USAGE ON SCHEMA client TO loader; GRANT SELECT, INSERT ON t TO loader"
        )
        loader = {"connection": ("-d", CLUSTER + " user=loader")}
        self.succeed("load", "t", "d/a", **loader)
        self.assertIn("1 new, 0 replaced, 1 unchanged", self.succeed("load", "t", "d", **loader))
        self.write("d/a", "A")
        self.refuse("permission denied", "load", "t", "d", **loader)
