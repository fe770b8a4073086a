"""The baseline: the best of SMPI's selectors, replayed with the costs that colltool's plans pay."""

import json
import math
from pathlib import Path

from baseline import record
from simulator import Network, Shape, Simulator


class Baseline:
    """For one shape. What it has found is kept in `folder`, which must be emptied when the simulator changes."""

    def __init__(self, bench_bin: Path, shape: Shape, networks: list[Network], folder: Path) -> None:
        self.bench_bin, self.shape, self.folder = bench_bin, shape, folder
        self.simulator = Simulator(bench_bin, shape, networks)
        self.store = folder / f"{shape}.times.json"
        # By recording and network: seconds, and whether they are exact or only a lower bound.
        self.known: dict[str, tuple[float, bool]] = json.loads(self.store.read_text()) if self.store.exists() else {}
        self.recordings: dict[record.Call, list[Path]] = {}

    def prepare(self, calls: list[record.Call]) -> None:
        nodes, ranks_per_node, missing = self.shape
        for call, by_selector in record.record(self.bench_bin, nodes, ranks_per_node, calls, self.folder, missing).items():
            files = {each for each in by_selector.values() if isinstance(each, Path)}
            # The short ones first, since each sets a deadline for the rest.
            self.recordings[call] = sorted(files, key=lambda file: (file.stat().st_size, file))

    def seconds(self, call: record.Call, deadlines: dict[Network, float]) -> dict[Network, float]:
        """The best selector's on each network, or infinity where that is more than its deadline."""
        if not self.recordings[call]:
            raise RuntimeError(f"no selector can do {call} on {self.shape}")
        best = dict.fromkeys(deadlines, math.inf)
        for file in self.recordings[call]:
            is_loaded = False
            for network, deadline in deadlines.items():
                key, limit = f"{file.name} {network}", min(deadline, best[network])
                seconds, is_exact = self.known.get(key, (0, False))
                if not is_exact and seconds < limit:
                    if not is_loaded:
                        self.simulator.replay(file)
                    is_loaded = True
                    seconds = self.simulator.seconds(network, limit)
                    is_exact = math.isfinite(seconds)
                    self.known[key] = (min(seconds, limit), is_exact)
                if is_exact and seconds <= limit:
                    best[network] = seconds
        self.store.write_text(json.dumps(self.known))
        return best
