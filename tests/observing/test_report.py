"""What the report of colltool run says."""

import json
import socket
from pathlib import Path

import toolchain
from harness import COLLTOOL, Case, fake_nodes, program, run

OBSERVED = program("observed")
SOURCE = Path(__file__).with_name("observed.c")
FORTRAN = """subroutine step(x)
  use mpi
  double precision :: x
  call MPI_Bcast(x, 1, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierr)
  call MPI_Bcast(x, 1, MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD, ierr)
end
program main
  use mpi
  double precision :: x = 0
  call MPI_Init(ierr)
  do i = 1, 3
    call step(x)
  end do
  call MPI_Finalize(ierr)
end
"""


def line_of(site):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if f"site: {site}" in line)


class Report(Case):
    def stored(self):
        return json.loads((self.folder / "report.json").read_text())

    def test_a_late_rank_and_the_calling_line_are_named(self):
        for options in ([], ["--mca", "disable", "all"]):
            rows = {row["collective"]: row for row in self.preloaded(2, [OBSERVED, "late", 100], options).calls}
            for collective, function, site in (("allreduce", "sum_over", "sum"), ("ibarrier", "late", "barrier")):
                row = rows[collective]
                self.assertGreater(row["wait_seconds"], 0.02)
                self.assertEqual((row["late_ranks"][0], row["unsplit_seconds"]), (1, 0))
                (found,) = row["sites"]
                self.assertEqual([found[key] for key in ("function", "file", "line", "count")], [function, str(SOURCE), line_of(site), 100])
            waits = self.stored()["by_rank"]["wait_seconds"]
            self.assertGreater(waits[0], waits[1])

    def test_a_clock_that_runs_ahead_makes_no_rank_late(self):
        (row,) = self.preloaded(2, [OBSERVED, "clocks_apart"], env=fake_nodes(2)).calls
        self.assertEqual((row["wait_seconds"], row["late_ranks"]), (0, []))
        self.assertAlmostEqual(row["unsplit_seconds"], row["mean_seconds"])

    @toolchain.needs_plain_build
    def test_a_fortran_call_is_not_put_down_to_the_binding(self):
        compiler = toolchain.MPICC.with_name(toolchain.MPICC.name.replace("mpicc", "mpifort"))
        if not compiler.exists() or not str(compiler).startswith("/usr/") or toolchain.RUNTIME:
            self.skipTest("needs the system's own mpifort")
        self.expect([compiler, "-g", self.write("steps.f90", FORTRAN), "-o", "steps"], cwd=self.folder)
        (row,) = self.preloaded(2, [self.folder / "steps"]).calls
        self.assertEqual(sorted((site["function"].rstrip("_"), site["line"], site["count"]) for site in row["sites"]), [("step", 4, 3), ("step", 5, 3)])

    def test_sizes_kernels_lone_ranks_and_the_job(self):
        pattern = self.folder / "job-%j-%p-%%.json"
        result = self.colltool("run", "-n", 2, f"--report={pattern}", "--check", "--verify", "--", OBSERVED, "assorted", env={"SLURM_JOB_ID": "77"})
        self.assertIn("--check compared the arguments of 9 of 9 calls", result.stderr)
        self.assertIn("--verify compared the results of 6 of 9 calls", result.stderr)
        (file,) = self.folder.iterdir()
        self.assertRegex(file.name, r"^job-77-\d+-%\.json$")
        report = json.loads(file.read_text())
        self.assertEqual([report[key] for key in ("program", "hosts", "job_id")], [str(OBSERVED.resolve()), [socket.gethostname()], "77"])
        self.assertRegex(report["date"], r"^\d{4}-\d\d-\d\dT")
        self.assertIn("served 6 of 7 collective calls, not counting 2 on one rank", report["verdict"][0])
        self.assertEqual([row["max_bytes"] for row in report["calls"] if row["collective"] == "alltoallv"], [1000])
        self.assertIn("there is no kernel for MPI_MAX on pair", [row["reason"] for row in report["calls"]])
        self.assertEqual({total["collective"]: total["count"] for total in report["totals"]}, {"alltoallv": 1, "allreduce": 3, "barrier": 5})
        self.assertEqual(sum(row["unsplit_seconds"] for row in report["calls"]), 0)

    def test_time_in_mpi_io_counts(self):
        self.assertEqual(self.preloaded(2, [OBSERVED, "late_to_file", self.folder / "data"]).calls, [])
        rows = {row["collective"]: row for row in self.stored()["file_calls"]}
        self.assertEqual(set(rows), {"file_open", "file_write_at_all", "file_close"})
        self.assertEqual(rows["file_write_at_all"]["max_bytes"], 4096)
        self.assertGreater(sum(row["wait_seconds"] for row in rows.values()), 0.05)
        self.assertEqual((self.folder / "data").stat().st_size, 8192)

    def ended(self, *words):
        result = run([COLLTOOL, "run", "-n", 2, f"--report={self.folder / 'report.json'}", *words], timeout=40)
        self.assertNotEqual(result.returncode, 0)
        return result

    def test_the_time_out_watches_mpi_io(self):
        said = self.ended("--timeout", 1, "--", OBSERVED, "absent_from_file", self.folder / "data").stderr
        self.assertIn(f"file_write_at_all on the file '{self.folder}/data' has waited 1 s for rank 1", said)
        self.assertEqual(self.stored()["aborted_by"], 0)

    def test_an_abort_leaves_what_its_rank_knows(self):
        self.ended("--", OBSERVED, "aborted")
        report = self.stored()
        self.assertEqual((report["aborted_by"], [(row["collective"], row["count"]) for row in report["calls"]]), (1, [("allreduce", 7)]))
