"""Nonblocking and persistent collectives, through the preload and through the C API."""

import harness
from mpi_case import ALONE_TOO, COLLECTIVES, PLAIN, WITH_API, MpiCase, components, notices, settings

ALL_P2P = ["collective: all, component: p2p"]
SWEEP = "bytes=24 rounds=3 drawn bytes=2000 drawn bytes=70000 drawn"
# MPICH 4.0's own MPI_Ireduce_scatter_block is wrong for an operation that does not commute.
HOST_HANDLES = "types=forward operations=predefined"
# Open MPI 4.1's own MPI_Ialltoallv hangs or is wrong in place.
HOST_HANDLES += " in_place=no" if harness.IS_OPEN_MPI else ""
# It also crashes if a communicator is freed while one of its own calls is pending.
FREED_EARLY = "" if harness.IS_OPEN_MPI else "freed_early"
# Open MPI makes no persistent reduction on a type with a negative extent.
FORWARD_IN_HOST = "types=forward" if harness.IS_OPEN_MPI else ""
# Each promises progress while the program blocks in the host MPI.
BACKGROUND = {
    "preload": (PLAIN, "form=nonblocking"),
    "auto": (WITH_API, "driver=auto form=api_nonblocking"),
    "thread": (WITH_API, "driver=thread form=api_nonblocking"),
    "grequest": (WITH_API, "driver=grequest form=traded"),
}


def sweeps(*forms, then=""):
    return " ".join(f"form={form} {SWEEP} {then}" for form in forms)


class Preload(MpiCase):
    def test_every_collective(self):
        for ranks in (1, 2, 3, 5):
            with self.subTest(ranks=ranks):
                words = "form=nonblocking operations=predefined roots most=65536 sizes barrier_holds mixed_requests"
                self.assert_served(self.served(ranks, words, rules=ALONE_TOO), "shm", name="i{}")

    def test_as_the_first_collective(self):
        words = " ".join(f"comm={kind} once" for kind in ("world", "dup", "halves", "reversed", "cart", "idup"))
        self.assert_served(self.served(3, "form=nonblocking " + words, rules=ALONE_TOO), "shm", name="i{}")

    def test_without_a_report(self):
        words = f"form=nonblocking {HOST_HANDLES} roots most=4096 sizes mixed_requests {FREED_EARLY} blocked_in_host"
        self.unreported(2, words + " outstanding")

    def test_the_host_passes_too(self):
        words = f"form=nonblocking {HOST_HANDLES} drawn mixed_requests {FREED_EARLY} blocked_in_host"
        self.host(2, words + " calls=100 tag_wrap")


class Drivers(MpiCase):
    def test_every_form_under_each_driver(self):
        forms = sweeps("api_nonblocking", "traded", "persistent") + " start_orders"
        for component, rules in (("shm", ()), ("p2p", ALL_P2P)):
            with self.subTest(component):
                words = f"threads=multiple form=api_blocking {SWEEP} "
                words += " ".join(f"driver={name} {forms}" for name in ("auto", "manual", "thread", "grequest"))
                result = self.served(3, words, WITH_API, rules)
                for name in ("{}", "i{}", "{}_init"):
                    self.assert_served(result, component, name=name)

    def test_without_the_preload(self):
        words = sweeps("api_blocking", "api_nonblocking", "traded", "persistent", then="last_choice")
        words += " start_orders api_misuse"
        # The ninth way is MPI_Request_get_status, in which MPICH polls no generalized request.
        words += " form=traded ways=8 mixed_requests"
        self.host(2, f"operations=predefined component=shm {words}", WITH_API)

    def test_forms_that_are_left_to_the_host(self):
        words = f"{HOST_HANDLES} " + sweeps("api_nonblocking", "traded", "persistent")
        words += " types_freed_before_start"
        self.assertEqual(components(self.served(2, words, WITH_API, env=settings(disable="all"))), {"native"})

    def test_a_driver_that_cannot_work_is_refused(self):
        result = self.served(2, "thread_driver_refused", WITH_API, env=harness.fake_nodes(2))
        self.assertIn("MPI_THREAD_MULTIPLE", " ".join(notices(result)))

    def for_each_driver(self, ranks, words, component, names=BACKGROUND, **options):
        for name in names:
            program, form = BACKGROUND[name]
            with self.subTest(name, component=component):
                result = self.served(ranks, f"{form} {words}", program, **options)
                started = {row["collective"] for row in result.calls} - set(COLLECTIVES)
                self.assertTrue(started)
                self.assertEqual(components(result, *started), {component})

    def test_progress_while_the_program_blocks(self):
        self.for_each_driver(3, "blocked_in_host", "shm")
        self.for_each_driver(3, "threads=multiple blocked_in_host", "p2p", rules=ALL_P2P)

    def test_order_of_operands_and_early_frees(self):
        words = "threads=multiple operand_order freed_early"
        api = ("auto", "thread", "grequest")
        self.for_each_driver(3, words, "shm", api)
        self.for_each_driver(5, words, "p2p", api, rules=ALL_P2P, env=harness.fake_nodes(2, blocks=False))

    def test_users_operations(self):
        reductions = [c for c in COLLECTIVES if "reduce" in c]
        cases = "bytes=9600 operand_order rounds=4 drawn"
        words = f"only={','.join(reductions)} form=nonblocking {cases} {FORWARD_IN_HOST} form=init {cases}"
        for ranks, level in ((2, "form=nonblocking freed_early"), (4, ""), (3, "threads=multiple form=nonblocking freed_early")):
            with self.subTest(ranks=ranks):
                result = self.served(ranks, f"{level} {words}")
                for name in ("i{}", "{}_init"):
                    self.assert_served(result, "shm", reductions, name)

    def test_a_long_users_operation_needs_the_thread_level(self):
        words = "form=nonblocking only=allreduce types=forward bytes=2000000 operand_order"
        left = [row for row in self.served(2, words).calls if row["component"] == "native"]
        self.assertEqual([(row["min_bytes"], "MPI_THREAD_MULTIPLE" in row["reason"]) for row in left], [(2000000, True)])
        self.assert_served(self.served(2, "threads=multiple " + words), "shm", ["iallreduce"])

    def test_levels_in_the_background(self):
        words = "threads=multiple only=barrier,bcast,reduce,allreduce operations=predefined rounds=3 drawn"
        rules = ["collective: all, level: inter_node, component: p2p"]
        rules.append("collective: [barrier, bcast, reduce, allreduce], component: hier")
        nodes = harness.fake_nodes(2)
        self.for_each_driver(4, words + " calls=300 outstanding", "hier", ["preload"], env=nodes, rules=rules)

    def test_tiny_tag_space(self):
        self.for_each_driver(2, "threads=multiple tag_wrap", "p2p", rules=ALL_P2P, env={"_COLLTOOL_TAGS": 16})

    def test_many_outstanding_and_four_threads(self):
        words = "threads=multiple operations=predefined outstanding four_threads"
        self.for_each_driver(2, words, "shm")
        self.for_each_driver(2, words, "p2p", ("preload", "thread"), rules=ALL_P2P)
