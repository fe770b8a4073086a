#!/usr/bin/env python3
"""Times the same MPI program with colltool and with other MPI installations, which take turns.

  benchmarks/compare/compare.py --mpi mpich=mpicc.mpich --mpi ompi=/opt/openmpi --svg ratios.svg

colltool runs over the first installation. A launch is one sample, and a time is the median of the launches.
A ratio is the other's time over colltool's; "best" is the fastest other in each cell.

A virtual machine may move its cores nearer together or further apart at any time. Where the measured
cache-line hop shows that, only launches with the same placement are compared.
"""

import argparse
import dataclasses
import json
import math
import platform
import random
import re
import shlex
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

sys.dont_write_bytecode = True
from installation import Installation, output_of
from placement import Sample, by_placement, far_threshold
from plot import draw, size_text

BLOCKING = "barrier,bcast,reduce,allreduce,gather,scatter,allgather,alltoall,reduce_scatter_block"
HABITS = {
    "late": "32,1K,128K",
    "cold": "2M,64M",
    "user_op": "8,64K",
    "user_op_nonblocking": "8,64K",
    "new_communicator": "8,64K",
    "persistent": "8,64K",
    "many_in_flight": "64,64K",
    "transpose": "4K,256K,4M",
    "sparse": "64,64K",
    "halo": "64,8K,512K",
}
Cell = tuple[str, int]


def named_value(word: str) -> tuple[str, str]:
    name, _, value = word.partition("=")
    if not name or not value or name in ("colltool", "best"):
        raise argparse.ArgumentTypeError(f"'{word}' is not NAME=VALUE, with a name other than colltool and best")
    return name, value


def size_list(words: str) -> list[int]:
    matches = [re.fullmatch(r"([1-9]\d*)([KM]?)", word.strip().upper()) for word in words.split(",")]
    if not all(matches):
        raise argparse.ArgumentTypeError(f"'{words}' is not a list such as 8,4K,1M")
    return sorted({math.ceil(int(match[1]) * 1024 ** ["", "K", "M"].index(match[2]) / 8) * 8 for match in matches})


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    pairs = {"type": named_value, "action": "append", "default": []}
    parser.add_argument("--mpi", **pairs, required=True, metavar="NAME=PLACE", help="an mpicc, or an installation's prefix")
    parser.add_argument("--env", **pairs, metavar="NAME=VARIABLE=VALUE", help="for that installation's launches")
    parser.add_argument("--launcher-args", **pairs, metavar="NAME=WORDS", help="for that installation's mpiexec")
    parser.add_argument("--colltool", default="build/bin/colltool", metavar="PROGRAM")
    parser.add_argument("--run-args", default="", metavar="WORDS", help="for `colltool run`, as in --run-args='--rules F'")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=9, help="launches of each (default: 9)")
    parser.add_argument("--habits", action="store_true", help="time calls as programs make them, not in a tight loop")
    parser.add_argument("--calls", metavar="LIST")
    parser.add_argument("--sizes", type=size_list, metavar="LIST", help="of a block")
    parser.add_argument("--seconds", type=float, default=0.03, help="for one cell in one launch (default: 0.03)")
    parser.add_argument("--json", type=Path, metavar="FILE")
    parser.add_argument("--svg", type=Path, metavar="FILE")
    options = parser.parse_args()
    names = [name for name, _ in options.mpi]
    if len(set(names)) < len(names) or any(name not in names for name, _ in options.env + options.launcher_args):
        parser.error("each --mpi needs a name of its own, and --env and --launcher-args need one of those names")
    if any("=" not in value for _, value in options.env):
        parser.error("--env is NAME=VARIABLE=VALUE")
    options.calls = options.calls or (",".join(HABITS) if options.habits else BLOCKING + ",ibcast,iallreduce,ialltoall")
    if options.habits and not HABITS.keys() >= set(options.calls.split(",")):
        parser.error(f"with --habits, --calls takes {','.join(HABITS)}")
    if not options.habits and any(call.removeprefix("i") not in BLOCKING.split(",") for call in options.calls.split(",")):
        parser.error(f"--calls takes {BLOCKING}, each also with an i in front")
    if options.ranks < 2 or options.rounds < 1 or not options.seconds > 0:
        parser.error("it takes at least two ranks, one round and some seconds")
    if any(path and not path.parent.is_dir() for path in (options.json, options.svg)):
        parser.error("the folder for --json or --svg does not exist")
    return options


def prepare(options: argparse.Namespace, folder: Path) -> list[Installation]:
    peers = [
        Installation(
            name,
            Path(place),
            dict(value.split("=", 1) for owner, value in options.env if owner == name),
            [word for owner, words in options.launcher_args if owner == name for word in shlex.split(words)],
        )
        for name, place in options.mpi
    ]
    output_of([options.colltool, "--version"])
    for peer in peers:
        peer.build(Path(__file__).resolve().with_name("habits.c" if options.habits else "timing.c"), folder, peers[0].header_options())
    wrapper = [options.colltool, "run", *shlex.split(options.run_args), "--"]
    return [dataclasses.replace(peers[0], name="colltool", wrapper=wrapper), *peers]


