import json

import harness
import toolchain
from twin_case import TWIN, TwinCase

PROFILER = harness.program("libinterop_profiler.so")
PRELOAD = harness.BUILD / "lib" / "libcolltool-pmpi.so"


@toolchain.needs_plain_build
class BesideAProfiler(TwinCase):
    def run_twin(self, *options):
        report = self.folder / "report.json"
        words = [harness.COLLTOOL, "run", f"--report={report}", *options, "--", TWIN]
        result = self.expect([harness.MPIEXEC, "-n", 2, "env", f"LD_PRELOAD={PROFILER}", *words])
        result.calls = json.loads(report.read_text())["calls"]
        return result

    def test_it_sees_what_colltool_leaves_alone(self):
        rules = self.write("rules.yaml", "version: 1\nrules: [{collective: scan, component: native}]\n")
        result = self.run_twin("--rules", rules)
        self.check_served(result)
        self.assertIn("profile: init 1, dup 1, allreduce 0, scan 1\n", result.stdout)

    def test_one_that_comes_first_takes_its_calls_away(self):
        result = self.expect([harness.MPIEXEC, "-n", 2, "env", f"LD_PRELOAD={PROFILER}:{PRELOAD}", TWIN])
        self.check_results(result)
        self.assertIn("profile: init 1, dup 1, allreduce 7, scan 1\n", result.stdout)
