"""Prints the medians in a benchmark's JSON as a Markdown table, each figure beside its target."""

import json
import sys
from pathlib import Path
from typing import Any

import engine_figures
import index_figures
import jobs_figures
import joins_figures
import limits_figures
import paths_figures
import reductions_figures
import series_figures
import slices_figures
import vectors_figures
import workloads_figures
from figures import Medians


def read_medians(benchmarks: list[dict[str, Any]]) -> Medians:
    return {
        entry["run_name"].split("/iterations:")[0]: entry
        for entry in benchmarks
        if entry.get("aggregate_name") == "median"
    }


def main() -> None:
    report = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    context, runs = report["context"], read_medians(report["benchmarks"])
    print(f"GPU: {context['gpu']}. CPU: {context['num_cpus']} cores, {context['instruction_set']}.\n")
    print("| figure | measured | target |\n|---|---|---|")
    modules = [
        slices_figures,
        limits_figures,
        paths_figures,
        series_figures,
        reductions_figures,
        vectors_figures,
        workloads_figures,
        index_figures,
        joins_figures,
        jobs_figures,
        engine_figures,
    ]
    for family in (family for module in modules for family in module.FAMILIES):
        try:
            for figure in family(runs):
                print(f"| {figure.name} | {figure.measured} | {figure.target}{'' if figure.met else ', **short**'} |")
        except KeyError as missing:
            print(f"{family.__name__}: {missing} was not measured", file=sys.stderr)


if __name__ == "__main__":
    main()
