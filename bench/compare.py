"""Compares the speed of two builds. The exit status is 1 if a case is slower, and 2 if the comparison failed."""

import argparse
import json
import sys
from pathlib import Path

from interleave import SIDES, BenchmarkError, Runs, interleave, times_by_case
from verdicts import compare_times

LEAST_RUNS = 10


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    parser.add_argument("old", nargs="?", type=Path, help="a build folder, or its minima-bench")
    parser.add_argument("new", nargs="?", type=Path, help="the same for the build to judge")
    parser.add_argument("--runs", type=int, default=12, help=f"of each side, at least {LEAST_RUNS} (12)")
    parser.add_argument("--filter", default="^suite/", help="a regular expression for the cases (^suite/)")
    parser.add_argument("--margin", type=float, default=3, help="the change that is too small to count, in percent (3)")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write every sample as JSON")
    parser.add_argument("--load", type=Path, metavar="FILE", help="judge saved samples, in place of two builds")
    arguments = parser.parse_args()
    if (arguments.load and arguments.old) or not (arguments.load or arguments.new):
        parser.error("name two builds, or give --load")
    if arguments.runs < LEAST_RUNS:
        parser.error(f"--runs must be at least {LEAST_RUNS}")
    if not 0 <= arguments.margin <= 100:
        parser.error("--margin must be from 0 to 100")
    if arguments.save and not arguments.save.parent.is_dir():
        parser.error(f"--save: there is no folder {arguments.save.parent}")
    return arguments


def program_of(build: Path) -> Path:
    program = build / "bench" / "minima-bench" if build.is_dir() else build
    if not program.is_file():
        raise BenchmarkError(f"there is no {program}; docs/testing.md tells how to build it")
    return program


def load_runs(file: Path) -> Runs:
    try:
        runs: Runs = json.loads(file.read_bytes())
        if min(len(runs[side]) for side in SIDES) >= LEAST_RUNS and all(times_by_case(runs[side]) for side in SIDES):
            return runs
    except (ValueError, LookupError, TypeError):
        pass
    raise BenchmarkError(f"{file} is not a whole file from --save")


def report(runs: Runs, margin: float) -> bool:
    """Prints a Markdown table, and tells whether any case is slower."""
    for side in SIDES:
        context = runs[side][0]["context"]
        facts = (f"{key} {context[key]}" for key in ["toolkit", "compiler", "driver", "gpu", "instruction_set"])
        print(f"{side}: {len(runs[side])} runs; {'; '.join(facts)}")

    old, new = (times_by_case(runs[side]) for side in SIDES)
    if old.keys() != new.keys():
        raise BenchmarkError(f"only one build ran {', '.join(sorted(old.keys() ^ new.keys()))}; narrow --filter")
    print("\n| case | old, ms | new, ms | new / old | interval | verdict |\n|---|---|---|---|---|---|")
    slower = False
    for name in old:
        found = compare_times(old[name], new[name], len(old), margin)
        times = f"{found.old_ms:.4g} | {found.new_ms:.4g} | {found.new_ms / found.old_ms:.3f}"
        print(f"| {name} | {times} | {found.low:.3f} to {found.high:.3f} | {found.verdict} |")
        slower = slower or found.verdict == "slower"
    return slower


def main() -> int:
    arguments = parse_arguments()
    try:
        if arguments.load:
            runs = load_runs(arguments.load)
        else:
            programs = {"old": program_of(arguments.old), "new": program_of(arguments.new)}
            runs = interleave(programs, arguments.filter, arguments.runs)
        if arguments.save:
            arguments.save.write_text(json.dumps(runs), encoding="utf-8")
        return int(report(runs, arguments.margin / 100))
    except (BenchmarkError, OSError) as error:
        print(f"scripts/compare: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
