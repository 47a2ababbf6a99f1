"""The figures and targets of batch jobs, and of several cards and machines."""

from collections.abc import Iterator

from figures import Figure, Medians


def batch_jobs(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if name.startswith("jobs/") and "/job" in name:
            plain = runs[name.rsplit("/", 1)[0] + "/create_table_as"]["real_time"]
            ratio = entry["real_time"] / plain
            yield Figure(name, f"{entry['real_time']:,.0f} ms, {ratio:.2f} x {plain:,.0f} ms", "1.3 x", ratio <= 1.3)


def ratios(runs: Medians, family: str, tried: str, plain: str, most: float) -> Iterator[Figure]:
    for name, entry in runs.items():
        if name.startswith(family) and name.endswith(tried):
            took, base = entry["real_time"], runs[name.removesuffix(tried) + plain]["real_time"]
            yield Figure(name, f"{took:,.0f} ms, {took / base:.2f} x {base:,.0f} ms", f"{most} x", took <= most * base)


def nodes(runs: Medians) -> Iterator[Figure]:
    return ratios(runs, "nodes/", "/two", "/one", 0.6)


def cards(runs: Medians) -> Iterator[Figure]:
    return ratios(runs, "cards/", "/halves", "/whole", 1.1)


def shards(runs: Medians) -> Iterator[Figure]:
    whole, each = runs["shards/whole"]["real_time"], runs["shards/one_by_one"]["real_time"]
    yield Figure("a lookup over four shards", f"{whole:.1f} ms; one by one {each:.1f} ms", "+3 ms", whole <= each + 3)


FAMILIES = [batch_jobs, nodes, cards, shards]
