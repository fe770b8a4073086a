"""nbc-bench on real ranks. Nothing here depends on which contender is faster."""

import csv
import io
import json
from xml.etree import ElementTree

import harness

QUICK = ["nbc-bench", "-n", 2, "--time", 0.01]


class NbcBench(harness.Case):
    def test_every_call_runs_in_every_form(self):
        found = self.colltool_json(*QUICK, "-c", "all", "-s", "3000", "--root", 1, "--only", "latency")
        rows = found["latency"]
        self.assertEqual(len({row["collective"] for row in rows}), 66)
        self.assertEqual({(row["component"], row["not_run"]) for row in rows}, {("shm", None)})
        compared = [row for row in rows if not row["host_not_run"]]
        self.assertTrue(all(row["collective"].endswith("_init") for row in rows if row not in compared))
        for row in compared:
            self.assertAlmostEqual(row["speedup"] * row["colltool_us"] / row["host_us"], 1, delta=0.2)
        self.assertEqual(found["speedups"][0]["cases"], len(compared))
        self.assertEqual((found["machine"]["ranks"], found["overlap"]), (2, []))

    def test_types_and_sizes_as_csv(self):
        text = self.colltool(*QUICK, "-c", "allreduce", "-s", "5,1K", "--types", "uint8,int32,int64,float", "--csv").stdout
        rows = [(row["type"], row["bytes"]) for row in csv.DictReader(io.StringIO(text))]
        self.assertEqual(rows[:4], [("uint8", "5"), ("uint8", "1024"), ("int32", "8"), ("int32", "1024")])
        self.assertEqual(len(rows), 8)

    def test_overlap_of_each_driver_and_the_page(self):
        page = self.folder / "page.html"
        options = ["-s", "64K", "--work-us", 200, "--tests", 2, "--late-rank", 1, "--late-us", 100, "--html", page]
        rows = self.colltool_json(*QUICK, "-c", "ibcast,allreduce_init", *options)["overlap"]
        self.assertEqual([row["driver"] for row in rows], ["host", "auto", "manual", "thread", "grequest"] * 4)
        self.assertEqual([row["component"] for row in rows], ["native" if r["driver"] == "host" else "shm" for r in rows])
        self.assertEqual({row["work"] for row in rows}, {"sleep", "compute"})
        self.assertTrue(all(row["both_us"] >= 200 for row in rows if row["work"] == "sleep"))
        elements = list(ElementTree.parse(page).iter())
        self.assertEqual(sum(element.tag == "svg" for element in elements), 2 + 2 + 4)
        self.assertFalse([element for element in elements if {"src", "href"} & set(element.attrib)])

    def test_forced_algorithms_and_rules(self):
        forced = ["--component", "p2p", "--algorithm", "ring,linear", "--parameter", "segment=4K"]
        rows = self.colltool_json(*QUICK, "-c", "allreduce", "-s", "16K", *forced)["latency"]
        self.assertEqual(
            {(row["forced"], row["algorithm"]) for row in rows}, {("p2p ring segment=4K", "ring"), ("p2p linear", "linear")}
        )
        rules = self.write("r.yaml", "version: 1\nrules:\n  - {collective: bcast, bytes: 1K.., component: native}\n")
        result = self.colltool(*QUICK, "-c", "bcast", "-s", "8,1K", "--rules", rules, "--mca", "progress_bar", 1)
        self.assertRegex(result.stdout, r"bcast +8 .*x +shm.*\nbcast +1K .*x +native\n")
        self.assertIn("geometric mean of 2 cases", result.stdout)
        if not harness.IS_OPEN_MPI:  # The launcher of version 5 does not pass the unfinished line on.
            self.assertIn("% bcast 8", result.stderr)

    def test_what_cannot_run_is_not_timed(self):
        words = [*QUICK, "-c", "bcast", "-s", 8, "--component", "shm", "--json"]
        result = self.colltool(*words, env=harness.fake_nodes(2), status=1)
        (row,) = json.loads(result.stdout)["latency"]
        self.assertIn("one node", row["not_run"])
        self.assertIsNone(row["colltool_us"])
        self.assertIn("ran in none", result.stderr)

    def test_a_form_that_a_planner_cannot_serve_says_why(self):
        words = [*QUICK, "-c", "bcast,ibcast,bcast_init", "-s", 8, "--only", "latency"]
        rows = self.colltool_json(*words, "--component", "p2p")["latency"]
        reason = "its messages would need MPI_THREAD_MULTIPLE to move in the background; give --thread-multiple or --driver manual"
        self.assertEqual([row["not_run"] for row in rows], [None, reason, reason])
        rules = self.write("r.yaml", "version: 1\nrules:\n  - {collective: bcast, component: p2p, algorithm: chain}\n")
        text = self.colltool(*words, "--rules", rules).stdout
        self.assertRegex(text, r"\nbcast .*x +p2p chain\n")
        self.assertEqual(text.count(f"; p2p chain ({rules}:3) was not run: {reason}\n"), 2, text)

    def test_a_wrong_result_ends_the_run(self):
        for call, complaint in (("ibcast", "double element 0 on rank 1"), ("barrier", "a rank left before")):
            words = ["nbc-bench", "-n", 2, "--time", 60, "-c", call, "-s", 8, "--component", "idle"]
            result = self.colltool(*words, env={"COLLTOOL_PLUGIN_PATH": harness.program("idle")}, status=1)
            self.assertRegex(result.stderr, f"wrong result from idle nothing in {call}.*: {complaint}")
            self.assertEqual(result.stdout, "")

    def test_threads_across_nodes(self):
        words = [*QUICK, "-c", "ibcast", "-s", 8, "--component", "p2p", "--only", "overlap", "--work", "sleep"]
        for extra, runs in (([], False), (["--thread-multiple"], True)):
            found = self.colltool_json(*words, *extra, env=harness.fake_nodes(2))
            by_driver = {row["driver"]: row for row in found["overlap"]}
            self.assertEqual(found["machine"]["thread_multiple"], runs)
            self.assertEqual(by_driver["thread"]["not_run"] is None, runs)
            self.assertIsNone(by_driver["manual"]["not_run"])

    def test_bad_usage_is_refused_before_any_launch(self):
        for words, complaint in (
            (["-c", "alreduce"], "did you mean 'allreduce'"),
            (["-s", "4Q"], "'4Q' is not a size"),
            (["--component", "smh"], "no component 'smh'"),
            (["-c", "bcast", "--algorithm", "ring"], "no algorithm 'ring'"),
            (["--algorithm", "ring", "--parameter", "radix=2"], "no parameter 'radix'"),
            (["--algorithm", "knomial", "--parameter", "radix=1"], "must be from 2"),
            (["-c", "bcast", "--only", "overlap"], "overlap needs a nonblocking"),
            (["-c", "bcast", "--tests", "4"], "need a call such as iallreduce"),
            (["-c", "bcast", "--driver", "thread"], "--driver needs"),
            (["--late-us", "5"], "needs --late-rank"),
        ):
            self.assertIn(complaint, self.colltool(*QUICK, "--launcher", "false", *words, status=2).stderr)

    def test_faults_that_ranks_find_are_told_once(self):
        for words, complaint in (
            (["--root", 2], "the ranks are 0 to 1"),
            (["-c", "alltoall", "-s", "1G"], "must be under 2G"),
            (["--rules", self.folder / "absent.yaml"], "nothing was measured"),
            (["--html", self.folder / "absent/page.html"], "absent/page.html"),
        ):
            self.assertEqual(self.colltool(*QUICK, *words, status=1).stderr.count(complaint), 1)
        self.assertIn("give -n 2", self.colltool("nbc-bench", status=2).stderr)
