#!/usr/bin/env python3
"""Holds the defaults across nodes against the best of SMPI's four selectors, in simulation.

Every call that the rules take from the host MPI must gain a margin on each cluster, also with its latency and its
bandwidth three times too high or too low. This checks sizes that grow by eight, and those beside a change of choice.
To try other rules, name them in COLLTOOL_SITE_RULES; `colltool predict` shows what may win.
"""

import argparse
import math
import os
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from baseline import record
from selectors_time import Baseline
from simulator import CLUSTERS, Network, Shape, Simulator

MARGIN = 1.05
# Where latency is all, the best selector may already take the fewest hops. Short barriers, bcasts and reductions on nodes
# of several ranks gain within the node, which is timed; so they need only not lose, within the simulation's tolerance.
NO_LOSS = 0.97
NETWORKS = [network for cluster in CLUSTERS.values() for network in (cluster, *cluster.wrong_by(3))]
HEADLINE_CLUSTERS = ["fat tree", "dragonfly"]
HEADLINE_SHAPES = [Shape.parse(text) for text in "16x16 24x16 32x16 100x2 256x2".split()]
HEADLINE_COLLECTIVES = ["allreduce", "bcast", "allgather", "reduce_scatter_block", "alltoall"]
OTHER_SHAPES = [Shape.parse(text) for text in """2x4 2x16 2x128 3x1 3x8 4x2 4x16 4x64 5x32 6x8 8x1 8x32 8x128 12x4 16x2 16x64 17x8
    32x1 48x8 64x4 65x1 2x64-28 4x32-31 7x16-12 13x8-7""".split()]
VECTORS = {"bcast", "reduce", "allreduce", "scan", "exscan"}
LONGEST_BUFFER = 16 << 20
MOST_MESSAGES = 1_000_000


@dataclass
class Cell:
    shape: Shape
    collective: str
    size: int
    choice: str
    gains: dict[Network, float]  # infinite where it is only known to be more than is needed

    def needed(self) -> float:
        is_short = self.collective in ("barrier", "bcast", "reduce", "allreduce") and self.size <= 8 << 10
        return NO_LOSS if is_short and self.shape.ranks_per_node > 1 else MARGIN

    def is_headline(self) -> bool:
        return self.shape in HEADLINE_SHAPES and self.collective in HEADLINE_COLLECTIVES and is_power_of_eight(self.size)


def is_power_of_eight(size: int) -> bool:
    return size.bit_length() % 3 == 1


def cells_to_check(ours: Simulator, shape: Shape, collective: str) -> list[Cell]:
    longest = LONGEST_BUFFER // (1 if collective in VECTORS else shape.ranks())
    sizes = [0] if collective == "barrier" else [8 << power for power in range((longest // 8).bit_length())]
    replies = [ours.plan(collective, size, [], MOST_MESSAGES) for size in sizes]
    choices = [" / ".join([reply["choice"], *(step for step in reply.get("steps", []) if step.startswith("inter"))])
               for reply in replies]
    return [Cell(shape, collective, size, choices[at], {}) for at, size in enumerate(sizes)
            if is_power_of_eight(size) or size == 0 or len(set(choices[max(at - 1, 0) : at + 2])) > 1]


def sweep_shape(options: argparse.Namespace, shape: Shape) -> list[Cell]:
    ours = Simulator(options.bench_bin, shape, NETWORKS)
    baseline = Baseline(options.bench_bin, shape, NETWORKS, options.store)
    cells = [cell for collective in options.coll for cell in cells_to_check(ours, shape, collective)]
    served = [cell for cell in cells if cell.choice != "native"]
    baseline.prepare([(cell.collective, cell.size) for cell in served])
    for cell in served:
        if cell.collective in record.WITHOUT_SELECTOR:
            raise SystemExit(f"there is no baseline for {cell.collective}")
        ours.plan(cell.collective, cell.size, [], MOST_MESSAGES)
        seconds = {network: ours.seconds(network) for network in NETWORKS}
        deadlines = {network: seconds[network] * cell.needed() for network in NETWORKS}
        if cell.is_headline():
            deadlines.update((CLUSTERS[name], math.inf) for name in HEADLINE_CLUSTERS)
        best = baseline.seconds((cell.collective, cell.size), deadlines)
        cell.gains = {network: best[network] / seconds[network] for network in NETWORKS}
    ours.close()
    baseline.simulator.close()
    print(f"{shape}: {len(served)} of {len(cells)} cells are served", file=sys.stderr)
    return cells


def print_headline(cells: list[Cell]) -> None:
    def summary(gains: list[float]) -> str:
        return f"{statistics.geometric_mean(gains):.2f}x, {min(gains):.2f}x" if gains else ""

    print(f"| Geometric mean, worst cell | Cells | Served | {' | '.join(HEADLINE_CLUSTERS)} |")
    for name in [*HEADLINE_COLLECTIVES, "all"]:
        own = [cell for cell in cells if cell.is_headline() and name in (cell.collective, "all")]
        columns = [summary([cell.gains.get(CLUSTERS[cluster], 1) for cell in own]) for cluster in HEADLINE_CLUSTERS]
        print(f"| {name} | {len(own)} | {sum(bool(cell.gains) for cell in own)} | {' | '.join(columns)} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench_bin", type=Path)
    parser.add_argument("store", type=Path, help="a folder for the baseline; empty it when the simulator changes")
    parser.add_argument("--coll", nargs="+", choices=record.COLLECTIVES, default=record.COLLECTIVES)
    parser.add_argument("--shapes", nargs="+", metavar="NODESxRANKS", type=Shape.parse, default=HEADLINE_SHAPES + OTHER_SHAPES)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        shapes = sorted(options.shapes, key=Shape.ranks, reverse=True)
        cells = [cell for of_shape in pool.map(partial(sweep_shape, options), shapes) for cell in of_shape]
    served = [cell for cell in cells if cell.gains]
    short = [cell for cell in served if min(cell.gains.values()) < cell.needed()]
    for cell in sorted(short, key=lambda cell: (cell.collective, cell.size, cell.shape)):
        network = min(cell.gains, key=cell.gains.__getitem__)
        print(f"{cell.collective} {cell.size} on {cell.shape}: {cell.gains[network]:.2f}x on a {network.topology}, "
              f"{network.latency * 1e6:.1f} µs, {network.bandwidth * 8e-9:.0f} Gb/s, by {cell.choice}")
    print_headline(cells)
    print(f"{len(served) - len(short)} of {len(served)} served cells keep their margin on all {len(NETWORKS)} networks.")
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
