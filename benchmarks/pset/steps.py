"""Prints where rank 0 spends the time of a grow and of a shrink, from a trace of level 2."""

import re
import statistics
import sys
from collections import defaultdict
from pathlib import Path

events = [line.split(" ", 2) for line in Path(sys.argv[1]).read_text().splitlines()]
leader = next(process for _, process, text in events if text == "sends ask")
waits = {"grow": defaultdict(list), "shrink": defaultdict(list)}
change = []
for seconds, process, text in events:
    if process != leader:
        continue
    if text == "sends ask":
        change = []
    change.append((float(seconds), re.sub(r" \d.*", "", text)))
    if text.startswith("sends done"):
        kind = "grow" if any(step == "sends take" for _, step in change) else "shrink"
        for (start, _), (end, step) in zip(change, change[1:]):
            waits[kind][step].append(end - start)
for kind, steps in waits.items():
    print(f"{kind}:", "; ".join(f"{step} +{1e6 * statistics.median(times):.0f} us" for step, times in steps.items()))
