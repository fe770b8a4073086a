"""TEST_PYTHON names a Python whose mpi4py has the ABI of the MPI under test."""

import os
import unittest

import harness
import toolchain
from twin_case import HERE


@toolchain.needs_plain_build
@unittest.skipUnless(os.environ.get("TEST_PYTHON"), "set TEST_PYTHON")
class Mpi4py(harness.Case):
    def test_every_form(self):
        # A conda environment's mpi4py would otherwise take that environment's library.
        env = {"LD_PRELOAD": toolchain.MPI_LIBRARY} if toolchain.RUNTIME else {}
        result = self.preloaded(2, [os.environ["TEST_PYTHON"], HERE / "every_form.py"], env=env)
        forms = ["allreduce", "iallreduce", "allreduce_init"][: int(result.stdout.split()[0])]
        self.assertEqual(toolchain.served(result.calls), dict.fromkeys([*forms, "ibarrier"], 1))
