"""rules-check and rules-dump, as a user runs them."""

import json
import re
import unittest

import harness

SAMPLES = harness.SOURCE / "share" / "rules"
PUBLIC = harness.outside_data("rules")
HAN = "1\nbcast 1\n2 1\n1 3\n0 han\n512 basic\n4096 tuned\n"


class Check(harness.Case):
    def codes(self, path, *options, status=0):
        report = self.colltool_json("rules-check", *options, path, status=status)["files"][0]
        return [found["code"] for found in report["diagnostics"]]

    def test_a_diagnostic_has_place_source_code_and_remedy(self):
        path = self.write("typo.rules", HAN.replace("512 basic", "\t512 basik"))
        result = self.colltool("rules-check", path, status=1)
        self.assertIn(
            f"{path}:6:6: error: unknown component 'basik' [unknown-component]\n"
            "    6 |  512 basik\n"
            "      |      ^\n"
            "      = did you mean 'basic'?",
            result.stderr,
        )
        self.assertEqual(result.stdout, f"{path}: invalid han rules for colltool: 1 error, 0 warnings\n")

    def test_strict_fails_on_warnings_and_not_on_notes(self):
        unsorted = self.write("unsorted", HAN.replace("4096", "64"))
        self.assertEqual(self.codes(unsorted), ["dead-rule", "unsorted"])
        self.colltool("rules-check", "--strict", unsorted, status=1)
        self.assertEqual(self.codes(self.write("numeric", HAN.replace("han", "6")), "--strict"), ["portability"])

    def test_rules_of_a_level_that_the_defaults_bypass_are_noted(self):
        path = self.write("levels", "1\nbcast 2\n0 1 1 2\n0 tuned\n128 basic\n1 1 1 2\n0 basic\n65536 tuned\n")
        notes = self.colltool("rules-check", "--strict", path).stderr
        self.assertRegex(notes, "levels:4:1: note: .* only within .*allreduce of 0..8K bytes on 2.. nodes")
        self.assertRegex(notes, "levels:8:1: note: .* this rule is never used")
        through_han = {"COLLTOOL_BCAST_DYNAMIC_GLOBAL_COMMUNICATOR_MODULE": "han"}
        self.assertNotIn("never used", self.colltool("rules-check", path, env=through_han).stderr)

    def test_all_files_are_checked_and_one_bad_file_fails(self):
        result = self.colltool("rules-check", self.folder / "missing", "-", stdin=HAN, status=1)
        self.assertIn("No such file", result.stderr)
        self.assertIn("-: valid han rules for colltool: 3 rules", result.stdout)

    def test_the_report_counts_rules_as_written_and_claims_no_format_for_a_missing_file(self):
        text = "version: 1\nrules: [{collective: all, level: all, component: native}]"
        gaps = '{"collectives": {"bcast": [{"comm_size_max": 4, "rules": [{"msg_size_max": 8, "alg": 1}]}, {"rules": []}]}}'
        paths = [self.write("all.yaml", text), self.write("gaps.json", gaps), self.folder / "missing"]
        reports = self.colltool_json("rules-check", *paths, status=1)["files"]
        self.assertEqual([(each["format"], each["rules"]) for each in reports], [("yaml", 1), ("tuned-json", 1), (None, 0)])

    def test_format_overrides_the_content(self):
        self.colltool("rules-check", "--format", "tuned", "-", stdin=HAN, status=1)
        self.colltool("rules-check", "--format", "mpich", "-", stdin=HAN, status=2)

    def test_shipped_files_are_clean(self):
        self.colltool("rules-check", "--strict", *SAMPLES.iterdir())
        for target in ("ompi-4.1", "ompi-5.0", "ompi-6"):
            self.colltool("rules-check", "--strict", "--target", target, *SAMPLES.glob("*.rules"))
        self.colltool("rules-check", "--strict", "--target", "ompi-6", SAMPLES / "sample-tuned.json")

    def test_files_as_people_save_them_read_like_clean_ones(self):
        def rules(content):
            found = self.colltool_json("rules-dump", self.write("saved", content))["sources"][0]["rules"]
            return [{**rule, "line": 0} for rule in found]

        for sample in SAMPLES.glob("sample*"):
            text = sample.read_text()
            variants = {
                "CRLF": text.replace("\n", "\r\n"),
                "CR": text.replace("\n", "\r"),
                "byte-order mark": "\ufeff" + text,
                "UTF-16": text.replace("\n", "\r\n").encode("utf-16"),
                "tabs": re.sub(r"(?<=[\w:]) +", "\t", text),
                "upper case": text.upper(),
                "blank lines": "\n\n" + text.replace("\n", "\n \t\n"),
                "no final newline": text.rstrip(),
            }
            if sample.suffix != ".json":
                variants["title"] = "# Site rules: 2 versions, 4 racks\n" + text
            clean = rules(text)
            self.assertTrue(clean)
            for name, content in variants.items():
                with self.subTest(sample=sample.name, variant=name):
                    self.assertEqual(rules(content), clean)

    def test_what_is_no_rules_file_is_refused(self):
        self.assertEqual(self.codes(self.folder, status=1), ["unreadable"])
        self.assertEqual(self.codes(self.write("binary", bytes(range(256))), status=1), ["unreadable"])
        self.assertEqual(self.codes(self.write("empty", ""), status=1), ["empty"])
        self.assertEqual(self.codes(self.write("count", f"{2**31}\nbcast\n"), status=1), ["limit"])
        huge = self.write("huge", "")
        with huge.open("wb") as file:
            file.truncate(65 << 20)
        self.assertIn("limit of 64M", self.colltool("rules-check", huge, status=1).stderr)

    def test_the_manual_lists_every_code(self):
        sources = [*harness.SOURCE.glob("libcore/src/rules/*.cpp"), *harness.SOURCE.glob("libcore/src/selection/*.cpp")]
        call = r'(?:give_up|reject|\.error|\.warning|\.note|Severity::\w+,)\s*\(?(?:\{1, 1\}|[^,;"]*),\s*"([a-z-]+)",'
        codes = {code for source in sources for code in re.findall(call, source.read_text())}
        self.assertGreater(len(codes), 25)
        manual = (harness.SOURCE / "man" / "colltool-rules.5.scd").read_text()
        self.assertEqual({code for code in codes if f"*{code}*" not in manual}, set())

    @unittest.skipUnless(PUBLIC, "needs the public samples under TEST_DATA")
    def test_public_files_get_the_real_libraries_verdicts(self):
        accepted_by = {  # colltool, 4.1, 5.0, 6
            "han-aws-allreduce.rules": "yyyy",
            "han-header-example.rules": "nnnn",
            "tuned-aws-fork-dialect.rules": "yyyy",
            "tuned-collectives-tuning-example.rules": "nnnn",
            "tuned-docs-v2.rules": "ynyy",
            "tuned-docs-v3.json": "ynny",
            "tuned-pico.rules": "yyyy",
        }
        for column, target in enumerate(("colltool", "ompi-4.1", "ompi-5.0", "ompi-6")):
            paths = [PUBLIC / name for name in accepted_by]
            reports = self.colltool_json("rules-check", "--target", target, *paths, status=1)["files"]
            self.assertEqual([each["valid"] for each in reports], [row[column] == "y" for row in accepted_by.values()])
        self.assertEqual(self.codes(PUBLIC / "tuned-collectives-tuning-example.rules", status=1).count("wrong-count"), 72)
        self.assertRegex(self.colltool("rules-check", PUBLIC / "han-header-example.rules", status=1).stderr, r":15:2: .*cut short")


