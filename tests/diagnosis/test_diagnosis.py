from harness import COLLTOOL, IS_OPEN_MPI, Case, program, run


def complaints(result):
    return [line for line in result.stderr.splitlines() if " compared the " not in line]


class Diagnosis(Case):
    def test_check_names_the_ranks_that_disagree_and_the_job_goes_on(self):
        result = self.preloaded(3, [program("mistakes"), "disagree"], ["--check"])
        self.assertEqual(result.stdout.count(" as expected"), 3 * (6 + 9), result.stdout)
        for message in [
            "rank 2 called barrier; ranks 0-1 called bcast",
            "in bcast, ranks 0-1 gave root 0; rank 2 gave root 1",
            "ranks 0-1 gave MPI_SUM; rank 2 gave MPI_MAX",
            "ranks 0-1 gave 4 bytes; rank 2 gave 8 bytes",
            "ranks 0-1 gave one datatype; rank 2 gave another",
            "in alltoallv, rank 2 sends 8 bytes to rank 0, which expects 4",
        ]:
            self.assertEqual(result.stderr.count(message), 1, result.stderr)

    def test_verify_accepts_results_that_differ_only_in_rounding(self):
        result = self.preloaded(3, [program("mistakes"), "none"], ["--verify"])
        self.assertEqual(result.stdout.count(" as expected"), 3 * 9, result.stdout + result.stderr)
        self.assertEqual({call["component"] for call in result.calls}, {"shm"})

    def test_verify_names_an_algorithm_that_is_wrong(self):
        choice = ["--mca", "allreduce_dynamic_global_communicator_module", "faulty"]
        result = self.preloaded(
            2, [program("mistakes"), "none"], ["--verify", *choice], env={"COLLTOOL_PLUGIN_PATH": program("faulty")}
        )
        self.assertEqual(result.stdout.count("allreduce NOT AS EXPECTED"), 2, result.stdout)
        self.assertIn("allreduce by faulty alone differs from the host MPI's result on rank 1", result.stderr)
        self.assertIn("either may be at fault", result.stderr)

    def test_the_time_out_names_the_missing_rank(self):
        result = run([COLLTOOL, "run", "-n", 3, "--timeout", 1, "--", program("mistakes"), "absent"], timeout=40)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("allreduce on MPI_COMM_WORLD has waited 1 s for rank 2\n", result.stderr)

    def test_the_time_out_fires_when_all_have_entered(self):
        for options in ([], ["--mca", "disable", "all"]):
            result = run([COLLTOOL, "run", "-n", 2, "--timeout", 1, *options, "--", program("mistakes"), "stuck"], timeout=40)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn("allreduce on MPI_COMM_WORLD has waited 1 s although all ranks have entered it", result.stderr)


class Nonblocking(Case):
    SERVED_OR_NOT = ([], ["--mca", "disable", "all"])

    def ended(self, options, *words):
        result = run([COLLTOOL, "run", "-n", 3, *options, "--", program("mistakes"), *words], timeout=40)
        self.assertNotEqual(result.returncode, 0)
        return result.stderr

    def test_a_right_program_passes(self):
        for options in self.SERVED_OR_NOT:
            result = self.preloaded(3, [program("mistakes"), "none", "nonblocking"], ["--check", "--verify", *options])
            self.assertEqual((result.stdout.count(" as expected"), complaints(result)), (3 * 10, []), result.stdout)

    def test_every_collective_passes(self):
        words = "threads=multiple types=forward operations=predefined only=gatherv,alltoallw,reduce,scan,barrier"
        for form in ("nonblocking", "api_nonblocking", "traded", "persistent"):
            words += f" form={form} rounds=2 drawn"
        # Open MPI 4.1 crashes if a communicator is freed while one of its own calls is pending.
        words += f" form=nonblocking only= once mixed_requests {'once' if IS_OPEN_MPI else 'freed_early'} calls=200 outstanding"
        result = self.preloaded(2, [program("conformance_api"), *words.split()], ["--timeout", 60, "--verify"])
        self.assertEqual((result.stdout.count("passed"), complaints(result)), (8, []))

    def test_check_names_the_ranks_that_disagree(self):
        for options in self.SERVED_OR_NOT:
            said = self.ended(["--check", *options], "root")
            self.assertIn("in ibcast, rank 2 gave root 0; ranks 0-1 gave root 1", said)
        self.assertIn("rank 2 called bcast; ranks 0-1 called ibcast", self.ended(["--check"], "form"))

    def test_the_time_out_names_the_missing_rank(self):
        said = self.ended(["--timeout", 1], "absent", "nonblocking")
        self.assertIn("iallreduce on MPI_COMM_WORLD has waited 1 s for rank 2\n", said)

    def test_verify_names_an_algorithm_that_is_wrong(self):
        words = [COLLTOOL, "run", "-n", 2, "--verify", "--mca", "allreduce_dynamic_global_communicator_module", "faulty"]
        words += ["--", program("conformance"), "threads=multiple", "form=nonblocking", "only=allreduce", "once"]
        result = run(words, env={"COLLTOOL_PLUGIN_PATH": program("faulty")}, timeout=40)
        self.assertIn("allreduce by faulty alone differs from the host MPI's result", result.stderr)
