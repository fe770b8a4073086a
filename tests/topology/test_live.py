"""Real splits, on fake nodes and a made-up machine whose CPUs 0 and 1 lie in different packages."""

import json
import os
import re
import unittest
from pathlib import Path

import harness
import toolchain

MACHINE = "pack:2 [numa] core:1 pu:1"
TREE = Path(__file__).parent / "data" / "tree.conf"
DEVICES = TREE.with_name("devices.xml")


@unittest.skipUnless({0, 1} <= os.sched_getaffinity(0), "needs CPUs 0 and 1")
class Launched(harness.Case):
    def launch(self, cpus, words, nodes=1, variables=None, machine=MACHINE, status=0):
        """One rank for each of the bindings in `cpus`, with its entry of `variables` in its environment."""
        command = [harness.MPIEXEC]
        for rank, binding in enumerate(cpus.split(";")):
            own = {"HWLOC_SYNTHETIC" if ":" in str(machine) else "HWLOC_XMLFILE": machine}
            own.update(variables[rank] if variables else {})
            command += ["-n", 1, "env", *(f"{n}={v}" for n, v in own.items()), "taskset", "-c", binding, *words, ":"]
        result = harness.run(command[:-1], env=harness.fake_nodes(nodes) if nodes > 1 else {})
        self.assertEqual(result.returncode != 0, status != 0, result.stdout + result.stderr)
        return result

    def real(self, hint, cpus, **how):
        return json.loads(self.launch(cpus, [harness.COLLTOOL, "topo-split", "--hint", hint, "--json"], **how).stdout)


class Tool(Launched):
    def assert_equals_preview(self, real, groups, *options):
        preview = self.colltool_json("topo-split", "--hint", real["hint"], *options)
        self.assertEqual((real.pop("preview"), preview.pop("preview")), (False, True))
        self.assertEqual(real, preview)
        self.assertEqual(real["groups"], groups)

    def test_hardware_on_two_nodes(self):
        names = [{"COLLTOOL_NODE_NAME": name} for name in "aaabbb"]
        cpus = "0;1;0;1;0-1;1"
        real = self.real("numa", cpus, nodes=2, variables=names)
        self.assert_equals_preview(real, [[0, 2], [1], [3, 5]], "--input", MACHINE, "--cpus", cpus, "--hosts", "a,b")

    def test_ranks_are_shared_out_among_gpus(self):
        real = self.real("nearest:gpu", "0;1", variables=[{"COLLTOOL_NODE_NAME": "node0"}] * 2, machine=DEVICES)
        self.assert_equals_preview(real, [[0], [1]], "--input", DEVICES, "--cpus", "0;1")

    def test_nodes_with_one_name_and_one_rank_each_stay_apart(self):
        self.assertEqual(self.real("core", "0;0", nodes=2)["groups"], [[0], [1]])

    def test_switches_from_the_file_and_from_the_address(self):
        hosts = ["n01", "n03", "n02"]
        job = ["--network", TREE, "--hosts", ",".join(hosts), "--input", MACHINE, "--cpus", "0;1;0"]
        in_file = [{"COLLTOOL_NODE_NAME": host, "COLLTOOL_NETWORK_FILE": TREE} for host in hosts]
        self.assert_equals_preview(self.real("switch_level:1", "0;1;0", nodes=3, variables=in_file), [[0, 2], [1]], *job)
        in_yaml = [{**each, "COLLTOOL_NETWORK_FILE": TREE.with_name("topologies.yaml"), "COLLTOOL_NETWORK_TOPOLOGY": "racks"} for each in in_file]
        self.assertEqual(self.real("switch_level:1", "0;1;0", nodes=3, variables=in_yaml)["group_names"], ["under r1", "under r2"])
        addresses = [{"SLURM_TOPOLOGY_ADDR": "top.middle." + end} for end in ("leaf1.n01", "leaf2.n03", "leaf1.n02")]
        real = self.real("subcomm_min_size:2", "0;1;0", nodes=3, variables=addresses)
        self.assert_equals_preview(real, [[0, 1, 2]], *job)

    def test_an_address_that_the_launcher_copied_is_not_believed(self):
        copied = {"SLURM_TOPOLOGY_ADDR": "leaf1.n01", "SLURM_CONF": self.folder / "slurm.conf"}
        result = self.real("switch_level:1", "0;1", nodes=2, variables=[copied] * 2)
        self.assertEqual(result["groups"], [])
        self.assertIn("the same on several nodes", result["null"][1]["reason"])

    def test_a_missing_description_on_one_rank_ends_the_job(self):
        broken = [{}, {"HWLOC_XMLFILE": self.folder / "gone.xml"}]
        result = self.launch("0;1", [harness.COLLTOOL, "topo-split"], variables=broken, machine=DEVICES, status=1)
        self.assertRegex(result.stderr, r"HWLOC_XMLFILE: cannot read '.*gone.xml'")
        self.assertEqual(result.stdout, "")

    @unittest.skipIf(harness.IS_INTEL_MPI, "the tests run it with its pinning off")
    def test_it_starts_its_own_ranks(self):
        result = self.colltool_json("topo-split", "--hint", "hwthread", "-n", 2, "--bind-to", "hwthread")
        self.assertEqual((result["preview"], result["groups"]), (False, [[0], [1]]))


