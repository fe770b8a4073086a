"""The clusters of the sweep, and the way to bench-bin/network_times."""

import json
import math
import subprocess
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple


class Shape(NamedTuple):
    nodes: int
    ranks_per_node: int
    missing: int = 0  # from the last node

    @staticmethod
    def parse(text: str) -> "Shape":
        """From such as "4x16", or "4x16-3" for three ranks fewer."""
        return Shape(*map(int, text.replace("-", "x").split("x")))

    def ranks(self) -> int:
        return self.nodes * self.ranks_per_node - self.missing

    def __str__(self) -> str:
        return f"{self.nodes}x{self.ranks_per_node}" + (f"-{self.missing}" if self.missing else "")


@dataclass(frozen=True)
class Network:
    topology: str
    latency: float
    bandwidth: float
    overhead: float = 0.2e-6
    taper: float = 2
    nodes_per_switch: int = 16
    is_ragged: bool = False

    def wrong_by(self, factor: float) -> list["Network"]:
        return [replace(self, latency=self.latency * slower, bandwidth=self.bandwidth * wider)
                for wider in (1 / factor, factor) for slower in (1 / factor, factor)]


CLUSTERS = {
    "fat tree": Network("fat-tree", 1e-6, 12.5e9),
    "dragonfly": Network("dragonfly", 2e-6, 25e9, is_ragged=True),
    "thin tree": Network("fat-tree", 1.4e-6, 12.5e9, taper=4.7, nodes_per_switch=32, is_ragged=True),
    "cloud": Network("star", 15e-6, 12.5e9, overhead=1e-6),
}


class Simulator:
    """Holds one workload at a time."""

    def __init__(self, bench_bin: Path, shape: Shape, networks: list[Network]) -> None:
        self.process = subprocess.Popen([str(bench_bin / "network_times"), *map(str, shape)], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.numbers = {network: self.ask(open=asdict(network))["network"] for network in networks}

    def ask(self, **request: Any) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def plan(self, collective: str, size: int, rules: list[str], most_messages: int) -> dict[str, Any]:
        """Loads what the rules choose; `rules` go first. Gives its "choice", "messages" and "steps", or an "error"."""
        return self.ask(collective=collective, bytes=size, most_messages=most_messages,
                        rules=f"version: 1\nrules: [{', '.join(rules)}]\n")

    def replay(self, recording: Path) -> None:
        reply = self.ask(recording=str(recording))
        if "error" in reply:
            raise RuntimeError(reply["error"])

    def seconds(self, network: Network, deadline: float = math.inf) -> float:
        """Infinite if they are more than the deadline."""
        seconds = self.ask(network=self.numbers[network], deadline=min(deadline, 1e9))["seconds"]
        return math.inf if seconds is None else seconds

    def close(self) -> None:
        self.process.communicate()
