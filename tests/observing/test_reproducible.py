"""colltool run --reproducible."""

from harness import COLLTOOL, MPIEXEC, Case, fake_nodes, program

OBSERVED = program("observed")
SUMMED = program("summed")


class Reproducible(Case):
    def test_plain_sums_would_fail(self):
        result = self.colltool("run", "-n", 3, "--", SUMMED)
        self.assertGreaterEqual(len({line for line in result.stdout.splitlines() if line.startswith("inexact")}), 8)

    def test_every_way_gives_the_rounded_sum(self):
        for options, env, components in (
            (["--check"], {}, {"shm"}),
            (["--mca", "disable", "all"], {}, set()),
            (["--learn", "--mca", "allgather_dynamic_global_communicator_module", "p2p"], fake_nodes(2), {"p2p"}),
        ):
            with self.subTest(options):
                result = self.preloaded(3, [SUMMED], ["--reproducible", *options], env=env)
                self.assertEqual(result.stdout, "checked 23\n")
                self.assertNotIn("warning", result.stderr)
                exact = [row for row in result.calls if "exact" in row["reason"]]
                self.assertEqual(sum(row["count"] for row in exact), 22)
                self.assertEqual({row["component"] for row in exact} - {"native"}, components)

    def test_a_persistent_sum_where_colltool_serves_nothing(self):
        rank = ["-n", 1, COLLTOOL, "run", "--reproducible"]
        with_plugin = ["--mca", "plugin_path", program("slow")]
        result = self.expect([MPIEXEC, *rank, *with_plugin, "--", OBSERVED, "persistent_sum", ":", *rank, "--", OBSERVED, "persistent_sum"])
        self.assertEqual(result.stdout, "done\n")
        self.assertIn("plugins", result.stderr)

    def test_a_sum_that_cannot_be_exact_is_named(self):
        result = self.colltool("run", "-n", 3, "--reproducible", "--mca", "disable", "all", "--", SUMMED, "between")
        self.assertEqual(result.stdout, "checked 23\n")
        self.assertIn("allreduce of MPI_DOUBLE is not exact, since it is an intercommunicator", result.stderr)
