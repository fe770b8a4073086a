#!/usr/bin/env python3
"""How near --learn gets to the best forced choice in 300 calls, where the site's rules choose a slow plugin."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[1] / "compare"))
from installation import output_of

# With that many needless messages, the plugin takes about ten times as long as the best.
CELLS = [
    ("allreduce", 8, 4),
    ("allreduce", 4096, 6),
    ("allreduce", 262144, 400),
    ("bcast", 64, 4),
    ("bcast", 65536, 100),
    ("bcast", 1048576, 1000),
]


def write_rule(path: Path, rule: str) -> str:
    path.write_text(f"version: 1\nrules:\n  - {{ranks: 2, {rule}}}\n")
    return str(path)


def forcing_files(colltool: str, collective: str, size: int, folder: Path) -> list[str]:
    choices = ["component: native"] + [
        f"component: {component['name']}, algorithm: {algorithm['name']}"
        for component in json.loads(output_of([colltool, "plugins", "--json"]))["components"]
        for algorithm in component["algorithms"]
        if algorithm["collective"] == collective and component["name"] != "hier"
    ]
    files = [write_rule(folder / f"{at}.yaml", f"collective: {collective}, bytes: {size}, {choice}") for at, choice in enumerate(choices)]
    # Where an algorithm cannot serve the call, there is a warning.
    return [file for file in files if subprocess.run([colltool, "rules-check", "--strict", file], capture_output=True).returncode == 0]


def launch(build: Path, cell: tuple[str, int, int], late_us: int) -> tuple[float, float, float]:
    """Over the best forced choice's time: the slow start's, the learned choice's when forced, and the learned call's."""
    collective, size, trips = cell
    colltool = str(build / "bin/colltool")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        slow = f"collective: {collective}, component: slow, algorithm: dawdling, parameters: {{trips: {trips}}}"
        environment = {
            "COLLTOOL_PLUGIN_PATH": str(build / "bench-bin/slow"),
            "COLLTOOL_SITE_RULES": write_rule(folder / "site.yaml", slow),
        }
        run = [colltool, "run", "-n", "2", "--launcher-args=--bind-to core", f"--learn={folder}/learned.yaml", "--"]
        run += [str(build / "bench-bin/learning_recovery"), collective, str(size), str(late_us)]
        lines = [line.split() for line in output_of(run + forcing_files(colltool, collective, size, folder), environment).splitlines()]
        next_start = output_of(run, environment).split()[0]
    (_, start), (learned, _), (settled, settled_time), *others = lines
    if not learned == settled == next_start:
        sys.exit(f"{collective} {size}: call 300 took {learned}, later ones {settled}, and the next run {next_start}")
    forced = {choice: float(time) for choice, time in others}
    best = min(forced.values())
    return float(start) / best, forced[learned] / best, float(settled_time) / best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), metavar="FOLDER")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    print("Times over the best forced choice's, as medians of the launches\n")
    print(f"{'call':<20}{'late, us':>9}{'at first':>10}{'the choice':>12}{'its worst':>11}{'the call':>10}")
    choices = []
    for late_us in (0, 200):
        for cell in CELLS:
            start, choice, call = zip(*(launch(options.build.resolve(), cell, late_us) for _ in range(options.rounds)))
            choices.append(median(choice))
            figures = f"{median(start):>10.1f}{median(choice):>12.2f}{max(choice):>11.2f}{median(call):>10.2f}"
            print(f"{f'{cell[0]} {cell[1]}':<20}{late_us:>9}{figures}", flush=True)
    print(f"\nThe choice: {geometric_mean(choices):.2f} in the geometric mean, at worst {max(choices):.2f}")


if __name__ == "__main__":
    main()
