"""pset-run as a wrapper of the launcher, and its control channel."""

import os
import pty
import re
import select
import signal
import socket
from pathlib import Path

import harness
import toolchain
from pset_case import PROBE, PSET_RUN, Case, events, is_alive, lives


def sockets_of(process):
    """The lines of /proc/net tables that are this process's sockets, by table."""
    targets = [os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
    inodes = {target[8:-1] for target in targets if target.startswith("socket:[")}
    tables = {name: Path("/proc/net", name) for name in ("unix", "tcp", "tcp6")}
    return {
        name: [line for line in table.read_text().splitlines() if inodes & set(line.split()[6:])]
        for name, table in tables.items()
        if table.exists()
    }


def control_socket(process):
    return next(line.split("@")[1] for line in sockets_of(process)["unix"] if "@" in line)


def answer(family, address, request):
    with socket.socket(family) as connection:
        connection.settimeout(60)
        connection.connect(address)
        try:
            connection.sendall(request)
            return connection.recv(4096)
        except ConnectionError:
            return b"refused"


class Wrapping(Case):
    def failing(self, *words):
        result = harness.run([PSET_RUN, *self.options, *words], env=self.env)
        self.assertNotEqual(result.returncode, 0, result.stderr)
        return result

    def test_input_options_and_status_pass_through(self):
        label_lines = "--tag-output" if harness.IS_OPEN_MPI else "-prepend-rank"
        words = ("-n", 1, "--max", 1, f"--launcher-args={label_lines}", "--", PROBE, "read=1", "status=5")
        result = self.pset_run(*self.options, *words, stdin="a line\n", status=5)
        label = r"\[\d+,0\]<stdout>: ?" if harness.IS_OPEN_MPI else r"\[0\] "
        self.assertRegex(result.stdout, label + r"\d+ read a line")

    def test_examples_are_found_by_name(self):
        self.assertIn("checksum", self.pset_run(*self.options, "-n", 1, "--max", 1, "colltool-heat", 4, 1).stdout)

    @toolchain.needs_plain_build
    def test_a_makefile_may_link_dyn_psets(self):
        library = harness.BUILD / "lib"
        options = [f"-I{harness.SOURCE}/libcore/include", f"-L{library}", f"-Wl,-rpath,{library}", "-ldyn_psets"]
        self.expect([toolchain.MPICC, harness.SOURCE / "apps/examples/heat/heat.c", *options, "-o", self.folder / "heat"])
        self.check_heat(1, [2], self.folder / "heat")

    def test_back_end_comes_from_a_cached_trial(self):
        result = self.colltool("pset-run", "-n", 1, "--resize", 2, "--", PROBE, "calls=1", env=self.env)
        self.assertRegex(result.stderr, r"back end (pool \(the trial spawn fails|spawn \(the trial spawn works)")
        self.assertEqual(events(result.stdout, "joined"), ["joined 1/2"])
        (cache,) = (self.folder / "cache" / "colltool").iterdir()
        cache.write_text("the trial spawn works\n")
        self.assertIn("back end spawn", self.pset_run("-n", 1, "--", PROBE).stderr)

    def test_job_outlives_a_spawn_that_its_mpi_cannot_do(self):
        result = self.pset_run("--backend", "spawn", "-n", 2, "--resize", 3, "--", PROBE, "calls=2")
        if "the trial spawn works" in result.stderr:
            self.skipTest("this MPI can spawn")
        self.assertIn("2 -> 3 failed, so it stays at 2: MPI_Comm_spawn failed", result.stderr)
        self.assertEqual(events(result.stdout, ("end", "error")), ["end mpi://WORLD finalized"] * 2)

    def test_early_end_of_a_rank_fails_the_job(self):
        for crash in ("exit", "kill", "abort"):
            with self.subTest(crash):
                result = self.failing("-n", 1, "--max", 2, PROBE, f"crash={crash}")
                self.assertIn("ended without finalizing", result.stderr)

    def test_teardown_has_a_time_limit(self):
        result = self.failing("-n", 1, "--max", 1, "--mca", "pset_teardown", 1, PROBE, "own=1", "crash=hang")
        self.assertIn("MPI_Finalize has not ended after 1 s", result.stderr)
        self.assertFalse(any(map(is_alive, lives(result.stdout))))

    def test_work_after_finalize_has_none(self):
        result = self.probe("-n 1 --max 1 --mca pset_teardown 2", "own=1", "linger=3")
        self.assertEqual(events(result.stdout, "end"), ["end mpi://WORLD"])

    def test_signals_leave_nothing_behind(self):
        for number, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
            with self.subTest(number):
                self.write("output", "")
                process = self.start("-n", 1, "--max", 2, "--", PROBE, f"until={self.stop}")
                self.wait_for("started")
                name, family = control_socket(process), descendants(process.pid)
                self.assertGreaterEqual(len(family), 3)
                self.assertNotIn("libcolltool", Path(f"/proc/{family[0]}/maps").read_text(), "the launcher is preloaded")
                process.send_signal(number)
                self.assertEqual(process.wait(120), status)
                self.wait_until(lambda: not any(map(is_alive, family)))
                self.assertNotIn(name, Path("/proc/net/unix").read_text())

    def test_ctrl_c_on_a_terminal_ends_the_job(self):
        pid, terminal = pty.fork()
        if pid == 0:
            words = [PSET_RUN, *self.options, "-n", "1", "--max", "2", PROBE, f"until={self.stop}"]
            os.execve(PSET_RUN, words, {**os.environ, **self.env})
        self.addCleanup(os.close, terminal)
        shown = b""
        while b"started" not in shown:
            self.assertTrue(select.select([terminal], [], [], 120)[0], shown)
            shown += os.read(terminal, 4096)
        family = descendants(pid)
        os.write(terminal, b"\x03")
        self.wait_until(lambda: not any(map(is_alive, [pid, *family])))
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), 130)

    def test_bad_command_lines(self):
        for words, status, text in (
            (["--", PROBE], 2, "-n N"),
            (["-n", 1], 2, "give a program"),
            (["-n", 2, "--max", 1, PROBE], 2, "--max is less than -n"),
            (["-n", 1, "--resize", "2,x", PROBE], 2, "'x' is no size"),
            (["-n", 2, "--resize", "2:5", PROBE], 2, "has no rank 5"),
            (["-n", 1, "--resize", "2:0", PROBE], 2, "at least one rank must stay"),
            (["-n", 1, "--model", "AmdalPsetModel", PROBE], 1, "did you mean 'AmdahlPsetModel'"),
            (["-n", 1, self.folder / "none"], 1, "no such file"),
            (["-n", 1, "--policy", "backfil", PROBE], 2, "did you mean 'backfill'"),
            (["-n", 1, "--policy", "first-fit", PROBE], 2, "go with --jobs"),
            (["-n", 1, "--svg", self.folder / "none/run.svg", PROBE], 1, "none/run.svg"),
            (["resize", "nobody", 2], 1, "there is no job 'nobody'"),
        ):
            with self.subTest(words):
                self.assertIn(text, self.pset_run(*words, status=status).stderr)


