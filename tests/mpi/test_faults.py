"""What goes wrong around a job, and programs that make mistakes."""

import re

import harness
from mpi_case import COLLECTIVES, PLAIN, MpiCase, components, notices, settings

SHIM = {"LD_PRELOAD": harness.program("fault_shim.so")}
LONG_MESSAGES = "only=bcast,gather,scatter,allgather,alltoall bytes=8388608 once bytes=100000 roots"
SINGLE_COPY = [
    "collective: [bcast, gather, scatter, allgather, alltoall], nodes: 1, ranks: 2.., bytes: 32K.., "
    "component: shm, algorithm: single_copy"
]


def transcript(result):
    lines = [line for line in result.stdout.splitlines() if ": class " in line]
    if not harness.IS_OPEN_MPI:
        return lines
    # colltool tries such a call alone first, and Open MPI reports each try to the world's handler.
    return [re.sub("( other)+$", " other", line) if "one buffer twice" in line else line for line in lines]


class Surroundings(MpiCase):
    def assert_one_notice(self, result, text):
        self.assertEqual(len(notices(result)), 1, result.stderr)
        self.assertIn(text, notices(result)[0])

    def test_single_copy_permitted(self):
        result = self.served(3, LONG_MESSAGES, rules=SINGLE_COPY)
        if any("single copy is not permitted" in line for line in notices(result)):
            self.skipTest("this system refuses cross-memory attach")
        self.assertEqual({row["algorithm"] for row in result.calls if row["min_bytes"] >= 32768}, {"single_copy"})
        self.assertEqual(notices(result), [])

    def test_single_copy_refused_at_set_up(self):
        result = self.served(2, LONG_MESSAGES, rules=SINGLE_COPY, env={**SHIM, "FAIL_SINGLE_COPY": 0})
        self.assertEqual(components(result), {"shm"})
        self.assertNotIn("single_copy", {row["algorithm"] for row in result.calls})
        self.assert_one_notice(result, "single copy")

    def test_single_copy_refused_later(self):
        for ranks, first in ((2, "bcast"), (2, "gather"), (2, "allgather"), (3, "scatter"), (3, "alltoall")):
            with self.subTest(first):  # The set-up reads and writes each rank once.
                words = f"only={first} bytes=8388608 once only= bytes=100000 once"
                result = self.served(ranks, words, rules=SINGLE_COPY, env={**SHIM, "FAIL_SINGLE_COPY": 2 * ranks})
                self.assertEqual(components(result), {"shm"})
                self.assert_one_notice(result, "single copy")

    def test_too_little_shared_memory(self):
        posix = {**SHIM, **settings(shm_backing="posix")}
        for name, env in {
            "tiny limit": settings(shm_limit="4K"),
            "full at set-up": {**posix, "FAIL_FALLOCATE": 0},
            "full later": {**posix, "FAIL_FALLOCATE": 2},
        }.items():
            with self.subTest(name):
                result = self.served(2, "once bytes=100000 once comm=dup once form=nonblocking once", env=env)
                self.assertIn("native", components(result))
                counted = {row["collective"] for row in result.calls if row["count"] > 0}
                self.assertEqual(counted, {form + name for name in COLLECTIVES for form in ("", "i")})
                self.assert_one_notice(result, "shared memory")

    def test_killed_jobs_leave_nothing(self):
        soak = [harness.SOURCE / "scripts" / "soak", "--build", harness.BUILD, "-n", 2, "--kill", 2]
        # Open MPI does leave files behind.
        names = ("TMPDIR", "OMPI_MCA_btl_sm_backing_directory", "OMPI_MCA_btl_vader_backing_directory")
        self.assertIn("2 jobs killed", self.expect(soak, env=dict.fromkeys(names, self.folder)).stdout)

    def test_ranks_that_disagree(self):
        ranks = ["-n", 1, harness.COLLTOOL, "run", "--", PLAIN, "once", "form=nonblocking", "once"]
        plugins = harness.BUILD / "test-plugins" / "sample"
        for what, name, value in (("settings", "DISABLE", "bcast"), ("plugins", "PLUGIN_PATH", plugins)):
            with self.subTest(what):
                result = self.expect([harness.MPIEXEC, *ranks, ":", "-n", 1, "env", f"COLLTOOL_{name}={value}", *ranks[2:]])
                self.assertEqual(result.stdout.count("passed once"), 2)
                self.assert_one_notice(result, f"ranks 0 and 1 have different {what}")

    def test_the_conformance_program_refuses_what_it_does_not_know(self):
        for word, complaint in (("byte=8", "no such option"), ("only=bcast,redcue", "unknown name")):
            self.assertIn(complaint, harness.run([harness.MPIEXEC, "-n", 1, PLAIN, word, "once"]).stderr)

    def test_disable(self):
        words = "once form=nonblocking once"
        result = self.served(2, words, env=settings(disable="bcast,iscan"))
        self.assert_served(result, "native", ["bcast", "ibcast", "iscan"])
        self.assert_served(result, "shm", ["scan", "allreduce"])
        self.assert_served(result, "shm", ["iallreduce"])
        result = self.served(2, words, env=settings(disable="all"))
        self.assertEqual((components(result), len(result.calls) >= 34), ({"native"}, True))
        self.assertTrue(all("disable" in row["reason"] for row in result.calls), result.calls)


class LikeTheHost(MpiCase):
    maxDiff = None

    def compare(self, words, **options):
        expected = transcript(self.host(2, words))
        self.assertGreater(len(expected), 20)
        self.assertEqual(transcript(self.served(2, words, **options)), expected)

    def test_invalid_arguments(self):
        self.compare("comm=dup invalid_arguments")

    @harness.needs_mpich
    def test_invalid_arguments_of_nonblocking_calls(self):
        self.compare("comm=dup form=nonblocking invalid_arguments")

    def test_one_buffer_for_both_sides(self):
        result = self.served(3, "aliased_buffers")
        self.assert_served(result, "shm", ["gather"])
        # MPICH refuses these with an error of its own, which the program must still see.
        component = "shm" if harness.IS_OPEN_MPI else "native"
        self.assert_served(result, component, ["allgather", "alltoall", "scan", "reduce_scatter"])

    def test_yielding_point_to_point(self):
        self.compare("comm=dup point_to_point", env=settings(oversubscribed="yes"))
