import json
import re
import shlex
import signal
import unittest

from harness import BUILD, SLOW, Case, program

THIRD_PARTY = {"COLLTOOL_PLUGIN_PATH": program("faulty-planner")}
OPTIMISED = "CMAKE_BUILD_TYPE:STRING=Release" in (BUILD / "CMakeCache.txt").read_text()
RING = ["plan", "--coll", "allreduce", "--algorithm", "ring", "--ranks", 4, "--bytes", "1K"]


class OnePlan(Case):
    def test_prints_steps_and_counts(self):
        text = self.colltool(*RING, "--ranks-per-node", 2).stdout
        self.assertIn("allreduce by p2p ring segment=1M window=4: 4 ranks on 2 nodes, 1024 B", text)
        self.assertIn("send 256 B from send+768 to rank 1", text)
        self.assertRegex(text, r"between nodes +12 +3072")
        self.assertIn("rounds: 6", text)
        self.assertIn("verified on all ranks", text)

    def test_placement_decides_what_crosses_the_network(self):
        report = self.colltool_json(*RING, "--ranks-per-node", 2, "--placement", "round-robin", "--show", "1,3")
        self.assertEqual(
            report["traffic"],
            {
                "rounds": 6,
                "within_nodes": {"messages": 0, "bytes": 0},
                "between_nodes": {"messages": 24, "bytes": 6144},
                "busiest_node_bytes": 3072,
            },
        )
        self.assertEqual([plan["rank"] for plan in report["plans"]], [1, 3])
        self.assertEqual(report["plans"][0]["steps"][2]["after"], [0])

    def test_the_component_chooses_when_no_algorithm_is_named(self):
        def chosen(*words):
            return self.colltool_json("plan", "--coll", "allreduce", "--ranks", 6, *words)["algorithm"]

        self.assertEqual(chosen("--bytes", 8), "recursive_doubling")
        self.assertEqual(chosen("--bytes", "4M"), "ring")
        self.assertEqual(chosen("--bytes", "4M", "--non-commutative"), "rabenseifner")
        self.assertEqual(chosen("--bytes", "4M", "--component", "hier"), "sliced")

    def test_a_planner_wins_a_name_that_a_direct_algorithm_shares(self):
        for name in ("sliced", "pipeline"):
            report = self.colltool_json("plan", "--coll", "allreduce", "--algorithm", name, "--ranks", 4, "--bytes", 8)
            self.assertEqual(report["component"], "hier")

    def test_all_blocks_may_be_empty(self):
        report = self.colltool_json("plan", "--coll", "reduce_scatter", "--ranks", 3, "--bytes", 0)
        self.assertEqual(report["traffic"]["within_nodes"], {"messages": 0, "bytes": 0})

    def test_dot_joins_every_send_to_its_receive(self):
        text = self.colltool(*RING, "--dot").stdout
        labels = dict(re.findall(r'(r\ds\d+) \[label="\d+: (\w+)', text))
        messages = re.findall(r"(\w+) -> (\w+) \[", text)
        self.assertEqual(len({target for _, target in messages}), 24)
        self.assertEqual({(labels[source], labels[target]) for source, target in messages}, {("send", "receive")})

    def test_switches_add_a_level(self):
        words = "plan --coll reduce --algorithm simple --ranks 12 --bytes 8 --ranks-per-node 2 --nodes-per-switch 3,1"
        report = self.colltool_json(*words.split(), "--param", "switches=1")
        self.assertTrue(report["verified"])
        self.assertEqual([step["members"] for step in report["plans"][0]["steps"]], [[0, 1], [0, 2, 4], [0, 6, 8]])

    def test_a_million_ranks_can_be_printed_but_not_verified(self):
        words = ["plan", "--coll", "barrier", "--ranks", 1000000]
        self.assertIn("--no-verify", self.colltool(*words, status=1).stderr)
        report = self.colltool_json(*words, "--no-verify")
        self.assertFalse(report["verified"])
        self.assertEqual(sum(step["kind"] == "send" for step in report["plans"][0]["steps"]), 20)

    def test_bad_input_is_named(self):
        for words, status, text in [
            ("--coll alreduce --ranks 2 --bytes 8", 2, "did you mean 'allreduce'"),
            ("--coll bcast --ranks 2", 2, "give --bytes"),
            ("--coll bcast --bytes 8", 2, "--ranks"),
            ("--coll bcast --ranks 2 --bytes 8x", 2, "'8x' is not a size"),
            ("--coll bcast --ranks 2 --bytes 8 --root 2", 2, "--root must be below"),
            ("--coll bcast --ranks 2 --bytes 8 --in-place", 2, "does not apply"),
            ("--coll bcast --ranks 2 --bytes 8 --show 2", 2, "from 0 to 1"),
            ("--coll bcast --ranks 9 --bytes 8 --nodes-per-switch 0", 2, "--nodes-per-switch: '0' is not"),
            ("--coll bcast --ranks 9 --bytes 8 --inner-groups 2,3", 2, "divide"),
            ("--coll bcast --ranks 2 --bytes 8 --algorithm chian", 1, "did you mean 'chain'"),
            ("--coll bcast --ranks 2 --bytes 8 --algorithm chain --param radix=2", 1, "it has segment, window"),
            ("--coll bcast --ranks 2 --bytes 8 --algorithm knomial --param radix=1", 1, "radix from 2 to 1024"),
            ("--coll bcast --ranks 2 --bytes 8G --algorithm chain --param segment=1", 1, "too many to verify"),
            ("--coll bcast --ranks 2 --bytes 8 --component nosuch", 1, "nosuch"),
            ("--coll bcast --ranks 2 --bytes 0", 2, "from 1 to 256G"),
            ("--coll alltoall --ranks 1000000 --bytes 1K", 1, "at most 2048 ranks"),
            ("--coll allreduce --ranks 2 --bytes 8 --algorithm ring --non-commutative", 1, "not commutative"),
            ("--verify-all --bytes 2", 2, "its own cases"),
            ("--verify-all --ranks 2000", 2, "at most --ranks 1024"),
        ]:
            with self.subTest(words):
                result = self.colltool("plan", *words.split(), status=status)
                self.assertIn(text, result.stderr)
                self.assertEqual(result.stdout, "")

    @unittest.skipUnless(OPTIMISED and SLOW, "needs a release build and TEST_SLOW=1")
    def test_long_allreduce_on_64_nodes_meets_the_bound(self):
        size = 64 << 20
        words = ["--coll", "allreduce", "--component", "hier", "--ranks", 4096, "--ranks-per-node", 64, "--bytes", size]
        report = self.colltool_json("plan", *words, timeout=500)
        self.assertTrue(report["verified"])
        self.assertLessEqual(report["traffic"]["busiest_node_bytes"], 1.1 * 2 * size * 63 / 64)


