import harness
import toolchain
from twin_case import HERE, TWIN, TwinCase

# Runs its first argument as rank 0, and its second as the others.
BY_RANK = 'if [ "${PMI_RANK:-$OMPI_COMM_WORLD_RANK}" = 0 ]; then exec "$0"; else exec "$1"; fi'


@toolchain.needs_plain_build
class Fortran(TwinCase):
    def build(self, *options):
        compiler = toolchain.MPICC.with_name(toolchain.MPICC.name.replace("mpicc", "mpifort"))
        if not compiler.exists():
            self.skipTest(f"no {compiler}")
        self.expect([compiler, *options, HERE / "twin.F90", "-o", self.folder / "twin"], cwd=self.folder)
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
