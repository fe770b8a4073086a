"""topo-split --propose: the binding, and what real launchers make of its options."""

import os
import shlex
import shutil
import unittest

import harness

DEVICES = harness.SOURCE / "tests" / "topology" / "data" / "devices.xml"
PUBLIC = harness.outside_data("topologies")
SETS = 'cpuset="{0}" complete_cpuset="{0}" nodeset="0x1" complete_nodeset="0x1"'
SHOW = 'echo "$PMI_RANK$OMPI_COMM_WORLD_RANK $(grep Cpus_allowed_list /proc/self/status | cut -f2) {}"'


def cpus_in(text):
    return {cpu for part in text.split(",") for cpu in range(int(part.split("-")[0]), int(part.split("-")[-1]) + 1)}


def device(bus, kind, name, os_type, infos=""):
    return (
        f'<object type="PCIDev" pci_busid="0000:{bus}:00.0" pci_type="{kind}:0001] [0000:0000] 00">'
        f'<object type="OSDev" name="{name}" osdev_type="{os_type}">{infos}</object></object>'
    )


def gpu(bus, number):
    return device(bus, "0302 [10de", f"nvml{number}", 1)


def card(bus, name, *states):
    ports = "".join(f'<info name="Port{port}State" value="{state}"/>' for port, state in enumerate(states, 1))
    return device(bus, "0207 [15b3", name, 3, ports)


def switch(*devices):
    return f'<object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-ff]">{"".join(devices)}</object>'


def machine_xml(*packages):
    """Each package is a list of CPU numbers, a core each, and its devices."""
    text = ""
    for cpus, devices in packages:
        text += f'<object type="Package" {SETS.format(hex(sum(1 << cpu for cpu in cpus)))}>'
        for cpu in cpus:
            sets = SETS.format(hex(1 << cpu))
            text += f'<object type="Core" os_index="{cpu}" {sets}><object type="PU" os_index="{cpu}" {sets}/></object>'
        text += devices + "</object>"
    sets = SETS.format(hex(sum(1 << cpu for cpus, _ in packages for cpu in cpus)))
    return (
        f'<?xml version="1.0"?>\n<topology version="2.0"><object type="Machine" {sets}>'
        f'<object type="NUMANode" os_index="0" {sets}/>{text}</object></topology>'
    )


class Proposals(harness.Case):
    def propose(self, machine, *options):
        return self.colltool_json("topo-split", "--propose", "--input", machine, *options)

    def table(self, machine, *options):
        ranks = self.propose(machine, *options)["ranks"]
        return " ".join("/".join([r["cpus"], *(r[key]["name"] for key in ("gpu", "nic") if r[key])]) for r in ranks)


