#!/usr/bin/env python3
"""Starts `colltool tune` from bad rules, then compares its result with every algorithm forced in turn.

The status is 1 if in any cell the tuned rules take over 10% longer than the best forced choice.
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

sys.dont_write_bytecode = True
from installation import output_of
from plot import size_text

BAD_RULES = """version: 1
rules:
  - {collective: [bcast, reduce], component: p2p, algorithm: chain, parameters: {segment: 1K, window: 1}}
  - {collective: [allreduce, allgather], component: p2p, algorithm: ring, parameters: {segment: 1K, window: 1}}
  - {collective: all, component: p2p}
"""


def slowness(bench: list[str], rules: Path, launches: int) -> dict[tuple[str, int], tuple[float, str, str]]:
    """For each cell: the rules' time over the best other's, which that is, and what the rules chose."""
    ratios: dict[tuple[str, int], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    ruled = {}
    for _ in range(launches):
        rows = [row for row in json.loads(output_of([*bench, "--rules", str(rules)]))["latency"] if not row["not_run"]]
        ruled = {(row["collective"], row["bytes"]): row for row in rows if not row["forced"]}
        for row in rows:
            cell = row["collective"], row["bytes"]
            other = row["colltool_us"] if row["forced"] else row["host_us"]
            ratios[cell][row["forced"] or "native"].append(ruled[cell]["colltool_us"] / other)
    return {
        cell: (*max((median(own), name) for name, own in by_name.items()), f"{ruled[cell]['component']} {ruled[cell]['algorithm']}")
        for cell, by_name in ratios.items()
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--colltool", default="build/bin/colltool", metavar="PROGRAM")
    parser.add_argument("--ranks", default="2")
    parser.add_argument("--calls", default="barrier,bcast,reduce,allreduce,allgather,alltoall", metavar="LIST")
    parser.add_argument("--sizes", default="8,1000,20K,256K,3M", metavar="LIST", help="to compare at")
    parser.add_argument("--time", default="25", metavar="SECONDS", help="for tune; a launch to compare gets a fifth")
    parser.add_argument("--launches", type=int, default=5)
    options = parser.parse_args()
    common = ["-n", options.ranks, "-c", options.calls]
    bench = [options.colltool, "nbc-bench", *common, "-s", options.sizes, "--algorithm", "all", "--json"]
    bench += ["--only", "latency", "--time", str(float(options.time) / 5)]
    with tempfile.TemporaryDirectory() as folder:
        bad, tuned = Path(folder, "bad.yaml"), Path(folder, "tuned.yaml")
        bad.write_text(BAD_RULES)
        tune = [options.colltool, "tune", *common, "--rules", str(bad), "-o", str(tuned), "--time", options.time]
        print(output_of(tune, timeout=600 + 2 * float(options.time)), tuned.read_text(), sep="\n")
        before, after = slowness(bench, bad, 1), slowness(bench, tuned, options.launches)
    print(f"{'time over the best forced':26} {'bad':>7} {'tuned':>7}  {'tuned choice':26} best forced")
    for (call, size), (ratio, best, chosen) in after.items():
        print(f"{call:20} {size_text(size):>5} {before[call, size][0]:6.2f}x {ratio:6.2f}x  {chosen:26} {best}")
    ratios = [row[0] for row in after.values()]
    misses = sum(ratio > 1.1 for ratio in ratios)
    print(f"\ngeometric mean {geometric_mean(ratios):.2f}x, worst {max(ratios):.2f}x; {misses} of {len(ratios)} cells over 1.10x")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
