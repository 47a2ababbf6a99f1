"""Prints the milliseconds that RoutingKit's customizable hierarchy takes in New York, in process and on one thread.

With `route` that is the median of a route with its edges, and with `matrix` all 1,000 x 1,000 costs. The data has no
coordinates, which its own ordering needs, so it gets the order of the graph in the table `contracted`.
"""

import array
import csv
import gzip
import statistics
import subprocess
import sys
import time
from pathlib import Path

import routingkit_cch

GRAPHS = Path("../shared/data/graphs")
VERTICES = 264_346
SIDE = 1000


def customized() -> routingkit_cch.CCHMetric:
    query = f"SELECT right(encode(minima.graph_send(graph), 'hex'), {8 * VERTICES}) FROM contracted"
    ranks = array.array("I", bytes.fromhex(subprocess.check_output(["psql", "-XAtc", query], text=True)))
    with gzip.open(GRAPHS / "usa-road-ny.csv.gz", "rt") as file:
        rows = [(int(row["source"]) - 1, int(row["target"]) - 1, int(row["cost"])) for row in csv.DictReader(file)]
    sources, targets, costs = (list(column) for column in zip(*rows, strict=True))
    order = sorted(range(VERTICES), key=ranks.__getitem__)
    hierarchy = routingkit_cch.CCH(order, sources + targets, targets + sources, filter_always_inf_arcs=False)
    return routingkit_cch.CCHMetric(hierarchy, costs + costs)


def main() -> None:
    with (GRAPHS / "usa-road-ny.expected.csv").open() as file:
        routes = [(int(row["source"]) - 1, int(row["target"]) - 1, int(row["cost"])) for row in csv.DictReader(file)]
    metric = customized()
    times, found = [], []
    if sys.argv[1] == "route":
        query = routingkit_cch.CCHQuery(metric)
        for source, target, _ in routes:
            start = time.perf_counter()
            result = query.run(source, target)
            found.append(result.distance if result.arc_path else None)
            times.append(time.perf_counter() - start)
            del result
    else:
        sources = [route[0] for route in routes] + [i * 7919 % VERTICES for i in range(len(routes), SIDE)]
        targets = [route[1] for route in routes] + [i * 104_729 % VERTICES for i in range(len(routes), SIDE)]
        for _ in range(3):
            start = time.perf_counter()
            to_all = routingkit_cch.CCHOneToMany(metric, targets)
            found = [to_all.distances_from(source)[row] for row, source in enumerate(sources)][: len(routes)]
            times.append(time.perf_counter() - start)
    if found != [route[2] for route in routes]:
        message = "RoutingKit's costs are not the expected ones"
        raise SystemExit(message)
    print(statistics.median(times) * 1000)


if __name__ == "__main__":
    main()
