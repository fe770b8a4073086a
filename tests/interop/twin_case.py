from pathlib import Path

import harness
import toolchain

HERE = Path(__file__).parent
TWIN = harness.program("interop_twin")


class TwinCase(harness.Case):
    """For runs of twin.c and twin.F90 on two ranks."""

    def check_results(self, result):
        lines = sorted(line for line in result.stdout.splitlines() if line.startswith("rank"))
        self.assertEqual(lines, ["rank 0: 21 9 1", "rank 1: 21 9 3"], result.stderr)

    def check_served(self, result):
        self.check_results(result)
        wanted = {"allreduce": 7, "barrier": 7, "ibarrier": 7, "iallreduce": 1, "allreduce_init": 2}
        counts = toolchain.served(result.calls)
        self.assertEqual({name: counts.get(name) for name in wanted}, wanted, result.calls)
