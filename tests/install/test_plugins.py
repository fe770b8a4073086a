"""Third-party plugins, built against an installed prefix."""

import os
import re
import shutil

import harness
import installed
import toolchain

PLUGIN = """#include <colltool/plugin.h>
static const char* refuse(const colltool_host* host) { return "no licence server"; }
extern const char* absent(const colltool_host* host);
static const colltool_component twin = {sizeof twin, "relay"};
static const colltool_component* const components[] = {&twin, NULL};
static const colltool_plugin plugin = {sizeof plugin, COLLTOOL_PLUGIN_ABI, "bad", %s};
const colltool_plugin* %s(void) { return &plugin; }
"""
BAD_PLUGINS = {
    "no_entry": ("", "other_name", "does not export colltool_plugin_v1"),
    "unresolved": (".init = absent", "colltool_plugin_v1", "undefined symbol: absent"),
    "newer": (".abi = COLLTOOL_PLUGIN_ABI + 1", "colltool_plugin_v1", "needs plugin ABI 2"),
    "failing": (".init = refuse", "colltool_plugin_v1", "no licence server"),
    "twin": (".components = components", "colltool_plugin_v1", "'relay' is already offered by .*relay.so"),
}
BROADCAST = """#include <mpi.h>
#include <stdio.h>
static int values[10000];
int main(void) {
  int rank;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  values[0] = values[9999] = rank + 4;
  MPI_Bcast(values, 10000, MPI_INT, 1, MPI_COMM_WORLD);
  printf("%d %d\\n", values[0], values[9999]);
  return MPI_Finalize();
}
"""


class Example(installed.InstalledCase):
    def test_the_three_kinds_among_bad_files(self):
        example = self.prefix / "share/doc/colltool/example-plugin"
        folder = self.build_project(example, "-DCMAKE_C_FLAGS=-Wall -Werror", "-DCMAKE_CXX_FLAGS=-Wall -Werror")
        self.env = {"COLLTOOL_PLUGIN_PATH": folder}
        self.check_current_folder_is_not_searched(folder)
        self.check_bad_files(folder)
        self.check_component(example / "rules.yaml")
        self.check_strategy()
        log = self.resized("-n", 1, "--max", 4, "--model", "SweetSpotModel(best=2)", env=self.env)
        self.assertEqual(re.findall(r"\d+ -> \d+", log)[-1], "1 -> 2", log)

    def components(self, **options):
        return {component["name"] for component in self.colltool_json("plugins", **options)["components"]}

    def check_current_folder_is_not_searched(self, folder):
        for path in ["", ":", ".", f"../{folder.name}"]:
            self.assertNotIn("relay", self.components(env={"COLLTOOL_PLUGIN_PATH": path}, cwd=folder))

    def check_bad_files(self, folder):
        (folder / "text.so").write_text("This is no shared object, though its name says so.\n" * 3)
        causes = {"text": "cannot be loaded"}
        for name, (fields, entry, causes[name]) in BAD_PLUGINS.items():
            source = self.write("bad.c", PLUGIN % (fields, entry))
            self.expect([toolchain.CC, "-shared", "-fPIC", f"-I{self.prefix}/include", source, "-o", folder / f"{name}.so"])
        messages = self.colltool("plugins", env=self.env).stderr
        for name, cause in causes.items():
            self.assertRegex(messages, f"{folder}/{name}.so is skipped: .*{cause}")
        self.assertLessEqual({"relay", "shm", "p2p"}, self.components(env=self.env))

    def check_component(self, rules):
        verdict = self.colltool("plan", "--verify-all", "--component", "relay", "--quick", env=self.env)
        self.assertIn("pass_along", verdict.stdout)
        self.colltool("rules-check", "--strict", rules, env=self.env)
        self.expect([toolchain.MPICC, self.write("bcast.c", BROADCAST), "-o", self.folder / "bcast"])
        result = self.preloaded(2, [self.folder / "bcast"], ["--rules", rules], env=self.env)
        self.assertEqual(result.stdout, "5 5\n5 5\n")
        self.assertEqual([(call["component"], call["algorithm"]) for call in result.calls], [("relay", "pass_along")])

    def check_strategy(self):
        preview = ["--input", "core:1 pu:1", "--hosts", "r1-n1,r2-n1,r1-n2,login", "--ranks", 4]
        split = self.colltool_json("topo-split", "--hint", "host_prefix", *preview, env=self.env)
        self.assertEqual(split["groups"], [[0, 2], [1]])
        self.assertEqual([entry["rank"] for entry in split["null"]], [3])


class Tutorial(installed.InstalledCase):
    text = (harness.SOURCE / "docs/writing-a-plugin.md").read_text()

    def test_commands(self):
        copy = shutil.copytree(self.prefix / "share/doc/colltool/example-plugin", self.folder / "copy")
        script = "".join(re.findall(r"```sh\n(.*?)```", self.text, re.DOTALL))
        result = self.expect(["sh", "-ec", script], cwd=copy, env={"PATH": f"{self.prefix}/bin:{os.environ['PATH']}"})
        self.assertIn("1 -> 2", result.stderr)
        for verified in ("relay +bcast +pass_along", "fold +allreduce +there_and_back", "board +allreduce +read_all"):
            self.assertRegex(result.stdout, f"{verified} +[0-9]+ +verified")
        for call, served in [
            ("bcast", "relay pass_along"),
            ("allreduce", "fold there_and_back"),
            ("iallreduce", "NOT RUN: .*fold: its messages would need MPI_THREAD_MULTIPLE"),
            ("allreduce", "board read_all"),
            ("iallreduce", "board read_all"),
        ]:
            self.assertRegex(result.stdout, f"\n{call} .* {served}")

    def test_shows_the_examples_own_code(self):
        code = "".join(file.read_text() for file in (harness.SOURCE / "plugins/example").glob("*.*"))
        blocks = re.findall(r"```(?:c|cpp|yaml)\n(.*?)```", self.text, re.DOTALL)
        self.assertGreaterEqual(len(blocks), 6)
        for block in blocks:
            self.assertIn(block, code)
