"""Programs that work on the plain MPI, in the ways in which a preload could break them."""

import unittest

import harness
import toolchain
from mpi_case import PLAIN, WITH_API, MpiCase, components, figure, notices, settings

SHIM = {"LD_PRELOAD": harness.program("fault_shim.so")}
ALL_P2P = ["collective: all, component: p2p"]


class Waits(MpiCase):
    def test_any_mix_of_requests(self):
        words = f"file={self.folder / 'written'} waitall_with_file waitall_with_all_kinds waitall_with_a_failure"
        self.host(2, words)
        for ranks, oversubscribed in ((2, "no"), (2, "yes"), (3, "yes")):
            with self.subTest(ranks=ranks, oversubscribed=oversubscribed):
                result = self.served(ranks, words, env=settings(oversubscribed=oversubscribed), timeout=60)
                self.assert_served(result, "shm", ["iallreduce"])

    @harness.needs_mpich
    def test_one_rank_can_start_no_thread(self):
        result = self.served(2, "once form=nonblocking blocked_in_host", env={**SHIM, "FAIL_THREADS": 0}, timeout=60)
        self.assert_served(result, "shm")
        started = {row["reason"] for row in result.calls if row["collective"].startswith("i")}
        self.assertEqual(started, {"there is no progress thread"})
        self.assertEqual(len(notices(result)), 1, result.stderr)


class Mistakes(MpiCase):
    def test_a_handler_that_throws(self):
        self.served(2, "comm=dup throwing_handler form=nonblocking throwing_handler")
        words = " ".join(f"form={form} throwing_handler" for form in ("api_blocking", "api_nonblocking"))
        self.host(2, "comm=dup " + words, WITH_API)

    def test_a_truncation_among_several_messages_is_returned(self):
        self.served(2, "short_in_an_exchange", rules=["collective: all, component: p2p"])

    def test_a_receiver_with_too_little_room(self):
        result = self.served(3, "short_receiver", timeout=60)
        self.assertEqual(components(result), {"shm"})
        self.assertIn("--mca disable bcast", " ".join(notices(result)))

    def test_the_same_in_messages(self):
        rules = ["collective: bcast, component: p2p, algorithm: knomial", *ALL_P2P]
        self.assertEqual(components(self.served(3, "bytes=4000 short_receiver", rules=rules, timeout=60)), {"p2p"})
        result = self.served(4, "bytes=4000 short_receiver", env=harness.fake_nodes(2), timeout=60)
        self.assertIn("hier", components(result, "bcast"))

    def test_a_call_that_only_the_root_gets_wrong(self):
        self.assertEqual(components(self.served(3, "refused_at_the_root", timeout=60), "allreduce"), {"shm"})


class Process(MpiCase):
    def limited(self, ranks, limit, words, **options):
        command = ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh", PLAIN, *words.split()]
        return self.check_passed(self.preloaded(ranks, command, **options), words)

    def test_floating_point_traps(self):
        self.assert_served(self.served(2, "with_traps", env=settings(check=1)), "shm", ["allreduce"])

    def test_verify_with_products_that_underflow(self):
        self.assertEqual(self.served(4, "tiny_products", env=settings(verify=1)).stderr, "colltool: --verify compared the results of 1 of 1 call\n")

    def test_collectives_in_an_exit_handler(self):
        if "MPICH Version: 5." in self.mpi_version():
            self.skipTest("its launcher at times kills such a job on fake nodes, also without colltool")
        words = "threads=multiple only=barrier,allreduce,alltoallv once form=nonblocking once at=exit once form=blocking once"
        words += " comm=halves once comm=shared once"
        self.assertIn("hier", components(self.served(4, words, env=harness.fake_nodes(2))))

    @toolchain.needs_plain_build
    def test_short_lived_threads(self):
        self.served(2, "threads=multiple form=nonblocking short_lived_threads")

    @toolchain.needs_plain_build
    def test_a_type_without_gaps_is_not_copied(self):
        self.assert_served(self.served(2, "gapless_type"), "shm", ["bcast"])

    @toolchain.needs_plain_build
    def test_address_space(self):
        words = "only=bcast bytes=100000 once address_space"
        hosts = figure(self.served(4, words, env=settings(shm_backing="none")), "address_space")
        result = self.served(4, words)
        self.assertLess(figure(result, "address_space") - hosts, 20 << 20)
        self.assert_served(self.limited(4, f"-v {(hosts >> 10) + (100 << 10)}", words), "shm", ["bcast"])

    @toolchain.needs_plain_build
    def test_a_small_stack(self):
        result = self.limited(2, "-s 256", "once form=nonblocking types=forward operations=predefined once", env=settings(verify=1))
        self.assert_served(result, "shm")

    @toolchain.needs_plain_build
    def test_a_stack_too_small_for_a_new_communicator(self):
        result = self.limited(2, "-s 128", "only=barrier,bcast once")
        self.assertIsNone(result.calls)
        self.assertEqual(len(notices(result)), 1, result.stderr)
        self.assertIn("ulimit -s", result.stderr)

    @harness.needs_mpich
    @unittest.skipIf(harness.IS_INTEL_MPI, "its launcher kills the other ranks when the first exits so")
    def test_a_session_that_stays_open(self):
        self.assert_served(self.served(2, "open_session once"), "shm")

    @harness.needs_mpich
    def test_fault_tolerance(self):
        result = self.served(2, "only=barrier,allreduce once", env={"MPIR_CVAR_ENABLE_FT": 1})
        self.assertEqual({row["reason"] for row in result.calls}, {"the MPI has fault tolerance switched on"})
        self.assertEqual(len(notices(result)), 1, result.stderr)

    @harness.needs_mpich
    def test_ranks_that_are_threads(self):
        prefix = toolchain.outside_prefix("TEST_MPICH5", "mpich=5")
        program = self.folder / "thread_ranks"
        linking = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lmpi", "-pthread"]
        self.expect([toolchain.CC, harness.SOURCE / "tests/mpi/thread_ranks.c", *linking, "-o", program])
        result = self.preloaded(2, [program], timeout=60)
        self.assertEqual(result.stdout.count("counted 4"), 4)
        self.assertEqual({row["reason"] for row in result.calls}, {"its ranks are threads"})
