"""Draws the README's chart from a benchmark's JSON: python3 bench/chart.py bench.json docs/speed.svg"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

from report import read_medians

# Each job, and what it is compared with: a label and a case.
JOBS = {
    "Closest slices, 7,000 vectors of 4,000 bytes": [
        ("naive CUDA kernel alone", "slices/gpu/naive"),
        ("pg_minima through SQL", "slices/sql/neighbors"),
    ],
    "100 x 100 routes in New York": [
        ("pgRouting", "paths/matrix:100/pgrouting"),
        ("pg_minima through SQL", "paths/matrix:100/gpu"),
    ],
    "Top 10 of 10,000 x 1,000,000 float vectors, on the card": [
        ("PyTorch", "vectors/gpu/pytorch"),
        ("pg_minima", "vectors/gpu/cosine"),
    ],
}


def main() -> None:
    runs = read_medians(json.loads(Path(sys.argv[1]).read_bytes())["benchmarks"])
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "minima", "font.size": 10})
    figure, panels = plt.subplots(len(JOBS), figsize=(7.5, 3.4), layout="constrained")
    for panel, (job, sides) in zip(panels, JOBS.items(), strict=True):
        times = [runs[case]["real_time"] for _, case in sides]
        bars = panel.barh([label for label, _ in sides], times, color=["#9aa3ad", "#1f6fb2"])
        panel.bar_label(bars, [f"{ms:,.0f} ms" for ms in times], padding=4)
        panel.set(xlim=(0, 1.17 * max(times)), xticks=[])
        panel.set_title(job, loc="left", fontsize=10, fontweight="bold")
        panel.invert_yaxis()
        panel.tick_params(length=0)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
