#include "rules/yaml.hpp"

#include "edit/yaml_writer.hpp"
#include "reading.hpp"

namespace colltool::rules::testing {
namespace {

// The rules start on line 3.
std::string yaml_with(const std::string& rules) { return "version: 1\nrules:\n" + rules; }

TEST_CASE("a YAML rule has names, units, lists and parameters") {
  const Reading reading = read(yaml_with(R"(- collective: [Bcast, reduce]
  level: inter_node
  ranks: 2..16
  oversubscribed: no
  bytes: 4 KiB..<1M
  component: P2P
  algorithm: chain
  parameters: {segment: 64K, window: 2})"));
  REQUIRE(summary(reading.findings).empty());
  REQUIRE(reading.file.rules.size() == 2);
  const Rule& rule = reading.file.rules[1];
  CHECK(rule.when == Condition{COLLTOOL_REDUCE, Level::inter_node, {2, 16}, {}, {}, false});
  CHECK(rule.bytes == Range{4096, 1048575});
  CHECK(rule.choice == Choice{"p2p", "chain", {{"segment", 65536}, {"window", 2}}});
  CHECK(rule.place == Place{3, 3});
}

TEST_CASE("the faults of YAML rules are placed") {
  CHECK(diagnose(yaml_with("- {collective: bcst, component: shm}")) == "error unknown-collective 3:16");
  CHECK(diagnose(yaml_with("- {collective: bcast, componet: shm}")) == "error unknown-key 3:23");
  CHECK(diagnose(yaml_with("- {collective: bcast}")) == "error missing-key 3:3");
  CHECK(diagnose(yaml_with("- {collective: bcast, bytes: 8K..4K, component: shm}")) ==
        "error bad-value 3:30");
  CHECK(diagnose(yaml_with("- collective: bcast\n  component: shm\n  component: p2p")) ==
        "error repeated-key 5:3");
  CHECK(diagnose(yaml_with("- collective: bcast\n  component:\n")) == "error bad-value 4:3");
  CHECK(diagnose(yaml_with("\t- collective: bcast")) == "error syntax 3:1");
  CHECK(diagnose(yaml_with("---\nversion: 1\n")) == "error syntax 3:1");
  CHECK(read(yaml_with("- bytes: >8K")).findings.sorted().at(0).remedy.find("8K..") != std::string::npos);
}

TEST_CASE("a later version is named as the cause, whatever else the file holds") {
  for (const char* text : {"version: 2\nnovel: 1\n", "a: &x 1\nb: *x\nversion: 2 # new\n",
                           "version: 2\n---\nrules:\n", R"({"novel": 1, "version": 2})"}) {
    const std::vector<Diagnostic> found = read(text).findings.sorted();
    REQUIRE(found.size() == 1);
    CHECK(found[0].code == "version");
    CHECK(found[0].remedy == "use a later release of colltool");
  }
  CHECK(diagnose("version: 2\n") == "error version 1:10");
  CHECK(diagnose("version: 1.0\nrules:\n") == "error version 1:10");
  CHECK(diagnose("version:\nrules:\n") == "error version 1:1");
  CHECK(diagnose("rules:\n") == "error version 1:1");
}

TEST_CASE("what pasting leaves behind is named") {
  CHECK(diagnose("```yaml\n" + yaml_with("```\n")) == "error encoding 1:1");
  CHECK(diagnose("version:\xc2\xa0"
                 "1\nrules:\n")
            .starts_with("error encoding 1:1"));
}

TEST_CASE("aliases and deep nesting are refused") {
  CHECK(diagnose(yaml_with("- &a [x, x]\n- [*a, *a]\n")) == "error limit 4:4");
  CHECK(diagnose(yaml_with(std::string(1000000, '['))) == "error limit 3:1001");
  std::string dashes;
  for (int depth = 0; depth < 5000; ++depth) dashes += "- ";
  CHECK(diagnose(yaml_with(dashes)) == "error limit 3:31");
}

TEST_CASE("a rule is dead if earlier rules take all of its calls") {
  const auto after = [](const std::string& last) {
    return diagnose(
        yaml_with("- {collective: bcast, bytes: ..1K, component: a}\n"
                  "- {collective: bcast, ranks: 2..8, bytes: 1K.., component: b}\n- {" +
                  last + ", component: c}"));
  };
  CHECK(after("collective: bcast, ranks: 4") == "warning dead-rule 5:3");
  CHECK(after("collective: bcast, ranks: 4..9").empty());
  CHECK(after("collective: all, ranks: 4").empty());
  CHECK(after("collective: all, ranks: 4, nodes: 5") == "warning dead-rule 5:3");
  CHECK(after("collective: barrier, bytes: 8..") == "warning dead-rule 5:3");
  CHECK(after("collective: scan, ranks: 9.., nodes: ..2, ranks_per_node: ..4") == "warning dead-rule 5:3");
  CHECK(after("collective: scan, ranks: 8.., nodes: ..2, ranks_per_node: ..4").empty());
  CHECK(after("collective: scan, ranks: ..4, nodes: 2.., ranks_per_node: 4") == "warning dead-rule 5:3");
  CHECK(after("collective: scan, ranks: ..5, nodes: 2.., ranks_per_node: 4").empty());
}

TEST_CASE("conditions at a level describe the step's own group") {
  const Reading reading = read(yaml_with("- {collective: bcast, level: all, nodes: 2.., component: a}"));
  CHECK(reading.findings.sorted().at(0).message.starts_with(
      "this rule is never used for bcast at the level intra_node:"));
  CHECK(diagnose(yaml_with("- {collective: bcast, level: inter_node, ranks_per_node: 8, component: a}")) ==
        "warning size-meaning 3:3");
}

TEST_CASE("any text survives as the origin") {
  RuleFile file;
  file.origin = {"colltool tune", "2026-01-02", "Xeon(R) \"Gold\" #1: \\ @ 2.1GHz", "null",
                 "two\nlines, caf\xc3\xa9"};
  const Reading reading = read(edit::write_yaml(file, "a title\nof two lines"));
  CHECK(summary(reading.findings).empty());
  CHECK(reading.file.origin == file.origin);
}

}  // namespace
}  // namespace colltool::rules::testing