class Dump(harness.Case):
    def explain(self, *words, **options):
        found = self.colltool_json("rules-dump", "--explain", *words, **options)
        return found["component"], found["algorithm"], found["line"]

    def test_the_table_has_names_ranges_and_what_runs(self):
        table = self.colltool("rules-dump", "-", stdin="1 7 1 1 2\n0 6 0 0\n8192 3 0 1024\n").stdout
        self.assertRegex(table, r"2 +bcast +global_communicator +1\.\. +0\.\.<8K +tuned binomial +p2p knomial radix=2")
        self.assertRegex(table, r"3 +bcast .* 8K\.\. +tuned pipeline seg_size=1K +p2p chain segment=1K")

    def test_the_table_shows_every_condition_and_calls_no_live_rule_dead(self):
        self.assertRegex(self.colltool("rules-dump", SAMPLES / "sample-tuned.json").stdout, r"tuned knomial .* ranks_per_node 1\n")
        text = "version: 1\nrules:\n- {collective: allgather, component: p2p}\n" + "- {collective: all, component: native}\n" * 2
        self.assertRegex(self.colltool("rules-dump", "-", stdin=text).stdout, r"4 +all .* native\n +5 +all .* native \(dead\)")

    def test_explain_gives_the_winning_rule(self):
        call = [self.write("han.rules", HAN), "--coll", "bcast", "--ranks", 8, "--bytes"]
        self.assertEqual(self.explain(*call, 511), ("hier", "simple", 5))
        self.assertEqual(self.explain(*call, 512), ("p2p", "linear", 6))
        self.assertEqual(self.explain(*call, "4K", "--target", "ompi-5.0"), ("tuned", "", 7))
        self.assertEqual(self.explain(*call, "1M", "--level", "inter_node"), ("native", "", None))

    def test_explain_follows_the_node(self):
        call = ["--coll", "bcast", "--ranks", 128, "--bytes", "1M"]
        self.assertEqual(self.explain(*call)[:2], ("shm", "measured"))
        self.assertEqual(self.explain(*call, "--caches", 16, "--packages", 2)[:2], ("shm", "levels"))

    def test_explain_tells_what_sizes_mean_and_what_follows(self):
        path = self.write("tuned.rules", "1 15 1 1 2\n0 2 0 0\n8192 1 0 0\n")
        text = self.colltool("rules-dump", path, "--explain", "--coll", "scatter", "--ranks", 4, "--nodes", 2, "--bytes", "2K").stdout
        self.assertIn("Configuration size: 4 (all ranks of the communicator)", text)
        self.assertIn("8192 bytes, ranks x one rank's block", text)
        self.assertRegex(text, r"p2p linear +\S+tuned.rules:3 +runs\nnative +the default rules +fallback")
        path = self.write("sm.rules", "1 bcast 1 2 1 1 1 0 sm")
        text = self.colltool("rules-dump", path, "--explain", "--coll", "bcast", "--ranks", 4, "--nodes", 2, "--bytes", 8).stdout
        self.assertRegex(text, r"skipped: shm needs all ranks on one node\nhier .* runs")

    def levels(self, rules, *words):
        path = self.write("levels.yaml", "version: 1\nrules:\n" + "".join(f"- {{{rule}}}\n" for rule in rules))
        return ["rules-dump", path, "--explain", *words]

    def test_explain_follows_a_call_into_its_levels(self):
        rules = [
            "collective: allreduce, component: hier, algorithm: pipeline, parameters: {segment: 4K}",
            "collective: allreduce, level: inter_node, bytes: 4K.., component: p2p, algorithm: ring",
            "collective: allreduce, level: inter_node, component: native",
            "collective: [bcast, reduce], level: intra_node, component: p2p, algorithm: chain",
        ]
        words = self.levels(rules, "--coll", "allreduce", "--ranks", 10, "--ranks-per-node", 4, "--bytes", "9K")
        keys = ("level", "collective", "ranks", "nodes", "bytes", "times", "algorithm", "line")
        steps = [tuple(step[key] for key in keys) for step in self.colltool_json(*words)["levels"]]
        within = [("intra_node", c, n, 1, *piece, "chain", 6) for c in ("reduce", "bcast") for n in (4, 2) for piece in ((4096, 2), (1024, 1))]
        between = [("inter_node", "allreduce", 3, 3, 4096, 2, "ring", 4), ("inter_node", "allreduce", 3, 3, 1024, 1, "", 5)]
        self.assertCountEqual(steps, within + between)
        self.assertRegex(self.colltool(*words).stdout, r"inter_node +allreduce +3 +3 +1K +1 +native +\S+levels.yaml:5 +runs if .*\n +p2p ")

    def test_explain_says_why_a_step_skips_a_choice(self):
        rules = ["collective: bcast, component: hier, algorithm: simple", "collective: bcast, level: inter_node, component: shm"]
        words = self.levels(rules, "--coll", "bcast", "--ranks", 8, "--nodes", 2, "--bytes", 8)
        self.assertRegex(self.colltool(*words).stdout, r"inter_node +bcast .*yaml:4 +skipped: shm needs all ranks on one node\n.* runs")
        (step,) = [each for each in self.colltool_json(*words)["levels"] if each["level"] == "inter_node"]
        self.assertEqual((step["refusal"], step["line"], step["rule"]["line"], step["chain"][0]["component"]), ("", None, 4, "shm"))

    def test_explain_finds_the_steps_of_few_among_many_ranks(self):
        rules = ["collective: allreduce, component: hier, algorithm: sliced", "collective: bcast, component: native"]
        call = ["--coll", "allreduce", "--nodes", 1000, "--bytes", 8 * (128 * 10 + 1), "--ranks"]
        steps = self.colltool_json(*self.levels(rules, *call, 128000))["levels"]
        self.assertEqual([(step["ranks"], step["bytes"]) for step in steps if step["level"] == "inter_node"], [(1000, 88), (1000, 80)])
        result = self.colltool(*self.levels(rules, *call, 2**31 - 1), "--json")
        self.assertIsNone(json.loads(result.stdout)["levels"])
        self.assertIn("up to 1048576 ranks", result.stderr)
        self.assertEqual(self.colltool_json(*self.levels(rules, "--coll", "bcast", "--ranks", 8, "--bytes", 8))["levels"], [])

    def test_without_a_file_it_shows_the_rules_in_effect(self):
        env = {
            "COLLTOOL_COLL_HAN_USE_DYNAMIC_FILE_RULES": "true",
            "COLLTOOL_DYNAMIC_RULES_FILENAME": self.write("han.rules", HAN),
            "COLLTOOL_COLL_HAN_ALLREDUCE_DYNAMIC_INTER_NODE_MODULE": "basic",
        }
        sources = self.colltool_json("rules-dump", env=env)["sources"]
        self.assertEqual([source["kind"] for source in sources], ["file", "setting", "defaults"])
        call = ["--coll", "allreduce", "--level", 1, "--ranks", 4, "--bytes", 8]
        self.assertEqual(self.explain(*call, env=env), ("p2p", "linear", None))

    def test_mistakes_in_settings_are_named(self):
        result = self.colltool("rules-dump", env={"COLLTOOL_USE_DYNAMIC_FILE_RULE": 1})
        self.assertIn("did you mean 'use_dynamic_file_rules'?", result.stderr)
        for name in ("use_dynamic_rules", "coll_tuned_use_dynamic_rules"):
            self.assertIn("did you mean 'use_dynamic_file_rules'?", self.colltool("rules-dump", "--mca", name, 1, status=2).stderr)
        quoted = f'"{self.write("han.rules", HAN)}"'
        result = self.colltool("rules-dump", "--mca", "use_dynamic_file_rules", 1, "--mca", "dynamic_rules_filename", quoted, status=1)
        self.assertIn("remove the quotes", result.stderr)

    def test_a_conversion_goes_to_its_file_and_its_losses_to_standard_error(self):
        output = self.folder / "out.rules"
        original = self.write("in.rules", "1 7 1 2 1 1 2\n0 6 @simple\n64 3\n")
        result = self.colltool("rules-dump", original, "--to", "han", "--target", "ompi-4.1", "-o", output)
        self.assertRegex(result.stderr, r"in.rules:2:1: warning: the algorithm 'simple' is lost")
        self.assertIn("2 rules", self.colltool("rules-check", "--strict", "--target", "ompi-4.1", output).stdout)
        self.assertEqual(self.colltool("rules-dump", original, "--to", "han", "--target", "ompi-4.1", "-o", "-").stdout, output.read_text())
        kept = output.read_text()
        self.assertIn("--to yaml", self.colltool("rules-dump", original, "--to", "tuned", "-o", output, status=1).stderr)
        self.assertEqual(output.read_text(), kept)

    def test_bad_usage(self):
        for words in ("--to yaml", "--coll bcast", "--explain --coll bcast", "--explain --coll barrier --ranks 2 --nodes 3"):
            self.colltool("rules-dump", *words.split(), status=2)
        words = "--explain --coll barrier --level inter_node --ranks 64 --nodes 4"
        self.assertIn("--ranks gives the number of nodes", self.colltool("rules-dump", *words.split(), status=2).stderr)
        result = self.colltool("rules-dump", "--explain", "--coll", "bcst", "--ranks", 2, "--bytes", 8, status=2)
        self.assertIn("did you mean 'bcast'?", result.stderr)
