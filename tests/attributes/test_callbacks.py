from harness import Case, program


class Callbacks(Case):
    def test_they_see_only_the_programs_calls_and_may_make_collective_ones(self):
        result = self.preloaded(2, [program("attribute_callbacks")], timeout=30)
        self.assertEqual(result.stdout.splitlines(), ["copies 0, deletions 2, sums 2 and 4"] * 2)
        self.assertIn(("allreduce", "shm"), {(call["collective"], call["component"]) for call in result.calls})
