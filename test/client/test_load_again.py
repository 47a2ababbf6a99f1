"""A file has one row, however often and under whatever path it is loaded."""

import json
import os
import shutil

import numpy as np
import psycopg
from client_case import CLUSTER, ClientCase, rows, sql, stored

# As release 0.2.0 made its tables.
OLD_TABLE = "CREATE TABLE t (id bigint PRIMARY KEY, name text, data bytea); COMMENT ON COLUMN t.data IS 'minima: files'"


def notes(column="id"):
    return rows(f"SELECT {column}, note FROM t ORDER BY 1, 2")


class LoadAgain(ClientCase):
    def setUp(self):
        super().setUp()
        self.write("d/a", "a")
        self.write("d/b", "b")

    def save(self, name, values):
        np.save(self.write(name, ""), np.array(values, "u1").reshape(-1, 1))

    def records(self, name, data_by_id):
        self.write(name, "\n".join(json.dumps({"id": key, "data": data}) for key, data in data_by_id.items()))

    def move(self, old, new):
        (self.folder / old).rename(self.folder / new)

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
        own = "CREATE TABLE t (id serial, name text, data bytea, part int, key int, pairing int, minima_file text)"
        for made in ["SELECT", own]:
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
        self.save("a.npy", [1, 2])
        for values in [[3], [5, 4]]:
            self.save("b.npy", values)
            self.succeed("load", "t", "a.npy", "b.npy", "--first-id", 0)
        for values in [[1], [1, 2, 6], [2, 1]]:
            self.save("a.npy", values)
            self.refuse("under other ids", "load", "t", "a.npy", "b.npy", "--first-id", 0)
        self.assertEqual([[row[0], row[2]] for row in stored()], [[0, "01"], [1, "02"], [2, "05"], [3, "04"]])

    def test_first_id_is_neither_ignored_nor_renumbers_rows(self):
        self.save("a.npy", [1, 2, 3])
        for path in ["a.npy", "d"]:
            sql("DROP TABLE IF EXISTS t")
            self.succeed("load", "t", path)
            before = stored()
            for first in [0, 100]:
                self.refuse("Leave out --first-id", "load", "t", path, "--first-id", first)
            self.assertIn("Loaded 0 rows", self.succeed("load", "t", path, "--first-id", 1))
            self.assertEqual(stored(), before)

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
        self.refuse("with the id 1, which is not known to come from", "load", "t", self.write("b.csv", "1,ff"))
        sql("ALTER TABLE t ADD title text DEFAULT 'mine'")
        self.refuse("with the id 2, which", "load", "t", self.write("b.csv", "id,data,title\n2,0b,other"))

    def test_a_table_of_release_0_2_keeps_all_its_rows(self):
        self.write("d/c", "changed")
        self.write("d/e", "e")
        sql(OLD_TABLE + "; INSERT INTO t VALUES (1, 'd/a', 'a'), (2, 'd/b', 'b'), (3, 'd/c', 'c')")
        sql("INSERT INTO t VALUES (4, './d/a', 'a'), (5, 'd/x', 'x')")
        said = self.succeed("load", "t", self.folder / "d")
        self.assertIn("2 new, 0 replaced, 2 unchanged", said)
        self.assertIn("other data, and stay: 1.", said)
        self.assertTrue(said.endswith("\n  d/x\n"), said)
        self.assertIn("0 new, 0 replaced, 4 unchanged", self.succeed("load", "t", ".", within="d"))
        self.assertEqual([bytes.fromhex(row[2]) for row in stored()], [b"a", b"b", b"c", b"a", b"x", b"e", b"changed"])

    def test_relative_names_of_release_0_2_from_another_folder(self):
        self.write("e/a", "1")
        self.write("e/b", "2")
        sql(OLD_TABLE + "; INSERT INTO t VALUES (1, 'a', 'a'), (2, 'b', 'b')")
        self.succeed("load", "t", "a", within="e")
        self.succeed("load", "t", ".", "--prune", within="e")
        self.assertIn("2 unchanged", self.succeed("load", "t", "d"))
        self.assertEqual(stored(), [[1, "d/a", "61"], [2, "d/b", "62"], [3, "a", "31"], [4, "./b", "32"]])

    def test_an_array_leaves_the_rows_of_another_with_its_name(self):
        for made in [OLD_TABLE, "CREATE TABLE t (id int, name text, data bytea)"]:
            sql(f"DROP TABLE IF EXISTS t; {made}; INSERT INTO t VALUES (1, 'e.npy[0]', 'a'), (2, 'e.npy[1]', 'b')")
            for values in [b"bc", b"cd"]:
                self.save("e.npy", list(values))
                self.succeed("load", "t", "e.npy")
            self.assertEqual([row[2] for row in stored()], ["61", "62", "63", "64"])
            self.assertEqual([row[1] for row in stored()[:2]], ["e.npy[0]", "e.npy[1]"])

    def test_batches_that_release_0_2_loaded_from_one_path_stay(self):
        name = self.folder / "batch.npy"
        sql(OLD_TABLE)
        sql(f"INSERT INTO t SELECT i, '{name}[' || i % 2 || ']', chr(i)::bytea FROM generate_series(2, 7) AS i")
        before = stored()
        self.save(name, [6, 7])
        self.assertIn("other data, and stay: 4.", self.succeed("load", "t", name, "--prune"))
        self.assertEqual(stored(), before)

    def test_only_an_equal_row_is_a_second_row(self):
        sql(OLD_TABLE + "; INSERT INTO t VALUES (1, './a', 'x'), (2, './z', 'z'), (3, './a', 'a'), (4, './a', 'a')")
        said = self.succeed("load", "t", ".", within="d")
        self.assertRegex(said, r"Second rows[^.]*: 1\.(.|\n)*not found from here: 1\..*\n  \./z\n")
        self.assertIn("Rows pruned: 1.", self.succeed("load", "t", ".", "--prune", within="d"))
        self.assertEqual([row[0] for row in stored()], [1, 2, 3, 5])

    def test_renumbered_files_keep_their_rows(self):
        self.succeed("load", "t", "d")
        sql("ALTER TABLE t ADD note text; UPDATE t SET note = name")
        self.move("d/b", "d/c")
        self.move("d/a", "d/b")
        self.write("d/a", "new")
        self.assertIn("1 new, 0 replaced, 2 unchanged", self.succeed("load", "t", "d"))
        self.assertEqual(notes("name"), [["d/a", None], ["d/b", "d/a"], ["d/c", "d/b"]])

    def test_a_file_that_another_has_displaced_keeps_its_row_until_it_is_pruned(self):
        for displace in [os.link, os.symlink, os.rename]:
            sql("DROP TABLE IF EXISTS t")
            first, second = (self.write(f"{displace.__name__}/{name}", "same") for name in "ab")
            self.succeed("load", "t", first.parent)
            second.unlink()
            displace(first, second)
            for _ in range(2):
                self.assertIn("Files that have gone: 1.", self.succeed("load", "t", first.parent))
                self.assertEqual([row[0] for row in stored()], [1, 2])
            self.succeed("load", "t", first.parent, "--prune")
            self.assertEqual([row[0] for row in stored()], [1])

    def test_a_row_that_changes_during_the_load_stops_it(self):
        self.records("a.jsonl", {1: "0a", 2: "0b"})
        self.succeed("load", "t", "a.jsonl")
        sql("ALTER TABLE t ADD note text")
        for records in [{1: "1a", 2: "1b"}, {2: "2b"}]:
            self.records("a.jsonl", records)
            with psycopg.connect(CLUSTER) as other:
                other.execute("UPDATE client.t SET note = 'x' WHERE id = 1")
                load = self.start("load", "t", "a.jsonl")
                self.await_rows("SELECT 1 FROM pg_locks WHERE NOT granted")
            self.assertIn(b"Load again", load.communicate(timeout=60)[1])
            self.assertIn("1 replaced", self.succeed("load", "t", "a.jsonl"))
            self.assertEqual({row[0]: row[2] for row in stored()}, records)

    def test_rows_with_one_key_are_told_apart_by_their_other_columns(self):
        for head, lines in [
            ("title,data", ["a,0a", "b,0a", r"c,\N", r"d,\N", r"e,\N"]),
            ("title,name,data", ["a,x,0a", "b,x,0a", r"c,\N,0c", r"d,\N,0d", r"e,\N,0e"]),
        ]:
            sql("DROP TABLE IF EXISTS t")
            sql("CREATE TABLE t (id serial, name text, title text, data bytea, note text, minima_file text)")
            self.succeed("load", "t", self.write("a.csv", "\n".join([head, *lines[:4]])))
            sql("UPDATE t SET note = 'mine ' || title")
            self.succeed("load", "t", self.write("a.csv", "\n".join([head, lines[1], *lines[3:]])))
            self.assertEqual(notes("title"), [["b", "mine b"], ["d", "mine d"], ["e", None]])

    def test_a_column_that_only_another_file_gives_is_the_users(self):
        sql("CREATE TABLE t (id serial, title text, data bytea, note text, minima_file text)")
        for last in ["0a", "0b"]:
            self.write("r/a.csv", f"title,data\na,\\N\nb,{last}\n")
            self.write("r/b.csv", f"note,data\nits own,{last}\n")
            self.succeed("load", "t", "r")
            sql("UPDATE t SET note = 'mine' WHERE id = 1")
        self.assertEqual(notes("title"), [["a", "mine"], ["b", None], [None, "its own"]])

    def test_a_record_with_an_id_keeps_its_row_in_another_file(self):
        self.records("r/a.jsonl", {1: "01", 2: "02", 3: "03"})
        self.records("r/b.jsonl", {4: "04"})
        self.succeed("load", "t", "r")
        sql("ALTER TABLE t ADD note int; UPDATE t SET note = id")
        self.records("r/a.jsonl", {1: "01"})
        self.records("r/b.jsonl", {2: "02", 4: "04"})
        self.records("r/c.jsonl", {3: "33"})
        self.succeed("load", "t", "r")
        for old, new, options in [("b", "d", []), ("d", "e", ["--prune"])]:
            shutil.copy(self.folder / f"r/{old}.jsonl", self.folder / f"r/{new}.jsonl")
            (self.folder / f"r/{old}.jsonl").unlink()
            self.succeed("load", "t", "r", *options)
        self.records("r/f.jsonl", {4: "44"})
        (self.folder / "r/e.jsonl").unlink()
        self.refuse("give --prune", "load", "t", "r")
        self.assertIn("Rows pruned: 1.", self.succeed("load", "t", "r", "--prune"))
        self.assertEqual(notes("encode(data, 'hex')"), [["01", 1], ["33", 3], ["44", 4]])

    def test_files_that_have_gone_from_beside_the_paths(self):
        self.write("backup/a", "a")
        self.succeed("load", "t", "d/a", "d/b", "backup", self.write("disk/music/c", "c"))
        (self.folder / "d/b").unlink()
        shutil.rmtree(self.folder / "backup")
        shutil.rmtree(self.folder / "disk/music")  # as when it is unmounted
        said = self.succeed("load", "t", "a", within="d")
        self.assertRegex(said, r"have gone: 2\..*\n  backup/a\n  d/b\nFiles not found from here: 1\.")
        self.succeed("load", "t", "a", "--prune", within="d")
        self.assertEqual([row[0] for row in stored()], [1, 4])

    def test_a_file_that_has_gone_from_a_renamed_library(self):
        for name in ["jazz/a", "jazz/b", "rock/c"]:
            self.write(f"old/{name}", name)
        self.succeed("load", "t", "old")
        self.move("old", "new")
        (self.folder / "new/jazz/b").unlink()
        self.assertRegex(self.succeed("load", "t", "new/jazz"), r"have gone: 1\..*\n  old/jazz/b\n")
        self.succeed("load", "t", "new/jazz", "--prune")
        self.assertEqual([row[0] for row in stored()], [1, 3])

    def test_a_role_needs_to_update_only_what_has_changed(self):
        self.addCleanup(sql, "DROP OWNED BY loader; DROP ROLE loader")
        sql(
            OLD_TABLE
            + "; CREATE ROLE loader LOGIN; GRANT USAGE ON SCHEMA client TO loader; GRANT SELECT, INSERT ON t TO loader"
        )
        loader = {"connection": ("-d", CLUSTER + " user=loader")}
        self.succeed("load", "t", "d/a", **loader)
        self.assertIn("1 new, 0 replaced, 1 unchanged", self.succeed("load", "t", "d", **loader))
        self.succeed("load", "t", "d")
        sql("GRANT UPDATE ON SEQUENCE t_id_seq TO loader")
        self.assertIn("2 unchanged", self.succeed("load", "t", "d", **loader))
        self.write("d/a", "A")
        self.refuse("permission denied for table", "load", "t", "d", **loader)
