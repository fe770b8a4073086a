"""Runs one launch of generated programs, with or without colltool, and collects what it prints."""

import os
import re
import select
import signal
import subprocess
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from harness import LAUNCH_LIKE_MPICH
from host_mpi import HostMpi
from launch import Launch, launch_of

LINE = re.compile(r"program (\w+) rank (\d+) (digest|step|result) (\S+) ?(.*)")


@dataclass
class Outcome:
    """Programs are named by their seeds, and the one that runs last, before MPI_Finalize, is "exit"."""

    trouble: str = ""
    digests: dict = field(default_factory=lambda: defaultdict(dict))  # program -> rank -> digest
    steps: dict = field(default_factory=lambda: defaultdict(dict))  # program -> (rank, step) -> description
    results: dict = field(default_factory=lambda: defaultdict(list))  # (program, rank, step) -> hashes
    other_lines: list = field(default_factory=list)

    def read(self, output: str) -> None:
        for line in output.splitlines():
            if not (found := LINE.search(line)):
                self.other_lines += [line] if line.strip("=- ") else []
                continue
            program, rank, kind, word, rest = found.groups()
            if kind == "digest":
                self.digests[program][int(rank)] = word
            elif kind == "step":
                self.steps[program][int(rank), word] = rest
            else:
                self.results[program, int(rank), word].append(rest)


def settings_for(mpi: HostMpi, launch: Launch) -> dict:
    """They put the ranks on their nodes, and make them yield while they wait inside the MPI."""
    if mpi.is_open_mpi:
        return {
            "LD_PRELOAD": mpi.binaries / "fake_nodes.so",
            "FAKE_NODES": launch.nodes,
            "FAKE_NODES_IN_BLOCKS": int(launch.in_blocks),
            "OMPI_MCA_mpi_yield_when_idle": 1,
            # Spares each launch the search for networks.
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_btl": "self,vader",
            "OMPI_MCA_osc": "^ucx",
        }
    return {
        "LD_PRELOAD": mpi.binaries / "yielding_ucx.so",
        # Version 4.0's own reduce is wrong for some placements on several nodes.
        "MPIR_CVAR_REDUCE_DEVICE_COLLECTIVE": 0,
        "MPIR_CVAR_NUM_CLIQUES": launch.nodes,
        "MPIR_CVAR_CLIQUES_BY_BLOCK": int(launch.in_blocks),
    }


def output_until_stuck(pipe: BinaryIO, seconds: float) -> tuple[bytearray, bool]:
    """The output, and whether it has ended. Only a digest is a sign of life: a job may be stuck printing."""
    output = bytearray()
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0 and select.select([pipe], [], [], left)[0]:
        if not (chunk := pipe.read(1 << 16)):
            return output, True
        output += chunk
        if b" digest " in chunk:
            deadline = time.monotonic() + seconds
    return output, False


def end(launcher: subprocess.Popen) -> None:
    launcher.terminate()  # It passes this on to its ranks.
    try:
        launcher.wait(10)
    except subprocess.TimeoutExpired:
        os.killpg(launcher.pid, signal.SIGKILL)


def run_job(mpi: HostMpi, seeds: range, wrapper: list, folder: Path, patience: float, prints_steps: bool) -> Outcome:
    launch = launch_of(seeds[0])
    # The ranks write straight to a named pipe, since Open MPI's launcher mixes their lines.
    pipe_path = folder / "output"
    pipe_path.unlink(missing_ok=True)
    os.mkfifo(pipe_path)
    words = [mpi.launcher, "-n", launch.ranks, "sh", "-c", 'exec env "$@" >"$0" 2>&1', pipe_path]
    words += [f"{name}={value}" for name, value in settings_for(mpi, launch).items()]
    words += [*wrapper, mpi.binaries / "generated_programs", seeds[0], seeds[-1], launch.thread_level, launch.ending]
    words += [folder, "steps" if prints_steps else "digests"]
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    with open(os.open(pipe_path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe:
        with open(pipe_path, "wb") as sink:
            launcher = subprocess.Popen(
                list(map(str, words)),
                env={**LAUNCH_LIKE_MPICH, **as_root, **os.environ},
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
                start_new_session=True,
            )
        has_ended = False
        try:
            output, has_ended = output_until_stuck(pipe, patience)
        finally:
            if not has_ended:
                end(launcher)
    status = launcher.wait()
    outcome = Outcome()
    outcome.read(output.decode(errors="replace"))
    if not has_ended:
        outcome.trouble = f"hangs: no program ended in {patience:g} s"
    elif status != 0:
        outcome.trouble = f"ends with status {status}"
    return outcome
