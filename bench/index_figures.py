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
}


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


FAMILIES = [lookups, inserts, rates]
