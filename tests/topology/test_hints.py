"""What each hint means, by previews."""

import re
import unittest
from pathlib import Path

import harness

DATA = Path(__file__).parent / "data"
REAL = harness.outside_data("topologies")


class Previews(harness.Case):
    def split(self, hint, *options, **how):
        return self.colltool_json("topo-split", "--hint", hint, *options, **how)

    def check(self, options, expected):
        """`expected` maps hints, separated by blanks, to their groups; all other ranks must get null."""
        for hints, groups in expected.items():
            for hint in hints.split():
                with self.subTest(options=options, hint=hint):
                    result = self.split(hint, *options)
                    self.assertEqual(result["groups"], groups)
                    rest = set(range(len(result["ranks"]))) - set(sum(groups, []))
                    self.assertEqual([entry["rank"] for entry in result["null"]], sorted(rest))
                    self.assertTrue(all(entry["reason"] for entry in result["null"]))


class Devices(Previews):
    # Package 0 (CPUs 0-3) has a management chip, eno1, ib0 and two GPUs, one of them with no driver.
    # Package 1 has Omni-Path, Ethernet with RDMA, and on CPUs 4-5 the GPU with the lowest bus id.
    # Neither usb0, a management link, nor renderD129, a partition that hangs from no bus, has a number.
    MACHINE = ["--input", DATA / "devices.xml"]

    def test_ids(self):
        self.check(
            [*self.MACHINE, "--cpus", "0;2-3;4;6;3-4"],
            {
                "gpu0 renderD128 pci:0000:41:00.0 pci:41:00.0": [[2]],
                "gpu1 gpu2 cuda0 nvml0 opencl0d0 gpucuda0 pci:00000000:C1:00.0 card0": [[0, 1]],
                "gpu": [[0, 1, 2]],
                "ib ib0 mlx5_0 en0 eno1 os:eno1 os:usb0": [[0, 1]],
                "hfi hfi0 hfi1_0 en1 enp22s0f0 mlx5_1 pci:0001:05:00.0": [[2, 3]],
                "en": [[0, 1, 2, 3]],
                "gpu3 gpucard0 ib1 cuda1 enbogus hfi1_1 pci:0000:05:00.0 pci:junk pci: os:none": [],
            },
        )

    def test_nearest(self):
        result = self.split("nearest:gpu", *self.MACHINE, "--cpus", "0;1;2;3;4;7;3-4;0-7")
        self.assertEqual(result["groups"], [[0, 1], [2, 3], [4, 5]])
        self.assertEqual([name.split()[0] for name in result["group_names"]], ["gpu1", "gpu2", "gpu0"])
        self.check([*self.MACHINE, "--cpus", "0-3", "--ranks", 4, "--hosts", "a,b"], {"nearest:gpu": [[0], [1], [2], [3]]})
        self.check([*self.MACHINE, "--cpus", "0;7"], {"nearest:ib": [[0, 1]], "nearest:en": [[0], [1]]})

    def test_an_accelerator_of_amd_is_a_gpu_without_its_driver(self):
        text = (DATA / "devices.xml").read_text().replace('c2:00.0" pci_type="0302 [10de', 'c2:00.0" pci_type="1200 [1002')
        self.check(["--input", self.write("m.xml", text), "--cpus", "0;4"], {"gpu2": [[0]]})

    def test_only_a_binding_at_fault_is_called_unbound(self):
        for hint, is_at_fault in [("gpu0", True), ("nearest:gpu", True), ("cpukind", True), ("gpu7", False)]:
            (refusal,) = self.split(hint, *self.MACHINE, "--cpus", "0-7")["null"]
            self.assertEqual("unbound" in refusal["reason"], is_at_fault, hint)

    def test_absent_hardware(self):
        self.check(["--input", "core:2 pu:1"], {"gpu nearest:gpu ib hfi en l3cache die cpukind": []})

    def test_kinds_of_cpu(self):
        self.check(
            [*self.MACHINE, "--cpus", "0;5;6;7;5-6"],
            {"cpukind": [[0, 1], [2, 3]], "cpukind:performance": [[0, 1]], "cpukind:efficiency": [[2, 3]]},
        )

    def test_kinds_that_hwloc_cannot_rank_have_no_role(self):
        machine = self.write("m.xml", re.sub(' forced_efficiency="."', "", (DATA / "devices.xml").read_text()))
        self.check(["--input", machine, "--cpus", "0;7"], {"cpukind": [[0], [1]], "cpukind:performance cpukind:efficiency": []})

    def test_every_listed_hint_gives_a_group(self):
        listed = self.colltool_json("topo-split", "--list", *self.MACHINE)["hints"]
        devices = {entry["hint"]: entry["cpus"] for entry in listed if entry["hint"][-1].isdigit()}
        near = {"gpu0": "4-5", "hfi0": "4-7", "en1": "4-7", **dict.fromkeys(["gpu1", "gpu2", "ib0", "en0"], "0-3")}
        self.assertEqual(devices, near)
        self.assertNotIn("l2cache", [entry["hint"] for entry in listed])
        for entry in listed:
            result = self.colltool("topo-split", "--hint", entry["hint"], *self.MACHINE)
            self.assertEqual(result.stderr, "")
            self.assertIn("group 0:", result.stdout)


