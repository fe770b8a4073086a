"""An MPI, with the generated programs and the preloaded helpers compiled for it."""

import hashlib
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class HostMpi:
    launcher: Path
    is_open_mpi: bool
    binaries: Path  # has generated_programs, and fake_nodes.so or yielding_ucx.so
    prefix: Path | None = None  # where it is not the MPI of the build


def tools_of(build: Path, prefix: Path | None) -> tuple[Path, Path]:
    """The C compiler's wrapper and the launcher."""
    if prefix is None:
        cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE))
        return Path(cache["MPI_C_COMPILER"]), Path(cache["MPIEXEC_EXECUTABLE"])
    suffix = ".mpich" if (prefix / "bin" / "mpicc.mpich").exists() else ""  # Debian's name
    return prefix / "bin" / f"mpicc{suffix}", prefix / "bin" / f"mpiexec{suffix}"


def compile_for(build: Path, prefix: Path | None) -> HostMpi:
    """Keeps what it compiles in the build folder, until a source changes."""
    wrapper, launcher = tools_of(build, prefix)
    # A wrapper from conda-forge names a compiler that need not be installed.
    compiler = os.environ.get("CC", "cc")
    env = {"MPICH_CC": compiler, "OMPI_CC": compiler, **os.environ}

    def output_of(*words: object, text: str = "") -> str:
        return subprocess.check_output(list(map(str, words)), input=text, env=env, text=True)

    is_open_mpi = "#define OPEN_MPI " in output_of(wrapper, "-E", "-dM", "-x", "c", "-", text="#include <mpi.h>\n")
    binaries = build / "generated" / hashlib.sha256(bytes(wrapper)).hexdigest()[:12]
    binaries.mkdir(parents=True, exist_ok=True)
    program = binaries / "generated_programs"
    helper = HERE.parent / "support" / "fake_nodes.c" if is_open_mpi else HERE / "yielding_ucx.c"
    changed = max(source.stat().st_mtime for source in [helper, *HERE.glob("*.[ch]pp")])
    if not program.exists() or program.stat().st_mtime < changed:
        output_of(wrapper, "-O1", "-shared", "-fPIC", helper, "-ldl", "-o", binaries / f"{helper.stem}.so")
        options = ["-std=c++20", "-O1", "-pthread", "-DMPICH_SKIP_MPICXX", "-DOMPI_SKIP_MPICXX"]
        options += [f"-Wl,-rpath,{prefix / 'lib'}"] if prefix else []
        whole = "".join(f'#include "{source}"\n' for source in sorted(HERE.glob("*.cpp")))
        output_of(wrapper, *options, "-x", "c++", "-", "-x", "none", "-lstdc++", "-lm", "-o", program, text=whole)
    return HostMpi(launcher, is_open_mpi, binaries, prefix)
