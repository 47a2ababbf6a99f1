"""Times the client's load of one array from .npy and from HDF5, into the database that libpq's variables name."""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

DIMENSIONS = 384
BLOCK_ROWS = 10_000
TABLE = "loading_benchmark"


class Load(NamedTuple):
    seconds: float
    peak_mb: float


def sql(statement: str) -> str:
    command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statement]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def write_files(folder: Path, rows: int) -> tuple[Path, Path]:
    """The HDF5 file is laid out as those of ann-benchmarks are."""
    paths = folder / f"{rows}.npy", folder / f"{rows}.hdf5"
    array = np.lib.format.open_memmap(paths[0], "w+", "<f4", (rows, DIMENSIONS))
    random = np.random.default_rng(1)
    for start in range(0, rows, BLOCK_ROWS):
        array[start : start + BLOCK_ROWS] = random.standard_normal((min(BLOCK_ROWS, rows - start), DIMENSIONS), "f4")
    with h5py.File(paths[1], "w") as file:
        file["train"], file["test"] = array, array[:10]
    return paths


def run_client(client: Path, path: Path) -> Load:
    """The peak is read from /proc, since getrusage would count this process's memory from before the exec."""
    start, peak_kb = time.monotonic(), 0
    with subprocess.Popen([client, "load", TABLE, path], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak_kb = int(found[1])
            time.sleep(0.01)
    if process.returncode != 0:
        raise RuntimeError(f"the load of {path} failed")
    return Load(time.monotonic() - start, peak_kb / 1000)


def load_anew(client: Path, path: Path) -> Load:
    sql(f"SET client_min_messages = warning; DROP TABLE IF EXISTS {TABLE}")
    sql("CHECKPOINT")
    load = run_client(client, path)
    array = np.load(path.with_suffix(".npy"), mmap_mode="r")
    some = sorted({*range(0, len(array), 997), len(array) - 1})
    stored = sql(f"SELECT encode(data, 'hex') FROM {TABLE} WHERE id - 1 = ANY (ARRAY{some}) ORDER BY id")
    if bytes.fromhex(stored) != array[some].tobytes() or sql(f"SELECT count(*) FROM {TABLE}") != str(len(array)):
        raise RuntimeError(f"the table differs from {path}")
    return load


def median_seconds(loads: list[Load]) -> float:
    return statistics.median(load.seconds for load in loads)


def times_of(loads: list[Load]) -> str:
    return f"{median_seconds(loads):.1f} s, of " + ", ".join(f"{load.seconds:.1f}" for load in loads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("client", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        npy, hdf5 = write_files(Path(folder), options.rows)
        tenth = load_anew(options.client, write_files(Path(folder), options.rows // 10)[1])
        loads: dict[Path, list[Load]] = {npy: [], hdf5: []}
        # The two take turns at going first, so that a drift in the machine's speed reaches both alike.
        for number in range(options.rounds):
            for path in (hdf5, npy) if number % 2 else (npy, hdf5):
                loads[path].append(load_anew(options.client, path))
        again = run_client(options.client, path)
    sql(f"DROP TABLE {TABLE}")

    ratio = median_seconds(loads[hdf5]) / median_seconds(loads[npy])
    peak_mb = max(load.peak_mb for load in loads[hdf5])
    print(f"| {options.rows:,} x {DIMENSIONS} float32 | measured | target |\n|---|---|---|")
    print(f"| from .npy | {times_of(loads[npy])} | |")
    print(f"| from HDF5 | {times_of(loads[hdf5])} | |")
    print(f"| HDF5 against .npy | {ratio:.2f} times | 1.5 times{'' if ratio <= 1.5 else ', **short**'} |")
    verdict = "" if peak_mb <= 1.1 * tenth.peak_mb else ", **short**"
    print(f"| memory for HDF5 | {peak_mb:.0f} MB; for a tenth of the rows {tenth.peak_mb:.0f} MB | the same{verdict} |")
    print(f"| the same file again | {again.seconds:.1f} s | |")


if __name__ == "__main__":
    main()
