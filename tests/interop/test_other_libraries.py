"""One build with MPI libraries other than its default. The slow tests take conda-forge environments."""

import re
import sys

import harness
import toolchain
from twin_case import HERE

SINGLETON = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
process = ctypes.CDLL(None)
is_open_mpi = hasattr(library, "ompi_mpi_comm_world")
world = ctypes.cast(library.ompi_mpi_comm_world, ctypes.c_void_p) if is_open_mpi else 0x44000000
print(process.MPI_Init(None, None), process.MPI_Barrier(world), process.MPI_Finalize())
"""
EXTENSION = 'void NEWEST(void);\nvoid (*volatile used)(void) = NEWEST;\nint seven(void) { return 7; }\n'


@toolchain.needs_plain_build
class LoadedLate(harness.Case):
    def run_alone(self, library, *options):
        if harness.run([sys.executable, "-c", f"import ctypes; ctypes.CDLL('{library}')"]).returncode != 0:
            self.skipTest(f"no {library}")
        alone = {"OMPI_MCA_ess_singleton_isolated": 1, "OMPI_MCA_btl": "self"}
        result = self.colltool("run", *options, "--", sys.executable, "-c", SINGLETON, library, env=alone)
        self.assertEqual(result.stdout, "0 0 0\n")
        return result

    def test_each_family_is_served_or_named(self):
        served = self.colltool("--version").stdout
        for library, family in (("libmpich.so.12", "the MPICH family"), ("libmpi.so.40", "Open MPI")):
            with self.subTest(family):
                told = self.run_alone(library, "--report").stderr
                refusal = f"uses {family}, for which this colltool was not built"
                self.assertEqual(told.count("not counting 1 on one rank" if f"serves: {family}" in served else refusal), 1, told)


@toolchain.needs_plain_build
@harness.needs_mpich
class Installations(harness.Case):
    def check_imb(self, program, names):
        prefix = toolchain.outside_prefix("TEST_IMPI", "impi_rt")
        words = [prefix / "bin" / program, "-msglog", "3:16", "-iter", "20", *names]
        result = self.preloaded(2, words, env={"I_MPI_ROOT": prefix, "I_MPI_FABRICS": "shm"})
        self.assertIn("All processes entering MPI_Finalize", result.stdout)
        counts = toolchain.served(result.calls)
        for name in names:
            self.assertGreater(counts.get(name, 0), 20, name)

    def test_imb_mpi1(self):
        self.check_imb("IMB-MPI1", ["allreduce", "bcast", "alltoall", "allgather", "reduce", "barrier"])

    def test_imb_nbc(self):
        self.check_imb("IMB-NBC", ["iallreduce", "ibcast", "ialltoall", "ibarrier"])

    def test_mpi4py_loads_a_newer_cxx_library_later(self):
        prefix = toolchain.outside_prefix("TEST_MPI4PY", "mpi4py mpich")
        library = prefix / "lib" / "libstdc++.so.6"
        # An extension that needs the newest symbol version there, as one from that environment's compiler may.
        symbols = re.findall(r" T (\w+)@@GLIBCXX_3\.4\.(\d+)", self.expect(["nm", "-D", library]).stdout)
        newest = max(symbols, key=lambda symbol: int(symbol[1]))[0]
        extension = self.folder / "extension.so"
        source = self.write("extension.c", EXTENSION)
        self.expect([toolchain.CC, "-shared", "-fPIC", f"-DNEWEST={newest}", source, library, "-o", extension])
        result = self.preloaded(2, [prefix / "bin" / "python", HERE / "late_extension.py", extension])
        self.assertEqual(result.stdout, "2 [6.0, 6.0, 6.0] 7 hello\n")
        self.assertEqual(toolchain.served(result.calls), {"allreduce": 1, "iallreduce": 1, "bcast": 2})
