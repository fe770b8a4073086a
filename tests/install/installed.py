import functools
import json
import tempfile
from pathlib import Path

import harness
import toolchain

CONSUMER = Path(__file__).parent / "consumer"
SCRATCH = tempfile.TemporaryDirectory()


@functools.cache
def moved_prefix(name):
    first = Path(SCRATCH.name).resolve() / "first"
    result = harness.run([toolchain.CMAKE, "--install", harness.BUILD, "--prefix", first])
    assert result.returncode == 0, result.stderr
    return first.rename(first.with_name(name))


@toolchain.needs_plain_build
class InstalledCase(harness.Case):
    """Has the build installed, and then moved."""

    prefix_name = "moved"

    def setUp(self):
        super().setUp()
        self.prefix = moved_prefix(self.prefix_name)

    def colltool(self, *words, **options):
        return self.expect([self.prefix / "bin" / "colltool", *words], **options)

    def build_project(self, source, *options, target="all", timeout=120):
        build = Path(tempfile.mkdtemp(dir=self.folder))
        same_mpi = [f"-DMPI_C_COMPILER={toolchain.MPICC}"] if harness.IS_OPEN_MPI else []
        self.expect([toolchain.CMAKE, "-S", source, "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={self.prefix}", *same_mpi, *options])
        self.expect([toolchain.CMAKE, "--build", build, "--target", target], timeout=timeout)
        return build

    def check_sum(self, program):
        self.assertEqual(self.expect([harness.MPIEXEC, "-n", 2, program]).stdout, "42 by shm\n")

    def check_commands(self):
        """The main commands work, with nothing from the build tree."""
        found = self.colltool_json("plugins")
        self.assertEqual((found["search_path"], found["problems"]), ([f"{self.prefix}/lib/colltool/plugins"], []))
        calls = self.preloaded(2, [harness.BUILD / "examples" / "power"]).calls
        self.assertEqual(toolchain.served(calls), {"allgather": 2000, "allreduce": 2000})
        bench = self.colltool("nbc-bench", "-n", 2, "--coll", "bcast", "--sizes", 8, "--only", "latency", "--time", 0.2, "--json")
        self.assertIn('"shm"', json.dumps(json.loads(bench.stdout)))
        self.assertTrue(self.colltool_json("rules-check", self.prefix / "share/colltool/rules/sample.yaml")["files"][0]["valid"])
        split = self.colltool_json("topo-split", "--hint", "package", "--input", "package:2 core:2 pu:1", "--cpus", "0;1;2")
        self.assertEqual(split["groups"], [[0, 1], [2]])
        self.assertRegex(self.resized("-n", 1, "--resize", 2), r"1 -> 2")

    def resized(self, *options, env=None):
        """The log of a short job under pset-run."""
        words = [self.prefix / "bin/pset-run", *options, "--", "colltool-sleeper", 0, 0.3]
        return self.expect(words, env=env).stderr