class Binding(Proposals):
    def test_cores_are_spread_and_a_rank_spans_no_more_than_it_must(self):
        machine = "pack:2 [numa] l3:2 core:3 pu:1"
        for options, cpus in [
            ("", " ".join(map(str, range(12)))),
            ("--ranks 1", "0-11"),
            ("--ranks 4 --threads 1", "0 3 6 9"),
            ("--ranks 4 --threads 2", "0-1 3-4 6-7 9-10"),
            ("--ranks 3", "0-2 3-5 6-8"),
            ("--threads 4", "0-3 6-9"),
            ("--ranks 3 --threads 4", "0-3 4-5,10-11 6-9"),
        ]:
            self.assertEqual(self.table(machine, *options.split()), cpus, options)

    def test_hardware_threads_are_shared_only_if_they_must_be(self):
        self.assertEqual(self.table("core:2 pu:2", "--ranks", 2), "0-1 2-3")
        proposal = self.propose("core:2 pu:2", "--ranks", 4)
        self.assertEqual([rank["cpus"] for rank in proposal["ranks"]], ["0", "1", "2", "3"])
        self.assertEqual(proposal["notes"], ["4 threads share 2 cores"])
        self.assertIn("--oversubscribe", proposal["options"]["openmpi"])

    def test_efficiency_cores_come_last(self):
        kinds = '<cpukind cpuset="0x3" forced_efficiency="0"/><cpukind cpuset="0xc" forced_efficiency="1"/></topology>'
        machine = self.write("m.xml", machine_xml(([0, 1, 2, 3], "")).replace("</topology>", kinds))
        self.assertEqual(self.table(machine, "--ranks", 2, "--threads", 1), "2 3")
        self.assertEqual(self.propose(machine)["notes"], ["the CPUs 0-1 are slower than the others"])

    def test_a_rank_sits_by_its_gpu_and_gets_the_card_on_its_switch(self):
        first = switch(gpu("81", 2), card("84", "mlx5_3", 4)) + switch(gpu("82", 3), card("83", "mlx5_2", 1, 4))
        second = switch(gpu("01", 0), gpu("02", 1), card("03", "mlx5_0", 4), card("04", "mlx5_1", 1))
        machine = self.write("m.xml", machine_xml(([0, 2, 4, 6], first), ([1, 3, 5, 7], second)))
        self.assertEqual(self.table(machine), "0,2/nvml2/mlx5_3 4,6/nvml3/mlx5_2 1,3/nvml0/mlx5_0 5,7/nvml1/mlx5_0")
        self.assertEqual(self.table(machine, "--ranks", 2), "0,2,4,6/nvml2/mlx5_3 1,3,5,7/nvml0/mlx5_0")
        self.assertEqual(
            self.table(machine, "--ranks", 8, "--nics", "none"),
            "0/nvml2 2/nvml2 4/nvml3 6/nvml3 1/nvml0 3/nvml0 5/nvml1 7/nvml1",
        )
        self.assertEqual(
            self.table(machine, "--ranks", 4, "--threads", 1, "--gpus", "none"), "0/mlx5_2 2/mlx5_3 1/mlx5_0 3/mlx5_0"
        )
        proposal = self.propose(machine)
        self.assertEqual(
            proposal["ranks"][1]["environment"],
            {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "CUDA_VISIBLE_DEVICES": "3", "UCX_NET_DEVICES": "mlx5_2:2"},
        )
        self.assertEqual(proposal["notes"], ["left out unless --nics names them: mlx5_1"])

    def test_devices_of_several_makes(self):
        self.assertEqual(self.table(DEVICES), "0-1/nvml0/mlx5_0 2-3/gpu2/mlx5_0")
        (rank,) = self.propose(DEVICES, "--gpus", "41:00.0", "--nics", "hsi0")["ranks"]
        self.assertEqual(rank["cpus"], "4-5")
        self.assertEqual(rank["environment"], {"ROCR_VISIBLE_DEVICES": "0", "HFI_UNIT": "0", "FI_OPX_HFI_SELECT": "0"})
        crowded = self.propose(DEVICES, "--ranks", 3, "--threads", 2)
        self.assertIn("3 ranks cannot share 2 GPUs evenly", crowded["notes"])
        self.assertIn("the GPU is on another NUMA node than some cores of rank 2", crowded["notes"])

    def test_the_text_has_the_same_options(self):
        text = self.colltool("topo-split", "--propose", "--input", DEVICES).stdout
        self.assertRegex(text, r"2 ranks of 2 threads on each node\n(.|\n)*1 +2-3 +gpu2 at 0000:c2:00.0 +mlx5_0 at 0000:04")
        lines = [shlex.split(line)[1:-1] for line in text.splitlines() if line.endswith(" PROGRAM")]
        self.assertEqual(lines, list(self.propose(DEVICES)["options"].values()))

    def test_bad_input(self):
        for words, status, message in [
            ("--propose --ranks 9", 1, "would have 9 threads, and it has 8 cores"),
            ("--propose --ranks 2 --threads 5", 1, "lower --ranks or --threads"),
            ("--propose --gpus cuda7", 1, "--gpus: the machine has no such device 'cuda7'; it has "),
            ("--propose --nics cuda0", 1, "--nics: the machine has no such device"),
            ("--propose --hint numa", 2, "excludes"),
            ("--propose -n 2", 2, "--ranks"),
            ("--threads 2", 2, "need --propose"),
        ]:
            self.assertIn(message, self.colltool("topo-split", "--input", DEVICES, *words.split(), status=status).stderr)

    @unittest.skipUnless(PUBLIC, "set TEST_DATA")
    def test_public_machines(self):
        for machine in PUBLIC.glob("*.xml"):
            cores = [cpus_in(rank["cpus"]) for rank in self.colltool_json("topo-split", "--input", machine)["ranks"]]
            for options in ([], ["--ranks", 1], ["--ranks", 7], ["--threads", 3], ["--ranks", len(cores)]):
                with self.subTest(machine=machine.name, options=options):
                    proposal = self.propose(machine, *options)
                    sets = [cpus_in(rank["cpus"]) for rank in proposal["ranks"]]
                    self.assertEqual(len(set().union(*sets)), sum(map(len, sets)))
                    self.assertEqual({sum(core <= cpus for core in cores) for cpus in sets}, {proposal["threads"]})
                    gpus = [rank["gpu"]["name"] for rank in proposal["ranks"] if rank["gpu"]]
                    loads = [gpus.count(name) for name in gpus] or [0]
                    self.assertLessEqual(max(loads) - min(loads), 1)


