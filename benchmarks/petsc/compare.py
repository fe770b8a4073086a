#!/usr/bin/env python3
"""Times PETSc's solvers with and without colltool, in alternating launches, and prints a Markdown table.

The environment comes from:  conda create -p PREFIX -c conda-forge petsc4py 'petsc=*=*real*' mpi4py mpich
"""

import argparse
import json
import math
import statistics
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.append(str(HERE.parent / "compare"))
from installation import output_of


def launch(options: argparse.Namespace, wrapper: list[str], method: str, grid: int, seconds: float) -> dict:
    programs = options.prefix / "bin"
    words = [programs / "mpiexec", "-n", options.ranks, "-bind-to", "core", "-genv", "OMP_NUM_THREADS", 1, *wrapper]
    words += [programs / "python", HERE / "solve.py", method, grid, seconds]
    return json.loads(output_of([str(word) for word in words]))


def who_served(options: argparse.Namespace, method: str, grid: int) -> str:
    """From a launch of its own, since the report's clocks cost time."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        launch(options, [options.colltool, "run", f"--report={report}", "--"], method, grid, 1e-9)
        calls = json.loads(report.read_text())["calls"]
    counts: dict[str, int] = {}
    for call in calls:
        name = f"{call['collective']} by {call['component']}"
        counts[name] = counts.get(name, 0) + call["count"]
    name, count = max(counts.items(), key=lambda item: item[1])
    return f"{name} ({count / sum(counts.values()):.0%} of calls)"


def compare(options: argparse.Namespace, method: str, grid: int) -> str:
    sides: list[tuple[list[str], list[dict]]] = [([], []), ([options.colltool, "run", "--"], [])]
    for round_number in range(options.rounds):
        for wrapper, results in sides[:: -1 if round_number % 2 else 1]:
            results.append(launch(options, wrapper, method, grid, options.seconds))
    first, *others = sides[0][1] + sides[1][1]
    for other in others:
        if other["iterations"] != first["iterations"] or not math.isclose(other["norm"], first["norm"], rel_tol=1e-6):
            sys.exit(f"{method} on {grid}x{grid}: the launches disagree: {first} and {other}")
    times = [[result["seconds"] * 1e3 for result in results] for _, results in sides]
    cells = [f"{statistics.median(side):.2f} ({min(side):.2f}-{max(side):.2f})" for side in times]
    gain = statistics.median(times[0]) / statistics.median(times[1])
    return f"| {method} | {grid}x{grid} | {first['iterations']} | {' | '.join(cells)} | {gain:.2f}x | {who_served(options, method, grid)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prefix", type=Path, help="the environment with petsc4py")
    parser.add_argument("--colltool", default="build/bin/colltool", metavar="PROGRAM")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=7, help="launches of each side")
    parser.add_argument("--seconds", type=float, default=0.3, help="of solving in each launch")
    parser.add_argument("--methods", nargs="+", default=["cg", "gmres", "pipecg"])
    parser.add_argument("--grids", nargs="+", type=int, default=[48, 256])
    options = parser.parse_args()
    if options.ranks < 2 or options.rounds < 1 or not options.seconds > 0:
        parser.error("it takes at least two ranks, one round and some seconds")
    print("| Method | Grid | Iterations | Host MPI, ms (range) | colltool, ms (range) | Speed-up | Served |")
    print("|---|---|---|---|---|---|---|")
    for grid in options.grids:
        for method in options.methods:
            print(compare(options, method, grid), flush=True)


if __name__ == "__main__":
    main()
