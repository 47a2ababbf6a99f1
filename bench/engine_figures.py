"""The engine benchmarks' figures and targets."""

from collections.abc import Iterator

from figures import Figure, Medians


def waits(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if name.startswith("engine/"):
            alone = f" ({entry['alone_ms']:.0f} alone)" if "alone_ms" in entry else ""
            yield Figure(name, f"{entry['real_time']:,.0f} ms{alone}", "200 ms", entry["real_time"] <= 200)


def choices(runs: Medians) -> Iterator[Figure]:
    """A choice is good enough if it loses at most a half, or 3 ms."""
    for name, entry in runs.items():
        if name.startswith("choices/"):
            ms, cpu_ms, gpu_ms = entry["real_time"], entry["cpu_ms"], entry["gpu_ms"]
            least = min(cpu_ms, gpu_ms)
            measured = f"`auto` {ms:,.1f} ms; CPU {cpu_ms:,.1f}, GPU {gpu_ms:,.1f}"
            yield Figure(name, measured, "the faster", ms <= max(1.5 * least, least + 3))


FAMILIES = [waits, choices]
