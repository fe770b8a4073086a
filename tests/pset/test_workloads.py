"""Policies, pictures and Slurm allocations, with a launcher that only notes its arguments."""

import re
import shutil
from xml.etree import ElementTree

import harness
import toolchain
from pset_case import PROBE, Case

SVG = "{http://www.w3.org/2000/svg}"
# It ends only when a launch has had the word after `until`.
LAUNCHER = """#!/bin/sh
log=${0%/*}/launches
echo "$*" >>"$log"
case $* in *" until "*) for last; do :; done; until grep -q "name-$last" "$log"; do sleep 0.02; done ;; esac
"""
IDLE_POLICY = """#include <colltool/plugin.h>
static void decide(colltool_policy_round* round) {}
static const colltool_policy policy = {sizeof policy, "idle", NULL, 0, decide};
static const colltool_policy* const policies[] = {&policy, NULL};
static const colltool_plugin plugin = {sizeof plugin, COLLTOOL_PLUGIN_ABI, "idle", .policies = policies};
const colltool_plugin* colltool_plugin_v1(void) { return &plugin; }
"""


class Mocked(Case):
    def setUp(self):
        super().setUp()
        self.launcher = self.write("mpiexec", LAUNCHER)
        self.launcher.chmod(0o755)

    def run_mocked(self, *words, **more):
        self.write("launches", "")
        return self.pset_run(*self.options, "--launcher", self.launcher, "--listen", "127.0.0.1", *words, **more)

    def launches(self):
        """The launcher's own arguments in each."""
        return sorted(line.split(f" {harness.COLLTOOL}")[0] for line in (self.folder / "launches").read_text().splitlines())

    def starts(self, *words, **more):
        return re.findall(r"(\w+): starts", self.run_mocked(*words, **more).stderr)


class Policies(Mocked):
    def build(self, source):
        include = f"-I{harness.SOURCE}/libcore/include"
        self.expect([toolchain.CC, "-shared", "-fPIC", "-Wall", "-Werror", include, source, "-o", self.folder / "policy.so"])
        self.env["COLLTOOL_PLUGIN_PATH"] = self.folder

    def test_the_bundled_ones_are_plugins(self):
        found = {entry["name"]: entry["file"] for entry in self.colltool_json("plugins")["policies"]}
        self.assertEqual(found, dict.fromkeys(("gain", "first-fit", "backfill"), f"{harness.BUILD}/lib/colltool/plugins/pset.so"))
        self.assertRegex(self.colltool("plugins").stdout, r"scheduling policy .*\n(.*\n)*backfill ")

    def test_the_shipped_queue_is_backfilled(self):
        queue = harness.SOURCE / "share/jobs/queue.yaml"
        self.assertEqual(self.starts("--jobs", queue), ["first", "short", "wide", "long"])
        self.assertEqual(self.starts("--jobs", queue, "--policy", "first-fit")[:2], ["first", "long"])

    def test_the_option_gives_an_estimate_to_jobs_that_have_none(self):
        jobs = self.write("jobs.yaml", "slots: 2\njobs:\n- {command: echo, estimate: 900}\n- {command: echo, ranks: 2}\n- command: echo")
        self.assertIn("job3: waits: it has no estimate, and so might delay job2", self.run_mocked("--jobs", jobs, "--policy", "backfill").stderr)
        self.assertEqual(self.starts("--jobs", jobs, "--policy", "backfill", "--estimate", 60), ["job1", "job3", "job2"])

    def test_the_example_plugin(self):
        self.build(harness.SOURCE / "plugins/example/shortest_first.c")
        jobs = self.write("jobs.yaml", "slots: 1\njobs:\n- command: echo\n- {command: echo, estimate: 9}\n- {command: echo, estimate: 2}")
        self.assertEqual(self.starts("--jobs", jobs, "--policy", "shortest-first"), ["job3", "job2", "job1"])

    def test_one_that_starts_nothing_ends_the_run(self):
        self.build(self.write("idle.c", IDLE_POLICY))
        jobs = self.write("jobs.yaml", "slots: 1\npolicy: idle\njobs:\n- command: echo")
        self.assertIn("never starts: the policy idle leaves it waiting", self.run_mocked("--jobs", jobs, status=1).stderr)


