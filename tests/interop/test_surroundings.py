"""Programs that are built, started or ended in unusual ways."""

import shutil

import harness
import toolchain
from twin_case import HERE, TWIN, TwinCase

LIBRARIES = harness.BUILD / "lib"
PRELOAD = LIBRARIES / "libcolltool-pmpi.so"
# UCX's hooks in the allocator clash with the sanitizers', and MPI libraries leak.
SANITIZED = {"ASAN_OPTIONS": "detect_leaks=0", "TSAN_OPTIONS": "report_bugs=0", "UCX_MEM_EVENTS": "no"}
UNKNOWN_MPI = r"""
#include <stdio.h>
#include <string.h>
int PMPI_Get_library_version(char* text, int* length) { *length = strlen(strcpy(text, "Acme MPI 3\n")); return 0; }
int PMPI_Init() { return 0; }
int MPI_Init() { return 0; }
int MPI_Barrier(long comm) { return printf("barrier on %ld\n", comm) < 0; }
"""
USES_UNKNOWN_MPI = "int MPI_Init(void*, void*), MPI_Barrier(long);\nint main(void) { return MPI_Init(0, 0) || MPI_Barrier(7); }\n"


@toolchain.needs_plain_build
class Surroundings(TwinCase):
    def sanitized_twin(self, sanitizer):
        self.expect([toolchain.MPICC, f"-fsanitize={sanitizer}", HERE / "twin.c", "-o", self.folder / "twin"])
        # Sanitizers crash at random where the kernel randomizes more address bits than they expect.
        fixed_addresses = ["setarch", "-R"] if harness.run(["setarch", "-R", "true"]).returncode == 0 else []
        words = [*fixed_addresses, self.folder / "twin"]
        if harness.run([harness.MPIEXEC, "-n", 1, *words], env=SANITIZED).returncode != 0:
            self.skipTest(f"the MPI alone fails with -fsanitize={sanitizer}")
        return words

    def test_the_address_sanitizer(self):
        words = self.sanitized_twin("address")
        self.check_served(self.preloaded(2, words, env=SANITIZED))
        # Within the core this throws an exception, for which a C program's sanitizer is not ready.
        rules = self.write("rules.yaml", "rules: [")
        result = harness.run([harness.COLLTOOL, "run", "--rules", rules, "--", *words], env=SANITIZED)
        self.assertIn(f"{rules}:", result.stderr)
        self.assertNotIn("Sanitizer", result.stderr)

    def test_the_thread_sanitizer(self):
        result = self.preloaded(2, self.sanitized_twin("thread"), env=SANITIZED)
        self.check_results(result)
        counts = toolchain.served(result.calls)
        self.assertEqual((counts["allreduce"], counts.get("iallreduce")), (7, None))
        self.assertEqual(result.stderr.count("ThreadSanitizer would take its work for races"), 1, result.stderr)

    def test_a_second_preload(self):
        second = shutil.copy(PRELOAD, self.folder)
        self.check_served(self.preloaded(2, ["env", f"LD_PRELOAD={PRELOAD}:{second}", TWIN]))

    def test_an_unknown_mpi_gets_one_warning(self):
        self.expect([toolchain.CC, "-shared", "-fPIC", self.write("mpi.c", UNKNOWN_MPI), "-o", self.folder / "libmpich.so"])
        self.expect([toolchain.CC, self.write("app.c", USES_UNKNOWN_MPI), self.folder / "libmpich.so", "-o", self.folder / "app"])
        result = self.colltool("run", "--", self.folder / "app")
        self.assertEqual(result.stdout, "barrier on 7\n")
        self.assertRegex(result.stderr, r"\Acolltool: warning: the program runs without colltool: .*'Acme MPI 3'.*\n\Z")

    def test_a_tool_under_the_preload_gets_no_second_core(self):
        result = self.colltool("run", "--", harness.COLLTOOL, "topo-split", "-n", 1, "--hint", "machine", env={"LD_DEBUG": "files"})
        self.assertRegex(result.stderr, r"calling init: .*libmpi")
        self.assertNotIn("libcolltool.so", result.stderr)

    def test_nothing_is_destroyed_at_exit_or_unloaded(self):
        plugins = list(LIBRARIES.glob("colltool/plugins/*.so"))
        self.assertTrue(plugins)
        for file in [LIBRARIES / "libcolltool.so", *LIBRARIES.glob("colltool/mpi/*.so"), *plugins]:
            self.assertNotRegex(self.expect(["nm", "-D", "--undefined-only", file]).stdout, "atexit", file)
            self.assertIn("NODELETE", self.expect(["readelf", "-d", file]).stdout, file)
