"""The figures and targets of slice searches with a limit, with seeds, and with uuid ids."""

from collections.abc import Iterator

from figures import Figure, Medians, timing_of_call

PREFIX = "slices/limit/"


def times_on_gpu(runs: Medians) -> Iterator[Figure]:
    for case, name, most_ms in [
        ("tracks:7000", "7,000 tracks, Hamming within 1", 180),
        ("tracks:100000", "100,000 tracks", 150_000),
        ("bytes:7000", "7,000 random, shift 4, L1 within 10", 1000),
        ("apart:1000000", "1,000,000 random, shift 264", 40_000),
        ("hashes:1000000", "A million 64-bit hashes within 6 bits", 1000),
        ("long_hashes:1000000", "A million 256-bit hashes within 31", 3000),
    ]:
        if entry := runs.get(f"{PREFIX}gpu/{case}"):
            yield Figure(f"GPU, {name}", timing_of_call(entry), f"{most_ms / 1000:g} s", entry["real_time"] <= most_ms)


def gains(runs: Medians) -> Iterator[Figure]:
    for case, other, least in [
        ("gpu/music", "no_limit", None),
        ("cpu/music", "no_limit", 3),
        ("cpu/bytes:200", "no_limit", 10),
        ("cpu/hashes:200000", "faiss", 10),
        ("cpu/hashes:1000000", "faiss", 10),
    ]:
        if (entry := runs.get(PREFIX + case)) and (base := runs.get(f"{PREFIX}{case}/{other}")):
            times = base["real_time"] / entry["real_time"]
            measured = f"{timing_of_call(entry)} against {base['real_time']:,.0f} ms: {times:.1f} times"
            if "survivor_share" in entry:
                measured += f"; {entry['survivor_share']:.1e} of the runs of {entry['run_bytes']:.0f} bytes survive"
            yield Figure(f"{case}, against {other}", measured, f"{least} times" if least else "", times >= (least or 0))


def no_gain(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if name.startswith("slices/no_gain/"):
            times = entry["real_time"] / entry["scan_ms"]
            yield Figure(name, f"{entry['real_time']:,.0f} ms: {times:.2f} times a scan", "1.05 times", times <= 1.05)


def signals(runs: Medians) -> Iterator[Figure]:
    targets_ms = {"100000/shift:264": 1500.0, "1000000/shift:264": 75_000.0, "7000/shift:4": 2500.0}
    if "slices/signals/7000/shift:4" not in runs and (noise := runs.get("slices/sql/neighbors")):
        targets_ms["7000/shift:264"] = noise["real_time"] / 5
    for name, entry in runs.items():
        if name.startswith("slices/signals/"):
            measured = timing_of_call(entry)
            if "unfiltered_ms" in entry:
                measured += (
                    f"; filters make the search {entry['unfiltered_ms'] / entry['filtered_ms']:.1f} times as fast"
                )
            most = targets_ms.get(name.removeprefix("slices/signals/"))
            yield Figure(name, measured, f"{most / 1000:.3g} s" if most else "", not most or entry["real_time"] <= most)


def uuid_keys(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if name.startswith("slices/keys/"):
            times = entry["real_time"] / entry["bigint_ms"]
            yield Figure(name, f"{timing_of_call(entry)}: {times:.2f} times bigint's", "1.2 times", times <= 1.2)


def seeded(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if name.startswith(("slices/seeded/", "slices/copies/")):
            measured = f"{timing_of_call(entry)}, {entry['peak_bytes'] / 1e9:.2f} GB"
            measured += f", {entry['seeds']:,.0f} seeds" if "seeds" in entry else ""
            if name.endswith("cpu/tracks:100000"):
                yield Figure(name, measured, "60 s, 4 GB", entry["real_time"] <= 60_000 and entry["peak_bytes"] <= 4e9)
            elif name.endswith("tracks:1000000"):
                yield Figure(name, measured, "60 s", entry["real_time"] <= 60_000)
            else:
                yield Figure(name, measured)
        if name.startswith("slices/misses/"):
            yield Figure(
                name,
                f"{entry['seeded']:.0f} of {entry['full']:.0f} pairs, {entry['farther']:.0f} of them farther; "
                f"of one source {entry['seeded_related']:.0f} of {entry['full_related']:.0f}",
            )


def overlaps(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if "overlaps_ms" in entry:
            times = entry["overlaps_ms"] / entry["real_time"]
            measured = f"{entry['overlaps_ms']:,.0f} ms: {times:.2f} times slice_pairs"
            yield Figure(f"{name}, slice_overlaps", measured, "1.5 times", times <= 1.5)


FAMILIES = [times_on_gpu, gains, no_gain, signals, uuid_keys, seeded, overlaps]
