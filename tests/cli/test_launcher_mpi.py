"""The tools that need ranks use the MPI of their launcher, or say that they cannot."""

import json
import shutil

import harness

BENCH = ["nbc-bench", "--time", 0.01, "--only", "latency", "-c", "barrier", "--json"]


@harness.needs_mpich
class LauncherMpi(harness.Case):
    def setUp(self):
        super().setUp()
        self.library = self.folder / "lib" / "libmpi.so.12"
        self.library.parent.mkdir()
        shutil.copy(harness.program("twin_mpi.so"), self.library)
        # A shell stands between the real launcher and each rank, as the helper of this installation.
        self.helper = self.folder / "bin" / "hydra_pmi_proxy"
        self.helper.parent.mkdir()
        shutil.copy(shutil.which("bash"), self.helper)
        self.tune = ["tune", "-o", self.folder / "tuned.yaml", "--time", 0.05]

    def launched(self, *words, **options):
        stand_in = [self.helper, "-c", '"$@"; exit', "helper"]
        return self.expect([harness.MPIEXEC, "-n", 2, *stand_in, harness.COLLTOOL, *words], **options)

    def test_the_launchers_library_is_measured(self):
        self.assertIn("twin", json.loads(self.launched(*BENCH).stdout)["machine"]["mpi"])
        self.assertIn("twin", self.launched(*self.tune, "-c", "barrier").stdout)

    def test_a_library_that_cannot_be_used_stops_each_tool(self):
        self.library.write_text("damaged")
        for words in (BENCH, self.tune, ["topo-split"]):
            self.assertIn("the MPI of the launcher", self.launched(*words, status=1).stderr)

    def test_a_launcher_with_no_library_draws_one_notice(self):
        self.library.unlink()
        result = self.launched(*BENCH)
        self.assertEqual(result.stderr.count("cannot tell which MPI"), 1)
        self.assertNotIn("twin", result.stdout)

    def test_a_report_of_another_mpi_is_refused(self):
        report = self.write("report.json", json.dumps({"version": 1, "mpi": "Other MPI 1.0", "calls": []}))
        result = self.colltool(*self.tune, "-n", 2, "--from", report, status=1)
        self.assertIn("the program ran on 'Other MPI 1.0'", result.stderr)
        self.assertNotIn("cannot tell", result.stderr)
