"""Rules and parameters change what a program runs."""

import os
import threading

import harness

PARAMETER = ["--mca", "coll_han_bcast_dynamic_global_communicator_module"]
# Numeric ids, as the specification writes them: libnbc from 1024 bytes on, and no choice below.
HAN = "1\n7\n1\n2\n1\n1\n2\n0 default\n1024 2\n"
YAML = "version: 1\nrules:\n- {collective: bcast, bytes: ..1K, component: p2p, algorithm: chain}\n"


class Obedience(harness.Case):
    def choices(self, *options, **more):
        """What served the short and the long broadcast."""
        self.result = self.preloaded(2, [harness.program("rules_plain")], options, **more)
        self.assertEqual(self.result.stdout.count("0 wrong"), 2)
        calls = sorted(self.result.calls, key=lambda call: call["min_bytes"])
        self.assertEqual([(call["collective"], call["count"] > 0) for call in calls], [("bcast", True)] * 2)
        return [call["component"] if call["component"] != "p2p" else call["algorithm"] for call in calls]

    def test_a_file_goes_before_a_parameter_and_that_before_the_defaults(self):
        han, yaml = self.write("han.rules", HAN), self.write("rules.yaml", YAML)
        self.assertEqual(self.choices(), ["shm", "shm"])
        self.assertEqual(self.choices(*PARAMETER, "basic"), ["linear", "linear"])
        self.assertEqual(self.choices("--rules", han), ["shm", "knomial"])
        self.assertEqual(self.choices("--rules", han, *PARAMETER, "1"), ["linear", "knomial"])
        self.assertEqual(self.choices("--rules", yaml, *PARAMETER, "native"), ["chain", "native"])

    def test_a_tuned_file_selects_the_nearest_algorithm(self):
        env = {
            "COLLTOOL_COLL_HAN_USE_DYNAMIC_FILE_RULES": 1,
            "COLLTOOL_COLL_HAN_DYNAMIC_RULES_FILENAME": self.write("tuned.rules", "1 7 1 1 2\n0 5 0 0\n4096 9 0 0\n"),
            "COLLTOOL_DUMP_DYNAMIC_RULES": 1,
        }
        self.assertEqual(self.choices(env=env), ["binary_tree", "scatter_ring"])
        self.assertEqual(self.result.stderr.count("tuned scatter_allgather_ring"), 1)

    def test_an_invalid_file_gives_one_message_and_the_job_goes_on(self):
        broken = self.write("broken.rules", HAN.replace("1\n7", "2\n7") + "3\n")
        self.assertEqual(self.choices("--rules", broken, *PARAMETER, "basic"), ["linear", "linear"])
        self.assertEqual(self.result.stderr.count("broken.rules"), 1, self.result.stderr)
        self.assertIn("cut short", self.result.stderr)

    def test_a_choice_that_cannot_serve_warns_and_falls_back(self):
        rules = self.write("self.rules", "1 bcast 1 2 1 1 2 0 self 1024 basic")
        self.assertEqual(self.choices("--rules", rules), ["shm", "linear"])
        self.assertEqual(self.result.stderr.count("[cannot-serve]"), 1, self.result.stderr)
        self.assertIn("self serves only one rank", str(self.result.calls))

    def test_a_misspelt_setting_draws_one_warning(self):
        self.choices(env={"COLLTOOL_BCAST_DYNAMIC_GLOBAL_COMUNICATOR_MODULE": 1}, misspells=True)
        self.assertEqual(self.result.stderr.count("did you mean 'bcast_dynamic_global_communicator_module'"), 1)

    def test_only_one_rank_opens_the_file(self):
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)  # It is written once, so a second reader would wait for ever.
        threading.Thread(target=pipe.write_text, args=(YAML,), daemon=True).start()
        env = {"COLLTOOL_USE_DYNAMIC_FILE_RULES": 1, "COLLTOOL_DYNAMIC_RULES_FILENAME": pipe}
        self.assertEqual(self.choices(env=env, timeout=60), ["chain", "shm"])

    def test_the_c_functions_load_dump_and_free(self):
        files = [self.write("rules.yaml", YAML), self.write("bad.yaml", YAML.replace("chain", "chian"))]
        result = self.expect([harness.MPIEXEC, "-n", 2, harness.program("rules_api"), *files])
        for line in ("start: ok 7 shm", "load: ok 7 p2p chain", "free: ok 7 shm", "again: ok 7 p2p chain", "bad: invalid 7 shm"):
            self.assertEqual(result.stdout.count(line), 2, result.stdout)
        self.assertRegex(result.stderr, r"3 +bcast +global_communicator +any +0\.\.1K +p2p chain")
        self.assertEqual(result.stderr.count("did you mean 'chain'?"), 1)
