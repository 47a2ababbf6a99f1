"""The slice benchmarks' figures and targets."""

from collections.abc import Iterator
from typing import Any

from figures import Figure, Medians, timing_of_call


def rate(entry: dict[str, Any]) -> float:
    """Useful byte differences a second."""
    return float(entry["differences"] / entry["real_time"] * 1000)


def timing(entry: dict[str, Any]) -> str:
    if "read_ms" in entry:
        return timing_of_call(entry)
    return f"{entry['real_time']:,.1f} ms, {rate(entry) / 1e12:.3g}e12/s"


def gpu_kernels(runs: Medians) -> Iterator[Figure]:
    ceiling = rate(runs["slices/gpu/ceiling"])
    yield Figure("GPU instruction ceiling", f"{ceiling / 1e12:.3g}e12/s")
    yield Figure("Naive kernel", timing(runs["slices/gpu/naive"]))
    for corpus, least in [("uniform", 0.8), ("mixed", 0.7)]:
        for goal in ["threshold", "top10", "matrix"]:
            entry = runs[f"slices/gpu/{corpus}/{goal}"]
            share = rate(entry) / ceiling
            measured = f"{timing(entry)}: {share:.1%} of the ceiling"
            yield Figure(f"Kernel, {corpus}, {goal}", measured, f"{least:.0%}", share >= least)


def sql_on_gpu(runs: Medians) -> Iterator[Figure]:
    for name, case in [("`slice_neighbors`, k = 10", "neighbors"), ("`slice_pairs`, selective", "pairs")]:
        entry = runs[f"slices/sql/{case}"]
        times = runs["slices/gpu/naive"]["real_time"] / entry["real_time"]
        yield Figure(name, f"{timing(entry)}: {times:.0f} times the naive kernel", "20 times", times >= 20)
    matrix, large = runs["slices/sql/matrix"], runs["slices/sql/large_neighbors"]
    yield Figure("`slice_matrix`", timing(matrix), "300 ms", matrix["real_time"] <= 300)
    yield Figure("`slice_neighbors`, large", timing(large), "3.5 s", large["real_time"] <= 3500)
    memory = large["peak_bytes"]
    yield Figure("Its peak memory, backend and engine", f"{memory / 1e9:.2f} GB", "2 GB", memory < 2e9)


def nearest_on_gpu(runs: Medians) -> Iterator[Figure]:
    for place, case in [("device", "uniform/hamming_top10"), ("host", "options/hamming")]:
        ms = runs[f"slices/gpu/{case}"]["real_time"]
        yield Figure(f"Hamming, 10 nearest on the {place}", f"{ms:.1f} ms", "10 ms", ms <= 10)
    through_sql = runs["slices/sql/neighbors"]
    yield Figure("L1, 10 nearest through SQL", timing(through_sql), "60 ms", through_sql["real_time"] <= 60)


def avx2_alone(runs: Medians) -> Iterator[Figure]:
    ours = runs["slices/cpu/avx2"]
    times = rate(ours) / rate(runs["slices/cpu/plain_avx2"])
    yield Figure("CPU, AVX2 alone", f"{timing(ours)}: {times:.2f} times the plain loop", "1.5 times", times >= 1.5)


def sql_on_cpu(runs: Medians) -> Iterator[Figure]:
    if "slices/gpu/ceiling" not in runs:
        for case in ["neighbors", "pairs", "matrix"]:
            yield Figure(f"`slice_{case}`", timing(runs[f"slices/sql/{case}"]))


def cpu_kernels(runs: Medians) -> Iterator[Figure]:
    plain, one = runs["slices/cpu/plain_avx2"], runs["slices/cpu/threads:1"]
    yield Figure("Plain AVX2 loop, 1 thread", f"{rate(plain) / 1e12:.3g}e12/s")
    times = rate(one) / rate(plain)
    yield Figure("CPU, 1 thread", f"{timing(one)}: {times:.1f} times the plain loop", "1.3 times", times >= 1.3)
    threads = 1
    for name, entry in runs.items():
        if name.startswith("slices/cpu/threads:") and entry is not one:
            threads = int(name.split(":")[1])
            share = rate(entry) / rate(one) / threads
            yield Figure(f"CPU, {threads} threads", f"{timing(entry)}: {share:.0%} efficiency", "80%", share >= 0.8)
    apart = runs["slices/cpu/independent_jobs"]
    share = rate(apart) / rate(one) / threads
    yield Figure(f"CPU, {threads} independent jobs", f"{timing(apart)}: {share:.0%} efficiency")


def overlap_through_sql(runs: Medians) -> Iterator[Figure]:
    entry = runs["slices/sql/overlap_neighbors"]
    yield Figure("`slice_neighbors`, shift 4", timing(entry), "12 s", entry["real_time"] <= 12_000)


def options_on(device: str, runs: Medians) -> Iterator[Figure]:
    prefix = f"slices/{device}/options/"
    for name, entry in runs.items():
        if name.startswith(prefix) and "slice_pairs" in entry:
            pairs = entry["slice_pairs"] / entry["real_time"] * 1000
            yield Figure(name, f"{entry['real_time']:,.1f} ms, {pairs / 1e9:,.1f}e9 slice pairs/s")
    for name, case, base, most in [
        ("size 1,056 against 264", "overlap/size:1056", "overlap/size:264", 1.2),
        ("Hamming against L1", "hamming", "l1", 4),
    ]:
        times = runs[prefix + case]["real_time"] / runs[prefix + base]["real_time"]
        yield Figure(f"{device.upper()}, {name}", f"{times:.2f} times", f"{most} times", times <= most)


def options_on_gpu(runs: Medians) -> Iterator[Figure]:
    return options_on("gpu", runs)


def options_on_cpu(runs: Medians) -> Iterator[Figure]:
    return options_on("cpu", runs)


def beside_stumpy(runs: Medians) -> Iterator[Figure]:
    peer = runs["slices/cpu/options/stumpy"]["real_time"]
    times = peer / runs["slices/cpu/options/pair"]["real_time"]
    yield Figure("STUMPY", f"{peer:,.0f} ms: {times:.0f} times our time", "10 times", times >= 10)


FAMILIES = [
    gpu_kernels,
    sql_on_gpu,
    nearest_on_gpu,
    sql_on_cpu,
    cpu_kernels,
    avx2_alone,
    overlap_through_sql,
    options_on_gpu,
    options_on_cpu,
    beside_stumpy,
]
