#!/usr/bin/env python3
"""Times whole programs with and without colltool, in alternating launches, and prints a Markdown table.

The environments come from:
  conda create -p PYTHON -c conda-forge petsc4py 'petsc=*=*real*' mpi4py-fft mpich
  conda create -p ABINIT -c conda-forge abinit=10.0.3 mpich=4.3.2

Only launches with the same placement of the cores are compared; the table has the commonest one.
"""

import argparse
import json
import math
import os
import re
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.append(str(HERE.parent / "compare"))
from installation import output_of
from placement import Sample, by_placement, far_threshold


@dataclass
class Environment:
    prefix: Path
    folder: Path
    ranks: int

    def __post_init__(self) -> None:
        self.folder.mkdir()
        linking = [f"-I{self.prefix}/include", f"-L{self.prefix}/lib", f"-Wl,-rpath,{self.prefix}/lib", "-lmpi"]
        for name, options in (("hop", []), ("hop.so", ["-shared", "-fPIC"])):
            output_of([os.environ.get("CC", "cc"), "-O2", *options, str(HERE / "hop.c"), "-o", str(self.folder / name), *linking])

    def launch(self, *words: object) -> str:
        launcher = [self.prefix / "bin/mpiexec", "-n", self.ranks, "-bind-to", "core", "-wdir", self.folder]
        return output_of(list(map(str, [*launcher, *words])), {"OMP_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"})


@dataclass
class PythonProgram:
    title: str
    environment: Environment
    words: list[object]

    def run(self, wrapper: list[str]) -> dict:
        python = self.environment.prefix / "bin/python"
        return json.loads(self.environment.launch(*wrapper, python, *self.words, self.environment.folder / "hop.so"))


@dataclass
class Abinit:
    title: str
    environment: Environment

    def run(self, wrapper: list[str]) -> dict:
        """The whole launch is timed, with colltool's start."""
        folder = self.environment.folder
        for name in ("silicon.abi", "silicon.hgh"):
            shutil.copy(HERE / name, folder)
        before = float(self.environment.launch(folder / "hop"))
        started = time.perf_counter()
        self.environment.launch(*wrapper, self.environment.prefix / "bin/abinit", "silicon.abi")
        seconds = time.perf_counter() - started
        after = float(self.environment.launch(folder / "hop"))
        energy = re.findall(r"^\s+etotal\s+(-\d\S+)$", (folder / "silicon.abo").read_text(), re.MULTILINE)[-1]
        (folder / "silicon.abo").unlink()
        return {"seconds": seconds, "hops": [before, after], "result": [float(energy)]}


Program = PythonProgram | Abinit


def collect(program: Program, colltool: str, rounds: int) -> list[Sample]:
    sides = [("host", []), ("colltool", [colltool, "run", "--"])]
    launches = [(name, program.run(wrapper)) for turn in range(rounds) for name, wrapper in sides[:: -1 if turn % 2 else 1]]
    first = launches[0][1]["result"]
    for _, launch in launches:
        if not all(math.isclose(a, b, rel_tol=1e-6) for a, b in zip(first, launch["result"], strict=True)):
            sys.exit(f"{program.title}: the launches disagree: {first} and {launch['result']}")
    return [Sample(name, launch["seconds"] * 1e6, *launch["hops"]) for name, launch in launches]


def share_in_collectives(program: Program, colltool: str, *options: str) -> str:
    """From a launch of its own, since the report's clocks cost time. It includes the program's start."""
    file = program.environment.folder / "report.json"
    program.run([colltool, "run", *options, f"--report={file}", "--"])
    return f"{sum(row['share'] for row in json.loads(file.read_text())['calls']):.0%}"


def row_of(program: Program, samples: list[Sample], threshold: float, colltool: str) -> list[str]:
    placements = by_placement(samples, threshold).items()
    placement, times = max(placements, key=lambda item: min(len(item[1]["host"]), len(item[1]["colltool"])))
    sides = [times["host"], times["colltool"]]
    if min(map(len, sides)) < 2:
        sys.exit(f"{program.title}: the cores moved too often; give more --rounds")
    quartiles = [quantiles(side, n=4, method="inclusive") for side in sides]
    return [
        program.title,
        f"{len(sides[0])}, {len(sides[1])} {placement}",
        *(f"{middle / 1e3:.4g} ({low / 1e3:.4g}-{high / 1e3:.4g})" for low, middle, high in quartiles),
        f"{median(sides[0]) / median(sides[1]):.2f}x",
        f"{share_in_collectives(program, colltool, '--mca', 'disable', 'all')}, {share_in_collectives(program, colltool)}",
    ]


def programs_of(options: argparse.Namespace, folder: Path) -> list[Program]:
    programs: list[Program] = []
    if options.python:
        python = Environment(options.python.resolve(), folder / "python", options.ranks)
        for grid in options.grids:
            for method in options.methods:
                words = [HERE / "poisson.py", method, grid, options.seconds]
                programs.append(PythonProgram(f"PETSc {method}, {grid}x{grid}", python, words))
        for points in options.edges:
            programs.append(PythonProgram(f"FFT, {points} an edge", python, [HERE / "transform.py", points, options.seconds]))
    if options.abinit:
        programs.append(Abinit("ABINIT, silicon", Environment(options.abinit.resolve(), folder / "abinit", 2)))
    return programs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", type=Path, nargs="?", help="the environment with petsc4py and mpi4py-fft")
    parser.add_argument("--abinit", type=Path, metavar="PREFIX", help="the environment with ABINIT, which runs on two ranks")
    parser.add_argument("--colltool", type=os.path.abspath, default="build/bin/colltool", metavar="PROGRAM")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=11, help="launches of each side")
    parser.add_argument("--seconds", type=float, default=0.3, help="of work in each launch of a Python program")
    parser.add_argument("--methods", nargs="*", default=["cg", "gmres", "pipecg"])
    parser.add_argument("--grids", nargs="*", type=int, default=[48, 256])
    parser.add_argument("--edges", nargs="*", type=int, default=[32, 64, 128, 256])
    options = parser.parse_args()
    if options.ranks < 2 or options.rounds < 2 or not options.seconds > 0 or not (options.python or options.abinit):
        parser.error("it takes an environment, at least two ranks, two rounds and some seconds")
    with tempfile.TemporaryDirectory() as folder:
        programs = programs_of(options, Path(folder))
        samples = [collect(program, options.colltool, options.rounds) for program in programs]
        threshold = far_threshold(sample for own in samples for sample in own)
        print("| Program | Launches | Host MPI, ms | colltool, ms | Speed-up | In collectives: host, colltool |")
        print("|---|---|---|---|---|---|")
        for program, own in zip(programs, samples):
            print(f"| {' | '.join(row_of(program, own, threshold, options.colltool))} |", flush=True)


if __name__ == "__main__":
    main()
