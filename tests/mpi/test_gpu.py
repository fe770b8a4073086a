"""A GPU-aware MPI, with buffers that fault when colltool touches them."""

import signal

import harness
import toolchain
from mpi_case import COLLECTIVES, PLAIN, MpiCase, components, notices, settings

SHIM = harness.program("fake_gpu.so")
GPU = {"LD_PRELOAD": SHIM, "FAKE_GPU_QUERY": 1, "FAKE_GPU_DEVICE": "/dev/nvidiactl"}
# Only some ranks know the sizes of these.
SIZELESS = ["gatherv", "scatterv", "alltoallv", "alltoallw"]
SIZED = [name for name in COLLECTIVES if name not in SIZELESS]
HOST_HANDLES = "types=forward operations=predefined in_place=no"


class Staging(MpiCase):
    def test_short_calls_are_served_in_every_form(self):
        sweep = f"only={','.join(SIZED)} types=forward operations=predefined rounds=4 bytes=24 drawn bytes=1000 drawn"
        words = " ".join(f"form={form} {sweep}" for form in ("blocking", "nonblocking", "init"))
        for ranks, memory, env in ((2, "device", {}), (3, "mixed", {"FAKE_GPU_ON_ODD_RANKS": 1})):
            with self.subTest(memory):
                result = self.served(ranks, f"memory={memory} {words}", env={**GPU, **env})
                for name in ("{}", "i{}", "{}_init"):
                    self.assert_served(result, "shm", SIZED, name)
                self.assertEqual(len(notices(result)), 1, result.stderr)
                self.assertIn("host_buffers=1", result.stderr)

    def test_users_operations_and_verify_see_only_copies(self):
        words = "memory=device only=allreduce,reduce,scan,bcast types=forward rounds=6 bytes=64 drawn"
        self.assertEqual(components(self.served(2, words, env=GPU)), {"shm"})
        self.served(2, words.replace("rounds", "operations=predefined rounds"), env={**GPU, **settings(verify=1)})

    def test_long_calls_go_to_the_host_on_all_ranks(self):
        words = f"memory=mixed {HOST_HANDLES} bytes=70000 once form=nonblocking once"
        result = self.served(2, words, env={**GPU, "FAKE_GPU_ON_ODD_RANKS": 1})
        self.assertEqual({row["collective"] for row in result.calls if row["component"] != "native"}, {"barrier", "ibarrier"})
        self.assertTrue(all("host_buffers" in row["reason"] for row in result.calls if row["component"] == "native"))

    def test_across_nodes(self):
        env = {**harness.fake_nodes(2), **GPU}
        env["LD_PRELOAD"] = f"{SHIM} {harness.fake_nodes(2).get('LD_PRELOAD', '')}"
        words = "memory=device only=bcast,reduce,allreduce types=forward operations=predefined bytes=64 drawn"
        self.assertEqual(components(self.served(4, words, env=env)), {"hier"})

    @toolchain.needs_plain_build
    def test_the_fake_memory_does_fault(self):
        words = [harness.COLLTOOL, "run", "-n", 2, "--", PLAIN, "memory=device", "only=allreduce", "once"]
        result = harness.run(words, env={**GPU, **settings(host_buffers=1)})
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stdout + result.stderr, f"Segmentation fault|[sS]ignal:? {signal.SIGSEGV.value}")


class Detection(MpiCase):
    def serves_long_calls(self, **env):
        result = self.served(2, "only=allreduce bytes=70000 once", env={"LD_PRELOAD": SHIM, **env})
        is_served = components(result) == {"shm"}
        self.assertEqual(len(notices(result)), 0 if is_served else 1, result.stderr)
        return is_served

    def test_a_cuda_build_on_a_node_without_that_gpu(self):
        self.assertTrue(self.serves_long_calls(FAKE_GPU_QUERY=1, FAKE_GPU_DEVICE="/dev/dri/renderD128"))

    def test_a_gpu_that_the_mpi_does_not_know(self):
        self.assertTrue(self.serves_long_calls(FAKE_GPU_DEVICE="/dev/kfd"))

    def test_the_users_word_counts(self):
        self.assertFalse(self.serves_long_calls(MPICH_GPU_SUPPORT_ENABLED=1))
        self.assertTrue(self.serves_long_calls(**GPU, **settings(host_buffers=1)))

    def test_a_loaded_driver_counts_unless_the_mpi_knows_better(self):
        source = self.write("driver.c", "int driver;\n")
        for name, device, query in (("libhsa-runtime64.so.1", "/dev/kfd", "hip"), ("libze_loader.so.1", "/dev/dri/renderD129", "ze")):
            with self.subTest(name):
                driver = self.folder / name
                self.expect([toolchain.CC, "-shared", "-fPIC", f"-Wl,-soname,{name}", source, "-o", driver])
                denies = not harness.IS_OPEN_MPI and toolchain.mpi_has(f"MPIX_Query_{query}_support")
                self.assertEqual(self.serves_long_calls(LD_PRELOAD=f"{SHIM} {driver}", FAKE_GPU_DEVICE=device), denies)
