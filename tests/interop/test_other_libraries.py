"""One build with MPI libraries that it was not built for. The slow tests take conda-forge environments."""

import os
import re
import sys
import unittest

import harness
import toolchain
from twin_case import HERE, TwinCase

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
class OtherFamily(harness.Case):
    def test_says_so_and_runs(self):
        library = "libmpich.so.12" if harness.IS_OPEN_MPI else "libmpi.so.40"
        if harness.run([sys.executable, "-c", f"import ctypes; ctypes.CDLL('{library}')"]).returncode != 0:
            self.skipTest(f"no {library}")
        alone = {"OMPI_MCA_ess_singleton_isolated": 1, "OMPI_MCA_btl": "self", "OMPI_MCA_pml": "ob1"}
        result = self.colltool("run", "--", sys.executable, "-c", SINGLETON, library, env=alone)
        self.assertEqual(result.stdout, "0 0 0\n")
        self.assertEqual(len(re.findall("runs without colltool: this colltool was built for", result.stderr)), 1)


@toolchain.needs_plain_build
@harness.needs_mpich
class Installations(TwinCase):
    def build_twin(self, prefix, options=("-lmpi",)):
        linking = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", *options]
        self.expect([toolchain.CC, HERE / "twin.c", f"-I{prefix}/include", *linking, "-o", self.folder / "twin"])
        return self.folder / "twin"

    def test_mpich_5(self):
        self.check_served(self.preloaded(2, [self.build_twin(toolchain.outside_prefix("TEST_MPICH5", "mpich=5"))]))

    def test_the_standard_abi_gets_one_warning(self):
        prefix = toolchain.outside_prefix("TEST_MPICH5", "mpich=5")
        result = self.preloaded(2, [self.build_twin(prefix, ["-DMPI_ABI", "-lmpi_abi"])])
        self.check_results(result)
        self.assertEqual(result.stderr.count("the program uses the standard ABI"), 1, result.stderr)

    @unittest.skipIf(os.geteuid() == 0, "Open MPI's launcher refuses root")
    def test_open_mpi_5_gets_its_own_launcher_and_one_warning(self):
        result = self.preloaded(2, [self.build_twin(toolchain.outside_prefix("TEST_OMPI5", "openmpi=5"))])
        self.check_results(result)
        self.assertEqual(result.stderr.count("the program uses Open MPI"), 1, result.stderr)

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
