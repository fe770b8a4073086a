#!/usr/bin/env python3
"""Records what SMPI's selectors do in a collective call, for replay in another simulator (see recording.hpp).

Calls have root 0 and equal blocks, and sum doubles. A size is the vector, or one rank's block. Ranks lie on the
nodes in blocks, and some may be `missing` from the last. Packing for derived datatypes is not recorded.
"""

import argparse
import hashlib
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Call = tuple[str, int]
Entry = dict[str, Any]

SELECTORS = ["mpich", "ompi", "mvapich2", "impi"]
COLLECTIVES = """barrier bcast reduce allreduce gather gatherv scatter scatterv allgather allgatherv alltoall alltoallv
    reduce_scatter reduce_scatter_block scan exscan""".split()
# No selector applies to these: SMPI has one linear algorithm for each, which no real library's scan resembles.
WITHOUT_SELECTOR = {"gatherv", "scatterv", "scan", "exscan"}
INDEX_VERSION = 1
SETTINGS = {
    "network/model": "CM02",
    "network/crosstraffic": 0,
    "network/TCP-gamma": 0,
    "smpi/simulate-computation": "no",
    "contexts/stack-size": 256,
    "contexts/guard-size": 0,
}


class SmpiError(RuntimeError):
    pass


def run_smpi(
    program: Path,
    arguments: list[str],
    folder: Path,
    nodes: int,
    ranks_per_node: int,
    settings: dict[str, object],
    *,
    missing: int = 0,
    preload: bool = False,
    latency: float = 1e-6,
    bandwidth: float = 12.5e9,
) -> str:
    """Runs the program in `folder` on a star, and returns its output. smpirun splits paths, so all are relative."""
    if nodes < 1 or ranks_per_node < 1:
        raise ValueError(f"cannot simulate {nodes} nodes of {ranks_per_node} ranks; give at least 1 of each")
    if not program.is_file():
        raise SmpiError(f"{program} is missing; build with -DCOLLTOOL_BENCHMARKS=ON where SimGrid is installed")
    (folder / "program.so").symlink_to(program.resolve())
    (folder / "hosts").write_text("".join(f"n{node}\n" * ranks_per_node for node in range(nodes)))
    (folder / "star.xml").write_text(
        '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n<platform version="4.1">'
        f'<cluster id="star" prefix="n" suffix="" radical="0-{nodes - 1}" speed="1Gf" sharing_policy="SPLITDUPLEX" '
        f'bw="{bandwidth}Bps" lat="{latency / 2}s" loopback_bw="1000TBps" loopback_lat="0s"/></platform>\n'
    )
    command = ["smpirun", "-quiet", "-no-privatize", "-platform", "star.xml", "-hostfile", "hosts"]
    command += ["-np", str(nodes * ranks_per_node - missing), "--log=root.thres:error", "--log=no_loc"]
    command += ["-wrapper", "env LD_PRELOAD=./program.so"] if preload else []
    command += [f"--cfg={name}:{value}" for name, value in (SETTINGS | settings).items()]
    done = subprocess.run(
        [*command, "./program.so", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    # A deadlock ends with status 0.
    if done.returncode != 0 or not done.stdout:
        raise SmpiError(f"{program.name} {' '.join(arguments)} failed: {done.stderr.strip()[:500]}")
    return done.stdout


def job_name(selector: str, call: Call) -> str:
    collective, size = call
    if collective not in COLLECTIVES:
        raise ValueError(f"there is no collective '{collective}'; choose from {', '.join(COLLECTIVES)}")
    if size < 0:
        raise ValueError(f"{collective} cannot have {size} bytes")
    return f"{'default' if collective in WITHOUT_SELECTOR else selector} {collective} {size}"


def store(job: Path, status: int, out: Path) -> Entry:
    """Moves a job's recording to `out`, under a name that its content gives."""
    lines = job.with_suffix(".log").read_text(errors="replace").splitlines()
    if status != 0:
        cause = [signal.strsignal(os.WTERMSIG(status))] if os.WIFSIGNALED(status) else []
        return {"reason": ": ".join(filter(None, cause + lines[:1])) or f"wait status {status}"}
    recording = job.with_suffix(".recording")
    name = hashlib.sha256(recording.read_bytes()).hexdigest()[:24] + ".recording"
    recording.replace(out / name)
    return {"file": name, "algorithms": lines}


def record_entries(
    bench_bin: Path, nodes: int, ranks_per_node: int, calls: list[Call], out: Path, missing: int = 0
) -> dict[str, Entry]:
    """Brings the shape's index in `out` up to date, and returns it. What failed before is tried again."""
    out.mkdir(parents=True, exist_ok=True)
    index = out / f"{nodes}x{ranks_per_node}{-missing or ''}.json"
    stored = json.loads(index.read_text()) if index.exists() else {}
    entries: dict[str, Entry] = stored["jobs"] if stored.get("version") == INDEX_VERSION else {}
    wanted = dict.fromkeys(job_name(selector, call) for call in calls for selector in SELECTORS)
    jobs = [job for job in wanted if "file" not in entries.get(job, {}) or not (out / entries[job]["file"]).exists()]
    if not jobs:
        return entries
    with tempfile.TemporaryDirectory(dir=out) as name:
        folder = Path(name)
        (folder / "jobs").write_text("".join(f"{job}\n" for job in jobs))
        recorder = bench_bin / "smpi_recorder.so"
        statuses = run_smpi(recorder, ["jobs"], folder, nodes, ranks_per_node, {}, missing=missing, preload=True)
        for number, (job, status) in enumerate(zip(jobs, statuses.split(), strict=True)):
            entries[job] = store(folder / str(number), int(status), out)
        (folder / "index").write_text(json.dumps({"version": INDEX_VERSION, "jobs": entries}, indent=1))
        (folder / "index").replace(index)
    return entries


def record(
    bench_bin: Path, nodes: int, ranks_per_node: int, calls: list[Call], out: Path, missing: int = 0
) -> dict[Call, dict[str, Path | str]]:
    """For each call and selector, the recording's file or the reason why there is none.

    Equal recordings are one file, and those already in `out` are reused. Different shapes may be recorded at once.
    """
    entries = record_entries(bench_bin, nodes, ranks_per_node, calls, out, missing)

    def result(entry: Entry) -> Path | str:
        return out / entry["file"] if "file" in entry else entry["reason"]

    return {call: {selector: result(entries[job_name(selector, call)]) for selector in SELECTORS} for call in calls}


def smpi_seconds(
    bench_bin: Path,
    nodes: int,
    call: Call,
    selector: str,
    latency: float = 1e-6,
    bandwidth: float = 12.5e9,
    overhead: float = 2e-7,
    eager_bytes: int = 65536,
) -> float:
    """SMPI's own time for a second call, which all ranks start together, on a star with one rank a node.

    Latency is one way between two nodes, and bandwidth is in bytes a second. A message shorter than `eager_bytes`
    leaves without waiting for its receive, and costs `overhead` at each end. A longer one costs that only if it is
    sent without blocking, and only its sender. Reductions and copies are free. Raises SmpiError if the call fails.
    """
    selector, *arguments = job_name(selector, call).split()
    settings: dict[str, object] = {"smpi/coll-selector": selector, "surf/precision": 1e-12}
    settings |= {f"smpi/{name}": f"0:{overhead}:0" for name in ("os", "ois", "or")}
    settings |= {"smpi/async-small-thresh": eager_bytes, "smpi/send-is-detached-thresh": eager_bytes}
    with tempfile.TemporaryDirectory() as folder:
        timer = bench_bin / "smpi_timer.so"
        output = run_smpi(timer, arguments, Path(folder), nodes, 1, settings, latency=latency, bandwidth=bandwidth)
    seconds = float(output.split()[1])
    if seconds == 0 and nodes > 1:
        raise SmpiError(f"{selector} sends nothing for {' '.join(arguments)}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench_bin", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--nodes", type=int, required=True)
    parser.add_argument("--ranks-per-node", type=int, required=True)
    parser.add_argument("--coll", nargs="+", choices=COLLECTIVES, default=COLLECTIVES)
    parser.add_argument("--bytes", nargs="+", type=int, default=[8])
    options = parser.parse_args()
    calls = [(collective, size) for collective in options.coll for size in options.bytes]
    try:
        entries = record_entries(options.bench_bin, options.nodes, options.ranks_per_node, calls, options.out)
    except (SmpiError, ValueError) as error:
        raise SystemExit(f"record.py: {error}")
    for job in dict.fromkeys(job_name(selector, call) for call in calls for selector in SELECTORS):
        entry = entries[job]
        print(f"{job}:", *([entry["file"], *entry["algorithms"]] if "file" in entry else ["none:", entry["reason"]]))


if __name__ == "__main__":
    main()
