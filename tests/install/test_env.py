import json
import shutil

import harness
import installed
import toolchain

ODD = "it's \"a\" $HOME `id` [x] {y} \\ !z; é"
MODULE_COMMANDS = """
proc module-whatis {text} {}
proc setenv {name value} {set ::env($name) $value}
proc prepend-path {name value} {setenv $name $value[expr {[info exists ::env($name)] ? ":$::env($name)" : ""}]}
"""


class Env(installed.InstalledCase):
    prefix_name = "an odd $place's name"

    def check_lines(self, shell, language, before="", after="env -0\n"):
        if shutil.which(shell) is None:
            self.skipTest(f"no {shell}")
        lines = self.colltool("env", "--format", language, "--mca", "plugin_note", ODD).stdout
        script = self.write("script", before + lines + after)
        clean = ["env", "-i", "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=help=0"]
        clean += [shutil.which(shell), script]
        found = dict(entry.split("=", 1) for entry in self.expect(clean).stdout.split("\0") if "=" in entry)
        self.assertEqual(found["COLLTOOL_PLUGIN_NOTE"], ODD)
        self.assertEqual(found["PATH"], f"{self.prefix}/bin:/usr/bin:/bin")
        self.assertEqual(found["LD_PRELOAD"], "libcolltool-pmpi.so:libm.so.6")
        self.assertEqual(found["ASAN_OPTIONS"], "verify_asan_link_order=0:intercept_tls_get_addr=0:help=0")
        self.assertEqual(found["LD_LIBRARY_PATH"], f"{self.prefix}/lib")

    def test_sh(self):
        self.check_lines("sh", "sh")

    def test_csh(self):
        self.check_lines("tcsh", "csh")

    def test_modulefile(self):
        self.check_lines("tclsh", "modulefile", MODULE_COMMANDS, "puts [exec env -0]\n")

    def test_a_job_script(self):
        report = self.folder / "report.json"
        script = 'eval "$("$0" env --mca report_file "$1")" && "$2" -n 2 "$3"'
        self.expect(["sh", "-c", script, self.prefix / "bin/colltool", report, harness.MPIEXEC, harness.BUILD / "examples/power"])
        self.assertEqual(toolchain.served(json.loads(report.read_text())["calls"])["allreduce"], 2000)

    def test_json(self):
        found = self.colltool_json("env", "--no-preload", "--mca", "report", "1", env={"COLLTOOL_CHECK": 1})
        self.assertEqual(found["set"], {"COLLTOOL_REPORT": "1"})
        self.assertEqual(list(found["prepend"]), ["PATH", "MANPATH", "PKG_CONFIG_PATH"])

    def test_a_rules_file_may_come_later(self):
        result = self.colltool("env", "--rules", "tuned.yaml", cwd=self.folder)
        self.assertIn(f"'{self.folder.resolve()}/tuned.yaml'", result.stdout)
        self.assertIn("'tuned.yaml', which cannot be read now", result.stderr)

    def test_refusals(self):
        for name, cause in [("plugin_a;b", "letters, digits"), ("plugin_a=b", "letters, digits"), ("reprot", "'report'")]:
            self.assertIn(cause, self.colltool("env", "--mca", name, "1", status=2).stderr)
        result = self.colltool("env", "--mca", "plugin_a", "x\ny", status=1)
        self.assertEqual((result.stdout, "line break" in result.stderr), ("", True))