def collect(options: argparse.Namespace, contenders: list[Installation]) -> tuple[dict[Cell, list[Sample]], dict[str, str]]:
    def sizes_of(call: str) -> list[int]:
        return [0] if "barrier" in call else options.sizes or size_list(HABITS.get(call, "8,256,4K,64K,1M,4M"))

    samples: dict[Cell, list[Sample]] = {(call, size): [] for call in options.calls.split(",") for size in sizes_of(call)}
    versions = dict.fromkeys((contender.name for contender in contenders), "")
    launchers = {contender.name: contender.launcher(options.ranks) for contender in contenders}
    for round_number in range(options.rounds):
        shuffler = random.Random(round_number)
        cells = [f"{call}:{size}" for call, size in shuffler.sample(list(samples), len(samples))]
        for contender in shuffler.sample(contenders, len(contenders)):
            if sys.stderr.isatty():
                print(f"round {round_number + 1} of {options.rounds}: {contender.name}\033[K", end="\r", file=sys.stderr)
            output = output_of([*launchers[contender.name], str(options.seconds), *cells], contender.environment)
            for kind, *words in filter(None, map(str.split, output.splitlines())):
                if kind == "version":
                    versions[contender.name] = " ".join(words)
                elif kind == "cell":
                    samples[words[0], int(words[1])].append(Sample(contender.name, *map(float, words[2:])))
    return samples, versions


def compare_cell(samples: list[Sample], threshold: float, peers: int) -> dict:
    times = by_placement(samples, threshold)
    medians = {placement: {name: median(own) for name, own in by_name.items()} for placement, by_name in times.items()}
    ratios: dict[str, list[float]] = defaultdict(list)
    for by_name in medians.values():
        for name in by_name.keys() - {"colltool"} if "colltool" in by_name else ():
            ratios[name].append(by_name[name] / by_name["colltool"])
    means = {name: geometric_mean(own) for name, own in sorted(ratios.items())}
    if len(means) == peers:
        means["best"] = min(means.values())
    return {"microseconds": medians, "ratios": means}


def summarize(cells: list[dict], names: list[str]) -> dict[str, dict]:
    summary = {}
    for name in names:
        ratios = [(cell["ratios"][name], cell["call"], cell["bytes"]) for cell in cells if name in cell["ratios"]]
        if ratios:
            worst = dict(zip(("ratio", "call", "bytes"), min(ratios)))
            summary[name] = {"geometric_mean": geometric_mean(row[0] for row in ratios), "cells": len(ratios), "worst": worst}
    return summary


def print_results(results: dict) -> None:
    names = list(results["versions"])
    placements = ["any"] if results["far_above_ns"] is None else ["near", "far"]
    rows = [["call", "bytes", *(f"{name} us" for name in names), *(f"over {name}" for name in results["summary"])]]
    for cell in results["cells"]:
        times = [[cell["microseconds"].get(placement, {}).get(name) for placement in placements] for name in names]
        rows.append(
            [cell["call"], size_text(cell["bytes"])]
            + [" / ".join(f"{value:.{2 if value < 100 else 0}f}" if value else "-" for value in own) for own in times]
            + [f"{cell['ratios'][name]:.2f}x" if name in cell["ratios"] else "-" for name in results["summary"]]
        )
    widths = [max(map(len, column)) for column in zip(*rows)]
    if len(placements) > 1:
        print(f"Times are for near / far cores; far is a hop above {results['far_above_ns']:.0f} ns.")
    for row in rows:
        print(row[0].ljust(widths[0]), *(word.rjust(width) for word, width in zip(row[1:], widths[1:])), sep="  ")
    print()
    for name, own in results["summary"].items():
        worst = own["worst"]
        print(
            f"over {name}: geometric mean {own['geometric_mean']:.2f}x in {own['cells']} of {len(results['cells'])} cells;",
            f"worst {worst['ratio']:.2f}x, {worst['call']} {size_text(worst['bytes'])}",
        )


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as folder:
        samples, versions = collect(options, prepare(options, Path(folder)))
    threshold = far_threshold(sample for cell in samples.values() for sample in cell)
    cells = [
        {"call": call, "bytes": size, **compare_cell(own, threshold, len(options.mpi))}
        for (call, size), own in samples.items()
    ]
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    results = {
        "version": 1,
        "date": time.strftime("%F"),
        "processor": model[1] if model else platform.machine(),
        "ranks": options.ranks,
        "rounds": options.rounds,
        "versions": versions,
        "far_above_ns": None if threshold == math.inf else threshold,
        "cells": cells,
        "summary": summarize(cells, [*versions, "best"]),
    }
    print_results(results)
    if options.json:
        options.json.write_text(json.dumps(results, indent=1) + "\n")
    if options.svg:
        options.svg.write_text(draw(results))


if __name__ == "__main__":
    main()
