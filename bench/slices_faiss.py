"""Prints FAISS's milliseconds for all pairs of 64-bit hashes within 6 bits, by the fastest of its exact indexes.

The arguments are a file of the hashes, and the number of pairs to expect.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import faiss
import numpy as np

BITS = 64
LIMIT = 6
TRIAL_SHARE = 200


def multi_hash(tables: int) -> Any:
    """Exact, since a pair within the limit differs by at most `nflip` bits in some table's key."""
    index = faiss.IndexBinaryMultiHash(BITS, tables, BITS // tables)
    index.nflip = LIMIT // tables
    return index


def run(make: Callable[[], Any], hashes: Any, share: int) -> tuple[float, int]:
    """Builds an index and asks for one hash in `share`. Returns the time that all would take, and the pairs."""
    start = time.perf_counter()
    index = make()
    index.add(hashes)
    built = time.perf_counter()
    queries = np.ascontiguousarray(hashes[::share])
    _, _, found = index.range_search(queries, LIMIT + 1)  # its radius is exclusive
    return (built - start + (time.perf_counter() - built) * share) * 1000, (len(found) - len(queries)) // 2


def main() -> None:
    hashes = np.fromfile(sys.argv[1], dtype=np.uint8).reshape(-1, BITS // 8)
    indexes = [partial(faiss.IndexBinaryFlat, BITS), *(partial(multi_hash, tables) for tables in (2, 3, 4, 7))]
    fastest = min(indexes, key=lambda make: run(make, hashes, TRIAL_SHARE)[0])
    ms, pairs = run(fastest, hashes, 1)
    if pairs != int(sys.argv[2]):
        sys.exit(f"FAISS finds {pairs} pairs, not {sys.argv[2]}")
    print(f"FAISS {faiss.__version__}: {fastest.func.__name__}{fastest.args}", file=sys.stderr)
    print(ms)


if __name__ == "__main__":
    main()
