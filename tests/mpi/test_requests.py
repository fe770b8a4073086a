"""colltool's own requests in MPI's calls on requests, and MPI's persistent collectives."""

import harness
from mpi_case import ALONE_TOO, COLLECTIVES, MpiCase, components, settings

SWEEP = "operations=predefined rounds=3 bytes=24 drawn bytes=70000 drawn"


class Completion(MpiCase):
    def test_as_on_the_host(self):
        words = f"pending_among_finished profiling_names get_status_of_many file={self.folder / 'written'} testall_with_file"
        self.host(2, words)
        for ranks, env in ((2, {}), (3, {}), (2, settings(check=1))):
            with self.subTest(ranks=ranks, env=env):
                self.assertEqual(components(self.served(ranks, words, env=env, timeout=60), "iallreduce"), {"shm"})

    def test_mistakes(self):
        self.assertEqual(components(self.served(2, "cancelled_and_freed comm=dup own_failure_in_status", timeout=60)), {"shm"})


class Persistent(MpiCase):
    def test_every_collective(self):
        for ranks in (1, 2, 3):
            with self.subTest(ranks=ranks):
                self.assert_served(self.served(ranks, f"form=init {SWEEP} startall_mixed", rules=ALONE_TOO), "shm", name="{}_init")

    def test_without_a_report(self):
        self.unreported(2, f"form=init {SWEEP} startall_mixed blocked_in_host")

    def test_in_messages(self):
        rules = ["collective: all, component: p2p"]
        result = self.served(3, f"threads=multiple form=init {SWEEP} startall_mixed", rules=rules)
        self.assert_served(result, "p2p", name="{}_init")

    def test_those_left_to_the_host_are_reported(self):
        words = "form=init only=barrier,bcast,allreduce types=forward operations=predefined once"
        result = self.served(2, words, env={**harness.fake_nodes(2), **settings(timeout=60)})
        self.assert_served(result, "native", ["barrier", "bcast", "allreduce"], "{}_init")
        self.assertEqual({row["count"] for row in result.calls if row["collective"] not in COLLECTIVES}, {2})