def descendants(pid):
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(") ")[2].split()[1])
        except (OSError, IndexError):
            continue
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return family[1:]


class Control(Case):
    def test_status_and_resize(self):
        process = self.start("-n", 1, "--max", 2, "--name", "my job", "--", PROBE, f"until={self.stop}", "nb=1")
        self.wait_for("started")
        facts = {"name": "my job", "state": "running", "backend": "pool", "pid": process.pid, "min": 1, "max": 2}
        self.assertEqual(self.jobs(), [{**facts, "ranks": 1, "target": 1, "spares": 1, "changes": 0}])
        self.assertIn("largest size is 2", self.pset_run("resize", "my job", 3, status=1).stderr)
        self.pset_run("resize", "my job", 2)
        self.wait_until(lambda: self.jobs()[0]["ranks"] == 2)
        self.pset_run("resize", process.pid, "1:0")
        self.wait_until(lambda: self.jobs() == [{**facts, "ranks": 1, "target": 1, "spares": 0, "changes": 2}])
        self.assertIn("too few spares", self.pset_run("resize", "my job", 2, status=1).stderr)
        self.assertIn("my job", self.pset_run("status").stdout)

        self.assertEqual(sockets_of(process)["tcp"] + sockets_of(process).get("tcp6", []), [])
        address = "\0" + control_socket(process)
        for junk in (b"\n", b"hello\n", b"hello wrong 0\n", b"done 1 x\n", b"resize\n", b"\xff\\q\n", b"x" * (2 << 20)):
            self.assertTrue(answer(socket.AF_UNIX, address, junk).startswith(b"refused"), junk[:20])
        self.assertTrue(answer(socket.AF_UNIX, address, b"status\n").startswith(b"job "))
        if os.geteuid() == 0:
            os.seteuid(65534)
            try:
                self.assertIn(answer(socket.AF_UNIX, address, b"status\n"), (b"", b"refused"))
            finally:
                os.seteuid(0)
        self.finish(process)
        self.assertIn("1 -> 2: on command", self.output())
        self.assertEqual(self.jobs(), [])

    def test_ranks_can_come_over_the_network_but_commands_cannot(self):
        as_if_remote = ("env", "_COLLTOOL_PSET_SOCKET=")
        process = self.start("-n", 1, "--resize", 2, "--listen", "127.0.0.1", "--", *as_if_remote, PROBE, f"until={self.stop}")
        self.wait_for("joined 1/2")
        address = ("127.0.0.1", int(re.search(r"at port (\d+)", self.output())[1]))
        self.assertEqual(len(sockets_of(process)["tcp"]), 3)
        for request in (b"status\n", b"resize env 1\n", b"hello " + b"0" * 32 + b" 1\n", b"x" * 1000):
            self.assertTrue(answer(socket.AF_INET, address, request).startswith(b"refused"), request)
        self.finish(process)


