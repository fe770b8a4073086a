"""`colltool predict` against closed formulas, and on each kind of network."""

import shutil
from xml.etree import ElementTree

import harness

LATENCY, OVERHEAD = 1e-6, 0.2e-6
ALPHA, BETA, GAMMA = LATENCY + 2 * OVERHEAD, 1 / 12.5e9, 1 / 20e9
K, M = 1 << 10, 1 << 20

PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="all" routing="Full">
    <host id="z" speed="1Gf"/><host id="b" speed="1Gf"/><host id="a" speed="1Gf"/>
    <link id="slow" bandwidth="1GBps" latency="50us"/><link id="fast" bandwidth="10GBps" latency="5us"/>
    <route src="z" dst="b"><link_ctn id="slow"/></route>
    <route src="z" dst="a"><link_ctn id="fast"/></route>
  </zone>
</platform>
"""
# Each node of one half trades with one of the other half, in the second of two rounds.
EXCHANGE = "--coll allgather --bytes 1M --algorithm recursive_doubling"


class Predict(harness.Case):
    def predict(self, line, *more, **options):
        return self.colltool_json("predict", *line.split(), *more, **options)

    def seconds(self, line, *more):
        [prediction] = self.predict(line, *more)["predictions"]
        return prediction["seconds"]

    def assert_near(self, found, expected, share=0.05):
        self.assertAlmostEqual(found / expected, 1, delta=share, msg=f"{found} is not {expected}")

    def test_textbook_algorithms_on_a_star_follow_their_formulas(self):
        for p, rounds in ((16, 4), (64, 6)):
            f = (p - 1) / p
            formulas = {
                "barrier dissemination": lambda n: rounds * ALPHA,
                "bcast knomial --param radix=2": lambda n: rounds * (ALPHA + n * BETA),
                "allreduce recursive_doubling": lambda n: rounds * (ALPHA + n * BETA + n * GAMMA),
                "allreduce rabenseifner": lambda n: 2 * rounds * ALPHA + 2 * f * n * BETA + f * n * GAMMA,
                "allreduce circulant": lambda n: 2 * rounds * ALPHA + 2 * f * n * BETA + f * n * GAMMA,
                "allreduce ring": lambda n: 2 * (p - 1) * ALPHA + 2 * f * n * BETA + f * n * GAMMA,
                "allgather recursive_doubling": lambda n: rounds * ALPHA + f * n * BETA,
                "allgather ring": lambda n: (p - 1) * ALPHA + f * n * BETA,
            }
            for name, formula in formulas.items():
                collective, algorithm = name.split(" ", 1)
                for n in (8 * p, 4 * M) if p == 16 else (M,):
                    with self.subTest(name=name, ranks=p, bytes=n):
                        size = n // p if collective == "allgather" else n
                        line = f"--coll {collective} --bytes {size} --nodes {p} --component p2p --algorithm {algorithm}"
                        self.assert_near(self.seconds(line), formula(n))

    def test_segments_follow_one_another_down_a_chain(self):
        found = self.seconds("--coll bcast --bytes 4M --nodes 8 --algorithm chain --overhead 0 --latency 0")
        self.assert_near(found, (8 - 2 + 32) * 128 * K * BETA)

    def test_sends_that_are_posted_together_share_the_card_and_the_processor(self):
        line = "--coll bcast --nodes 33 --algorithm linear"
        self.assert_near(self.seconds(f"{line} --bytes 1M"), 32 * M * BETA)
        self.assert_near(self.seconds(f"{line} --bytes 8 --overhead 3us --latency 500ns"), 33 * 3e-6 + 0.5e-6, 0.01)

    def test_ranks_of_a_node_share_its_cards(self):
        line = "--coll alltoall --bytes 1M --nodes 2 --ranks-per-node 4 --algorithm linear --bandwidth 1GB/s"
        for cards in (1, 2, 4):
            self.assert_near(self.seconds(f"{line} --cards {cards}"), 16 * M / 1e9 / cards)

    def test_a_taper_slows_only_what_leaves_the_switch(self):
        conf = self.write("topology.conf", "SwitchName=a Nodes=n[1-8]\nSwitchName=b Nodes=n[9-16]\nSwitchName=top Switches=a,b\n")
        for network in ("--network fat-tree --nodes-per-switch 8", f"--topology {conf}",
                        "--network dragonfly --nodes-per-switch 4 --switches-per-group 2"):
            for taper in (1, 4):
                with self.subTest(network=network, taper=taper):
                    found = self.seconds(f"{EXCHANGE} --nodes 16 {network} --taper {taper}")
                    self.assert_near(found, (7 + 8 * taper) * M * BETA)
        pair = f"--coll bcast --bytes 8 --algorithm linear --overhead 0 --topology {conf} --hosts"
        self.assert_near(self.seconds(pair, "n[7-8]"), LATENCY)
        self.assert_near(self.seconds(pair, "n[8-9]"), 2 * LATENCY)

    def test_swing_gains_on_a_torus_and_on_ragged_allocations_but_not_on_aligned_ones(self):
        def gain(network):
            line = f"--coll allreduce --bytes 4M --nodes 64 --bandwidth 10Gbps {network} --algorithm"
            return self.seconds(line, "rabenseifner") / self.seconds(line, "swing")

        self.assertGreater(gain("--network torus --torus 64"), 1.1)
        thin = "--network dragonfly --switches-per-group 1 --taper 16"
        self.assertLess(gain(thin), 0.95)
        self.assertGreater(gain(f"{thin} --allocation ragged"), gain(thin) * 1.1)

    def test_a_platform_file_gives_its_hosts_in_its_own_order(self):
        for content in (PLATFORM.encode(), PLATFORM.replace("\n", "\r\n").encode("utf-8-sig"), PLATFORM.encode("utf-16")):
            line = f"--coll bcast --bytes 1000000 --algorithm linear --platform {self.write('p.xml', content)}"
            self.assert_near(self.seconds(f"{line} --nodes 2"), 1050e-6, 0.01)
        self.assert_near(self.seconds(f"{line} --hosts z,a"), 105e-6, 0.01)
        for words, cause in (("--nodes 4", "p.xml has only 3 hosts"), ("--hosts z,y", "p.xml has no host y"),
                             ("--hosts a,b", "p.xml: there is no route with any bandwidth from a to b"),
                             ("--nodes 3", "no route with any bandwidth from b to a")):
            self.assertIn(cause, self.colltool("predict", *f"{line} {words}".split(), status=1).stderr)
        for old, new, cause in (("<link id", "<lnk id", r"p\.xml:\d"), ('"1GBps"', '"0Bps"', "no route with any bandwidth"),
                                ("  <zone", "<!-- <trace> -->\n<config/><zone", r"p\.xml:5: .* remove this element"),
                                ('"50us"', '"50us" state_file="s"', r"p\.xml:6: .* remove this state_file")):
            self.write("p.xml", PLATFORM.replace(old, new))
            self.assertRegex(self.colltool("predict", *f"{line} --nodes 2".split(), status=1).stderr, cause)

    def test_hier_is_the_sum_of_its_steps_under_the_rules(self):
        def rules(choice):
            return self.write("r.yaml", f"version: 1\nrules: [{{collective: bcast, level: inter_node, component: {choice}}}]")

        call = "--coll bcast --bytes 4K"
        on_node = self.predict(f"{call} --nodes 1 --ranks-per-node 16")
        [shm] = [each for each in on_node["predictions"] if each["algorithm"] == on_node["default"]["algorithm"]]
        for algorithm in ("linear", "chain"):
            between = self.seconds(f"{call} --nodes 9 --algorithm {algorithm}")
            whole = self.seconds(f"{call} --nodes 9 --ranks-per-node 16 --algorithm simple --rules", rules(f"p2p, algorithm: {algorithm}"))
            self.assert_near(whole, between + shm["seconds"], 0.01)
        [hier] = self.predict(f"{call} --nodes 9 --ranks-per-node 16 --algorithm simple --rules", rules("native"))["predictions"]
        self.assertRegex(hier["steps"][0], "inter_node bcast: native, simulated as p2p")

    def test_a_stage_for_switches_spares_a_thin_uplink(self):
        rules = self.write("r.yaml", "version: 1\nrules: [{collective: allreduce, level: inter_node, component: p2p, algorithm: recursive_doubling}]")
        line = "--coll allreduce --bytes 256K --nodes 32 --ranks-per-node 3 --network fat-tree --taper 16 --algorithm simple"
        line += f" --rules {rules} --allocation ragged --param"
        self.assertLess(self.seconds(line, "switches=1"), 0.9 * self.seconds(line, "switches=0"))

    def test_ranking_names_the_default_and_what_it_skips(self):
        found = self.predict("--coll allreduce --bytes 8 --nodes 16 --ranks-per-node 16 --most-messages 1500")
        times = [each["seconds"] for each in found["predictions"]]
        self.assertEqual(times, sorted(times))
        self.assertEqual(found["default"]["component"], "hier")
        self.assertEqual({key: found["predictions"][0][key] for key in found["default"]}, found["default"])
        reasons = {each["algorithm"]: each["reason"] for each in found["skipped"]}
        self.assertIn("more than 1500 messages", reasons["recursive_doubling"])
        self.assertIn("may round", reasons["swing_short"])
        self.assertGreater(self.seconds("--coll allreduce --bytes 8 --nodes 4 --algorithm swing_short --exact"), 2 * LATENCY)

    def test_a_plan_that_walks_all_ranks_on_each_is_skipped_on_a_large_job(self):
        line = "--coll allreduce --bytes 8 --nodes 4096 --ranks-per-node 64 --component p2p --algorithm ring --most-messages 900000"
        self.assertRegex(self.predict(line, status=1)["skipped"][0]["reason"], "planning all ranks|more than 900000")

    def test_uneven_nodes_keep_their_alltoall_native(self):
        line = "--coll alltoall --bytes 8 --nodes 4 --ranks-per-node 8 --algorithm linear"
        self.assertEqual(self.predict(line)["default"]["algorithm"], "lanes")
        found = self.predict(f"{line} --ranks-on-last-node 3")
        self.assertEqual((found["default"]["component"], found["predictions"][0]["messages"]), ("native", 27 * 26))

    def test_faulty_planners_are_skipped_and_the_rest_are_ranked(self):
        plugins = {"COLLTOOL_PLUGIN_PATH": harness.program("faulty-planner")}
        found = self.predict("--coll bcast --bytes 64 --nodes 8 --timeout 0.3", env=plugins)
        times = {each["algorithm"]: each["seconds"] for each in found["predictions"]}
        self.assert_near(times["sound"], times["linear"], 1e-6)
        reasons = {each["algorithm"]: each["reason"] for each in found["skipped"]}
        for name, cause in (("throws", "no tree for three"), ("segfaults", "signal 11"), ("hangs", "did not return")):
            self.assertIn(cause, reasons[name])

    def test_a_sweep_writes_rules_that_are_then_the_default(self):
        rules = self.write("site.yaml", "version: 1\nrules:\n  - {collective: scan, component: native}  # ours\n")
        cluster = "--nodes 4 --ranks-per-node 3 --latency 5us"
        cells = self.predict(f"{cluster} --coll barrier,allreduce --bytes ..64K -o", rules)["cells"]
        self.predict("--nodes 5 --coll bcast --bytes 1K..2K -o", rules)
        self.colltool("rules-check", "--strict", rules)
        self.assertIn("component: native}  # ours", rules.read_text())
        self.assertNotIn("processor", rules.read_text())  # They are for the cluster, not for this machine.
        whole = [cell for cell in cells if cell["level"] == "global_communicator"]
        self.assertEqual([cell["bytes"] for cell in whole], [0, 8, 64, 512, 4 * K, 32 * K])
        for cell in whole[::2] + whole[-1:]:
            found = self.predict(f"{cluster} --coll {cell['collective']} --bytes {cell['bytes']} --rules", rules)
            self.assertEqual(found["default"], {key: cell[key] for key in found["default"]})
            self.assertLess(cell["seconds"], 1.06 * found["predictions"][0]["seconds"])
        before = rules.read_text()
        self.colltool("predict", *f"{cluster} --coll barrier --most-messages 1 -o".split(), rules, status=1)
        self.assertEqual(rules.read_text(), before)
        measured = self.write("tuned.yaml", "version: 1\norigin: {processor: Z80}\nrules: []\n")
        self.assertIn("were measured", self.colltool("predict", *cluster.split(), "-o", measured, status=1).stderr)

    def test_timeline(self):
        svg = self.folder / "t.svg"
        self.predict("--coll allreduce --bytes 64K --nodes 3 --ranks-per-node 4 --algorithm simple --svg", svg)
        picture = ElementTree.parse(svg).getroot()
        self.assertIn("rank 11", picture.itertext())
        bars = {path[0].text: path.get("d").count("M") for path in picture.iterfind("{*}path") if len(path)}
        self.assertGreaterEqual(bars["shared memory"], 12)
        self.assertGreaterEqual(bars["send"], 3)

    def test_bad_options_name_the_remedy(self):
        for words, remedy in (("--latency 5", "such as 1.5us"), ("--bandwidth 100", "such as 100Gbps"), ("--root 4", "below the 4"),
                              ("--network torus --torus 3", "spreads over 4"), ("--ranks-per-node 0", "1"),
                              ("--network torus --torus 99999x99999", "at most"), ("--overhead nan", "such as"),
                              ("--taper 2", "needs --network"), ("--allocation ragged", "needs --network"), ("--svg -", "name of a file")):
            with self.subTest(words):
                result = self.colltool("predict", *f"--coll bcast --bytes 8 --nodes 4 {words}".split(), status=2)
                self.assertIn(remedy, result.stderr)

    def test_nothing_else_needs_simgrid(self):
        for binary in (harness.COLLTOOL, *harness.BUILD.glob("lib/**/libcolltool*.so")):
            self.assertNotIn("simgrid", self.expect(["ldd", binary]).stdout)
        prefix = self.folder / "without"
        shutil.copytree(harness.BUILD / "lib", prefix / "lib", symlinks=True, ignore=shutil.ignore_patterns("simgrid.so", "mpi"))
        shutil.copytree(harness.BUILD / "share/colltool", prefix / "share/colltool")
        (prefix / "bin").mkdir()
        line = [shutil.copy(harness.COLLTOOL, prefix / "bin"), *"predict --coll barrier --nodes 2".split()]
        self.assertIn("built without SimGrid", self.expect(line, status=1).stderr)
