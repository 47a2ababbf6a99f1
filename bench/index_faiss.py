"""Prints the median milliseconds of FAISS's flat index for one vector's 10 nearest by cosine among a million.

The argument is their dimensions. The time does not depend on the data.
"""

import sys
import time

import faiss
import numpy as np


def main() -> None:
    dimensions = int(sys.argv[1])
    vectors = np.random.default_rng(1).random((1_000_000, dimensions), np.float32) * 2 - 1
    faiss.normalize_L2(vectors)
    index = faiss.IndexFlatIP(dimensions)
    index.add(vectors)
    times = []
    for row in range(50):
        start = time.perf_counter()
        _, found = index.search(vectors[row : row + 1], 10)
        times.append(time.perf_counter() - start)
        if found[0, 0] != row:
            message = "FAISS does not find a vector itself"
            raise SystemExit(message)
    print(np.median(times) * 1000)


if __name__ == "__main__":
    main()
