#!/usr/bin/env python3
"""Measures what colltool costs on two ranks. Build with -DCOLLTOOL_BENCHMARKS=ON first."""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[1] / "compare"))
from installation import output_of

PARTS = ["short", "native", "options", "messages", "startup", "communicators", "memory", "idle"]


class Runner:
    def __init__(self, build: Path) -> None:
        self.build = build
        mpiexec = re.search(r"^MPIEXEC_EXECUTABLE:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
        self.launcher = [mpiexec[1] if mpiexec else "mpiexec", "-n", "2", "--bind-to", "core"]

    def command(self, program: str, run_options: list[str] | None) -> list[str]:
        """With None for the options, the program runs without colltool."""
        wrapper = [] if run_options is None else [str(self.build / "bin/colltool"), "run", *run_options, "--"]
        return [*self.launcher, *wrapper, str(self.build / f"bench-bin/overhead_{program}")]

    def show(self, title: str, program: str, *run_options: str) -> None:
        print(f"== {title}\n{output_of(self.command(program, list(run_options)))}", flush=True)

    def short(self) -> None:
        self.show("Short calls, served by colltool", "short_calls")

    def native(self) -> None:
        self.show("Left to native by --mca disable all", "short_calls", "--mca", "disable", "all")
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as rules:
            print("version: 1\nrules:\n  - {collective: all, component: native}", file=rules, flush=True)
            self.show("Left to native by a rules file", "short_calls", "--rules", rules.name)

    def options(self) -> None:
        for option in ("--report=/dev/null", "--learn", "--reproducible"):
            self.show(f"Short calls with {option}", "short_calls", option)

    def messages(self) -> None:
        self.show("A ping-pong", "ping_pong")

    def startup(self, launches: int = 31) -> None:
        times: dict[bool, list[float]] = {False: [], True: []}
        for launch in range(launches):
            for preloaded in (launch % 2 == 0, launch % 2 != 0):
                start = time.perf_counter()
                output_of(self.command("startup", [] if preloaded else None))
                times[preloaded].append((time.perf_counter() - start) * 1e3)
        plain, served = median(times[False]), median(times[True])
        print(f"== A whole launch, median of {launches}")
        print(f"plain {plain:.1f} ms, with colltool {served:.1f} ms: {served - plain:+.1f} ms\n", flush=True)

    def communicators(self) -> None:
        self.show("Dup, barrier, free", "communicators")

    def memory(self) -> None:
        print(f"== A strided bcast of 1 GiB, without colltool\n{output_of(self.command('gaps_memory', None))}", flush=True)
        self.show("The same with colltool", "gaps_memory")

    def idle(self) -> None:
        self.show("An idle progress thread", "idle_thread", "--mca", "progress", "thread")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), metavar="FOLDER")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    if not (options.build / "bench-bin/overhead_startup").exists():
        parser.error(f"{options.build} has no benchmarks; configure it with -DCOLLTOOL_BENCHMARKS=ON, and build")
    runner = Runner(options.build)
    for part in options.only:
        getattr(runner, part)()


if __name__ == "__main__":
    main()
