"""The reduction benchmarks' figures and targets."""

from collections.abc import Iterator
from typing import Any

from figures import Figure, Medians

WIDTHS = [10, 80, 512, 65536]
ELEMENTS = ["float32", "float64", "int32", "uint8"]


def gigabytes(entry: dict[str, Any], passes: int = 1) -> float:
    """The data's gigabytes a second. What is both read and written passes twice; minima are not counted."""
    return float(passes * entry["bytes"] / entry["real_time"] / 1e6)


def on_gpu(runs: Medians) -> Iterator[Figure]:
    copy = gigabytes(runs["reductions/gpu/copy"], 2)
    yield Figure("GPU copy", f"{copy:,.0f} GB/s")
    cases = [(f"minima/{element}", 1) for element in ELEMENTS] + [("broadcast/float32", 2), ("excess/float32", 2)]
    for case, passes in cases:
        for width in WIDTHS:
            rate = gigabytes(runs[f"reductions/gpu/{case}/{width}"], passes)
            yield Figure(
                f"GPU {case}, width {width}", f"{rate:,.0f} GB/s: {rate / copy:.0%}", "70%", rate >= 0.7 * copy
            )
    for width in WIDTHS:
        yield Figure(f"CUB, width {width}", f"{gigabytes(runs[f'reductions/gpu/cub/float32/{width}']):,.0f} GB/s")


def on_cpu(runs: Medians) -> Iterator[Figure]:
    for element in ELEMENTS:
        for width in WIDTHS:
            entry = runs[f"reductions/cpu/minima/{element}/{width}"]
            share = entry["reading_ms"] / entry["real_time"]
            figure = Figure(f"CPU minima/{element}, width {width}", f"{gigabytes(entry):.1f} GB/s: {share:.0%}")
            yield figure._replace(target="70%", met=share >= 0.7) if width >= 80 else figure


def sql(runs: Medians) -> Iterator[Figure]:
    for device in ["cpu", "auto", "gpu"]:
        yield Figure(f"`segment_min` of 100 MB, {device}", f"{runs[f'reductions/sql/{device}']['real_time']:,.0f} ms")


FAMILIES = [on_gpu, on_cpu, sql]
