"""Generated programs give the same results with and without colltool. scripts/soak runs many more."""

import os
import re
import shlex
import unittest
from pathlib import Path
from unittest import mock

import harness
from comparison import Comparison
from host_mpi import HostMpi
from launch import SEEDS_PER_LAUNCH, SHAPES, launch_of

MPI = HostMpi(Path(harness.MPIEXEC), harness.IS_OPEN_MPI, harness.program("generated_programs").parent)
LAUNCH_STARTS = range(0, len(SHAPES) * SEEDS_PER_LAUNCH, SEEDS_PER_LAUNCH)
SEEDS_OF_EACH = 16


def first_seed_with(**settings):
    return next(s for s in range(100_000) if settings.items() <= vars(launch_of(s)).items())


class Programs(harness.Case):
    @unittest.skipIf(harness.IS_INTEL_MPI, "alone it crashes on some of them, and gets others wrong")
    def test_they_agree_with_the_host(self):
        comparison = Comparison(MPI, harness.BUILD)
        for start in LAUNCH_STARTS:
            comparison.compare(range(start, start + SEEDS_OF_EACH))
        self.assertEqual(comparison.failures, [])
        self.assertEqual(comparison.agreed, len(LAUNCH_STARTS) * SEEDS_OF_EACH)
        self.assertEqual({component for component, _ in comparison.served}, {"shm", "p2p", "hier"})
        self.assertEqual(len({name.removeprefix("i").removesuffix("_init") for _, name in comparison.served}), 17)

    def failures_with(self, *run_options, programs=1, **settings):
        seed = first_seed_with(ranks=2, rules="default", ending="main", has_report=True)
        comparison = Comparison(MPI, harness.BUILD, more_run_options=run_options, **settings)
        comparison.compare(range(seed, seed + programs))
        return seed, "\n".join(comparison.failures)

    def test_a_wrong_algorithm_is_caught(self):
        """Several programs, since the faulty algorithm ends those that make an allreduce in place."""
        choice = ["--mca", "allreduce_dynamic_global_communicator_module", "faulty"]
        with mock.patch.dict(os.environ, COLLTOOL_PLUGIN_PATH=str(harness.program("faulty"))):
            _, failures = self.failures_with(*choice, programs=5)
        found = re.search(r"^seed (\d+) gives other results with colltool, on ranks \[0, 1\]$", failures, re.MULTILINE)
        self.assertIsNotNone(found, failures)
        self.assertIn(f"soak --programs 1 --seed {found[1]} --build {shlex.quote(str(harness.BUILD))}", failures)

    def test_serving_nothing_is_caught(self):
        _, failures = self.failures_with("--mca", "disable", "all")
        self.assertIn("leaves no report of a served call", failures)

    def test_a_hang_is_caught(self):
        """colltool runs `sh`, which takes the real program for its arguments and never starts it."""
        seed, failures = self.failures_with("--", "sh", "-c", "exec sleep 600", patience=5)
        self.assertIn(f"seed {seed} hangs", failures)
