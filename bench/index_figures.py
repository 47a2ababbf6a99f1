"""The figures and targets of the index."""

from collections.abc import Iterator

from figures import Figure, Medians

MOST_MS = {
    "tracks/cpu/seeded": 10.0,
    "tracks/cpu/beside_inserts": 20.0,
    "tracks/gpu/full": 15.0,
    "embeddings/gpu/nearest": 3.0,
    "embeddings/gpu/filtered": 9.0,
}
LEAST_RATES = {
    "clients:1": 1500,
    "clients:16": 15_000,
    "clients:64": 25_000,
    "filter:10": 8000,
    "filter:1": 2500,
    "beside_search": 200,
    "beside_inserts": 10_000,
    "ten_million": 5000,
}
# A rate, another rate of the same run, and how many times that it should be.
LEAST_RATIOS = [
    ("clients:8", "clients:1", 2),
    ("clients:16", "hnsw:16", 1),
    ("policy:10", "filter:10", 2 / 3),
    ("policy:1", "filter:1", 2 / 3),
    ("past_limit", "clients:1", 1 / 3),
    ("partitions_past_limit", "partitions", 1 / 3),
    ("slices:16", "slices:1", 2),
    ("empty_radius", "clients:1", 1),
    ("vector_column", "clients:1", 1 / 1.15),
]


def lookups(runs: Medians) -> Iterator[Figure]:
    targets = dict(MOST_MS)
    if faiss := runs.get("index/embeddings/faiss"):
        yield Figure("FAISS's IndexFlatIP", f"{faiss['real_time']:.1f} ms")
        targets["embeddings/cpu/nearest"] = faiss["real_time"] / 2
        targets["embeddings/cpu/filtered"] = 3 * faiss["real_time"] / 2
    for name, entry in runs.items():
        if "p99_ms" not in entry:
            continue
        most = targets.get(name.removeprefix("index/"))
        measured = f"{entry['real_time']:.2f} ms; 99th percentile {entry['p99_ms']:.2f} ms"
        yield Figure(name, measured, f"{most:.0f} ms" if most else "", not most or entry["real_time"] <= most)
        times = entry["first_ms"] / entry["call_ms"]
        measured = f"{entry['first_ms']:,.0f} ms: {times:.1f} times a call that reads the table"
        has_target = name.endswith(("nearest", "full"))
        yield Figure(f"{name}, first", measured, "2 times" if has_target else "", not has_target or times <= 2)


def inserts(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if name.startswith("index/") and "plain_ms" in entry:
            times = entry["real_time"] / entry["plain_ms"]
            yield Figure(name, f"{times:.2f} times those without the index", "2.5 times", times <= 2.5)


def rates(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if (rate := entry.get("lookups_a_second")) is not None:
            least = LEAST_RATES.get(name.removeprefix("lookups/"), 0)
            yield Figure(name, f"{rate:,.0f} a second", f"{least:,} on the GPU host" if least else "", rate >= least)


def ratios(runs: Medians) -> Iterator[Figure]:
    for name, other, least in LEAST_RATIOS:
        own, peer = runs.get(f"lookups/{name}"), runs.get(f"lookups/{other}")
        if own and peer:
            times = own["lookups_a_second"] / peer["lookups_a_second"]
            yield Figure(f"lookups/{name}", f"{times:.2f} times the rate of {other}", f"{least:.2g}", times >= least)
    own, peer = runs.get("lookups/clients:1"), runs.get("lookups/faiss")
    if own and peer:
        times = peer["real_time"] / own["real_time"]
        yield Figure("lookups/clients:1", f"{times:.0f} times as fast as FAISS's IndexFlatIP", "20", times >= 20)
    if own := runs.get("lookups/beside_search"):
        times = own["search_s"] / own["search_alone_s"]
        yield Figure("a search beside lookups", f"{times:.2f} times as long", "1.33 on the GPU host", times <= 4 / 3)


def hashes(runs: Medians) -> Iterator[Figure]:
    for name, most in [("hashes/64_bits", 1), ("hashes/256_bits", 3)]:
        if entry := runs.get(name):
            yield Figure(name, f"{entry['real_time']:.2f} ms", f"{most} ms", entry["real_time"] <= most)


FAMILIES = [lookups, inserts, rates, ratios, hashes]
