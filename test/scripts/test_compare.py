"""scripts/compare, on stand-ins for the benchmark whose times are known."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

BENCH = Path(__file__).parents[2] / "bench"
sys.path.insert(0, str(BENCH))

from verdicts import compare_times  # noqa: E402


class Verdicts(unittest.TestCase):
    def verdicts(self, factor, noise, trials=25):
        random = np.random.default_rng(1)
        found = []
        for _ in range(trials):
            old, new = random.lognormal(0, noise, (2, 12))
            old[0] *= 3  # something else ran
            new[5] *= 3
            found.append(compare_times(list(old), list(new * factor), 1, 0.03).verdict)
        return set(found)

    def test_a_quiet_machine_settles_each_question(self):
        self.assertEqual(self.verdicts(1, 0.005), {"same"})
        self.assertEqual(self.verdicts(1.1, 0.02), {"slower"})
        self.assertEqual(self.verdicts(1 / 1.1, 0.02), {"faster"})

    def test_a_noisy_one_leaves_it_open(self):
        self.assertEqual(self.verdicts(1, 0.1), {"inconclusive"})


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def build(self, name, times, status=0):
        context = dict.fromkeys(["toolkit", "compiler", "driver", "gpu", "instruction_set"], name)
        entries = [
            {"run_name": f"{case}/iterations:1", "run_type": kind, "real_time": ms * factor}
            for case, ms in times.items()
            for kind, factor in [
                ("iteration", 1),
                ("iteration", 9),
                ("iteration", 1),
                ("aggregate", 9),
                ("aggregate", 9),
            ]
        ]
        program = self.folder / name
        report = json.dumps({"context": context, "benchmarks": entries})
        program.write_text(f"#!/bin/sh\nprintf {name} >>order\necho '{report}' >\"${{2#*=}}\"\nexit {status}\n")
        program.chmod(0o755)

    def compare(self, *arguments):
        command = [sys.executable, "-B", BENCH / "compare.py", *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_runs_take_turns_and_slower_fails(self):
        self.build("a", {"x": 10, "y": 20})
        self.build("b", {"x": 10, "y": 22})
        done = self.compare("a", "b", "--runs", "10", "--save", "s.json")
        self.assertEqual(done.returncode, 1)
        self.assertEqual((self.folder / "order").read_text(), "abba" * 5)
        self.assertIn(
            "| x | 10 | 10 | 1.000 | 1.000 to 1.000 | same |\n| y | 20 | 22 | 1.100 | 1.100 to 1.100 | slower |",
            done.stdout,
        )
        self.assertEqual(self.compare("--load", "s.json").stdout, done.stdout)
        self.assertEqual(self.compare("b", "a").returncode, 0)

    def test_a_failed_comparison_is_no_verdict(self):
        self.build("a", {"x": 10})
        self.build("wrong", {"x": 1}, status=1)
        self.build("fewer", {"y": 1})
        for cause, *arguments in [
            ("wrong failed", "a", "wrong"),
            ("only one build ran x, y", "a", "fewer"),
            ("there is no", "a", "."),
            ("at least 10", "a", "a", "--runs", "9"),
            ("not a whole file", "--load", "a"),
        ]:
            done = self.compare(*arguments)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)
