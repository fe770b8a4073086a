"""The large-count functions on an MPI that lacks them."""

import re
import unittest
from pathlib import Path

import harness
import toolchain


@toolchain.needs_plain_build
class WithoutLargeCounts(harness.Case):
    def check(self, program, **options):
        result = self.preloaded(3, [program], **options)
        self.assertEqual(result.stdout, "passed\n")
        self.assertIn("has no MPI_Bcast_c, and a count or displacement does not fit an int", result.stderr)
        return result

    def test_weak_references_to_missing_functions_stay_null(self):
        program = harness.program("interop_weak")
        alone = self.expect([harness.MPIEXEC, "-n", 1, program]).stdout
        self.assertRegex(alone, "MPI_Bcast 1\n(.* [01]\n)*.* 0\n")
        self.assertEqual(self.preloaded(1, [program]).stdout, alone)

    @unittest.skipIf(harness.ABI == "standard", "every library of that ABI has them")
    def test_the_int_form_is_served(self):
        program = harness.program("interop_large_counts")
        name, file = re.search(r"(libmpi\w*\.so\S*) => (\S+)", self.expect(["ldd", program]).stdout).groups()
        # A copy of the library with other endings for those names. Their GNU hashes stay the same.
        self.write(name, re.sub(rb"(MPI_\w+)_c\0", rb"\1`B\0", Path(file).read_bytes()))
        result = self.check(program, env={"LD_LIBRARY_PATH": f"{self.folder}:{Path(file).parent}"})
        self.assertEqual(toolchain.served(result.calls)["allreduce"], 1)
