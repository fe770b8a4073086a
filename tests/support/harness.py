"""Runs colltool's commands and MPI programs for the script tests, always with a time-out."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEST_BUILD", SOURCE / "build"))
MPIEXEC = os.environ.get("TEST_MPIEXEC", "mpiexec.mpich")
COLLTOOL = BUILD / "bin" / "colltool"
ABI = os.environ.get("TEST_ABI", "mpich")
IS_OPEN_MPI = ABI == "openmpi"
IS_INTEL_MPI = Path(MPIEXEC).with_name("impi_info").exists()
IS_DEFAULT_MPI = not os.environ.get("TEST_MPI")
SLOW = os.environ.get("TEST_SLOW") == "1"
# Open MPI otherwise refuses root and more ranks than cores, and pins those that fit.
LAUNCH_LIKE_MPICH = {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",  # Probing for networks takes longer than most tests.
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_op": "^avx",  # In 4.1 its sums of 8-bit integers saturate.
}

needs_mpich = unittest.skipIf(IS_OPEN_MPI, "needs an MPI of the MPICH family")
needs_default_mpi = unittest.skipUnless(IS_DEFAULT_MPI, "the examples are built for the default MPI")
slow = unittest.skipUnless(SLOW, "set TEST_SLOW=1")


def program(name):
    return BUILD / "test-bin" / name


def fake_nodes(count, blocks=True):
    """The environment that makes the MPI treat this machine as several nodes."""
    if IS_OPEN_MPI or IS_INTEL_MPI:
        return {"LD_PRELOAD": program("fake_nodes.so"), "FAKE_NODES": count, "FAKE_NODES_IN_BLOCKS": int(blocks)}
    return {"MPIR_CVAR_NUM_CLIQUES": str(count), "MPIR_CVAR_CLIQUES_BY_BLOCK": str(int(blocks))}


def outside_data(name):
    """A folder of public samples under TEST_DATA, or None: they are not part of the project."""
    folder = Path(os.environ.get("TEST_DATA", "/nonexistent")) / name
    return folder if folder.is_dir() else None


def run(words, env=None, stdin="", timeout=120, cwd=None):
    words = [str(word) for word in words]
    clean = {name: value for name, value in os.environ.items() if not name.startswith("COLLTOOL_")}
    with subprocess.Popen(
        words,
        env={**clean, **LAUNCH_LIKE_MPICH, **{name: str(value) for name, value in (env or {}).items()}},
        cwd=cwd,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            out, err = process.communicate(stdin, timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)  # The launcher passes this on to its ranks.
            try:
                out, err = process.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                out, err = "", ""
            raise AssertionError(f"no end after {timeout} s: {words}\n{out}\n{err}") from None
    return subprocess.CompletedProcess(words, process.returncode, out, err)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def expect(self, words, status=0, **options):
        result = run(words, **options)
        self.assertEqual(result.returncode, status, f"{result.args}\n{result.stdout}\n{result.stderr}")
        return result

    def colltool(self, *words, **options):
        """Where no program shows the MPI under test, this names its launcher."""
        words = list(words)
        has_program = "--" in words and isinstance(words[words.index("--") + 1], Path)
        if not IS_DEFAULT_MPI and "-n" in words and "--launcher" not in words and not has_program:
            words[1:1] = ["--launcher", MPIEXEC]
        return self.expect([COLLTOOL, *words], **options)

    def colltool_json(self, *words, **options):
        return json.loads(self.colltool(*words, "--json", **options).stdout)

    def preloaded(self, ranks, words, run_options=(), misspells=False, **options):
        """Runs a program under `colltool run`. The result's `calls` are those of the report."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        result = self.colltool("run", "-n", ranks, f"--report={report}", *run_options, "--", *words, **options)
        self.assertEqual("unknown setting" in result.stderr, misspells, result.stderr)
        result.calls = json.loads(report.read_text())["calls"] if report.exists() else None
        return result
