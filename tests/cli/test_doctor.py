"""colltool doctor, on programs that are served and on each thing that keeps one from it."""

import json

import harness
import toolchain

TWIN = harness.program("interop_twin")


class Doctor(harness.Case):
    def findings(self, *words, status=0, **options):
        """By topic; of several on one topic, the last."""
        report = json.loads(self.colltool("doctor", "--json", *words, status=status, **options).stdout)
        self.assertEqual(report["served"], status == 0)
        return {finding["topic"]: finding for finding in report["findings"]}

    def check(self, finding, status, text):
        self.assertEqual(finding["status"], status, finding)
        self.assertIn(text, finding["text"] + " " + finding["remedy"])

    def test_a_served_program_fits_a_screen(self):
        text = self.colltool("doctor", "--launcher-args", "--bind-to core", "--", TWIN).stdout
        self.assertLess(len(text.splitlines()), 20)
        self.assertRegex(text, f"ok +MPI .*'{harness.ABI}'")
        self.assertRegex(text, r"ok +calls +allreduce of 8: shm; allreduce of 1M: shm; iallreduce of 8: shm\n\nServed")

    def test_what_limits_it(self):
        rules = self.write("rules.yaml", "version: 1\nrules: [{collective: bcast, colour: red}]\n")
        env = {"MPICH_GPU_SUPPORT_ENABLED": 1, "COLLTOOL_OVERSUBSCRIBED": "yes", "COLLTOOL_SHM_BACKING": "none"}
        found = self.findings("-n", 2, "--rules", rules, "--", TWIN, env=env)
        self.check(found["GPU"], "warning", "host_buffers")
        self.check(found["cores"], "warning", "fewer ranks")
        self.check(found["shared memory"], "warning", "shm_backing")
        self.check(found["rules"], "warning", f"{rules}:2:")
        self.check(found["calls"], "warning", "1M: native")

    def test_under_a_launcher(self):
        words = [harness.MPIEXEC, "-n", 2, harness.COLLTOOL, "doctor", "--mca", "disable", "all", "--", TWIN]
        text = self.expect(words, status=1).stdout
        self.assertEqual(text.count("Not served"), 1)
        self.assertRegex(text, "started 2 ranks on 1 node")

    def test_launchers_that_do_not_work(self):
        scripts = {"echo no such partition; exit 1": "failed: no such partition", "exec sleep 30": "did not finish in 1 s",
                   'shift 2; while [ "$1" = -x ]; do shift 2; done; exec "$@"': "started 2 processes, but the MPI sees 1"}
        for script, text in scripts.items():
            with self.subTest(text):
                launcher = self.write("launch", f"#!/bin/sh\n{script}\n")
                launcher.chmod(0o755)
                patience = 1 if "sleep" in script else 60
                found = self.findings("--launcher", launcher, "--timeout", patience, "--", TWIN, status=1)
                self.check(found["launcher"], "error", text)

    def test_programs_that_cannot_be_served(self):
        main = "int main(void) { return 0; }\n"
        library = self.folder / "libgone.so"
        self.expect([toolchain.CC, "-shared", "-fPIC", self.write("gone.c", "int gone;\n"), "-o", library])
        for source, options, text in (
            (main, ["-static"], "is linked statically"),
            (main + "int ompi_mpi_init(void) { return 0; }\n", [], "has its MPI linked in"),
            ("extern int gone;\nint main(void) { return gone; }\n", [f"-L{self.folder}", "-lgone"], "libgone.so"),
        ):
            with self.subTest(text):
                self.expect([toolchain.CC, self.write("app.c", source), *options, "-o", self.folder / "app"])
                self.check(self.findings("--", self.folder / "app", status=1)["program"], "error", text)

    def test_a_script_is_never_run(self):
        script = self.write("job", f"#!/bin/sh\ntouch {self.folder / 'ran'}\n")
        script.chmod(0o755)
        self.check(self.findings("-n", 1, "--", script)["program"], "warning", "links no MPI")
        self.assertFalse((self.folder / "ran").exists())
