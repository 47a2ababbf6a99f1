"""The figures and targets of batch jobs and of several nodes."""

from collections.abc import Iterator

from figures import Figure, Medians


def batch_jobs(runs: Medians) -> Iterator[Figure]:
    for name, entry in runs.items():
        if name.startswith("jobs/") and "/job" in name:
            plain = runs[name.rsplit("/", 1)[0] + "/create_table_as"]["real_time"]
            ratio = entry["real_time"] / plain
            yield Figure(name, f"{entry['real_time']:,.0f} ms, {ratio:.2f} x {plain:,.0f} ms", "1.3 x", ratio <= 1.3)


def nodes(runs: Medians) -> Iterator[Figure]:
    one, two = runs["nodes/one"]["real_time"], runs["nodes/two"]["real_time"]
    yield Figure("two nodes against one", f"{two:,.0f} ms, {two / one:.2f} x {one:,.0f} ms", "0.6 x", two < 0.6 * one)


FAMILIES = [batch_jobs, nodes]
