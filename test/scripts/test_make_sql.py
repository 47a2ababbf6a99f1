"""scripts/make_sql.py, on a small extension of its own. test/server/upgrade_test.cpp runs the real scripts."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = """
-- once: 0.9.0
CREATE TYPE minima.hit AS (id bigint, distance float8);

-- once: 0.10.0
CREATE TYPE minima.miss AS (id bigint);

--- finds what's near
STREAMED KEYED FUNCTION minima.find(query text, @options) RETURNS SETOF minima.hit STABLE;

--- stores it
PROCEDURE minima.store(query text, @options) LANGUAGE plpgsql AS $$
BEGIN
    CALL minima._store(@arguments, @defaults);
END $$;
"""


class MakeSql(unittest.TestCase):
    def make(self, script, options="k int DEFAULT 1", released="", more=""):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            shutil.copytree(ROOT / "src/script", folder / "src/script")
            for release in ("0.9.0", "0.10.0"):
                (folder / "upgrades" / release).mkdir(parents=True)
                (folder / "upgrades" / release / "x.txt").write_text(released)
            (folder / "source.sql").write_text(f"DEFINE @options AS {options};\n{SOURCE}{more}")
            command = [sys.executable, ROOT / "scripts/make_sql.py", script, "source.sql"]
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            return (folder / script).read_text() if run.returncode == 0 else "refused: " + run.stderr

    def test_one_edit_gives_an_option_to_every_form(self):
        script = self.make("x--1.0.sql", "k int DEFAULT 1, reach float8 DEFAULT 2")
        self.assertEqual(
            re.findall(r"CREATE \w+ minima\.(\w+)\(.*, reach float8 DEFAULT 2\)", script),
            ["_find", "find", "_find_by", "find_by", "store"],
        )
        self.assertIn("minima._find_by($1, $2, $3, $4)", script)
        self.assertIn("RETURNS TABLE (id anyelement, distance float8)", script)
        self.assertIn("'reach', minima._exact_text(reach)", script)
        self.assertIn("'reach', minima._exact_text(2)", script)

    def test_an_upgrade_leaves_out_what_its_release_has(self):
        for old, types in [("0.9.0", ["miss"]), ("0.10.0", [])]:
            self.assertEqual(re.findall(r"CREATE TYPE minima\.(\w+)", self.make(f"x--{old}--1.0.sql")), types)

    def test_a_released_procedure_may_grow_but_no_function(self):
        grown = self.make("x--0.9.0--1.0.sql", released="store(text)\n")
        self.assertIn("('minima.store(text,integer)', 'minima.store(text)')", grown)
        self.assertTrue(grown.endswith("DROP ROUTINE\n    minima.store(text);\n"))
        for pinned in ("find(text)", "_find_1(text)"):
            self.assertIn(f"refused: {pinned} is released", self.make("x--0.9.0--1.0.sql", released=pinned))

    def test_an_unfinished_statement_is_refused(self):
        self.assertIn("refused: source.sql: this is no statement: SELECT 1", self.make("x--1.0.sql", more="SELECT 1\n"))
