#!/usr/bin/env python3
"""Runs node_traffic over machines, ranks, collectives and sizes, and says how far shm's choice is from the best."""

import argparse
import itertools
import json
import os
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Cell = dict[str, Any]

COSTS = ["25,110,200", "50,50,130"]
# How the buffers of all ranks grow with their number.
RANK_POWERS = {"barrier": 0, "bcast": 1, "reduce": 1, "allreduce": 1, "scan": 1, "gather": 1, "scatter": 1}
RANK_POWERS |= {"allgather": 2, "alltoall": 2, "reduce_scatter_block": 2}


def sizes_for(collective: str, ranks: int, options: argparse.Namespace) -> list[int]:
    if collective == "barrier":
        return [0]
    copies = ranks ** RANK_POWERS[collective] * (2 if collective not in ("bcast", "allgather", "reduce_scatter_block") else 1)
    sizes = [8 << shift for shift in range(27)]
    sizes = [size for size in sizes if size * copies <= options.most_mib << 20]
    # Long calls are slow to count, and their times are linear.
    return [size for size in sizes if size * copies <= 32 << 20 or size in sizes[-1::-3]]


def count(options: argparse.Namespace, machine: str, ranks: int, collective: str, costs: str) -> list[Cell]:
    sizes = sizes_for(collective, ranks, options)
    command = [options.counter, "--input", machine, "--ranks", str(ranks), "--coll", collective, "--costs", costs]
    command += ["--bytes", ",".join(map(str, sizes)), "--algorithm", "all", "--calls", str(options.calls), "--json"]
    cells: dict[int, Cell] = {}
    for row in map(json.loads, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()):
        place = {"machine": Path(machine).name, "ranks": ranks, "collective": collective, "costs": costs}
        cell = cells.setdefault(row["bytes"], {**place, "bytes": row["bytes"], "terms": row["terms"], "seconds": {}, "crossing": {}})
        cell["seconds"][row["algorithm"]] = row["predicted_seconds"]
        cell["crossing"][row["algorithm"]] = row["between_packages_lines"]
    return list(cells.values())


def core_count(counter: str, machine: str) -> int:
    command = [counter, "--input", machine, "--coll", "barrier", "--calls", "1", "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["ranks"]


def loss(cell: Cell) -> float:
    return next(iter(cell["seconds"].values())) / min(cell["seconds"].values())


def summarize(cells: list[Cell]) -> None:
    by_collective = defaultdict(list)
    for cell in cells:
        by_collective[cell["collective"]].append(cell)
    for collective, own in by_collective.items():
        worst = max(own, key=loss)
        print(
            f"{collective:<21}{sum(loss(cell) > 1.25 for cell in own):>4} of {len(own):>4} over 1.25x; worst {loss(worst):.2f}x:",
            f"{worst['bytes']} B on {worst['ranks']} ranks of {worst['machine']}, costs {worst['costs']}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machines", nargs="+", help="hwloc's XML files, or synthetic descriptions")
    parser.add_argument("--counter", default="build/bench-bin/node_traffic")
    parser.add_argument("--ranks", type=int, nargs="*", default=[3, 5, 8, 12, 16, 32, 64], help="beside all cores")
    parser.add_argument("--collectives", nargs="+", choices=RANK_POWERS, default=list(RANK_POWERS))
    parser.add_argument("--most-mib", type=int, default=1024, help="of all ranks' buffers")
    parser.add_argument("--calls", type=int, default=4, help="over which each mean is taken")
    parser.add_argument("--out", type=Path, help="keeps the cells, for fit.py")
    options = parser.parse_args()
    jobs = []
    for machine in options.machines:
        cores = core_count(options.counter, machine)
        rank_counts = [*(ranks for ranks in options.ranks if ranks < cores), cores]
        jobs += itertools.product([machine], rank_counts, options.collectives, COSTS)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        cells = [cell for some in pool.map(lambda job: count(options, *job), jobs) for cell in some]
    if options.out:
        options.out.write_text(json.dumps(cells))
    summarize(cells)


if __name__ == "__main__":
    main()
