"""The large-count functions on an MPI that lacks them."""

import os
import re
import unittest
from pathlib import Path

import harness
import toolchain
from twin_case import HERE


@toolchain.needs_plain_build
class WithoutLargeCounts(harness.Case):
    def check(self, program, **options):
        result = self.preloaded(3, [program], **options)
        self.assertEqual(result.stdout, "passed\n")
        self.assertIn("has no MPI_Bcast_c, and a count or displacement does not fit an int", result.stderr)
        return result

    def test_the_int_form_is_served(self):
        program = harness.program("interop_large_counts")
        name, file = re.search(r"(libmpi\w*\.so\S*) => (\S+)", self.expect(["ldd", program]).stdout).groups()
        # A copy of the library with other endings for those names. Their GNU hashes stay the same.
        self.write(name, re.sub(rb"(MPI_\w+)_c\0", rb"\1`B\0", Path(file).read_bytes()))
        result = self.check(program, env={"LD_LIBRARY_PATH": self.folder})
        self.assertEqual(toolchain.served(result.calls)["allreduce"], 1)

    @unittest.skipIf(os.geteuid() == 0, "Open MPI's launcher refuses root")
    def test_open_mpi_5(self):
        prefix = toolchain.outside_prefix("TEST_OMPI5", "openmpi=5")
        linking = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lmpi"]
        self.expect([toolchain.CC, HERE / "large_counts.c", f"-I{prefix}/include", *linking, "-o", self.folder / "app"])
        self.check(self.folder / "app")
