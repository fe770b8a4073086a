"""tune on real ranks. The search itself is tested in tests/tune, where times are made up."""

import json
import subprocess

import harness

OWN_RULES = "# my note\nversion: 1\nrules:\n  - {collective: [bcast, gather], component: p2p, algorithm: linear}\n"


class Tune(harness.Case):
    def setUp(self):
        super().setUp()
        self.output = self.folder / "tuned.yaml"

    def tune(self, *words, ranks=2):
        return ["tune", "-n", ranks, "-o", self.output, *words]

    def report(self, *calls):
        keys = ("collective", "ranks", "min_bytes", "max_bytes")
        return self.write("report.json", json.dumps({"version": 1, "calls": [dict(zip(keys, call), count=1) for call in calls]}))

    def served(self, call, size):
        words = ["nbc-bench", "-n", 2, "--time", 0.01, "--only", "latency", "-c", call, "-s", size, "--rules", self.output]
        return [(row["component"], row["algorithm"]) for row in self.colltool_json(*words)["latency"]]

    def test_the_written_rules_are_valid_and_obeyed(self):
        self.output.write_text(OWN_RULES)
        found = self.colltool_json(*self.tune("-c", "bcast", "--bytes", "8..64", "--time", 1))
        self.assertEqual(found["cases"][0]["bytes"], 8)
        self.assertEqual(len(found["cases"]) + found["skipped"], 2)
        self.colltool("rules-check", self.output)
        self.assertIn("# Measured by colltool tune", self.output.read_text())
        self.assertLessEqual(set(OWN_RULES.splitlines()), set(self.output.read_text().splitlines()))
        chosen, untouched = (found["cases"][0]["component"], found["cases"][0]["algorithm"]), ("p2p", "linear")
        self.assertEqual(self.served("bcast,gather", "8,1K"), [chosen, untouched, untouched, untouched])

    def test_no_rule_stays_that_loses_the_closing_measurement(self):
        self.output.write_text(OWN_RULES)
        found = self.colltool_json(*self.tune("-c", "bcast,gather", "--bytes", 8, "--time", 0.01))
        self.assertGreaterEqual(min(case["over_defaults"] for case in found["cases"]), 1)
        self.assertEqual(self.served("bcast,gather", 8), [(case["component"], case["algorithm"]) for case in found["cases"]])

    def test_a_report_limits_the_work(self):
        report = self.report(("iallreduce", 2, 24, 24), ("gatherv", 2, 0, 0), ("scan_init", 2, 1028, 1028), ("bcast", 64, 8, 8))
        result = self.colltool(*self.tune("--from", report, "--time", 0.1, "--json"))
        cases = [(case["collective"].removeprefix("i").removesuffix("_init"), case["bytes"]) for case in json.loads(result.stdout)["cases"]]
        self.assertEqual(cases, [("allreduce", 24), ("gatherv", 0), ("scan", 1028)])
        self.assertIn('"iallreduce"', result.stdout)
        self.assertIn("they need -n 64", result.stderr)

    def test_the_report_of_a_real_run(self):
        calls = self.preloaded(2, [harness.program("rules_plain")]).calls
        found = self.colltool_json(*self.tune("--from", self.folder / "report.json", "--time", 0.1))
        self.assertEqual({case["collective"] for case in found["cases"]}, {call["collective"] for call in calls})

    def test_the_site_file_is_not_its_own_default(self):
        self.output.write_text(OWN_RULES)
        (case,) = self.colltool_json(*self.tune("-c", "bcast", "--bytes", 8, "--time", 0.1, "--mca", "site_rules", self.output))["cases"]
        self.assertEqual(case["is_default"], (case["component"], case["algorithm"]) == ("shm", "eager"))

    def test_a_wrong_algorithm_is_never_chosen(self):
        result = self.colltool(*self.tune("-c", "bcast"), env={"COLLTOOL_PLUGIN_PATH": harness.program("idle")}, status=1)
        self.assertIn("wrong result from idle nothing", result.stderr)
        self.assertFalse(self.output.exists())

    def test_several_rank_counts(self):
        found = self.colltool_json(*self.tune("-c", "barrier", "--ranks", "3,2", "--time", 0.1, ranks=3))
        self.assertEqual([case["ranks"] for case in found["cases"]], [2, 3])

    def test_a_bad_rule_of_a_level_is_mended(self):
        own = (
            "version: 1\nrules:\n  - {collective: bcast, component: hier, algorithm: simple}\n"
            "  - {collective: bcast, level: inter_node, component: p2p, algorithm: chain, parameters: {segment: 2, window: 1}}\n"
        )
        self.output.write_text(own)
        words = self.tune("-c", "bcast", "--bytes", "32K", "--time", 0.01, "--mca", "oversubscribed", "yes", ranks=3)
        found = self.colltool_json(*words, env=harness.fake_nodes(2))
        self.colltool("rules-check", "--strict", self.output)
        self.assertLessEqual(set(own.splitlines()), set(self.output.read_text().splitlines()))
        (case,) = [each for each in found["levels"] if (each["level"], each["collective"], each["bytes"]) == ("inter_node", "bcast", 32768)]
        self.assertEqual((case["ranks"], case["within"]["ranks"], case["within"]["algorithm"]), (2, 3, "simple"))
        self.assertEqual(len(found["levels"]), 1)  # There was no time for the others.
        self.assertGreater(found["skipped"], 0)
        self.assertNotEqual(case["parameters"].get("segment"), 2)

        def step(ranks, size):
            words = ["--explain", "--coll", "bcast", "--level", "inter_node", "--ranks", ranks, "--bytes", size]
            chosen = self.colltool_json("rules-dump", self.output, *words, "--oversubscribed")
            return chosen["component"], chosen["algorithm"], chosen["parameters"].get("segment") == 2

        self.assertEqual(step(2, "32K"), (case["component"], case["algorithm"], False))
        self.assertEqual([step(2, "1M"), step(3, "32K")], [("p2p", "chain", True)] * 2)

    def test_a_default_that_cannot_serve_the_timed_form_does_not_lose_unmeasured(self):
        site = self.write("site.yaml", OWN_RULES)
        words = self.tune("-c", "bcast_init", "--bytes", 8, "--time", 0.01, "--mca", "site_rules", site)
        found = self.colltool_json(*words, env=harness.fake_nodes(2))
        self.assertEqual(found["rules"], sum(not case["is_default"] for case in found["cases"]))

    def test_an_interrupted_run_leaves_the_file(self):
        self.output.write_text(OWN_RULES)
        words = [str(word) for word in (harness.COLLTOOL, *self.tune("--time", 30, "--mca", "progress_bar", 1))]
        with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            seen = b""
            while b"tuning" not in seen and (more := process.stderr.read1()):
                seen += more
            process.terminate()
            process.communicate(timeout=30)
        self.assertIn(b"tuning", seen)
        self.assertEqual(self.output.read_text(), OWN_RULES)
        self.assertEqual(list(self.folder.iterdir()), [self.output])

    def test_faults_stop_it_before_it_measures(self):
        self.assertIn("only 2 were started", self.colltool(*self.tune("--ranks", 4), status=1).stderr)
        self.assertIn("line 1", self.colltool(*self.tune("--from", self.write("r", "{,")), status=1).stderr)
        self.assertIn("nothing to tune", self.colltool(*self.tune("--from", self.report()), status=1).stderr)
        self.assertIn("not a range", self.colltool(*self.tune("--bytes", "big"), status=2).stderr)
        self.assertIn("unset it", self.colltool(*self.tune("--mca", "disable", "all"), status=2).stderr)
        self.assertIn("unset them", self.colltool(*self.tune("--mca", "verify", 1), status=2).stderr)
        self.assertFalse(self.output.exists())
        broken = OWN_RULES.replace("gather", "gahter")
        self.output.write_text(broken)
        self.assertIn("tuned.yaml:4:", self.colltool(*self.tune(), status=1).stderr)
        self.assertEqual(self.output.read_text(), broken)
