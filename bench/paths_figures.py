"""The path benchmarks' figures and targets."""

from collections.abc import Iterator

from figures import Figure, Medians


def faster(name: str, ms: float, other_ms: float, least: float) -> Figure:
    times = other_ms / ms
    return Figure(name, f"{ms:,.2f} ms: {times:,.1f} times faster", f"{least} times", times >= least)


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


def at_most(runs: Medians, name: str, case: str, most_ms: float, key: str = "real_time") -> Figure:
    ms = runs[f"paths/{case}"][key]
    return Figure(name, f"{ms:,.1f} ms", f"{most_ms:,.0f} ms", ms <= most_ms)


def contracted(runs: Medians) -> Iterator[Figure]:
    yield at_most(runs, "contract", "contracted/contract", 10_000)
    yield at_most(runs, "The first call after a restart", "contracted/after_restart", 1500)
    yield at_most(runs, "A route with 10 new changes", "contracted/ten_changes", 5)
    yield at_most(runs, "A route with a new cost on every edge", "contracted/all_changes", 500)
    for case in ["contracted/same_changes", "plain/ten_changes", "tree/stored", "tree/contracted"]:
        yield Figure(case, f"{runs[f'paths/{case}']['real_time']:.2f} ms")


def contracted_beside_peers(runs: Medians) -> Iterator[Figure]:
    peer = runs["paths/route/pgrouting"]["real_time"]
    yield faster("One route, contracted", runs["paths/contracted/route"]["real_time"], peer, 1000)
    yield faster("Its cost alone", runs["paths/contracted/cost"]["real_time"], peer, 2000)
    matrix = runs["paths/matrix:1000/contracted"]["real_time"]
    yield faster("1,000 x 1,000, contracted, beside one route of pgRouting", matrix, peer, 1)
    yield faster("The same beside RoutingKit", matrix, runs["paths/contracted/routingkit/matrix"]["real_time"], 2)
    yield Figure("One route, RoutingKit in process", f"{runs['paths/contracted/routingkit/route']['real_time']:.3f} ms")


def indexed(runs: Medians) -> Iterator[Figure]:
    times = runs["paths/indexed/route"]["real_time"] / runs["paths/indexed/route"]["stored_ms"]
    yield Figure("One route from an index, beside a contracted graph", f"{times:.2f} times", "1.5 times", times <= 1.5)
    yield at_most(runs, "The first after 100 updated costs", "indexed/hundred_updates", 30)
    yield at_most(runs, "The next", "indexed/hundred_updates", 2, "next_ms")
    yield at_most(runs, "The first after a new road", "indexed/new_road", 500)
    yield at_most(runs, "The first with every page changed", "indexed/changed_pages", 20, "first_ms")
    rate = runs["paths/indexed/beside_updates"]["per_second"]
    yield Figure("Routes a second, 4 clients beside updates", f"{rate:,.0f}", "300", rate >= 300)
    for event in ["create", "restart"]:
        yield at_most(runs, f"The first after a {event}", f"indexed/after_{event}", 300)
        yield at_most(runs, "Its hierarchy", f"indexed/after_{event}", 8000, "hierarchy_ms")


def large_index(runs: Medians) -> Iterator[Figure]:
    for key, value in runs["paths/indexed/large"].items():
        if key.endswith(("_ms", "_bytes")):
            yield Figure(f"An index of 25 million edges, {key}", f"{value:,.0f}")


def lopsided(runs: Medians) -> Iterator[Figure]:
    for costs in ["whole", "sevenths"]:
        to_one, from_one = (runs[f"paths/lopsided/{costs}/{way}"]["real_time"] for way in ["to_one", "from_one"])
        measured = f"{to_one:.0f} ms: {to_one / from_one:.1f} times the reverse"
        yield Figure(f"1,000 starts to one end, {costs} costs", measured, "5 times", to_one <= 5 * from_one)


def clients(runs: Medians) -> Iterator[Figure]:
    for count in [1, 16]:
        yield Figure(
            f"Routes a second, {count} clients", f"{runs[f'paths/contracted/clients:{count}']['per_second']:,.0f}"
        )


def large_matrix(runs: Medians) -> Iterator[Figure]:
    yield Figure("10,000 x 10,000, compute time, CPU", f"{runs['paths/matrix:10000/cpu']['compute_ms']:.0f} ms")
    yield at_most(runs, "10,000 x 10,000, compute time, GPU", "matrix:10000/gpu", 300, "compute_ms")


def growth(runs: Medians) -> Iterator[Figure]:
    for work in ["contract", "route"]:
        yield Figure(f"Ten joined copies, {work}", f"{runs[f'paths/ten/{work}']['real_time']:,.1f} ms")


def driving(runs: Medians) -> Iterator[Figure]:
    for case, least in [("points", 500), ("turns", 200), ("alternatives", 50)]:
        ours, peer = (runs[f"paths/driving/{case}/{whose}"]["real_time"] for whose in ["ours", "pgrouting"])
        yield faster(f"{case.capitalize()}, beside pgRouting's {peer:,.0f} ms", ours, peer, least)


def tours(runs: Medians) -> Iterator[Figure]:
    yield at_most(runs, "A tour of 20 stops", "driving/tour:20/cpu", 1000)
    yield Figure("A tour of 22 stops", f"{runs['paths/driving/tour:22/cpu']['real_time']:.0f} ms")
    yield at_most(runs, "A tour of 22 stops, GPU", "driving/tour:22/gpu", 100)


def rounds(runs: Medians) -> Iterator[Figure]:
    yield at_most(runs, "cost_matrix, 1,000 x 1,000", "rounds/matrix:1000", 80)
    measured = runs["paths/rounds/matrix:1000/lengths"]
    ms = measured["real_time"] - measured["read_ms"]
    yield Figure("With lengths, beside their reading", f"{ms:,.1f} ms", "240 ms", ms <= 240)
    yield at_most(runs, "cost_matrix, 5,000 x 5,000", "rounds/matrix:5000", 600)
    yield at_most(runs, "A short tour of 200 stops", "rounds/short_tour:200", 1000)
    yield at_most(runs, "A short tour of 1,000 stops", "rounds/short_tour:1000", 10_000)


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


FAMILIES = [
    routes,
    matrices,
    contracted,
    contracted_beside_peers,
    indexed,
    large_index,
    lopsided,
    clients,
    large_matrix,
    growth,
    driving,
    tours,
    rounds,
    small_calls,
    searches,
]