class JobFiles(Case):
    def test_slots_move_to_a_waiting_job_and_back(self):
        mix = self.write(
            "mix.yaml",
            f"""
            slots: 2
            jobs:
              - name: a
                command: ['{PROBE}', 'until={self.stop}', nb=1, 'info:generator_key=any']
                ranks: 2
                spares: 1
                attributes: {{any: output_space_generator_replace}}
              - {{name: b, command: [echo, b, runs]}}
            """,
        )
        process = self.start("--jobs", mix)
        self.wait_for("joined 1/2")
        self.finish(process)
        order = ["b: waits", "a: 2 -> 1: another job gains more", "b: starts", "b runs", "b: ends", "a: 1 -> 2"]
        self.assertRegex(self.output(), "(?s)" + ".*".join(order))

    def test_a_failing_job_gives_its_status_and_the_rest_still_run(self):
        mix = self.write("mix.yaml", "jobs:\n- command: [sh, -c, exit 3]\n- {command: [echo, second], arrival: 0.1}")
        result = self.pset_run("--jobs", mix, "--slots", 1, "--policy", "first-fit", status=3)
        self.assertEqual(result.stdout, "second\n")

    def test_shipped_mix_is_valid(self):
        result = self.pset_run("--jobs", harness.SOURCE / "share/jobs/mix.yaml", "--check")
        self.assertRegex(result.stdout, r"latecomer +6 +2 .*colltool-sleeper 0.2 3")

    def test_missing_program_names_the_line(self):
        mix = self.write("mix.yaml", "slots: 1\njobs:\n- command: [echo]\n- command: [./none]\n")
        self.assertIn("mix.yaml:4:12: cannot run", self.pset_run("--jobs", mix, status=1).stderr)
