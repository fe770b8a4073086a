"""What is fixed for a whole launch of generated programs. It follows from any seed of that launch."""

import random
from dataclasses import dataclass

SEEDS_PER_LAUNCH = 40

# Ranks and nodes. Some node always has two ranks, or the default rules would serve nothing.
SHAPES = [(2, 1), (2, 1), (2, 1), (3, 1), (4, 1), (3, 2), (4, 2), (5, 2), (4, 3), (6, 3)]
RULES = {
    "default": [],
    "p2p": ["collective: all, component: p2p"],
    "hier": [
        "collective: [barrier, bcast, reduce, allreduce, gather, scatter, allgather], nodes: 2.., component: hier",
        "collective: all, nodes: 2.., component: p2p",
        "collective: all, level: inter_node, component: p2p",
    ],
}


@dataclass(frozen=True)
class Launch:
    ranks: int
    nodes: int
    in_blocks: bool
    thread_level: str
    ending: str
    oversubscribed: str
    rules: str
    has_report: bool

    def __str__(self) -> str:
        placement = "" if self.nodes == 1 else " in blocks" if self.in_blocks else " round-robin"
        return (
            f"{self.ranks} ranks, {self.nodes} nodes{placement}, threads {self.thread_level}, ends in {self.ending}, "
            f"oversubscribed {self.oversubscribed}, {self.rules} rules{', report' if self.has_report else ''}"
        )

    def rules_text(self) -> str:
        return "version: 1\nrules:\n" + "".join(f"  - {{{rule}}}\n" for rule in RULES[self.rules])


def launch_of(seed: int) -> Launch:
    def dealt(name: str, deck: list):
        """From a deck that is shuffled when it runs out, so that a few launches in a row meet every value."""
        lap, place = divmod(seed // SEEDS_PER_LAUNCH, len(deck))
        return random.Random(f"{name} {lap}").sample(deck, len(deck))[place]

    ranks, nodes = dealt("shape", SHAPES)
    return Launch(
        ranks,
        nodes,
        in_blocks=dealt("placement", [True, False]),
        thread_level=dealt("threads", ["single", "funneled", "serialized", "multiple", "multiple"]),
        ending=dealt("ending", ["main", "atexit", "destructor"]),
        oversubscribed=dealt("oversubscribed", ["auto", "yes", "no"]),
        rules=dealt("rules", ["default", "default", "p2p", "hier", "hier"]),
        # Most users ask for none.
        has_report=dealt("report", [True, True, False]),
    )


def split_by_launch(seeds: range) -> list[range]:
    starts = range(seeds.start - seeds.start % SEEDS_PER_LAUNCH, seeds.stop, SEEDS_PER_LAUNCH)
    return [range(max(start, seeds.start), min(start + SEEDS_PER_LAUNCH, seeds.stop)) for start in starts]
