"""The spawn back end. TEST_MPICH5 names the prefix of an MPICH 5, such as a conda-forge environment."""

import shutil
from pathlib import Path

import harness
from pset_case import Case, events, is_alive, lives
from toolchain import outside_prefix


class Spawn(Case):
    options = ()  # The launcher and the back end follow from the program.

    def build(self, source):
        prefix = outside_prefix("TEST_MPICH5", "mpich=5")
        program = self.folder / Path(source).stem
        folders = [prefix / "lib", harness.BUILD / "lib"]
        includes = [f"-I{prefix}/include", f"-I{harness.SOURCE}/libcore/include"]
        paths = [word for folder in folders for word in (f"-L{folder}", f"-Wl,-rpath,{folder}")]
        self.expect(["cc", harness.SOURCE / source, *includes, *paths, "-lcolltool", "-lmpi", "-o", program])
        return program

    def test_heat_is_the_same_through_many_sizes(self):
        result = self.check_heat(2, [4, 3, 6, 1, 2], self.build("apps/examples/heat/heat.c"))
        self.assertIn("back end spawn (the trial spawn works)", result.stderr)

    def test_fake_nodes_and_removal_of_rank_0(self):
        self.check_heat(2, ["2:0", 3, "1:0:1"], self.build("apps/examples/heat/heat.c"), env=harness.fake_nodes(2))

    def test_removed_processes_exit_while_the_job_goes_on(self):
        probe = self.build("tests/pset/probe.c")
        words = (probe, f"until={self.stop}", "info:note=two words")
        process = self.start("-n", 2, "--resize", "2:0,3,1:0", "--", *words)
        self.wait_until(lambda: len(events(self.output(), "end")) == 3)
        self.wait_until(lambda: sum(map(is_alive, lives(self.output()))) == 1)
        self.assertEqual(len(lives(self.output())), 4)
        self.finish(process)

    def test_unused_spares_of_a_pool_leave_the_rest_running(self):
        self.check_spares_leave_quietly(self.build("tests/pset/probe.c"))

    def test_collectives_are_served_after_a_resize(self):
        self.check_served(self.build("tests/pset/probe.c"))

    def test_spawned_processes_write_a_report_of_their_own(self):
        heat = self.build("apps/examples/heat/heat.c")
        self.check_heat(1, [2], heat, env={"COLLTOOL_REPORT_FILE": self.folder / "report.json"})
        names = sorted(file.name for file in self.folder.glob("report*"))
        self.assertRegex(" ".join(names), r"^report\.json report\.spawned-\w+\.json$")

    def test_failed_grow_leaves_the_job_running(self):
        probe = self.build("tests/pset/probe.c")
        process = self.start("-n", 1, "--max", 2, "--", probe, f"until={self.stop}")
        self.wait_for("started")
        shutil.move(probe, self.folder / "moved")
        self.pset_run("resize", "probe", 2)
        self.wait_for("1 -> 2 failed, so it stays at 1: cannot use")
        shutil.move(self.folder / "moved", probe)
        self.pset_run("resize", "probe", 2)
        self.wait_for("joined 1/2")
        self.finish(process)

    def test_failing_callback_cancels_the_expansion(self):
        words = (self.build("tests/pset/probe.c"), "calls=2", "own=1", "fail=exp_send")
        output = self.pset_run(*self.options, "-n", 1, "--resize", 2, "--", *words).stdout
        self.assertEqual(events(output, ("cancelled", "error")), ["cancelled", "error other on 0"])

    def test_a_session_may_come_first(self):
        probe = self.build("tests/pset/probe.c")
        for owner in ((), ("own=1",), ("own=if_needed",)):
            output = self.pset_run("-n", 1, "--resize", "2,2:0", "--", probe, "calls=2", "session=1", *owner).stdout
            self.assertEqual(events(output, "exp_recv"), ["exp_recv 1/2 +1 -0 me", "exp_recv 1/2 +1 -1 me"])

    def test_variables_of_any_name_reach_a_spawned_process(self):
        words = ("-n", 1, "--resize", 2, "--", self.build("tests/pset/probe.c"), "calls=1", "variable=a.b-c")
        self.assertEqual(events(self.pset_run(*words, env={"a.b-c": "kept"}).stdout, "variable"), ["variable kept"] * 2)

    def test_a_hundred_resizes_leak_nothing(self):
        self.check_no_leak(100, self.build("tests/pset/probe.c"))
