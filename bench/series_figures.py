"""The figures and targets of series."""

from collections.abc import Iterator

from figures import Figure, Medians
from paths_figures import faster

PAIRS = (1_048_576 - 255) ** 2 / 2
OPERATIONS_PER_PAIR = 6


def times(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if name.startswith("series/") and "compute_ms" in entry:
            yield Figure(name, f"{entry['real_time']:,.0f} ms, of which computing {entry['compute_ms']:,.0f}")


def beside_peers(runs: Medians) -> Iterator[Figure]:
    for name, ours, peer, least in [
        ("The electrocardiogram's profile, beside pyscamp", "ecg/profile/cpu", "ecg/pyscamp", 1.5),
        ("One pattern in 10 million samples, beside STUMPY", "match/cpu", "match/stumpy", 1),
    ]:
        yield faster(name, runs[f"series/{ours}"]["real_time"], runs[f"series/{peer}"]["real_time"], least)


def many_motifs(runs: Medians) -> Iterator[Figure]:
    ratio = runs["series/motifs/300/cpu"]["real_time"] / runs["series/motifs/1/cpu"]["real_time"]
    yield Figure("300 motifs of a random walk, beside one", f"{ratio:.1f} times as long", "3 times", ratio <= 3)


def on_gpu(runs: Medians) -> Iterator[Figure]:
    ceiling = runs["series/float64_ceiling"]["per_second"]
    yield Figure("The float64 ceiling", f"{ceiling / 1e12:.1f}e12 operations a second")
    for name in ["long_ecg", "walk"]:
        ms = runs[f"series/{name}/profile/gpu"]["compute_ms"]
        share = PAIRS * OPERATIONS_PER_PAIR / ceiling / (ms / 1000)
        yield Figure(
            f"The profile of 1,048,576 samples, {name}", f"{ms:.0f} ms: {share:.0%} of it", "600 ms", ms <= 600
        )


FAMILIES = [times, beside_peers, many_motifs, on_gpu]
