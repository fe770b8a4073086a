"""Which launcher -n starts. The MPI installations are stand-ins whose launchers print their arguments."""

import os

import harness
import toolchain

LEAVES_A_MARK = '#include <stdio.h>\nint main(void) { return fopen("has-run", "w") == NULL; }\n'


class Launcher(harness.Case):
    def script(self, name, text='#!/bin/sh\necho "$0" "$@"\n'):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.write(name, text).chmod(0o755)
        return self.folder / name

    def link(self, name, *options, against=None):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if against:
            options += ("-Wl,--no-as-needed", against, f"-Wl,-rpath,$ORIGIN/{os.path.relpath(against.parent, file.parent)}")
        if ".so" in name:
            options += ("-shared", "-fPIC", f"-Wl,-soname,{file.name}")
        self.expect([toolchain.CC, self.write("main.c", LEAVES_A_MARK), *options, "-o", file])
        return file

    def started(self, program, *options):
        result = self.colltool("run", "-n", 3, *options, "--", program, cwd=self.folder)
        self.assertFalse((self.folder / "has-run").exists())
        return result.stdout

    def test_follows_libraries_and_links(self):
        launcher = self.script("an mpi/bin/mpiexec")
        solver = self.link("solver/libsolver.so", against=self.link("an mpi/lib/release/libmpi.so.12"))
        (self.folder / "link").symlink_to(self.link("deep/bin/app", against=solver))
        self.assertIn(f"{launcher} -n 3 ", self.started("./link"))
        given = self.script("given")
        self.assertIn(f"{given} -n 3 ", self.started("./link", "--launcher", given))

    def test_two_families_in_one_prefix(self):
        mpich = self.link("mpich-app", against=self.link("usr/lib/arch/libmpich.so.12"))
        open_mpi = self.link("ompi-app", against=self.link("usr/lib/arch/libmpi.so.40"))
        plain = self.folder / "usr/bin/mpiexec"
        plain.symlink_to(self.script("usr/bin/orterun"))
        refusal = self.colltool("run", "-n", 3, "--", mpich, status=1).stderr
        self.assertRegex(refusal, "libmpich.so.12, and no mpiexec .* --launcher")
        self.assertIn(f"{self.script('usr/bin/mpiexec.mpich')} -n 3 ", self.started(mpich))
        self.assertIn(f"{plain} -n 3 -x COLLTOOL_REPORT ", self.started(open_mpi, "--report"))

    def test_python_in_an_environment(self):
        launcher = self.script("env/bin/mpiexec")
        (self.folder / "env/conda-meta").mkdir()
        python = self.link("env/bin/python3")
        for program in [python, self.script("a.py", f"#!{python} -u\n"), self.script("b.py", "#!/usr/bin/env -S python3 -u\n")]:
            result = self.colltool("run", "-n", 3, "--", program, env={"PATH": f"{python.parent}:{os.environ['PATH']}"})
            self.assertIn(f"{launcher} -n 3 ", result.stdout)

    def test_python_by_its_mpi4py(self):
        launcher = self.script("mpi/bin/mpiexec")
        self.link("py[3]/lib/python3/dist-packages/mpi4py/MPI.cpython-3.so", against=self.link("mpi/lib/libmpi.so.12"))
        self.assertIn(f"{launcher} -n 3 ", self.started(self.link("py[3]/bin/python3")))

    def test_a_static_program_runs_only_as_ranks(self):
        source = self.write("once.c", '#include <stdio.h>\nint main(void) { return fputs("x", fopen("runs", "a")) < 0; }\n')
        if harness.run([toolchain.CC, "-static", source, "-o", self.folder / "once"]).returncode != 0:
            self.skipTest("no static C library")
        self.colltool("run", "-n", 2, "--", "./once", cwd=self.folder)
        self.assertEqual((self.folder / "runs").read_text(), "xx")
