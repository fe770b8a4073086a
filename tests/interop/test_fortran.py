import re

import harness
import toolchain
from twin_case import HERE, TWIN, TwinCase

# Runs its first argument as rank 0, and its second as the others.
BY_RANK = 'if [ "${PMI_RANK:-$OMPI_COMM_WORLD_RANK}" = 0 ]; then exec "$0"; else exec "$1"; fi'
BINDINGS = r"""
#include <mpi.h>
#include <stdio.h>
void START(void) { PMPI_Init(NULL, NULL); }
int run(void) {
  int one = 1, sums[2] = {0};
  MPI_Request request;
  START();
  PMPI_Allreduce(&one, &sums[0], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  PMPI_Iallreduce(&one, &sums[1], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  PMPI_Wait(&request, MPI_STATUS_IGNORE);
  printf("%d %d\n", sums[0], sums[1]);
  return PMPI_Finalize();
}
"""


@toolchain.needs_plain_build
class Fortran(TwinCase):
    def build(self, *options):
        compiler = toolchain.MPICC.with_name(toolchain.MPICC.name.replace("mpicc", "mpifort"))
        if not compiler.exists():
            self.skipTest(f"no {compiler}")
        if toolchain.RUNTIME and "-DF08" in options:
            self.skipTest("mpi_f08 needs the modules of the runtime's own MPI")
        shown = self.expect([compiler, "-show"], env=toolchain.OWN_COMPILERS).stdout.split()
        if toolchain.RUNTIME:
            shown = [word for word in shown if not word.startswith(("-l", "-L"))] + [f"-L{toolchain.RUNTIME}/lib", "-lmpifort", "-lmpi"]
        if not toolchain.mpi_has("MPI_Allreduce_init"):
            options += ("-DMPIX",)
        # Modules suit only their own compiler's release, which a conda environment has beside the wrapper.
        own_compiler = compiler.with_name("gfortran")
        self.expect([own_compiler if own_compiler.exists() else shown[0], *options, HERE / "twin.F90", "-o", "twin", *toolchain.LINKING, *shown[1:]], cwd=self.folder)
        return self.folder / "twin"

    def check_alone_and_with_c(self, program):
        self.check_served(self.preloaded(2, [program], timeout=30))
        self.check_served(self.preloaded(2, ["sh", "-c", BY_RANK, TWIN, program], timeout=30))

    def test_mpi_f08(self):
        self.check_alone_and_with_c(self.build("-DF08"))

    def test_a_profiler_behind_sees_the_start_once(self):
        profiler = {"LD_PRELOAD": harness.program("libinterop_profiler.so")}
        result = self.preloaded(2, [self.build("-DF08")], env=profiler, timeout=30)
        self.check_served(result)
        self.assertIn("profile: init 1, dup 1,", result.stdout)

    def test_mpi_module(self):
        self.check_alone_and_with_c(self.build())

    def test_mpif_h(self):
        self.check_alone_and_with_c(self.build("-DMPIF_H"))

    def test_other_manglings(self):
        libraries = self.expect(["ldd", self.build("-DMPIF_H")]).stdout
        (bindings,) = re.findall(r"=> (\S*libmpi\w*(?:fort|mpifh)\S*)", libraries)
        for option, start in (("-fsecond-underscore", "mpi_init__"), ("-fno-underscoring", "mpi_init")):
            with self.subTest(option):
                if f" {start}\n" not in self.expect(["nm", "-D", "--defined-only", bindings]).stdout:
                    self.skipTest(f"the MPI has no {start}")
                self.check_served(self.preloaded(2, [self.build("-DMPIF_H", option)], timeout=30))


@toolchain.needs_plain_build
class StandIn(harness.Case):
    """A library that calls PMPI_ names as MPI's Fortran libraries do, and is known by one name alone."""

    def test_each_name(self):
        # The first is that of Open MPI 6's library for mpi_f08.
        for start in ("pmpi_init_f08_", "pmpi_init", "PMPI_INIT", "pmpir_init_f08__"):
            with self.subTest(start):
                library, program = self.folder / "libbindings.so", self.folder / "program"
                compiling = {"env": toolchain.OWN_COMPILERS}
                self.expect([toolchain.MPICC, "-shared", "-fPIC", f"-DSTART={start}", self.write("bindings.c", BINDINGS),
                             "-o", library, *toolchain.LINKING], **compiling)
                source = self.write("main.c", "int run(void);\nint main(void) { return run(); }\n")
                self.expect([toolchain.CC, source, library, "-o", program, *toolchain.LINKING])
                result = self.preloaded(2, [program], timeout=30)
                self.assertEqual(result.stdout, "2 2\n2 2\n")
                self.assertEqual(toolchain.served(result.calls), {"allreduce": 1, "iallreduce": 1})
