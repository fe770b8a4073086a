"""The cache lines that shm moves on a large node."""

import json
import unittest

import harness

COUNTER = harness.BUILD / "bench-bin" / "node_traffic"
MACHINE = "package:2 numa:4 l3:2 core:8 pu:1"
MIB_LINES = (1 << 20) // 64


@unittest.skipUnless(COUNTER.exists(), "needs GCC, and no sanitizer")
class Counts(harness.Case):
    def count(self, collective, size, *words):
        words = ["--input", MACHINE, "--coll", collective, "--bytes", size, "--json", *words]
        return json.loads(self.expect([COUNTER, *words]).stdout)

    def test_a_flat_bcast_is_fetched_once_by_each_cache(self):
        counts = self.count("bcast", "1M", "--algorithm", "pipeline")
        self.assertAlmostEqual(counts["between_packages_lines"] / MIB_LINES, 8, delta=0.05)
        self.assertAlmostEqual(counts["between_caches_lines"] / MIB_LINES, 15, delta=0.1)
        self.assertAlmostEqual(counts["busiest_rank_lines"] / MIB_LINES, 1, delta=0.01)

    def test_a_chain_has_a_hop_for_each_rank(self):
        self.assertEqual(round(self.count("scan", 8, "--algorithm", "pipeline", "--ranks", 20)["chain"]), 19)

    def test_a_scan_in_levels_is_no_chain(self):
        self.assertLess(self.count("scan", 8)["chain"], 4)

    def test_long_messages_cross_between_packages_once_each_way(self):
        self.assertLessEqual(self.count("bcast", "1M")["between_packages_lines"], 1.2 * MIB_LINES)
        self.assertLessEqual(self.count("allreduce", "1M")["between_packages_lines"], 2.5 * MIB_LINES)

    def test_short_calls_move_few_lines(self):
        for collective in ("barrier", "bcast", "reduce", "allreduce"):
            with self.subTest(collective):
                counts = self.count(collective, 8)
                self.assertLessEqual(counts["between_packages_lines"], 16)
                self.assertLessEqual(counts["chain"], 12)
                self.assertLessEqual(counts["busiest_rank_lines"], 40)
        self.assertLessEqual(self.count("allreduce", "2K", "--calls", 8)["busiest_rank_lines"], 16 * 2048 / 64)

    def test_bad_input_is_named(self):
        for words, text in (
            ("--coll bcast --bytes 8 --ranks 129", "only 128 cores"),
            ("--coll cast", "'cast' is no collective"),
            ("--coll reduce --bytes 7", "whole doubles"),
            ("--coll bcast --bytes 2K --algorithm eager", "no 'eager' for this call"),
        ):
            self.assertIn(text, self.expect([COUNTER, "--input", MACHINE, *words.split()], status=1).stderr)