class Network(Previews):
    JOB = ["--network", DATA / "tree.conf", "--input", "core:1 pu:1"]

    def test_switch_levels(self):
        self.check(
            [*self.JOB, "--hosts", "n[01-07]"],
            {
                "switch_level:0": [[rank] for rank in range(7)],
                "switch_level:1": [[0, 1], [2, 3], [4, 5]],
                "switch_level:2": [[0, 1, 2, 3], [4, 5]],
                "switch_level:3": [[0, 1, 2, 3, 4, 5]],
                "switch_level:4": [],
            },
        )

    def test_minimum_size_follows_the_network_and_keeps_nodes_whole(self):
        self.check(
            [*self.JOB, "--hosts", "n01,n03,n02,n04,n05", "--ranks", 10, "--bind-to", "none"],
            {
                "subcomm_min_size:3 subcomm_min_size:4": [[0, 1, 8, 9], [2, 3, 4, 5, 6, 7]],
                "subcomm_min_size:6 subcomm_min_size:10": [list(range(10))],
                "subcomm_min_size:0 subcomm_min_size:11": [],
            },
        )

    def test_address_from_the_environment(self):
        slurm = {"SLURM_TOPOLOGY_ADDR": "top.leaf.n1", "SLURM_TOPOLOGY_ADDR_PATTERN": "switch.switch.node"}
        result = self.split("switch_level:2", "--ranks", 1, env=slurm)
        self.assertEqual((result["group_names"], result["ranks"][0]["node"]), (["under top"], "n1"))

    def test_slurms_own_file_is_found(self):
        self.write("topology.conf", "BlockName=b Nodes=n[1-2]\n")
        slurm = {"SLURM_CONF": self.folder / "slurm.conf"}
        self.assertEqual(self.split("switch_level:1", "--hosts", "n[1-2]", "--ranks", 2, env=slurm)["groups"], [[0, 1]])
        self.write("topology.yaml", "- topology: t\n  flat: true\n")  # Slurm then ignores the other.
        result = self.split("switch_level:1", "--hosts", "n[1-2]", "--ranks", 2, env=slurm)
        self.assertRegex(result["null"][1]["reason"], "'t' in .*topology.yaml is of the kind flat")

    def test_topology_yaml_has_trees_and_blocks(self):
        file = harness.SOURCE / "tests/topology/data/topologies.yaml"
        self.write("topology.yaml", file.read_text())
        slurm = {"SLURM_CONF": self.folder / "slurm.conf"}
        job = ["--ranks", 6, "--input", "pu:1"]
        tree = self.split("switch_level:1", *job, "--hosts", "n[01-06]", env=slurm)
        self.assertEqual((tree["groups"], tree["group_names"]), ([[0, 1, 2], [3, 4, 5]], ["under leaf1", "under leaf2"]))
        self.assertEqual(self.split("switch_level:1", *job, "--network", file), tree)
        blocks = self.split("switch_level:2", *job, "--topology", "racks", env=slurm)
        self.assertEqual(blocks["groups"], [[0, 1, 2, 3], [4, 5]])
        # A topology that is asked for goes before the one that srun tells of.
        slurm |= {"SLURM_TOPOLOGY_ADDR": "leaf1.n01", "COLLTOOL_NETWORK_TOPOLOGY": "racks", "COLLTOOL_NODE_NAME": "n01"}
        self.assertEqual(self.split("switch_level:1", "--ranks", 1, env=slurm)["group_names"], ["under r1"])

    def test_the_list_outlives_a_fault_in_slurms_own_file(self):
        ring = self.write("topology.conf", "RingName=r Nodes=n[1-2]\n")
        result = self.colltool("topo-split", "--list", env={"SLURM_CONF": self.folder / "slurm.conf"})
        self.assertIn("hwthread", result.stdout)
        self.assertRegex(result.stderr, "warning: .*topology.conf:1: rings are not supported")
        self.colltool("topo-split", "--list", "--network", ring, status=1)
        self.assertIn("switch_level:3", self.colltool("topo-split", "--list", *self.JOB).stdout)