class Pictures(Mocked):
    def lanes(self):
        """By name: what each part of the lane says when the pointer is on it, without the times."""
        lanes = ElementTree.parse(self.folder / "run.svg").findall(f"{SVG}g")
        return {lane.find(f".//{SVG}tspan").text: [tip.text.split(" from")[0] for tip in lane.iter(f"{SVG}title")] for lane in lanes}

    def test_a_job_is_drawn_at_each_of_its_sizes(self):
        self.pset_run(*self.options, "-n", 1, "--resize", "2,2,1", "--svg", self.folder / "run.svg", "--", PROBE, "calls=3")
        self.assertEqual(self.lanes(), {"pset_probe": ["waits", "1 rank", "2 ranks", "1 rank"]})
        bars = ElementTree.parse(self.folder / "run.svg").findall(f"{SVG}g/{SVG}rect")
        (x1, width1, height1), (x2, _, height2), _ = [[float(bar.get(key)) for key in ("x", "width", "height")] for bar in bars]
        self.assertAlmostEqual(x1 + width1, x2, delta=0.02)
        self.assertEqual(2 * height1, height2)

    def test_names_stay_text(self):
        name = """</text><script>alert("{0}")</script> &amp; é"""
        jobs = self.write("jobs.yaml", f"slots: 3\njobs:\n- {{name: '{name}', command: echo, ranks: 3}}\n- {{command: echo, ranks: 2}}")
        self.run_mocked("--jobs", jobs, "--svg", self.folder / "run.svg")
        self.assertEqual(self.lanes(), {"All jobs": ["3 ranks", "2 ranks"], name: ["waits", "3 ranks"], "job2": ["waits", "2 ranks"]})


class Slurm(Mocked):
    def setUp(self):
        super().setUp()
        self.env |= {"SLURM_JOB_NODELIST": "n[08-10].invalid", "SLURM_TASKS_PER_NODE": "4(x2),2"}

    def test_a_job_may_grow_over_the_whole_allocation(self):
        log = self.run_mocked("-n", 2, "--", "true").stderr
        self.assertIn("the Slurm allocation has 10 slots on 3 hosts", log)
        self.assertIn("ranks 2, max 10, spares 8", log)
        self.assertEqual(self.launches(), ["-n 10 -hosts n08.invalid:4,n09.invalid:4,n10.invalid:2"])

    def test_each_launcher_is_told_in_its_own_way(self):
        for name, words in (("mpiexec.openmpi", r"-n 5 (-x \w+ )+--host n08.invalid:4,n09.invalid:4,n10.invalid:2"), ("srun", "-n 5")):
            self.launcher = shutil.copy(self.launcher, self.folder / name)
            self.run_mocked("-n", 2, "--max", 5, "--", "true")
            self.assertRegex(self.launches()[0], f"^{words}$")

    def test_jobs_share_its_slots_and_get_different_hosts(self):
        lines = [f"- {{command: [echo, name-{name}, until, c], ranks: {ranks}}}" for name, ranks in (("a", 3), ("b", 4), ("c", 3))]
        self.run_mocked("--jobs", self.write("jobs.yaml", "\n".join(["jobs:", *lines])))
        self.assertEqual([launch.replace(".invalid", "") for launch in self.launches()], ["-n 3 -hosts n08:4,n09:4,n10:2", "-n 3 -hosts n10:2,n08:4,n09:4", "-n 4 -hosts n09:4,n10:2,n08:4"])

    def test_the_users_own_hosts_win(self):
        self.assertNotIn("Slurm", self.run_mocked("-n", 1, "--max", 1, "--launcher-args=-hosts localhost", "--", "true").stderr)
        self.assertEqual(self.launches(), ["-n 1 -hosts localhost"])
        for words, env in ((["--launcher-args=-hosts\tlocalhost"], {}), ([], {"I_MPI_HYDRA_HOST_FILE": self.write("hosts", "localhost")})):
            self.assertNotIn("Slurm", self.run_mocked("-n", 1, "--max", 1, *words, "--", "true", env=env).stderr)

    def test_the_users_arguments_may_spread_a_job_over_all_hosts(self):
        self.run_mocked("-n", 3, "--max", 3, "--launcher-args=-ppn 1 -genv X 'a -f b'", "--", "true")
        self.assertRegex(self.launches()[0], r"^-n 3 -ppn 1 .* -hosts n08.invalid:4,n09.invalid:4,n10.invalid:2$")

    def test_within_a_job_step_the_processors_count(self):
        step = {"SLURM_TASKS_PER_NODE": "1", "SLURM_JOB_CPUS_PER_NODE": "8,4(x2)", "SLURM_CPUS_PER_TASK": "4"}
        self.run_mocked("-n", 1, "--", "true", env=step)
        self.assertEqual(self.launches(), ["-n 4 -hosts n08.invalid:2,n09.invalid:1,n10.invalid:1"])

    def test_a_bad_variable_is_named(self):
        for name, value, cause in (
            ("SLURM_JOB_NODELIST", "n[1-", "has no ']'"),
            ("SLURM_TASKS_PER_NODE", "4(x", "is not of the form"),
            ("SLURM_TASKS_PER_NODE", "4(x9223372036854775807)", "does not fit the allocation's 3 hosts"),
        ):
            message = self.run_mocked("-n", 1, "--", "true", env={name: value}, status=1).stderr
            self.assertRegex(message, f"{name}: .*{re.escape(cause)}.*--launcher-args")
