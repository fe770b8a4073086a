#!/usr/bin/env python3
"""Times rules-check on generated files: check_speed.py COLLTOOL [RULES...]"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

RULES_PER_BLOCK = 100
SIZES = [64 * step for step in range(RULES_PER_BLOCK)]


def han(blocks: int) -> str:
    rules = "".join(f"{size} {('han', 'tuned', 'basic')[i % 3]}\n" for i, size in enumerate(SIZES))
    return f"1\nbcast 1\n2 {blocks}\n" + "".join(f"{b + 1} {len(SIZES)}\n{rules}" for b in range(blocks))


def tuned(blocks: int) -> str:
    rules = "".join(f"{size} {1 + i % 9} 0 0\n" for i, size in enumerate(SIZES))
    return f"1\n7 {blocks}\n" + "".join(f"{b + 1} {len(SIZES)}\n{rules}" for b in range(blocks))


def tuned_json(blocks: int) -> str:
    rules = [{"msg_size_max": size, "alg": 1 + i % 9} for i, size in enumerate(SIZES)]
    entries = [{"comm_size_min": b + 1, "comm_size_max": b + 1, "rules": rules} for b in range(blocks)]
    return json.dumps({"collectives": {"bcast": entries}})


def yaml(blocks: int) -> str:
    line = "- {{collective: bcast, ranks: {}, bytes: ..{}, component: p2p}}\n"
    return "version: 1\nrules:\n" + "".join(line.format(b + 1, size) for b in range(blocks) for size in SIZES)


def measure(colltool: str, make: Callable[[int], str], rules: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rules"
        path.write_text(make(rules // RULES_PER_BLOCK))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        result = subprocess.run([colltool, "rules-check", path], capture_output=True, text=True, check=False)
        wall = time.perf_counter() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"{wall:6.2f} s wall, {cpu:6.2f} s CPU: {result.stdout.split(': ', 1)[-1].strip()}"


def main() -> None:
    counts = [int(word) for word in sys.argv[2:]] or [100_000, 1_000_000]
    for make in (han, tuned, tuned_json, yaml):
        for rules in counts:
            # YAML and JSON files of a million rules are beyond the limits.
            if make in (han, tuned) or rules <= 400_000:
                print(f"{make.__name__:10} {rules:9} rules: {measure(sys.argv[1], make, rules)}", flush=True)


if __name__ == "__main__":
    main()
