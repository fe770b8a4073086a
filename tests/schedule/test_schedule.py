from harness import MPIEXEC, Case, fake_nodes, program

AUTO, MANUAL, THREAD, GREQUEST = range(4)


class Schedules(Case):
    def launch(self, ranks, *words, **options):
        return self.expect([MPIEXEC, "-n", ranks, program("schedules"), *words], **options)

    def check(self, ranks, *words, **options):
        result = self.launch(ranks, *words, **options)
        deadlock, hazard, unmatched, end = result.stdout.splitlines()
        self.assertRegex(deadlock, r"^deadlock: .*rank 0's step 0 \(send 4 B to rank \d\).*step 2 \(receive 4 B")
        self.assertRegex(hazard, rf"^hazard: rank {ranks - 1}: step 1 \(receive 8 B .*step 0 \(send 8 B")
        self.assertEqual(unmatched, f"unmatched: rank 0: no receive matches step 1 (send 4 B to rank {1 % ranks})")
        self.assertEqual(end, "done")
        self.assertIn("colltool_schedule_send on rank 0, after 0 steps: the buffer is null", result.stderr)

    def test_every_driver(self):
        for words in ([AUTO], [MANUAL], [GREQUEST], [THREAD, "multiple"]):
            with self.subTest(words):
                self.check(2, *words)

    def test_one_rank(self):
        self.check(1, AUTO)

    def test_three_ranks_on_two_nodes(self):
        self.check(3, AUTO, env=fake_nodes(2))
