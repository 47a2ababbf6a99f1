"""The path benchmarks' figures and targets."""

from collections.abc import Iterator

from figures import Figure, Medians


def faster(name: str, ms: float, other_ms: float, least: int) -> Figure:
    times = other_ms / ms
    return Figure(name, f"{ms:,.1f} ms: {times:,.1f} times faster", f"{least} times", times >= least)


def routes(runs: Medians) -> Iterator[Figure]:
    peer = runs["paths/route/pgrouting"]["real_time"]
    yield Figure("One route, pgRouting", f"{peer:,.0f} ms")
    for name, case, least in [
        ("edge query", "edges", 4),
        ("stored graph", "stored", 30),
        ("stored graph, a new connection's first call", "new_connection", 30),
    ]:
        yield faster(f"One route, {name}", runs[f"paths/route/{case}"]["real_time"], peer, least)


def matrices(runs: Medians) -> Iterator[Figure]:
    peer = runs["paths/matrix:100/pgrouting"]["real_time"]
    yield Figure("100 x 100, pgRouting", f"{peer:,.0f} ms")
    yield faster("100 x 100, one thread", runs["paths/matrix:100/one_thread"]["real_time"], peer, 3)
    yield faster("100 x 100, GPU", runs["paths/matrix:100/gpu"]["real_time"], peer, 100)
    cpu = runs["paths/matrix:1000/cpu"]["compute_ms"]
    yield Figure("1,000 x 1,000, compute time, all threads", f"{cpu:,.0f} ms")
    yield faster("1,000 x 1,000, compute time, GPU", runs["paths/matrix:1000/gpu"]["compute_ms"], cpu, 5)


def small_calls(runs: Medians) -> Iterator[Figure]:
    ms = runs["paths/small_map"]["real_time"]
    yield Figure("The 28 x 28 map, parsing included, on the CPU by `auto`", f"{ms:.2f} ms", "1 ms", ms < 1)
    yield Figure("100,000 short LATERAL calls", f"{runs['paths/lateral']['real_time'] / 1000:.1f} s")


def searches(runs: Medians) -> Iterator[Figure]:
    for name, cpu in runs.items():
        if name.startswith("paths/") and "/starts:" in name and name.endswith("/cpu"):
            graph, starts = name.removeprefix("paths/").removesuffix("/cpu").replace("_", " ").split("/starts:")
            gpu = runs.get(name.removesuffix("cpu") + "gpu")
            measured = f"CPU {cpu['real_time']:,.0f} ms" + (f", GPU {gpu['real_time']:,.1f} ms" if gpu else "")
            yield Figure(f"Whole searches, {graph}, from {starts}", measured)


FAMILIES = [routes, matrices, small_calls, searches]
