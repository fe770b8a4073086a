"""colltool plugins, and a plugin from outside the installed folder."""

import shutil

import harness

SAMPLE = harness.BUILD / "test-plugins" / "sample"
WITH_SAMPLE = {"COLLTOOL_PLUGIN_PATH": SAMPLE}
RULES = """version: 1
rules:
  - {collective: bcast, component: sample, parameters: {downwards: 1}, algorithm: relay}
  - {collective: barrier, component: sample}
"""


class Plugins(harness.Case):
    def components(self, **options):
        return {entry["name"]: entry for entry in self.colltool_json("plugins", **options)["components"]}

    def run_with_rules(self, **options):
        words = [harness.program("conformance"), "only=barrier,bcast", "roots", "barrier_holds"]
        return self.preloaded(3, words, ["--rules", self.write("rules.yaml", RULES)], **options)

    def test_bundled_components(self):
        found = self.components()
        self.assertEqual(set(found), {"hier", "p2p", "shm"})
        for name in ("p2p", "shm"):
            self.assertEqual(len({entry["collective"] for entry in found[name]["algorithms"]}), 22)

    def test_listing(self):
        sample = self.components(env=WITH_SAMPLE)["sample"]
        self.assertEqual(sample["file"], str(SAMPLE / "sample.so"))
        forms = [(entry["name"], entry["form"], entry["preconditions"]) for entry in sample["algorithms"]]
        self.assertEqual(forms, [("relay", "planner", ["ranks >= 2"]), ("roll_call", "direct", ["one node"])])
        text = self.colltool("plugins", env=WITH_SAMPLE).stdout
        self.assertRegex(text, r"sample +bcast +relay +downwards=0 \(0\.\.1\) +ranks >= 2")

    def test_both_forms_run(self):
        result = self.run_with_rules(env=WITH_SAMPLE)
        ran = {(row["component"], row["algorithm"]) for row in result.calls}
        self.assertEqual(ran, {("sample", "relay"), ("sample", "roll_call")})

    def test_a_missing_plugin_is_named_with_the_remedy(self):
        result = self.run_with_rules()
        self.assertEqual({row["component"] for row in result.calls}, {"shm"})
        self.assertRegex(result.stderr, "sample.*searched /.*lib/colltool/plugins.*COLLTOOL_PLUGIN_PATH")

    def test_bad_files_are_named_and_the_rest_load(self):
        self.write("a-text.so", "no object")
        shutil.copy(harness.program("fault_shim.so"), self.folder / "b-library.so")
        for name in ("c-sample.so", "d-twin.so"):
            shutil.copy(SAMPLE / "sample.so", self.folder / name)
        listing = self.colltool_json("plugins", env={"COLLTOOL_PLUGIN_PATH": self.folder})
        reasons = ("a-text.so.*cannot be loaded", "b-library.so.*colltool_plugin_v1", "d-twin.so.*c-sample.so")
        self.assertEqual(len(listing["problems"]), len(reasons))
        for problem, reason in zip(listing["problems"], reasons):
            self.assertRegex(problem, reason)
        self.assertLessEqual({"sample", "shm"}, {entry["name"] for entry in listing["components"]})

    def test_the_current_folder_is_never_searched(self):
        self.assertNotIn("sample", self.components(env={"COLLTOOL_PLUGIN_PATH": ":."}, cwd=SAMPLE))
