"""The reference workloads' figures and targets."""

from collections.abc import Iterator

from figures import Figure, Medians

GPU_TARGETS_MS = {"permutations": 30, "triangles": 10, "walks": 50, "photons": 50}


def figure_of(runs: Medians, name: str, target_ms: int) -> Figure:
    ms = runs[name]["real_time"]
    return Figure(name, f"{ms:,.2f} ms", f"{target_ms} ms", ms <= target_ms)


def workloads_on_gpu(runs: Medians) -> Iterator[Figure]:
    for way in ["suite/gpu", "workloads/sql"]:
        for name, target_ms in GPU_TARGETS_MS.items():
            yield figure_of(runs, f"{way}/{name}", target_ms)


def workloads_on_one_core(runs: Medians) -> Iterator[Figure]:
    yield figure_of(runs, "suite/cpu/triangles", 200)


FAMILIES = [workloads_on_gpu, workloads_on_one_core]
