"""Programs that use MPI Sessions, with and without MPI_Init."""

import harness
import toolchain
from mpi_case import MpiCase, notices

SESSIONS = harness.program("sessions")


class Sessions(MpiCase):
    def run_served(self, name, ranks=2):
        """Where the host alone cannot run the program, the test is skipped."""
        alone = harness.run([harness.MPIEXEC, "-n", ranks, SESSIONS, name], timeout=60)
        if alone.returncode != 0 or alone.stdout != "passed\n":
            self.skipTest(f"the host MPI alone gives: {(alone.stdout + alone.stderr)[:80]}")
        result = self.preloaded(ranks, [SESSIONS, name], timeout=60)
        self.assertEqual(result.stdout, "passed\n", result.stderr)
        return result

    def check(self, name, uses, ranks=2):
        result = self.run_served(name, ranks)
        self.assertEqual(toolchain.served(result.calls), dict.fromkeys(["allreduce", "iallreduce", "allreduce_init", "bcast"], uses))
        self.assertEqual(notices(result), [])

    def test_without_mpi_init(self):
        self.check("whole_job", 4)

    def test_mpi_starts_again(self):
        self.check("twice", 8)

    def test_parts_of_the_job_come_first(self):
        self.check("parts_first", 6, ranks=3)

    def test_no_communicator_has_all_ranks(self):
        result = self.run_served("parts_only", ranks=3)
        self.assertEqual(len(notices(result)), 1, result.stderr)
        self.assertIn("there is no report", result.stderr)

    def test_the_first_session_ends_first(self):
        self.check("first_session_ends_first", 4)

    def test_around_the_world_model(self):
        self.check("around_the_world_model", 3)

    def test_within_the_world_model(self):
        self.check("within_the_world_model", 5)
