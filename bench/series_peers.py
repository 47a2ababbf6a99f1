"""Prints the median milliseconds of pyscamp's profile of the electrocardiogram, or of STUMPY's search for one pattern.

That search is in 10 million samples: the same series again and again, with noise. Both run once before they are timed.
"""

import os
import statistics
import sys
import time

import numpy as np

SIZE = 256


def main() -> None:
    ecg = np.loadtxt("../shared/data/series/ecg.csv.gz", skiprows=1)
    if sys.argv[1] == "pyscamp":
        import pyscamp

        def run() -> bool:
            distances, _ = pyscamp.selfjoin(
                ecg, SIZE, precision="double", gpus=[], threads=len(os.sched_getaffinity(0))
            )
            return bool(np.isfinite(distances).all())
    else:
        import stumpy

        series = np.resize(ecg, 10_000_000) + 4 * np.random.default_rng(0).random(10_000_000)

        def run() -> bool:
            found = stumpy.match(ecg[5000 : 5000 + SIZE], series, max_distance=np.inf, max_matches=10)
            return all(start % len(ecg) == 5000 for start in found[:, 1])

    times = []
    for _ in range(4):
        start = time.perf_counter()
        if not run():
            message = f"{sys.argv[1]} gives a wrong answer"
            raise SystemExit(message)
        times.append(time.perf_counter() - start)
    print(statistics.median(times[1:]) * 1000)


if __name__ == "__main__":
    main()