class Matrix(Case):
    def check_all(self, *words):
        results = self.colltool_json("plan", "--verify-all", *words, timeout=550)["algorithms"]
        offered = {
            (component["name"], algorithm["collective"], algorithm["name"]): algorithm["form"]
            for component in self.colltool_json("plugins")["components"]
            for algorithm in component["algorithms"]
        }
        self.assertEqual(
            {(each["component"], each["collective"], each["algorithm"]): each["result"] for each in results},
            dict.fromkeys(offered, "verified"),
        )
        self.assertEqual(len({each["collective"] for each in results if each["component"] == "p2p"}), 22)

    def test_quick(self):
        self.check_all("--quick")

    @unittest.skipUnless(OPTIMISED and SLOW, "needs a release build and TEST_SLOW=1")
    def test_full(self):
        self.check_all()

    def test_a_third_party_is_checked_and_its_fault_can_be_repeated(self):
        words = ["plan", "--verify-all", "--quick", "--component", "third"]
        text = self.colltool(*words, env=THIRD_PARTY, status=1).stdout
        self.assertIn("1 verified, 2 failed, 0 not covered", text)
        self.assertIn("attach gives no state", text)
        fault = self.colltool_json(*words, env=THIRD_PARTY, status=1)["algorithms"][0]["fault"]
        self.assertEqual(fault["code"], "wrong-result")
        again = shlex.split(fault["command"])[1:]
        result = self.colltool(*again, "--json", env=THIRD_PARTY, status=1)
        self.assertEqual(json.loads(result.stdout)["fault"]["message"], fault["message"])
        self.assertIn(fault["message"], result.stderr)
        self.assertIn(r'third forget\"ful', self.colltool(*again, "--dot", env=THIRD_PARTY, status=1).stdout)

    def test_faults_that_need_odd_long_or_huge_sizes_or_extreme_parameters_are_found(self):
        words = ["plan", "--verify-all", "--quick", "--component", "subtle"]
        results = self.colltool_json(*words, env=THIRD_PARTY, status=1)["algorithms"]
        self.assertEqual(
            {each["algorithm"]: each["result"] for each in results},
            {"narrow": "failed", "words": "failed", "uncut": "failed", "tail": "failed", "fine": "verified"},
        )
        for each in results[:4]:
            again = self.colltool(*shlex.split(each["fault"]["command"])[1:], env=THIRD_PARTY, status=1)
            self.assertIn(each["fault"]["message"], again.stderr)

    def test_faults_in_a_direct_algorithm_are_found_and_can_be_repeated(self):
        words = ["plan", "--verify-all", "--quick", "--algorithm", "board"]
        results = self.colltool_json(*words, env=THIRD_PARTY, status=1)["algorithms"]
        faults = {each["component"]: each["fault"] for each in results if each["result"] != "verified"}
        self.assertEqual((len(results), set(faults)), (5, {"early", "reuse", "wrap", "overrun"}))
        self.assertEqual(faults["overrun"]["code"], "stray-write")
        for fault in faults.values():
            again = self.colltool(*shlex.split(fault["command"])[1:], env=THIRD_PARTY, status=1)
            self.assertIn(fault["message"], again.stdout)

    def test_a_planner_that_throws_crashes_or_hangs_is_named_and_the_rest_go_on(self):
        words = ["plan", "--verify-all", "--quick", "--component", "dying", "--timeout", 1]
        result = self.colltool(*words, "--json", env=THIRD_PARTY, status=1)
        *failed, sound = json.loads(result.stdout)["algorithms"]
        self.assertEqual((sound["algorithm"], sound["result"]), ("sound", "verified"))
        self.assertIn("thinking\n", result.stderr)
        thrown, here = "the planner of bcast failed for rank 2 of 3: ", "on rank 2 the algorithm "
        self.assertEqual(
            {each["algorithm"]: (each["fault"]["code"], each["fault"]["message"]) for each in failed},
            {
                "throws": ("misuse", thrown + "no tree for three"),
                "throws_text": ("misuse", thrown + "a bare text"),
                "throws_number": ("misuse", thrown + "it threw something that is no std::exception"),
                "unwrapped": ("misuse", thrown + "no tree for three"),
                "segfaults": ("crash", here + "died of signal 11 (Segmentation fault)"),
                "aborts": ("crash", here + "died of signal 6 (Aborted); last output: check failed: ranks < 3"),
                "exits": ("crash", here + "ended the process with status 0"),
                "hangs": ("no-return", here + "did not return within 1 s (see --timeout)"),
            },
        )
        for each in failed:
            self.assertIn(f"--component dying --algorithm {each['algorithm']} --ranks 3 ", each["fault"]["command"])
            self.assertEqual(each["plugin"], str(program("faulty-planner/dying.so")))
        self.colltool(*shlex.split(failed[4]["fault"]["command"])[1:], env=THIRD_PARTY, status=-signal.SIGSEGV, cwd=self.folder)

    def test_so_is_a_direct_algorithm(self):
        words = ["plan", "--verify-all", "--algorithm", "step", "--timeout", 0.5]
        text = self.colltool(*words, env=THIRD_PARTY, status=1).stdout
        for component, fault in ("crashing", r"died of signal 11 .*\[crash\]"), ("hanging", r"did not return .*\[no-return\]"):
            case = f"--component {component} --coll bcast --algorithm step --ranks 1 --seed 0"
            self.assertRegex(text, f"{case}\n  on rank 0 the algorithm {fault}\n  in the plugin .*/dying.so\n")

    def test_a_run_that_verifies_nothing_fails(self):
        self.colltool("plan", "--verify-all", "--algorithm", "small", "--ranks", 7, env=THIRD_PARTY, status=1)