class ReportedUpstream(Previews):
    """Faults that users reported against MPICH and Open MPI."""

    def test_a_machine_with_one_package_gives_one_group_in_every_spelling(self):
        hints = "package socket hwloc://Package numa numanode hwloc://NUMANode"
        self.check(["--input", "pack:1 core:2 pu:1"], {hints: [[0, 1]]})

    def test_ranks_that_straddle_caches_get_null(self):
        self.check(["--input", "l3:3 core:8 pu:1", "--bind-to", "core:3"], {"l3cache": [[0, 1], [3, 4], [6, 7]]})

    def test_unbound_ranks_are_told_so(self):
        result = self.split("l3cache", "--input", "l3:3 core:8 pu:1", "--bind-to", "none", "--ranks", 17)
        self.assertEqual((result["groups"], len(result["null"])), ([], 17))
        self.assertIn("unbound", result["null"][16]["reason"])
        self.assertIn("--bind-to l3cache", result["null"][16]["remedy"])

    def test_numa_nodes_outside_the_levels_of_the_tree(self):
        self.check(["--input", "pack:2 [numa] [numa] core:2 pu:1"], {"numa": [[0, 1], [2, 3]]})

    def test_no_group_is_below_the_minimum_size(self):
        for size in (2, 5, 7, 12, 17):
            groups = self.split(f"subcomm_min_size:{size}", *Network.JOB, "--ranks", 17)["groups"]
            self.assertGreaterEqual(min(map(len, groups)), size)
            self.assertEqual(sorted(sum(groups, [])), list(range(17)))


@unittest.skipUnless(REAL, "needs TEST_DATA")
class RealMachines(Previews):
    def on(self, name, cpus, expected):
        self.check(["--input", next(REAL.glob(name + "*.xml")), "--cpus", cpus], expected)

    def test_cases_that_mpich_gets_wrong(self):
        pairs = [[0, 1], [2, 3]]
        self.on("westmere", "0;2;1;3;0-1;0-23", {"numa package": pairs, "ib0 ib eth0 pci:0000:05:00.0": [[0, 1]]})
        self.on("power9", "8;12;96;100", {"gpu ib": [[0, 1, 2, 3]], "gpu0 gpu1": [[0, 1]], "gpu2 gpu3": [[2, 3]]})
        self.on("broadwell", "0;1;18;19", {"hfi hfi1_0": [[2, 3]], "eno1": [[0, 1]], "enbogus": []})
        self.on("knl", "0;1;20;40", {"numa group": [[0, 1], [2], [3]]})
        self.on("bulldozer", "0;1;2;3", {"l1icache": pairs})
        text = (REAL / "broadwell-omnipath.xml").read_text().replace('type="NUMANode" os', 'type="NUMANode" subtype="DRAM" os')
        self.assertIn("DRAM", text)
        self.check(["--input", self.write("dram.xml", text), "--cpus", "0;1;18;19"], {"numa": pairs})

    def test_each_gpu_counts_once(self):
        counts = {"cascadelake-8gpu": 8, "epyc": 8, "power9": 4, "westmere": 3, "arm": 2, "knl": 0, "broadwell": 0}
        for name, count in counts.items():
            listed = self.colltool_json("topo-split", "--list", "--input", next(REAL.glob(name + "*.xml")))["hints"]
            self.assertEqual(sum(entry["meaning"].startswith("GPU ") for entry in listed), count, name)

    def test_a_real_topology_conf(self):
        options = ["--network", REAL / "tara-tree.conf", "--ranks", 10]
        self.check(options, {"switch_level:1": [[0, 1, 2, 3], [4, 5], [6, 7], [8, 9]], "switch_level:2": [list(range(10))]})
