"""The float vector benchmarks' figures and targets."""

from collections.abc import Iterator

from figures import Figure, Medians, timing_of_call


def kernels(runs: Medians) -> Iterator[Figure]:
    for case in ["cosine", "l2", "cosine_without_cublas", "l1"]:
        entry = runs[f"vectors/gpu/{case}"]
        yield Figure(f"GPU top 10, {case}", f"{entry['real_time']:,.0f} ms, and {entry['upload_ms']:,.0f} to upload")


def beside_pytorch(runs: Medians) -> Iterator[Figure]:
    ours = runs["vectors/gpu/cosine"]["real_time"]
    for element in ["float32", "float16"]:
        peer = runs[f"vectors/gpu/pytorch_{element}"]["real_time"]
        yield Figure(
            f"PyTorch, {element}", f"{peer:,.0f} ms: {peer / ours:.1f} times our computing", "1 time", ours <= peer
        )


def sql(runs: Medians) -> Iterator[Figure]:
    yield Figure("`vector_neighbors`", timing_of_call(runs["vectors/sql/neighbors"]))
    yield Figure("`ORDER BY cosine_distance`", timing_of_call(runs["vectors/sql/scalar"]))


def beside_pgvector(runs: Medians) -> Iterator[Figure]:
    peer = runs["vectors/sql/pgvector"]["real_time"]
    yield Figure("pgvector", f"{peer:,.0f} ms")
    for name, case in [("bytea", "neighbors"), ("vector", "neighbors_of_pgvector_columns")]:
        entry = runs[f"vectors/sql/{case}"]
        times = peer / entry["real_time"]
        measured = f"{timing_of_call(entry)}: {times:.1f} times faster"
        yield Figure(f"`vector_neighbors` on {name}", measured, "15 times", times >= 15)
    times = runs["vectors/sql/scalar"]["real_time"] / peer
    yield Figure("`cosine_distance`", f"{times:.2f} times pgvector's time", "1.2 times", times <= 1.2)


def large_through_sql(runs: Medians) -> Iterator[Figure]:
    entry = runs["vectors/sql/large_neighbors"]
    yield Figure("`vector_neighbors`, 10,000 in 1,000,000", timing_of_call(entry), "1.2 s", entry["real_time"] <= 1200)


FAMILIES = [large_through_sql, kernels, beside_pytorch, sql, beside_pgvector]
