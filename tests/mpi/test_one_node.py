"""The blocking collectives of a plain MPI program on one node."""

import os

import harness
import toolchain
from mpi_case import ALONE_TOO, COLLECTIVES, WITH_API, MpiCase, components, figure, settings

EVERYTHING = "once roots sizes operand_order descriptions pair_types number_types same_bits barrier_holds"
EVERYTHING += " fortran_logicals unlisted_types host_packs_in_pieces"


class OneNode(MpiCase):
    def test_every_collective(self):
        for ranks in (1, 2, 3, 5):
            with self.subTest(ranks=ranks):
                words = EVERYTHING + (" barrier_serves_messages" if ranks > 1 else "")
                self.assert_served(self.served(ranks, words, rules=ALONE_TOO), "shm")

    def test_one_rank_stays_with_the_host(self):
        self.assert_served(self.served(1, "types=forward operations=predefined once"), "native")
        self.assert_served(self.served(1, "once", program=WITH_API), "shm")

    @toolchain.needs_plain_build
    def test_gaps_take_no_copy(self):
        self.assert_served(self.served(2, "gaps_take_no_copy"), "shm", ["alltoall", "ibcast"])

    def test_without_a_report(self):
        for ranks in (2, 3):
            with self.subTest(ranks=ranks):
                words = "roots most=65536 sizes number_types fortran_logicals comm=dup roots in_finalize"
                self.unreported(ranks, words)

    def test_the_host_agrees_with_the_reference(self):
        """Few cases with many ranks, since a host MPI that never yields crawls there."""
        # MPICH 4.0 crashes on a reduce in place above 2 KiB, unless the root is 0, and gets a
        # reduce-scatter of matrices wrong. The allreduce of MPICH 5.0 and Intel MPI needs the same layout on all ranks.
        needs_one_layout = self.mpi_version().startswith(("MPICH Version: 5.", "Intel"))
        left_out = ("reduce", "allreduce") if needs_one_layout else "reduce"
        others = ",".join(c for c in COLLECTIVES if not c.startswith(left_out))
        words = f"types=forward only={others} roots most=65536 sizes operand_order descriptions"
        words += " types=plain only=allreduce roots sizes types=forward"
        words += " operations=predefined only=reduce_scatter,reduce_scatter_block roots sizes"
        words += " only=reduce bytes=1600 roots most=1024 sizes most=31 pair_types"
        self.host(1, words)
        self.host(2, words + " barrier_holds barrier_serves_messages intercommunicator")
        self.host(3, "types=forward operations=predefined drawn")
        self.host(5, "types=forward operations=predefined drawn")

    def test_each_shm_algorithm(self):
        offered = self.algorithms("shm")
        for name in sorted({entry["name"] for entries in offered.values() for entry in entries} - {"self"}):
            having = [c for c in COLLECTIVES if any(entry["name"] == name for entry in offered[c])]
            with self.subTest(name):
                rule = f"collective: [{', '.join(having)}], component: shm, algorithm: {name}"
                words = f"only={','.join(having)} most=8192 sizes rounds=2 bytes=600004 drawn same_bits"
                result = self.served(4, words, rules=[rule])
                ran = {row["collective"] for row in result.calls if row["algorithm"] == name}
                self.assertEqual(ran, set(having))

    def test_kinds_of_communicators(self):
        kinds = "self dup idup halves reversed cart shared group".split()
        result = self.served(3, " ".join(f"comm={kind} bytes=8 drawn bytes=40000 drawn" for kind in kinds), rules=ALONE_TOO)
        self.assert_served(result, "shm")
        self.assertEqual({row["ranks"] for row in result.calls}, {1, 2, 3})

    def test_intercommunicators_stay_with_the_host(self):
        result = self.served(3, "intercommunicator in_finalize")
        self.assert_served(result, "native", ["allreduce", "ibcast"])
        self.assert_served(result, "shm", ["gatherv", "scatterv", "exscan"])

    @toolchain.needs_plain_build
    def test_short_lived_communicators_leak_nothing(self):
        self.assertEqual(components(self.served(2, "rounds=5000 short_lived", rules=ALONE_TOO)), {"shm"})

    def test_many_new_communicators_begin_with_the_host(self):
        def counts(**options):
            result = self.served(2, "rounds=100 calls=10 short_lived", env=settings(oversubscribed="no"), **options)
            return {row["component"]: row["count"] for row in result.calls}

        self.assertEqual(counts(), {"native": (110 - 32) * 8, "shm": 32 * 10 + (110 - 32) * 2})
        self.assertEqual(counts(rules=ALONE_TOO), {"shm": 1100})
        self.assertEqual(counts(program=WITH_API), {"shm": 1100})
        result = self.served(2, "new_communicators", env=settings(oversubscribed="no"))
        for collective in COLLECTIVES:
            self.assertEqual(components(result, collective), {"native", "shm"}, collective)

    @harness.slow
    def test_many_short_lived_communicators(self):
        self.assertEqual(components(self.served(2, "rounds=100000 short_lived", rules=ALONE_TOO)), {"shm"})

    def test_as_many_communicators_as_the_host(self):
        if harness.IS_INTEL_MPI:
            self.skipTest("Intel MPI alone aborts before it runs out of communicators")
        ours, hosts = self.served(2, "most_communicators"), self.host(2, "most_communicators")
        self.assertGreaterEqual(figure(ours, "communicators"), figure(hosts, "communicators") - 4)
        self.assertIn("shm", components(ours))

    def test_shared_memory_of_a_communicator(self):
        result = self.served(3, "roots bytes=2000000 once shared_bytes", env=settings(single_copy=0))
        self.assertTrue(0 < figure(result, "shared_bytes") < 3 * (4 << 20), result.stdout)

    def test_five_ranks_on_two_processors(self):
        processors = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        words = ["taskset", "-c", processors, harness.program("conformance"), "rounds=10000", "many_barriers"]
        result = self.preloaded(5, words, timeout=60)
        self.assertEqual([(row["component"], row["count"]) for row in result.calls], [("shm", 10000)])
        self.assertLess(figure(result, "switches"), 20 * 10000)

    def test_a_short_soak(self):
        if harness.IS_INTEL_MPI:
            self.skipTest("Intel MPI's own MPI_Iexscan, which gets a user's operation, corrupts the heap")
        soak = [harness.SOURCE / "scripts" / "soak", "--build", harness.BUILD, "-n", 3, "--seconds", 3, "--threads"]
        soak += ["--launcher", harness.MPIEXEC]
        self.assertIn("no wrong result", self.expect(soak).stdout)
