"""Runs pset-run in a scope of its own, so that tests see only the jobs that they start."""

import json
import os
import struct
import subprocess
import time
import uuid
from pathlib import Path

import harness

PSET_RUN = harness.BUILD / "bin" / "pset-run"
HEAT = harness.BUILD / "lib" / "colltool" / "examples" / "colltool-heat"
PROBE = harness.program("pset_probe")


def lives(output):
    """The probe's lines by process id."""
    found = {}
    for line in output.splitlines():
        pid, _, event = line.partition(" ")
        if pid.isdigit():
            found.setdefault(int(pid), []).append(event)
    return found


def events(output, start):
    return sorted(event for life in lives(output).values() for event in life if event.startswith(start))


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def heat_checksum(width, sweeps):
    """What colltool-heat must print, computed without it."""
    rows = [[100.0] * width] + [[0.0] * width for _ in range(width + 1)]
    for _ in range(sweeps):
        inner = [
            [0.0] + [(up[x] + down[x] + row[x - 1] + row[x + 1]) / 4 for x in range(1, width - 1)] + [0.0]
            for up, row, down in zip(rows, rows[1:], rows[2:])
        ]
        rows = [rows[0], *inner, rows[-1]]
    bits = [struct.unpack("Q", struct.pack("d", cell))[0] for row in rows[1:-1] for cell in row]
    return f"checksum {sum(value * (2 * at + 1) for at, value in enumerate(bits)) % 2**64:016x}"


class Case(harness.Case):
    options = ("--backend", "pool")

    def setUp(self):
        super().setUp()
        self.env = {"_COLLTOOL_PSET_SCOPE": uuid.uuid4().hex, "XDG_CACHE_HOME": str(self.folder / "cache")}
        self.stop = self.folder / "stop"
        self.write("output", "")

    def pset_run(self, *words, env=None, **options):
        return self.expect([PSET_RUN, *words], env={**self.env, **(env or {})}, **options)

    def probe(self, options, *words, **more):
        return self.pset_run(*self.options, *options.split(), "--", PROBE, *words, **more)

    def check_spares_leave_quietly(self, probe):
        words = ("--backend", "pool", "-n", 1, "--spares", 1, "--", probe, "own=1", "linger=1", "farewell=1")
        output = self.pset_run(*words).stdout
        self.assertEqual(list(lives(output).values()), [["started 0/1", "end mpi://WORLD", "farewell"]])

    def start(self, *words):
        """Starts pset-run in the background; output() has what it printed so far."""
        with (self.folder / "output").open("ab") as output:
            process = subprocess.Popen(
                [str(word) for word in (PSET_RUN, *self.options, *words)],
                env={**os.environ, **self.env},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def output(self):
        return (self.folder / "output").read_text(errors="replace")

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.output())
            time.sleep(0.03)

    def wait_for(self, text):
        self.wait_until(lambda: text in self.output())

    def finish(self, process):
        self.stop.touch()
        self.assertEqual(process.wait(120), 0, self.output())

    def jobs(self):
        return json.loads(self.pset_run("status", "--json").stdout)["jobs"]

    def check_heat(self, first, sizes, program=HEAT, **more):
        sweeps = 4 * (len(sizes) + 1)
        resize = ",".join(map(str, sizes))
        result = self.pset_run(*self.options, "-n", first, "--resize", resize, "--", program, 13, sweeps, 4, **more)
        changes = [f"sweep {4 * (at + 1)}: size {str(size).split(':')[0]}" for at, size in enumerate(sizes)]
        self.assertCountEqual(result.stdout.splitlines(), [*changes, heat_checksum(13, sweeps)])
        return result

    def check_served(self, program=PROBE):
        result = self.pset_run(*self.options, "-n", 1, "--resize", 2, "--", program, "calls=1", "choice=1")
        choices = events(result.stdout, "choice")
        self.assertEqual(len(choices), 2)
        self.assertNotIn("choice native", choices)

    def check_no_leak(self, resizes, program=PROBE):
        """Compares rank 0's resources after the first cycle with those after the last."""
        sizes = ",".join(["2", "1"] * (resizes // 2))
        words = ("-n", 1, "--resize", sizes, "--", program, f"calls={resizes}", "resources=2")
        output = self.pset_run(*self.options, *words, timeout=550).stdout
        self.assertEqual(len(events(output, "joined 1/2")), resizes // 2)
        first, last = events(output, "resources")
        self.assertEqual(first, last)
