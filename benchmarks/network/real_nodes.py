#!/usr/bin/env python3
"""Makes several nodes on this machine, and times collectives across them with Open MPI over TCP.

`order` holds the simulator against timings on slowed links. `defaults` compares the shipped rules with the host MPI.
Each node is a network namespace with a host name of its own, and all lie within one more, so the machine's own
network is left alone. It needs root, and iproute2.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

COLLECTIVES = "allreduce,bcast,reduce,allgather,reduce_scatter_block,alltoall"
CLEAR_DIFFERENCE = 1.3
# Of a full frame on the wire, the part that TCP delivers.
PAYLOAD = 1448 / 1514
# What ssh would do.
AGENT = """#!/bin/sh
node=$1; shift
exec ip netns exec "node${node##*.}" unshare --uts sh -c "hostname node${node##*.}; $*"
"""


def shell(line: str) -> None:
    subprocess.run(line.split(), check=True)


def make_star(nodes: int, megabits: int | None) -> None:
    shell("mount -t tmpfs none /run")
    for line in ("link set lo up", "link add switch type bridge", "addr add 10.0.0.254/24 dev switch", "link set switch up"):
        shell(f"ip {line}")
    for n in range(1, nodes + 1):
        shell(f"ip netns add node{n}")
        shell(f"ip link add port{n} type veth peer name card netns node{n}")
        shell(f"ip link set port{n} master switch up")
        for line in ("link set lo up", f"addr add 10.0.0.{n}/24 dev card", "link set card up"):
            shell(f"ip -n node{n} {line}")
        if megabits:
            # Keeps TCP from pacing itself by guesses.
            shell(f"ip netns exec node{n} sysctl -q net.ipv4.tcp_congestion_control=reno net.ipv4.tcp_slow_start_after_idle=0")
            slowed = f"root tbf rate {megabits}mbit burst 3100 limit 16m"
            shell(f"tc qdisc add dev port{n} {slowed}")
            shell(f"tc -n node{n} qdisc add dev card {slowed}")


def timings(options: argparse.Namespace, per_node: int, words: list[str]) -> list[dict[str, Any]]:
    """The rows of nbc-bench that ran."""
    with tempfile.TemporaryDirectory() as folder:
        agent = Path(folder) / "agent"
        agent.write_text(AGENT)
        agent.chmod(0o755)
        settings = {"plm_rsh_agent": agent, "plm_rsh_no_tree_spawn": 1, "pml": "ob1", "btl": "self,vader,tcp",
                    "mpi_yield_when_idle": 1, "btl_tcp_if_include": "10.0.0.0/24", "oob_tcp_if_include": "10.0.0.0/24"}
        if options.test == "order":
            # The model has no handshake, and here one would queue behind milliseconds of data.
            settings |= {f"btl_tcp_{name}": options.eager_limit for name in ("eager_limit", "rndv_eager_limit", "max_send_size")}
        hosts = ",".join(f"10.0.0.{n}:{per_node}" for n in range(1, options.nodes + 1))
        command = [options.mpiexec, "--allow-run-as-root", "--bind-to", "none", "--host", hosts]
        command += [word for name, value in settings.items() for word in ("--mca", name, str(value))]
        command += ["-x", "COLLTOOL_OVERSUBSCRIBED=yes", str(options.colltool), "nbc-bench", "--only", "latency", "--json"]
        output = subprocess.run(command + words, check=True, stdout=subprocess.PIPE, timeout=900).stdout
    report = json.loads(output)
    if report["machine"]["nodes"] != options.nodes:
        raise SystemExit(f"the ranks saw {report['machine']['nodes']} nodes")
    return [row for row in report["latency"] if not row["not_run"]]


def compare_order(options: argparse.Namespace) -> bool:
    make_star(options.nodes, options.megabits)
    rows = []
    for collectives, size in (("allreduce,bcast,reduce", "192K"), ("allgather,reduce_scatter_block,alltoall", "24K")):
        rows += timings(options, options.ranks_per_node,
                        ["-c", collectives, "-s", size, "--algorithm", "all", "--time", str(options.seconds / 2)])
    pairs, swapped, errors = 0, 0, []
    for collective in COLLECTIVES.split(","):
        own = [row for row in rows if row["collective"] == collective and row["forced"]]
        measured = {f"{row['component']} {row['algorithm']}": row["colltool_us"] for row in own}
        output = subprocess.run(
            [options.colltool, "predict", "--coll", collective, "--bytes", str(own[0]["bytes"]), "--nodes", str(options.nodes),
             "--ranks-per-node", str(options.ranks_per_node), "--bandwidth", f"{options.megabits * PAYLOAD}Mbps",
             "--latency", "20us", "--overhead", "10us", "--eager-limit", str(options.eager_limit), "--json"],
            check=True, stdout=subprocess.PIPE).stdout
        predicted = {f"{each['component']} {each['algorithm']}": 1e6 * each["seconds"]
                     for each in json.loads(output)["predictions"]}
        names = sorted(measured.keys() & predicted.keys(), key=measured.__getitem__)
        for name in names:
            print(f"{collective:21} {name:24} timed {measured[name]:8.0f} µs, simulated {predicted[name]:8.0f} µs")
            errors.append(max(measured[name] / predicted[name], predicted[name] / measured[name]))
        for faster, slower in itertools.combinations(names, 2):
            if measured[slower] >= CLEAR_DIFFERENCE * measured[faster]:
                pairs += 1
                if predicted[slower] <= predicted[faster]:
                    swapped += 1
                    print(f"  out of order: {faster} and {slower}")
    print(f"{pairs - swapped} of the {pairs} pairs that differ by {CLEAR_DIFFERENCE - 1:.0%} are in order. "
          f"A prediction is off by {statistics.median(errors):.2f}x in the median, and {max(errors):.2f}x at most.")
    return pairs > 0 and swapped == 0


def compare_defaults(options: argparse.Namespace) -> bool:
    make_star(options.nodes, None)
    rows = timings(options, options.ranks_per_node,
                   ["-c", f"barrier,{COLLECTIVES}", "-s", "8,512,4K,32K,256K", "--time", str(options.seconds)])
    for row in rows:
        print(f"{row['collective']:21} {row['bytes']:7} {row['component']:7} {row['speedup']:.2f}x")
    served = [row["speedup"] for row in rows if row["component"] != "native"]
    mean = statistics.geometric_mean(row["speedup"] for row in rows)
    print(f"{mean:.2f}x the host's speed over {len(rows)} cells, and {statistics.geometric_mean(served):.2f}x over the "
          f"{len(served)} that colltool serves, of which the worst is {min(served):.2f}x.")
    return mean >= 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", choices=["order", "defaults"])
    parser.add_argument("colltool", type=lambda text: Path(text).resolve())
    parser.add_argument("--nodes", type=int, choices=range(2, 33), metavar="N", required=True)
    parser.add_argument("--ranks-per-node", type=int, default=1)
    parser.add_argument("--megabits", type=int, default=50, help="of each link each way, for `order`")
    parser.add_argument("--eager-limit", type=int, default=2 << 20, help="Open MPI's, in bytes, for `order`")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--mpiexec", default="mpiexec.openmpi", help="of Open MPI 4")
    parser.add_argument("--is-inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.is_inside:
        os.execvp("unshare", ["unshare", "--net", "--mount", sys.executable, *sys.argv, "--is-inside"])
    return 0 if (compare_order if options.test == "order" else compare_defaults)(options) else 1


if __name__ == "__main__":
    sys.exit(main())
