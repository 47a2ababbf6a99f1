"""What the client's tests share. scripts/test names the program and a throwaway cluster."""

import csv
import io
import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

CLUSTER = os.environ.get("MINIMA_TEST_CLUSTER")
PROGRAM = str(Path(os.environ.get("MINIMA_CLIENT", "")).resolve())


def sql(statement):
    command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-d", CLUSTER, "-c", statement]
    settings = {"PGOPTIONS": "-c search_path=client -c client_min_messages=warning", "PGCLIENTENCODING": "UTF8"}
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, encoding="utf-8", env=os.environ | settings
    ).stdout.strip()


def rows(query):
    return [list(row.values()) for row in json.loads(sql(f"SELECT coalesce(json_agg(q), '[]') FROM ({query}) AS q"))]


def stored(table="t"):
    return rows(f"SELECT id, name, encode(data, 'hex') FROM {table} ORDER BY id")


def read_csv(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@unittest.skipUnless(CLUSTER, "no cluster: run scripts/test")
class ClientCase(unittest.TestCase):
    def setUp(self):
        sql("CREATE EXTENSION IF NOT EXISTS pg_minima; DROP SCHEMA IF EXISTS client CASCADE; CREATE SCHEMA client")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *arguments, connection=("-d", CLUSTER), environment=None, through=(), within=".", **streams):
        process = subprocess.Popen(
            [*through, PROGRAM, *connection, *map(str, arguments)],
            cwd=self.folder / within,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
            env=os.environ | {"PGOPTIONS": "-c search_path=client"} | (environment or {}),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def outcome(self, *arguments, given=None, **options):
        """`given` goes to stdin."""
        process = self.start(*arguments, stdin=subprocess.PIPE, **options)
        out, errors = process.communicate(given, timeout=60)
        return process.returncode, (out or b"").decode(), errors.decode(errors="replace")

    def succeed(self, *arguments, **options):
        status, out, errors = self.outcome(*arguments, **options)
        self.assertEqual((status, errors), (0, ""))
        return out

    def refuse(self, cause, *arguments, **options):
        status, out, errors = self.outcome(*arguments, **options)
        self.assertIn(status, (1, 2), errors)
        self.assertIn(cause, errors)
        return out

    def await_rows(self, query):
        deadline = time.monotonic() + 30
        while not rows(query):
            self.assertLess(time.monotonic(), deadline, query)
            time.sleep(0.05)
