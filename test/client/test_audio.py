"""What the searches make of audio. Random items stand in for sound, eight to a second."""

import os
import shutil
import unittest
import wave

import numpy as np
from client_case import ClientCase, read_csv, sql
from test_fpcalc import RATE


def sound(tune, seconds):
    """Six bits a byte make it about as active as music."""
    return np.random.default_rng(tune).integers(0, 2**32, 8 * seconds) & 0x3F3F3F3F


def silence(seconds):
    return np.full(8 * seconds, 0x20202020)


class Library(ClientCase):
    def save(self, name, *parts):
        return self.write(name, "FINGERPRINT=" + ",".join(map(str, np.concatenate(parts))))

    def load(self, *paths, **options):
        return self.succeed("load", "t", *paths, "--format", "fpcalc", **options)

    def groups(self, *more, **options):
        status, out, self.warnings = self.outcome("groups", "t", *more, **options)
        self.assertEqual(status, 0, self.warnings)
        groups = {}
        for key, group, name in read_csv(out)[1:]:
            self.assertTrue(group in groups or key == group, out)
            groups.setdefault(group, []).append(name)
        return list(groups.values())

    def test_a_group_holds_copies_of_one_recording(self):
        for i in [1, 2, 3]:
            self.save(f"d/episode {i}", sound(0, 12), sound(i, 60))
        self.save("d/episode 1, cut and noisy", sound(0, 12) ^ np.arange(96) % 2, sound(1, 59))
        self.save("d/excerpt", sound(2, 30))
        self.save("d/loop", sound(4, 15))
        self.save("d/loop, three times", *[sound(4, 15)] * 3)
        for name, items in {"short": sound(5, 3), "steady": silence(40)}.items():
            self.save(f"d/{name}", items)
            self.save(f"d/{name} copy", items)
        self.load("d")
        expected = [
            ["d/episode 1", "d/episode 1, cut and noisy"],
            ["d/short", "d/short copy"],
            ["d/steady", "d/steady copy"],
        ]
        self.assertEqual(self.groups(), expected)
        self.assertEqual(self.groups("--seeded"), expected)

    def test_no_file_of_a_group_has_sound_that_another_lacks(self):
        whole, other = sound(1, 300), sound(2, 20)
        self.save("d/whole", whole)
        self.save("d/whole, after a pause", silence(2), whole)
        self.save("d/whole, before a pause", whole, silence(2))
        self.save("d/cut", whole[: 8 * 294])
        self.save("d/late", whole[8 * 3 :], silence(3))
        self.save("d/hidden track", whole, other)
        for second in [0, 150, 297]:
            self.save(f"d/solo at {second}", whole[: 8 * second], other[: 8 * 3], whole[8 * (second + 3) :])
        self.load("d")
        for seeded in [[], ["--seeded"]]:
            self.assertEqual(self.groups(*seeded), [["d/whole", "d/whole, after a pause", "d/whole, before a pause"]])

    @unittest.skipUnless(shutil.which("fpcalc"), "fpcalc is not installed")
    def test_steady_files_with_one_fingerprint_are_copies_only_if_their_bytes_are_equal(self):
        for name, level in [("a.wav", 0), ("b.wav", 1), ("c.wav", 0)]:
            with wave.open(str(self.folder / name), "wb") as file:
                file.setparams((1, 2, RATE, 0, "NONE", ""))
                file.writeframes(np.full(5 * RATE, level, "<i2").tobytes())
        self.succeed("load", "t", ".", "--format", "audio")
        self.assertEqual(sql("SELECT count(DISTINCT data) FROM t"), "1")
        self.assertEqual(self.groups(), [["./a.wav", "./c.wav"]])
        self.assertIn(
            "3 unchanged", self.succeed("load", "t", ".", "--format", "audio", environment={"PATH": "/nowhere"})
        )

    def test_the_first_of_a_group_is_a_file_that_is_there_and_as_it_was(self):
        for name in ["a", "b", "c", "d"]:
            self.save(f"m/{name}", sound(1, 20))
        self.load("m")
        (self.folder / "m/a").unlink()
        self.save("m/b", sound(2, 21))
        self.assertEqual(self.groups(), [["m/c", "m/d"]])
        self.assertRegex(self.warnings, r"(?s)have changed: 1, such as m/b.*are not found: 1, such as m/a")
        shutil.rmtree(self.folder / "m")  # as seen from another machine
        self.assertEqual(self.groups(), [["m/a", "m/b", "m/c", "m/d"]])

    def test_a_file_that_has_gone_is_never_the_one_to_keep(self):
        for name in ["old/backup/a", "old/m/a", "old/m/b"]:
            self.save(name, sound(1, 20))
        self.load("backup", "m", within="old")
        shutil.rmtree(self.folder / "old/backup")
        (self.folder / "old").rename(self.folder / "new")
        self.assertEqual(self.groups(within="new"), [["m/a", "m/b"]])
        sql("ALTER TABLE t DROP minima_file")
        self.assertEqual(self.groups(within="new"), [["m/a", "m/b"]])

    def test_a_file_that_another_has_replaced_is_no_copy(self):
        for name, items in {"a": sound(1, 20), "b": sound(1, 20), "c": sound(1, 20)[::-1]}.items():
            os.utime(self.save(name, items), (0, 0))
        self.load("a", "b", "c")
        (self.folder / "c").rename(self.folder / "a")
        self.assertEqual(self.groups(), [])

    def test_each_member_is_a_copy_of_the_first(self):
        for seconds in [41, 43, 45, 47, 49, 51]:
            self.save(f"d/{seconds}", sound(1, seconds))
        for name in "xyz":
            self.save(f"d/{name}", silence(40))
        self.load("d")
        (self.folder / "d/x").unlink()
        self.assertEqual(self.groups(), [["d/41", "d/43"], ["d/45", "d/47"], ["d/49", "d/51"], ["d/y", "d/z"]])

    def test_a_name_in_a_group_leads_to_its_file(self):
        for name in ["-a", "@b/c", "c"]:
            self.save(name, sound(1, 20))
        self.succeed("load", "t", "--format", "fpcalc", "--", "-a", "@b", "c")
        self.assertEqual(self.groups(), [["./-a", "./@b/c", "c"]])
        self.assertEqual(self.groups(within="@b")[0][2], str(self.folder.resolve() / "c"))

    def test_a_table_of_release_0_2_that_holds_files_twice(self):
        sql("CREATE TABLE t (id bigint PRIMARY KEY, name text, data bytea)")
        sql("COMMENT ON COLUMN t.data IS 'minima: audio fingerprints'")
        for name, tune in {"m/a": 1, "m/b": 2, "m/b copy": 2, "m/c": 4, "m/old c": 3}.items():
            self.save(name, sound(tune, 20))
        (self.folder / "link").symlink_to("m")
        tunes = [
            ("m/a", 1),
            ("m/b", 2),
            ("m/b copy", 2),
            ("m/c", 3),
            ("m/old c", 3),
            ("m/a", 1),
            ("m/b", 2),
            ("m/c", 4),
            ("link/a", 1),
        ]
        values = ", ".join(
            f"({i}, '{name}', '\\x{sound(tune, 20).astype('<u4').tobytes().hex()}')"
            for i, (name, tune) in enumerate(tunes, 1)
        )
        sql(f"INSERT INTO t VALUES {values}")
        self.assertEqual(self.groups(), [["m/b", "m/b copy"]])
        self.assertRegex(self.warnings, "(?s)second rows of one file: 3.*may have changed since an earlier release")
        self.assertIn("5 unchanged", self.load("m"))
        self.assertEqual(self.groups(), [["m/b", "m/b copy"]])
        self.assertEqual(self.groups(within="m"), [[str(self.folder.resolve() / name) for name in ["m/b", "m/b copy"]]])
        self.assertEqual(sql("SELECT count(*) FROM t"), "9")
        self.assertIn("Rows pruned: 3.", self.load("m", "--prune"))
        self.assertEqual(sql("SELECT array_agg(id ORDER BY id) FROM t"), "{1,2,3,4,5,8}")

    def test_an_earlier_row_of_a_file_that_has_changed_is_no_copy(self):
        sql("CREATE TABLE t (id bigint PRIMARY KEY, name text, data bytea)")
        sql("COMMENT ON COLUMN t.data IS 'minima: audio fingerprints'")
        once = sound(1, 20).astype("<u4").tobytes().hex()
        sql(f"INSERT INTO t VALUES (1, 'm/a', '\\x{once}'), (2, 'm/b', '\\x{once}')")
        self.save("m/a", sound(2, 20))
        self.save("m/b", sound(3, 20))
        self.load("m")
        for folder in [".", "m"]:
            self.assertEqual(self.groups(within=folder), [])
            self.assertIn("a later row has their file's name but other data: 2", self.warnings)

    def test_silence_and_short_fingerprints_match_nothing(self):
        for i in [1, 2]:
            self.save(f"d/{i}", sound(i, 30), silence(14))
        self.save("d/blank", silence(1))
        self.save("d/short", sound(1, 5))
        self.load("d")
        sql("CREATE INDEX ON t USING minima (data)")
        for command in [
            ["pairs"],
            ["overlaps"],
            ["pairs", "--against-query", "SELECT id, data FROM t WHERE id > 2; -- short"],
        ]:
            status, out, errors = self.outcome(command[0], "t", *command[1:])
            self.assertEqual((status, read_csv(out)[1:]), (0, []))
            self.assertIn("shorter than a slice of 236 bytes", errors)
        self.save("clip", sound(1, 30)[160:], silence(14))
        _, out, errors = self.outcome("find", "t", "clip", "d/short", "--format", "fpcalc")
        self.assertEqual([[row[0], row[-1]] for row in read_csv(out)[1:]], [["clip", "d/1"]])
        self.assertIn("d/short is shorter", errors)
        found = read_csv(self.succeed("find", "t", "d/short", "--format", "fpcalc", "--seconds", 7))[1:]
        self.assertEqual([row[-1] for row in found], ["d/1", "d/short"])

    def test_stored_pairs_never_name_a_later_file(self):
        for name, tune in {"a": 1, "copy": 1, "new": 2}.items():
            self.save(name, sound(tune, 20))
        self.load("a", "copy")
        self.succeed("pairs", "t", "--into", "stored")
        sql("DELETE FROM t WHERE name = 'copy'")
        self.load("new")
        self.refuse("have changed", "pairs", "t", "--into", "stored")
        self.assertEqual(sql("SELECT id_b, name FROM stored LEFT JOIN t ON id = id_b"), "2|")

    def test_times_are_in_seconds_too(self):
        self.save("a", sound(1, 100))
        self.save("b", sound(2, 10), sound(1, 100)[404:])
        self.load("a", "b")
        # An item is 4096 / 3 samples at 11,025 Hz.
        times = [f"{items * 4096 / 3 / 11025:.1f}" for items in [404, 80, 396]]
        self.assertEqual(
            read_csv(self.succeed("overlaps", "t", "--max-distance", 0)),
            [
                [
                    "id_a",
                    "id_b",
                    "offset_a",
                    "offset_b",
                    "length",
                    "distance",
                    "seconds_a",
                    "seconds_b",
                    "seconds",
                    "name_a",
                    "name_b",
                ],
                ["1", "2", "1616", "320", "1584", "0", *times, "a", "b"],
            ],
        )
        self.assertEqual(read_csv(self.succeed("pairs", "t"))[1], ["1", "2", "0", "1616", "320", *times[:2], "a", "b"])
