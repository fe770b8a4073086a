"""Sorts timed samples by how near to each other the two cores were."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Iterable


@dataclasses.dataclass
class Sample:
    name: str
    microseconds: float
    hop_before: float
    hop_after: float


def far_threshold(samples: Iterable[Sample]) -> float:
    """The hop that divides near from far; infinite if the hops are all alike."""
    hops = sorted(sample.hop_before for sample in samples)
    # The steepest rise over a tenth of the hops, so that a few strays neither make a gap nor fill one.
    step = max(1, len(hops) // 10)
    inner = [hop for hop in hops[step // 2 : len(hops) - step // 2] if hop > 0]
    short, long = max(zip(inner, inner[step:]), key=lambda pair: pair[1] / pair[0], default=(1, 1))
    return math.sqrt(short * long) if long > 1.8 * short else math.inf


def by_placement(samples: Iterable[Sample], threshold: float) -> dict[str, dict[str, list[float]]]:
    """The times of each contender in each placement, without samples during which the cores moved."""
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for sample in samples:
        if (sample.hop_before > threshold) == (sample.hop_after > threshold):
            placement = "any" if threshold == math.inf else "far" if sample.hop_before > threshold else "near"
            times[placement][sample.name].append(sample.microseconds)
    return times
