"""colltool run --learn, on a site whose rules choose a slow plugin."""

import fcntl
import json
import threading
import time

from harness import Case, fake_nodes, program

OBSERVED = program("observed")
SLOW_RULES = "version: 1\nrules:\n  - {collective: [allreduce, bcast], ranks: 2, component: slow}\n"
OTHER_RULE = "  - {collective: scan, ranks: 7, component: p2p}  # mine\n"


class Learning(Case):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "learned.yaml"
        self.env = {"COLLTOOL_PLUGIN_PATH": program("slow"), "COLLTOOL_SITE_RULES": self.write("site.yaml", SLOW_RULES)}

    def learn(self, *words, options=(), env=()):
        result = self.preloaded(2, [OBSERVED, *words], [f"--learn={self.file}", *options], env={**self.env, **dict(env)})
        self.assertEqual(result.stdout, "done\n")
        return result

    def slow_calls(self, result, collective="allreduce"):
        rows = [row for row in result.calls if row["collective"] == collective]
        self.assertTrue(rows)
        return sum(row["count"] for row in rows if row["component"] == "slow")

    def test_it_leaves_a_slow_choice_and_the_next_run_starts_there(self):
        first = self.learn("repeat", 300)
        self.assertEqual(first.stderr, "")
        self.assertIn(self.slow_calls(first), range(33, 70))
        gains = {(row["component"], row["algorithm"]): row["gain"] for row in first.calls}
        self.assertEqual(gains["native", ""], 1)
        # Not against the host, which never yields where the ranks happen to share a core.
        self.assertLess(gains["slow", "dawdling"], 0.5 * max(gain or 0 for gain in gains.values()))
        self.assertRegex(json.loads((self.folder / "report.json").read_text())["verdict"][2], "as fast as the host")
        self.colltool("rules-check", "--strict", self.file)
        learned = self.file.read_text()
        (row,) = self.learn("repeat", 100).calls
        self.assertIn(f"bytes: 0..64, component: {row['component']}", learned)
        self.assertEqual(self.file.read_text(), learned)

    def test_rare_calls_and_the_users_rules_are_left_alone(self):
        self.assertEqual(self.slow_calls(self.learn("repeat", 32)), 32)
        self.assertEqual(self.slow_calls(self.learn("repeat", 60, options=["--rules", self.env["COLLTOOL_SITE_RULES"]])), 60)
        self.assertEqual(self.colltool_json("rules-check", self.file)["files"][0]["rules"], 0)

    def test_what_another_job_adds_meanwhile_is_kept(self):
        """That job holds the lock until this one must be waiting for it, and replaces the file."""
        with self.file.open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)

            def end_other_job():
                time.sleep(2)
                self.write("draft", "version: 1\nrules:\n" + OTHER_RULE).replace(self.file)
                fcntl.flock(held, fcntl.LOCK_UN)

            other = threading.Thread(target=end_other_job)
            other.start()
            self.learn("repeat", 120)
            other.join()
        self.assertIn(OTHER_RULE, self.file.read_text())
        self.assertIn("collective: allreduce", self.file.read_text())

    def test_a_file_that_cannot_be_added_to_is_unchanged_and_the_rules_are_printed(self):
        for text, cause in (("version: 1\nrules: [oops\n", "learned.yaml:"), ("version: 1\norigin: {mpi: Other 1}\nrules:\n", "another MPI, Other 1")):
            self.file.write_text(text)
            said = self.learn("repeat", 120).stderr
            self.assertEqual(said.count(cause), 2, said)
            self.assertIn("- {collective: allreduce, ranks: 2", said)
            self.assertEqual(self.file.read_text(), text)

    def test_threads_mix_all_forms(self):
        """Yielding, since four threads share the cores."""
        sharing = ["--mca", "oversubscribed", "yes"]
        self.write("site.yaml", SLOW_RULES.replace("slow}", "slow, parameters: {trips: 20}}"))
        for env, learned in (({}, ["allreduce_init", "ibcast"]), (fake_nodes(2), ["ibcast"])):
            self.file.unlink(missing_ok=True)
            result = self.learn("threads", 160, options=sharing, env=env)
            for collective in learned:
                self.assertLess(self.slow_calls(result, collective), 2 * 160)

    def test_a_rank_that_sits_out_its_invalid_call_stays_in_step(self):
        self.assertEqual(self.colltool("run", "-n", 2, "--learn", "--", OBSERVED, "one_mistake", 5, timeout=40).stdout, "done\n")

    def test_a_nonblocking_start_waits_for_no_rank(self):
        self.assertEqual(self.colltool("run", "-n", 2, "--learn", "--", OBSERVED, "far_ahead", timeout=40).stdout, "done\n")

    def test_an_algorithm_that_needs_an_exact_operation_gets_no_other(self):
        choice = ["--mca", "allreduce_dynamic_global_communicator_module", "slow@exact_only"]
        result = self.preloaded(2, [OBSERVED, "assorted"], choice, env={"COLLTOOL_PLUGIN_PATH": program("slow")})
        rows = {row["max_bytes"]: row for row in result.calls if row["collective"] == "allreduce" and row["component"] != "native"}
        self.assertEqual((rows[4]["algorithm"], rows[8]["component"]), ("exact_only", "shm"))
        self.assertIn("the operation may round", rows[8]["reason"])
