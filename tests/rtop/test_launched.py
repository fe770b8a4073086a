import harness

CG = harness.BUILD / "examples" / "cg"


class Launched(harness.Case):
    def launch(self, ranks, *words, **options):
        result = self.expect([harness.MPIEXEC, "-n", ranks, *words], **options)
        self.assertNotIn("leaked", result.stdout + result.stderr)  # MPICH's word for datatypes left at the end
        return result.stdout

    def forcing(self, algorithm):
        """The environment in which p2p's algorithm serves every allreduce that it can."""
        rule = f"{{collective: allreduce, component: p2p, algorithm: {algorithm}}}"
        rules = self.write("rules.yaml", f"version: 1\nrules:\n  - {rule}\n")
        return {"COLLTOOL_USE_DYNAMIC_FILE_RULES": 1, "COLLTOOL_DYNAMIC_RULES_FILENAME": rules}

    def test_callback_serves_plain_mpi(self):
        self.assertEqual(self.launch(2, harness.program("rtop_callback")), "all correct\n")

    def test_original_interface_without_set_up(self):
        self.assertEqual(self.launch(2, harness.program("rtop_original")), "all correct\n")

    def test_original_interface_goes_through_the_dispatcher(self):
        result = self.preloaded(2, [harness.program("rtop_original")])
        self.assertTrue(result.stdout.startswith("all correct\n"), result.stdout)
        served = sum(call["count"] for call in result.calls if call["collective"] == "allreduce" and call["component"] == "shm")
        self.assertGreater(served, 20)  # The program's own MPI_Allreduce accounts for five.

    def test_dispatcher_serves_operators(self):
        self.assertRegex(self.launch(2, harness.program("rtop_distributed")), r"^all correct: shm \w+\n$")

    def test_host_serves_operators_without_set_up(self):
        self.assertRegex(self.launch(2, harness.program("rtop_distributed"), "bare"), "^all correct")

    def test_algorithm_changes_no_exact_result(self):
        algorithms = ["recursive_doubling", "ring"]
        if harness.SLOW:
            algorithms += ["rabenseifner", "knomial", "linear"]
        for algorithm in algorithms:
            with self.subTest(algorithm):
                output = self.launch(3, harness.program("rtop_distributed"), env=self.forcing(algorithm))
                self.assertEqual(output, f"all correct: p2p {algorithm}\n")

    @harness.needs_default_mpi
    def test_exact_history_is_the_same_on_any_ranks(self):
        serial = self.launch(1, CG, "--size", 11, "--exact")
        residuals = [float(line.split()[2]) for line in serial.splitlines()[:-1]]
        self.assertGreater(len(residuals), 20)
        self.assertLess(residuals[-1], 1e-8 * residuals[0])
        for ranks in (2, 3, 5):
            with self.subTest(ranks):
                self.assertEqual(self.launch(ranks, CG, "--size", 11, "--exact"), serial)

    @harness.needs_default_mpi
    def test_plain_history_differs_but_finds_the_same_solution(self):
        outputs = [self.launch(ranks, CG, "--size", 11) for ranks in (1, 2)]
        self.assertNotEqual(outputs[0], outputs[1])
        self.assertAlmostEqual(*(float(output.split()[-1]) for output in outputs), places=7)

    @harness.needs_default_mpi
    def test_example_with_an_empty_rank(self):
        # The one equation is 4 x = 2 / 17.
        self.assertEqual(float(self.launch(2, CG, "--size", 1).split()[-1]), 2 / 17 / 4)

    @harness.needs_default_mpi
    def test_example_refuses_a_bad_size(self):
        self.assertIn("from 1 to 10000", self.expect([CG, "--size", "12x"], status=2).stderr)
