import json

import harness
import toolchain
from twin_case import TWIN, TwinCase

PROFILER = harness.program("libinterop_profiler.so")
PRELOAD = harness.BUILD / "lib" / "libcolltool-pmpi.so"
PASSES_ON = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
int MPI_Init(int* argc, char*** argv) { return NEXT(PMPI_Init)(argc, argv); }
int MPI_Barrier(MPI_Comm comm) { return NEXT(MPI_Barrier)(comm); }
"""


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

    def run_behind(self, tool):
        return self.preloaded(2, ["env", f"LD_PRELOAD={tool}:{PRELOAD}", TWIN])

    def test_one_that_comes_first_takes_only_its_own_calls_away(self):
        result = self.run_behind(PROFILER)
        self.check_results(result)
        self.assertIn("profile: init 1, dup 1, allreduce 7, scan 1\n", result.stdout)
        counts = toolchain.served(result.calls)
        self.assertEqual((counts["barrier"], "allreduce" in counts), (7, False))

    def test_one_that_comes_first_and_passes_calls_on(self):
        self.expect([toolchain.MPICC, "-shared", "-fPIC", self.write("tool.c", PASSES_ON), "-o", self.folder / "tool.so", *toolchain.LINKING], env=toolchain.OWN_COMPILERS)
        self.check_served(self.run_behind(self.folder / "tool.so"))
