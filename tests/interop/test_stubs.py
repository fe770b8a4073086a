"""Serial libraries with MPI stubs, alone and beside a real MPI. Each run must equal one without colltool."""

import json

import harness
import toolchain

STUBS = r"""
#include <stdio.h>
#define STUB(name, ...) int name(__VA_ARGS__) { return puts(OWNER " " #name) < 0; }
STUB(MPI_Init, void* argc, void* argv) STUB(MPI_Barrier, int comm) STUB(MPI_Finalize, void) STUB(mpi_init_, void* error)
"""
# With -O2 these are tail calls, whose return address lies in the driver.
SERIAL = """
int MPI_Init(void*, void*), MPI_Barrier(int), MPI_Finalize(void), mpi_init_(void*);
int start(void) { return MPI_Init(0, 0); }
int start_in_fortran(void) { return mpi_init_(0); }
int work(void) { return MPI_Barrier(0); }
int finish(void) { return MPI_Finalize(); }
"""
PARALLEL = """
#include <mpi.h>
int start(void) { return MPI_Init(0, 0); }
int work(void) { return MPI_Barrier(MPI_COMM_WORLD); }
int finish(void) { return MPI_Finalize(); }
"""
# Its arguments are LIBRARY:ACTION. An action loads the library, closes it, or names a function of it to call.
DRIVER = r"""
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
int main(int argc, char** argv) {
  for (int at = 1; at < argc; ++at) {
    char file[64];
    snprintf(file, sizeof file, "./lib%s.so", strtok(argv[at], ":"));
    const char* action = strtok(NULL, "");
    const int mode = !strcmp(action, "local") ? RTLD_NOW : !strcmp(action, "lazy") ? RTLD_LAZY
                   : !strcmp(action, "global") ? RTLD_NOW | RTLD_GLOBAL : 0;
    void* library = dlopen(file, mode ? mode : RTLD_LAZY | RTLD_NOLOAD);
    if (library == NULL) return puts(dlerror()) + 1;
    if (mode) continue;
    if (!strcmp(action, "close")) dlclose(library);
    else if (((int (*)(void))dlsym(library, action))() != 0) return 1;
    dlclose(library);
  }
}
"""


@toolchain.needs_plain_build
class Stubs(harness.Case):
    def setUp(self):
        super().setUp()
        self.expect([toolchain.CC, self.write("driver.c", DRIVER), "-ldl", "-o", self.folder / "driver"])
        self.library("serial", STUBS + SERIAL)

    def library(self, name, source, *options, compiler=toolchain.CC):
        words = [compiler, "-O2", "-shared", "-fPIC", f'-DOWNER="{name}"', self.write(f"{name}.c", source)]
        self.expect([*words, "-Wl,--no-as-needed", *options, "-o", f"lib{name}.so"], cwd=self.folder)

    def compare(self, steps, program="./driver"):
        """Returns how many calls colltool saw."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        plain = self.expect([program, *steps.split()], cwd=self.folder)
        preloaded = self.colltool("run", f"--report={report}", "--", program, *steps.split(), cwd=self.folder)
        self.assertIn(" MPI_", plain.stdout)
        self.assertEqual((preloaded.stdout, preloaded.stderr), (plain.stdout, plain.stderr), steps)
        return sum(call["count"] for call in json.loads(report.read_text())["calls"]) if report.exists() else 0

    def test_in_each_scope(self):
        for scope in ("local", "lazy", "global"):
            self.compare(f"serial:{scope} serial:start serial:start_in_fortran serial:work serial:work serial:finish")

    def test_each_library_keeps_its_own(self):
        self.library("other", STUBS + SERIAL, "-fno-plt", "-Wl,-z,now,-z,relro")
        self.compare("serial:lazy serial:work other:local other:work serial:start other:start serial:work")
        self.compare("serial:global serial:work serial:close other:local other:work")

    def test_in_a_library_that_only_the_module_names(self):
        self.library("stubs", STUBS)
        self.library("solver", SERIAL)
        self.library("module", "", "./libsolver.so", "./libstubs.so")
        self.compare("serial:local serial:work module:local module:start module:work")

    def test_linked_to_the_program_even_ahead_of_an_mpi(self):
        main = self.write("main.c", "int start(), work(), finish();\nint main(void) { return start() || work() || finish(); }\n")
        for compiler in (toolchain.CC, toolchain.MPICC):
            self.expect([compiler, main, "-Wl,--no-as-needed", "./libserial.so", "-o", "linked"], cwd=self.folder)
            self.compare("", program="./linked")

    def test_beside_a_real_mpi(self):
        self.library("real", PARALLEL, compiler=toolchain.MPICC)
        calls = "real:work serial:work real:work serial:work serial:finish real:finish"
        for loading in (
            "serial:local serial:start serial:work real:local real:start",
            "real:local real:start real:work serial:local serial:work serial:start serial:start_in_fortran",
            "real:lazy serial:lazy serial:start real:start",
            "serial:local serial:start serial:work serial:finish real:global real:start",
        ):
            steps = f"{loading} {calls}"
            self.assertEqual(self.compare(steps), steps.count("real:work"), steps)