class Preloaded(Launched):
    def check(self, cpus, expected, **how):
        """`expected` has split_probe's arguments, and what it must print for each."""
        if harness.ABI != "mpich":
            missing = "network" if toolchain.mpi_has("MPI_Session_init") else "network|guided"
            expected = [row for row in expected if not re.search(missing, row[0])]
        if harness.IS_INTEL_MPI:  # These go to the host, which answers in its own way.
            expected = [row for row in expected if row[0] not in ("guided=bogus", "guided=core|guided")]
        words = [harness.COLLTOOL, "run", "--", harness.program("split_probe"), *(asked for asked, _ in expected)]
        printed = self.launch(cpus, words, **how).stdout.splitlines()
        splits = [row for row in expected if row[0] != "pin"]
        self.assertEqual(list(zip((asked for asked, _ in splits), printed)), splits)

    def test_outcomes_on_one_node(self):
        each, both, null = "0 1", "1 1", "-1 -1"
        self.check(
            "0;1",
            [
                ("pin", None),
                ("shared", both),
                ("shared=numa", each),
                ("shared=numa", each),
                ("shared=machine", both),
                ("shared=bogus", both),
                ("shared=switch_level:1", both),
                ("shared=l4cache", null),
                ("shared=gpu", null),
                ("shared=numa|shared=core", both),
                ("shared=numa|shared", both),
                ("shared=machine|undefined", "0 -1"),
                ("shared=machine", both),
                ("undefined|shared=l4cache", null),
                ("undefined|shared", "-1 1"),
                ("undefined", null),
                ("guided=Package", each),
                ("guided=hwloc://NUMANode", each),
                ("guided=machine", both),
                ("guided=mpi_shared_memory", both),
                ("undefined|guided=mpi_shared_memory", "-1 1"),
                ("guided=bogus", null),
                ("guided", null),
                ("guided=core|guided", null),
                ("unguided", each + " hwloc://Package"),
            ],
        )

    def test_a_rank_that_spans_gets_null_alone(self):
        self.check("0-1;1", [("shared=numa", "-1 1"), ("guided=core", "-1 1"), ("unguided", "-1 1")])

    def test_two_nodes(self):
        addresses = [{"SLURM_TOPOLOGY_ADDR": f"top.leaf{node}.n{node}"} for node in (1, 1, 2)]
        self.check(
            "0;1;0",
            [
                ("guided=core", "0 1 2"),
                ("unguided", "1 1 2 mpi_shared_memory"),
                ("network=switch_level:1", "1 1 2"),
                ("guided=switch_level:2", "2 2 2"),
                ("shared=switch_level:2", "1 1 2"),
            ],
            nodes=2,
            variables=addresses,
        )


@toolchain.needs_plain_build
class BesideAnotherTool(Launched):
    def probe(self, cpus, splits, *variables):
        tool = {"LD_PRELOAD": harness.program("libsplit_neighbour.so")}
        words = [harness.COLLTOOL, "run", "--", harness.program("split_probe"), *splits]
        return self.launch(cpus, words, variables=[{**tool, **own} for own in variables])

    def test_it_sees_the_splits_that_are_left_to_the_host(self):
        result = self.probe("0", ["shared", "shared=numa"], {})
        self.assertEqual(result.stderr.count("the tool saw a split"), 1)

    def test_all_ranks_go_to_the_host_if_one_has_an_unknown_value(self):
        splits = ["shared=Core", "shared=bogus|shared=numa"]
        if harness.ABI == "mpich":
            splits += ["guided=bindset", "guided=bogus", "network=torus_dimension:1"]
        result = self.probe("0;1", splits, {}, {})
        self.assertEqual(result.stderr.count("the tool saw a split"), 2 * len(splits))


class Library(Launched):
    def test_calls_and_their_explanations(self):
        missing = [{"COLLTOOL_NETWORK_FILE": "gone.conf"}, {"COLLTOOL_NETWORK_FILE": TREE}]
        words = [harness.program("split_api"), "numa", "gpu", "bogus", "switch_level:1"]
        self.assertEqual(
            self.launch("0;1", words, variables=missing).stdout.splitlines(),
            [
                "ok 1 NUMA node 1",
                "ok 0 this machine has no GPU",
                "ok 2 the whole node, since the hint 'bogus' is unknown here",
                "error 0 the split failed on another rank",
                "ok 1 the whole node",
                "error 0 colltool_comm_split: newcomm is NULL",
            ],
        )

    @toolchain.needs_plain_build
    def test_with_a_throwing_handler_in_threads_and_at_exit(self):
        words = [harness.COLLTOOL, "run", "--", harness.program("split_late")]
        self.assertEqual(
            self.launch("0", words, variables=[{"COLLTOOL_NETWORK_FILE": "gone.conf"}]).stdout.splitlines(),
            ["caught from the handler"] * 3
            + ["threads leave nothing"]
            + [f"the whole node, since the hint '{hint}' is unknown here" for hint in ("first", "last")],
        )
