import harness


class Wrapper(harness.Case):
    def test_all_forms_and_refusals(self):
        result = self.expect([harness.MPIEXEC, "-n", 2, harness.program("cxx_wrapper")])
        self.assertEqual(result.stdout, "51 forms, 0 failures\n")
