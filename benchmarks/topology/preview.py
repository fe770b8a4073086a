#!/usr/bin/env python3
"""Times previews of 100,000 ranks. Usage: preview.py PATH/TO/colltool"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NODE = "pack:2 numa:4 l3:2 core:8 pu:2"


def seconds(words: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(words, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main(colltool: str, folder: Path) -> None:
    network = folder / "topology.conf"
    leaves = [f"SwitchName=s{leaf} Nodes=n[{leaf * 32}-{leaf * 32 + 31}]\n" for leaf in range(3125)]
    network.write_text("".join(leaves) + "SwitchName=top Switches=s[0-3124]\n")
    for hosts in (782, 100000):
        for hint in ("numa", "core", "switch_level:1", "subcomm_min_size:1000"):
            words = [colltool, "topo-split", "--hint", hint, "--input", NODE, "--network", str(network)]
            words += ["--ranks", "100000", "--hosts", f"n[0-{hosts - 1}]"]
            tree, as_json = (statistics.median(seconds(words + more) for _ in range(3)) for more in ([], ["--json"]))
            print(f"{hosts:6} nodes  {hint:22} tree {tree:.2f} s  JSON {as_json:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
