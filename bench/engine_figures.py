"""The engine benchmarks' figures and targets."""

from collections.abc import Iterator

from figures import Figure, Medians


def waits(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if name.startswith("engine/"):
            alone = f" ({entry['alone_ms']:.0f} alone)" if "alone_ms" in entry else ""
            yield Figure(name, f"{entry['real_time']:,.0f} ms{alone}", "200 ms", entry["real_time"] <= 200)


FAMILIES = [waits]
