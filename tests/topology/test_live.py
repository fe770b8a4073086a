"""Real splits, on fake nodes and a made-up machine whose CPUs 0 and 1 lie in different packages."""

import json
import os
import unittest
from pathlib import Path

import harness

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

    def test_it_starts_its_own_ranks(self):
        result = self.colltool_json("topo-split", "--hint", "hwthread", "-n", 2, "--bind-to", "hwthread")
        self.assertEqual((result["preview"], result["groups"]), (False, [[0], [1]]))
