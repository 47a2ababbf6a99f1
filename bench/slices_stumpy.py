"""Prints STUMPY's milliseconds for the closest slices of two random vectors. The argument is the distance to expect."""

import math
import statistics
import sys
import time

import numpy as np
import stumpy

LENGTH = 10_000
SIZE = 264


def main() -> None:
    # The numbers of C++'s mt19937. The benchmark spends the first of each vector on its length.
    numbers = np.random.RandomState(1).randint(2**32, size=(2, 1 + LENGTH), dtype=np.uint32)
    a, b = (numbers[:, 1:] % 256).astype(np.float64)
    samples = []
    for _ in range(4):
        start = time.perf_counter()
        profile = stumpy.aamp(a, SIZE, b, ignore_trivial=False, p=1.0)
        samples.append((time.perf_counter() - start) * 1000)
    distance = profile[:, 0].min() / SIZE
    if not math.isclose(distance, float(sys.argv[1]), rel_tol=1e-12):
        sys.exit(f"STUMPY finds {distance}, not {sys.argv[1]}")
    print(statistics.median(samples[1:]))  # the first includes compiling


if __name__ == "__main__":
    main()
