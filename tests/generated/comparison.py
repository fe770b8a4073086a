"""Compares what generated programs give with and without colltool."""

import json
import shlex
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from harness import SOURCE
from host_mpi import HostMpi
from job import Outcome, run_job
from launch import launch_of


@dataclass
class Comparison:
    mpi: HostMpi
    build: Path
    patience: float = 60
    prints_steps: bool = False
    more_run_options: tuple = ()

    agreed: int = 0
    failures: list = field(default_factory=list)
    served: Counter = field(default_factory=Counter)  # (component, collective) -> calls, by the reports

    def compare(self, seeds: range) -> None:
        """The seeds belong to one launch. After a program that does not end, a new job takes the rest."""
        if not seeds:
            return
        with tempfile.TemporaryDirectory() as folder:
            host = run_job(self.mpi, seeds, [], Path(folder), self.patience, self.prints_steps)
        if stop := stopping_point(host, seeds):
            self._fail_to_end(stop, seeds, host, "without colltool")
            self.compare(range(seeds.start, seed_of(stop, seeds)))
            self.compare(range(seed_of(stop, seeds) + 1, seeds.stop))
            return
        while seeds:
            with tempfile.TemporaryDirectory() as folder:
                seeds = self._compare_with(host, seeds, Path(folder))

    def _compare_with(self, host: Outcome, seeds: range, folder: Path) -> range:
        """Returns the seeds that the job did not reach."""
        ours = run_job(self.mpi, seeds, self._colltool(seeds, folder), folder, self.patience, self.prints_steps)
        stop = stopping_point(ours, seeds)
        for program in programs_of(seeds):
            if program == stop:
                self._fail_to_end(stop, seeds, ours, "with colltool")
                return range(seed_of(stop, seeds) + 1, seeds.stop)
            self._print_steps(program, ours, host)
            ranks = [rank for rank, digest in host.digests[program].items() if ours.digests[program][rank] != digest]
            if ranks:
                self._fail(program, seeds, f"gives other results with colltool, on ranks {sorted(ranks)}", ours)
            elif program != "exit":
                self.agreed += 1
        if launch_of(seeds[0]).has_report:
            self._count_served(folder / "report.json", seeds, ours)
        return range(0)

    def _colltool(self, seeds: range, folder: Path) -> list:
        launch = launch_of(seeds[0])
        words = [self.build / "bin" / "colltool", "run", "--mca", "oversubscribed", launch.oversubscribed]
        if launch.rules != "default":
            (folder / "rules.yaml").write_text(launch.rules_text())
            words += ["--rules", folder / "rules.yaml"]
        if launch.has_report:
            words.append(f"--report={folder / 'report.json'}")
        return [*words, *self.more_run_options, "--"]

    def _count_served(self, report: Path, seeds: range, ours: Outcome) -> None:
        rows = json.loads(report.read_text())["calls"] if report.exists() else []
        rows = [row for row in rows if row["component"] != "native"]
        if not rows:
            self._fail("exit", seeds, "leaves no report of a served call; is the build for this MPI?", ours)
        for row in rows:
            self.served[row["component"], row["collective"]] += row["count"]

    def _print_steps(self, program: str, outcome: Outcome, reference: Outcome | None = None) -> None:
        for (rank, step), description in sorted(outcome.steps[program].items(), key=lambda item: item[0][0]):
            key = program, rank, step
            differs = reference and sorted(outcome.results[key]) != sorted(reference.results[key])
            print(f"program {program} rank {rank} step {step}: {description}{'  DIFFERS' if differs else ''}")

    def _fail_to_end(self, program: str, seeds: range, outcome: Outcome, side: str) -> None:
        self._print_steps(program, outcome)
        self._fail(program, seeds, f"{outcome.trouble or 'prints no digest'}, {side}", outcome)

    def _fail(self, program: str, seeds: range, what: str, outcome: Outcome) -> None:
        seed = seed_of(program, seeds)
        subject = f"the work at exit after seed {seed}" if program == "exit" else f"seed {seed}"
        lines = [f"{subject} {what}", f"launch: {launch_of(seed)}", *outcome.other_lines[:8]]
        lines.append(f"repeat it, with --steps to see its steps: {self._command(seed, 1)}")
        if seed > seeds.start:
            lines.append(f"or with the seeds before it: {self._command(seeds.start, seed + 1 - seeds.start)}")
        self.failures.append("\n    ".join(lines))
        print(f"FAILED: {self.failures[-1]}", flush=True)

    def _command(self, seed: int, count: int) -> str:
        words = [SOURCE / "scripts" / "soak", "--programs", count, "--seed", seed, "--build", self.build]
        return shlex.join(map(str, words + (["--mpi", self.mpi.prefix] if self.mpi.prefix else [])))


def programs_of(seeds: range) -> list[str]:
    return [*map(str, seeds), "exit"]


def seed_of(program: str, seeds: range) -> int:
    return seeds[-1] if program == "exit" else int(program)


def stopping_point(outcome: Outcome, seeds: range) -> str | None:
    """The first program that some rank did not finish. Trouble in MPI_Finalize counts as the last one's."""
    ranks = launch_of(seeds[0]).ranks
    unfinished = (program for program in programs_of(seeds) if len(outcome.digests[program]) < ranks)
    return next(unfinished, "exit" if outcome.trouble else None)
