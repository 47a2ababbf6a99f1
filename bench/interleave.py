"""Runs two builds of the benchmark in turns, and keeps every sample."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SIDES = ("old", "new")

# For each side, Google Benchmark's whole report of each run.
Runs = dict[str, list[dict[str, Any]]]


class BenchmarkError(Exception):
    pass


def run_once(program: Path, pattern: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run.json")
        command = [str(program.resolve()), f"--benchmark_filter={pattern}", f"--benchmark_out={out}"]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        if done.returncode != 0:
            raise BenchmarkError(f"{program} failed, with status {done.returncode}:\n{done.stdout}")
        if not out.exists() or out.stat().st_size == 0:
            raise BenchmarkError(f"{program} has no case that matches {pattern}")
        report: dict[str, Any] = json.loads(out.read_text(encoding="utf-8"))
        return report


def interleave(programs: dict[str, Path], pattern: str, rounds: int) -> Runs:
    """The sides take turns at going first, so that a drift in the machine's speed reaches both alike."""
    runs: Runs = {side: [] for side in SIDES}
    for number in range(rounds):
        print(f"round {number + 1} of {rounds}", file=sys.stderr)
        for side in reversed(SIDES) if number % 2 else SIDES:
            runs[side].append(run_once(programs[side], pattern))
    return runs


def times_by_case(reports: list[dict[str, Any]]) -> dict[str, list[float]]:
    """One time for each run, its median: the samples of one process share its luck, and are not independent."""
    times: dict[str, list[float]] = {}
    for report in reports:
        samples: dict[str, list[float]] = {}
        for entry in report["benchmarks"]:
            if entry["run_type"] == "iteration":
                samples.setdefault(entry["run_name"].split("/iterations:")[0], []).append(entry["real_time"])
        for name, some in samples.items():
            times.setdefault(name, []).append(statistics.median(some))
    return times
