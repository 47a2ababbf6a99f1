"""The figures and targets of joins."""

from collections.abc import Iterator

from figures import Figure, Medians

# What each join is compared with, and how many times that time it may take.
MOST_TIMES = {
    "bytes": ("the table function", 1.3),
    "audio": ("the table function", 1.3),
    "hashes": ("the table function", 1.3),
    "embeddings": ("the table function", 1.3),
    "not_exists": ("the inner join", 1.3),
    "lateral:1000": ("single lookups", 0.25),
}
MOST_MS = {"lateral:10000": 600, "limit": 2000}


def joins(runs: Medians) -> Iterator[Figure]:
    for name, (peer, most) in MOST_TIMES.items():
        if entry := runs.get(f"joins/{name}"):
            times = entry["real_time"] / entry["peer_ms"]
            measured = f"{entry['real_time']:,.0f} ms: {times:.2f} times as long as {peer}"
            yield Figure(f"joins/{name}", measured, f"{most} times", times <= most)
    for name, most_ms in MOST_MS.items():
        if entry := runs.get(f"joins/{name}"):
            yield Figure(
                f"joins/{name}", f"{entry['real_time']:,.0f} ms", f"{most_ms} ms", entry["real_time"] <= most_ms
            )
    if entry := runs.get("joins/ten_rows"):
        more = entry["real_time"] - entry["peer_ms"]
        yield Figure("joins/ten_rows", f"{more:+.3f} ms beside the nested loop", "+0.2 ms", more <= 0.2)


FAMILIES = [joins]