@unittest.skipUnless({0, 1} <= os.sched_getaffinity(0), "needs the CPUs 0 and 1")
class Launchers(Proposals):
    VARIABLES = "$OMP_NUM_THREADS $CUDA_VISIBLE_DEVICES $UCX_NET_DEVICES"
    ODD_NAME = "it's $(a) card"

    def with_two_gpus(self, *options):
        packages = ([0], gpu("81", 1) + card("82", self.ODD_NAME)), ([1], gpu("01", 0) + card("02", "mlx5_0"))
        return self.propose(self.write("m.xml", machine_xml(*packages)), *options)

    def check(self, key, launcher):
        if not shutil.which(launcher):
            self.skipTest(f"needs {launcher}")

        def launched(proposal):
            words = [launcher, *proposal["options"][key], "sh", "-c", SHOW.format(self.VARIABLES)]
            return sorted(line.strip() for line in self.expect(words, timeout=60).stdout.splitlines())

        self.assertEqual(launched(self.with_two_gpus()), [f"0 0 1 1 {self.ODD_NAME}:1", "1 1 1 0 mlx5_0:1"])
        self.assertEqual(launched(self.with_two_gpus("--gpus", "nvml0")), ["0 1 1 0 mlx5_0:1"])
        here = self.colltool_json("topo-split", "--propose", "--gpus", "none", "--nics", "none", "--ranks", 1)
        self.assertEqual(launched(here), [f"0 {here['ranks'][0]['cpus']} {here['threads']}"])

    def test_mpich(self):
        self.check("mpich", "mpiexec.mpich")

    def test_open_mpi(self):
        self.check("openmpi", "mpiexec.openmpi")
        words = self.propose("pack:2 core:4 pu:2", "--ranks", 4, "--threads", 1)["options"]["openmpi"]
        self.assertEqual(words[:2], ["--map-by", "ppr:2:socket:PE=1"])

    def test_srun(self):
        tasks, masks, *wrapper = self.with_two_gpus()["options"]["srun"]
        self.assertEqual((tasks, masks), ("--ntasks-per-node=2", "--cpu-bind=mask_cpu:0x1,0x2"))
        result = self.expect([*wrapper, "sh", "-c", f"echo {self.VARIABLES}"], env={"SLURM_LOCALID": 1})
        self.assertEqual(result.stdout, "1 0 mlx5_0:1\n")
        wide = self.propose("pack:2 core:20 pu:2", "--ranks", 2)["options"]["srun"][1]
        self.assertEqual(wide, f"--cpu-bind=mask_cpu:{2**40 - 1:#x},{2**80 - 2**40:#x}")
