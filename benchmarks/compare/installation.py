"""Builds and launches a timed program with one MPI installation."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path


def output_of(words: list[str], environment: dict[str, str] | None = None, timeout: float = 600) -> str:
    """What the command prints. If it fails or hangs, so does this script."""
    try:
        process = subprocess.Popen(
            words, env={**os.environ, **(environment or {})}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        )
    except OSError as error:
        sys.exit(f"cannot run {words[0]}: {error.strerror}")
    with process:
        try:
            output = process.communicate(timeout=timeout)[0]
        except subprocess.TimeoutExpired:
            process.terminate()  # A launcher passes this on to its ranks.
            sys.exit(f"no end after {timeout:.0f} s: {shlex.join(words)[:300]}")
    if process.returncode != 0:
        sys.exit(f"status {process.returncode} from: {shlex.join(words)[:300]}")
    return output


@dataclass
class Installation:
    name: str
    place: Path  # a prefix, or a compiler wrapper
    environment: dict[str, str] = field(default_factory=dict)
    launcher_arguments: list[str] = field(default_factory=list)
    wrapper: list[str] = field(default_factory=list)  # goes before the program on each rank
    program: str = ""

    def __post_init__(self) -> None:
        self.place = self.place.expanduser()
        if not self.place.is_dir():
            self.place = Path(shutil.which(self.place) or sys.exit(f"{self.name}: no folder or program {self.place}"))
        self.place = self.place.absolute()

    def header_options(self) -> list[str]:
        if self.place.is_dir():
            return [f"-I{self.place}/include"] if (self.place / "include/mpi.h").exists() else []
        return [word for word in shlex.split(output_of([str(self.place), "-show"])) if word.startswith("-I")]

    def build(self, source: Path, folder: Path, spare_headers: list[str]) -> None:
        """A runtime with no headers, as Intel's may be, borrows those of an MPI with the same ABI."""
        self.program = str(folder / f"timing-{len(list(folder.iterdir()))}")
        common = ["-O3", str(source), "-o", self.program]
        if not self.place.is_dir():
            output_of([str(self.place), *common])
            return
        library = next(self.place.glob("lib*/**/libmpi.so"), None) or sys.exit(f"{self.name}: no libmpi.so in {self.place}")
        linking = [str(library), f"-Wl,-rpath,{library.parent}"]
        output_of([os.environ.get("CC", "cc"), *common, *(self.header_options() or spare_headers), *linking])

    def launcher(self, ranks: int) -> list[str]:
        mpiexec = self.place / "bin/mpiexec"
        if not self.place.is_dir():
            mpiexec = self.place.with_name(re.sub(r"^[a-z]+", "mpiexec", self.place.name))  # mpicc.mpich, mpiicx
        version = output_of([str(mpiexec), "--version"])
        fits = ranks <= len(os.sched_getaffinity(0))
        placing = []
        if "Intel" in version:  # It pins by itself.
            placing += ["-genv", "I_MPI_ROOT", str(mpiexec.parents[1])]
        else:
            if not any("bind" in word for word in self.launcher_arguments):
                placing += ["--bind-to", "core" if fits else "none"]
            if not fits and "HYDRA" not in version:
                placing.append("--oversubscribe")
        return [str(mpiexec), *self.launcher_arguments, *placing, "-n", str(ranks), *self.wrapper, self.program]
