#!/usr/bin/env python3
"""Holds recordings against SimGrid's trace of real calls: each rank must send the same messages in the same order.

Also checks that a recording runs to its end, and that the reader refuses damaged files.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import record

# For each sender: peer, tag and bytes.
Sends = dict[int, list[tuple[int, int, int]]]
# For each rank and step: kind, peer, tag, bytes and successors.
Steps = dict[tuple[int, int], tuple[str, int, int, int, list[int]]]

EAGER_BYTES = 65536
TRACING = {f"tracing{part}": "yes" for part in ("", "/smpi", "/smpi/internals", "/smpi/display-sizes")}


def traced_sends(bench_bin: Path, nodes: int, ranks_per_node: int, job: str) -> Sends:
    selector, *arguments = job.split()
    settings: dict[str, object] = {"smpi/coll-selector": selector, "tracing/filename": "trace", **TRACING}
    with tempfile.TemporaryDirectory() as folder:
        output = record.run_smpi(bench_bin / "smpi_timer.so", arguments, Path(folder), nodes, ranks_per_node, settings)
        lines = [line.split() for line in Path(folder, "trace").read_text().splitlines()]
    start = float(output.split()[0])
    (start_link,) = [line[2] for line in lines if line[:2] == ["%EventDef", "PajeStartLink"]]
    sends: Sends = defaultdict(list)
    for line in lines:
        if line[:1] == [start_link] and float(line[1]) > start - 0.5:
            sender, receiver, tag, _ = map(int, line[6].split("_"))
            sends[sender - 1].append((receiver - 1, tag, int(line[7])))
    return sends


def print_recording(bench_bin: Path, file: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([bench_bin / "print_recording", file], capture_output=True, text=True)


def read_steps(bench_bin: Path, file: Path) -> Steps:
    printed = print_recording(bench_bin, file)
    if printed.returncode != 0:
        raise SystemExit(printed.stderr)
    steps: Steps = {}
    for line in printed.stdout.splitlines()[1:]:
        rank, index, kind, *rest = line.split()
        peer, tag, size, *successors = map(int, rest)
        steps[int(rank), int(index)] = (kind, peer, tag, size, successors)
    return steps


def recorded_sends(steps: Steps) -> Sends:
    sends: Sends = defaultdict(list)
    for (rank, _), (kind, peer, tag, size, _) in steps.items():
        if kind == "send":
            sends[rank].append((peer, tag, size))
    return sends


def runs_to_its_end(steps: Steps) -> bool:
    """As in SMPI, a long send finishes only once its receive is posted."""
    missing = dict.fromkeys(steps, 0)
    streams = defaultdict(list)
    for (rank, index), (kind, peer, tag, _, successors) in steps.items():
        streams[kind, rank, peer, tag].append((rank, index))
        for successor in successors:
            missing[rank, successor] += 1
    partner = {}
    for (kind, rank, peer, tag), sends in streams.items():
        for send, recv in zip(sends, streams[("recv", peer, rank, tag)] if kind == "send" else []):
            partner |= {send: recv, recv: send}
    ready = [step for step, count in missing.items() if count == 0]
    started, finished = set(), set()
    for step in ready:
        started.add(step)
        kind, _, _, size, _ = steps[step]
        other = partner.get(step, step)
        ending = {step, other} if other in started else {step} if kind == "send" and size < EAGER_BYTES else set()
        for rank, index in ending - finished:
            finished.add((rank, index))
            for successor in steps[rank, index][4]:
                missing[rank, successor] -= 1
                if missing[rank, successor] == 0:
                    ready.append((rank, successor))
    return len(finished) == len(steps)


def check_reader(bench_bin: Path, folder: Path) -> list[str]:
    file = record.record(bench_bin, 2, 1, [("gatherv", 8)], folder)["gatherv", 8]["mpich"]
    whole = Path(file).read_bytes()
    last_rank = 32 + int.from_bytes(whole[24:32], "little")
    damaged = {
        "ends too early": whole[:-1],
        "another kind of file": b"x" + whole[1:],
        "version 2": whole[:8] + b"\2" + whole[9:],
        "wrong number of messages": whole[:16] + b"\7" + whole[17:],
        "goes on after": whole + b"\0",
        "posts 1 receives from rank 1": whole[:last_rank] + bytes(8),
        "rank 1 are damaged": whole[: last_rank + 8] + b"\7" + whole[last_rank + 9 :],
    }
    faults = []
    for cause, content in damaged.items():
        (folder / "damaged").write_bytes(content)
        printed = print_recording(bench_bin, folder / "damaged")
        if printed.returncode != 1 or cause not in printed.stderr:
            faults.append(f"the reader does not say '{cause}', but: {printed.stderr}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench_bin", type=Path)
    parser.add_argument("--nodes", type=int, default=3)
    parser.add_argument("--ranks-per-node", type=int, default=4)
    parser.add_argument("--coll", nargs="+", choices=record.COLLECTIVES, default=record.COLLECTIVES)
    parser.add_argument("--bytes", nargs="+", type=int, default=[8, 131072])
    options = parser.parse_args()
    shape = options.bench_bin, options.nodes, options.ranks_per_node
    calls = [(collective, size) for collective in options.coll for size in options.bytes]
    equal = messages = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        faults = check_reader(options.bench_bin, folder)
        for job, entry in record.record_entries(*shape, calls, folder / "calls").items():
            try:
                real = traced_sends(*shape, job)
            except record.SmpiError as error:
                print(f"{job}: fails in SMPI too: {entry['reason']}" if "reason" in entry else f"{job}: {error}")
                faults += [f"{job}: recorded, though it fails in SMPI"] if "file" in entry else []
                continue
            if "reason" in entry and not real:
                print(f"{job}: sends nothing in SMPI either: {entry['reason']}")
                continue
            if "reason" in entry:
                faults.append(f"{job}: runs in SMPI, but is not recorded: {entry['reason']}")
                continue
            steps = read_steps(options.bench_bin, folder / "calls" / entry["file"])
            if recorded_sends(steps) != real:
                faults.append(f"{job}: the recorded messages are not the real ones")
            elif not runs_to_its_end(steps):
                faults.append(f"{job}: the recording deadlocks")
            else:
                equal += 1
                messages += sum(map(len, real.values()))
    print(*faults, f"{equal} recordings with {messages} messages equal their traces", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
