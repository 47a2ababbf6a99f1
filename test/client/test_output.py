"""Where the client's output goes: links, special files, full disks, closed streams and stalled readers."""

import fcntl
import io
import os
import signal
import stat
import struct
import termios
import time

import numpy as np
from client_case import ClientCase, sql

ROWS = ["--query", "SELECT i AS id, int8send(i) AS data FROM generate_series(1, 3) AS i", "--size", 8]
DISTANCES = [1 / 8, 2 / 8, 1 / 8]
MANY_ROWS = ["--query", "SELECT i AS id, int8send(i) AS data FROM generate_series(1, 5000) AS i", "--size", 8]


class Output(ClientCase):
    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def test_links_are_followed_and_modes_kept(self):
        (self.folder / "real").write_bytes(b"earlier")
        (self.folder / "real").chmod(0o600)
        (self.folder / "m.npy").symlink_to("real")
        (self.folder / "l.csv").symlink_to("not yet")
        self.succeed("matrix", *ROWS, "-o", "m.npy", "--labels", "l.csv")
        self.assertEqual(np.load(self.folder / "real").tolist(), DISTANCES)
        self.assertEqual(stat.S_IMODE((self.folder / "real").stat().st_mode), 0o600)
        self.assertEqual((self.folder / "not yet").read_text(), "id\n1\n2\n3\n")
        self.assertEqual(self.names(), ["l.csv", "m.npy", "not yet", "real"])

    def test_a_fifo_and_stdout_are_written_through(self):
        os.mkfifo(self.folder / "m.npy")
        process = self.start("matrix", *ROWS, "-o", "m.npy", "--labels", "/dev/stdout")
        self.assertEqual(np.load(io.BytesIO((self.folder / "m.npy").read_bytes())).tolist(), DISTANCES)
        self.assertTrue(process.communicate(timeout=60)[0].startswith(b"id\n1\n2\n3\n"))
        self.assertEqual(process.returncode, 0)
        self.assertTrue((self.folder / "m.npy").is_fifo())

    def test_if_the_labels_fail_the_matrix_stays_as_it_was(self):
        (self.folder / "m.npy").write_bytes(b"earlier")
        self.refuse("No space left", "matrix", *ROWS, "-o", "m.npy", "--labels", "/dev/full")
        self.assertEqual((self.names(), (self.folder / "m.npy").read_bytes()), (["m.npy"], b"earlier"))

        # The labels' name is taken while the search runs, so that only the last step fails.
        slow = ["--query", ROWS[1] + ", pg_sleep(2)", "--size", 8]
        process = self.start("matrix", *slow, "-o", "m.npy", "--labels", "l.csv")
        while not list(self.folder.glob("l.csv.*")) and process.poll() is None:
            time.sleep(0.01)
        (self.folder / "l.csv").mkdir()
        self.assertEqual(process.wait(60), 1)
        self.assertEqual((self.names(), (self.folder / "m.npy").read_bytes()), (["l.csv", "m.npy"], b"earlier"))

    def test_a_full_or_closed_stdout_is_an_error_of_every_command(self):
        (self.folder / "a").write_bytes(b"1")
        commands = [["pairs", *ROWS], ["pairs", *ROWS, "--into", "p"], ["matrix", *ROWS, "-o", "m.npy"]]
        for arguments in [*commands, ["load", "t", "a"], ["doctor"], ["--help"], ["--version"]]:
            for redirection, cause in [(">/dev/full", "No space left"), (">&-", "Bad file descriptor")]:
                with self.subTest(arguments[0] + redirection):
                    status, _, errors = self.outcome(*arguments, through=["sh", "-c", f'exec "$@" {redirection}', "sh"])
                    self.assertEqual(status, 1)
                    self.assertIn(cause, errors)
                    self.assertEqual("Loaded " in errors, arguments[0] == "load")
        self.assertEqual(sql("SELECT count(*) FROM t"), "1")

    def test_ctrl_c_ends_the_wait_for_a_reader(self):
        process = self.start("pairs", *MANY_ROWS)
        while struct.unpack("i", fcntl.ioctl(process.stdout, termios.FIONREAD, bytes(4)))[0] == 0:
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(30), 130)

        os.mkfifo(self.folder / "l.csv")
        process = self.start("matrix", *ROWS, "-o", "m.npy", "--labels", "l.csv")
        while not list(self.folder.glob("m.npy.*")):
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.wait(30), self.names()), (130, ["l.csv"]))
