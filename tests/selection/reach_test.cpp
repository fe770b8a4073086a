#include "selection/reach.hpp"

#include <fmt/format.h>

#include "base/installation.hpp"
#include "base/text.hpp"
#include "fixture.hpp"

namespace colltool::selection::testing {
namespace {

struct ReachFixture : Fixture {
  // Across nodes the shipped rules follow a sweep, and so may change.
  ReachFixture() {
    settings.set("site_rules", write("site",
                                     "version: 1\nrules:\n"
                                     "- {collective: [bcast, reduce, allreduce], nodes: 2.., ranks_per_node: "
                                     "2.., bytes: ..8K, component: hier}\n"
                                     "- {collective: all, nodes: 2.., component: native}\n"));
  }

  // A line for each note: its line in the file, and its message.
  std::string notes_on_file(const std::string& path) {
    const rules::Reading reading = read_checked(path, registry);
    REQUIRE(reading.findings.valid());
    rules::Findings findings;
    check_reach(reading.file, settings, registry, findings);
    CHECK(findings.count(rules::Severity::warning) == 0);
    std::string text;
    for (const rules::Diagnostic& found : findings.sorted())
      text += fmt::format("{}: {}\n", found.place.line, found.message);
    return text;
  }

  // The lines of the rules that are never used. The first rule is on line 3.
  std::string unreached(const std::vector<std::string>& rules) {
    std::string text = "version: 1\nrules:\n", lines;
    for (const std::string& rule : rules) text += "- {" + rule + "}\n";
    for (const std::string& note : split(notes_on_file(write("rules", text)), '\n'))
      lines += note.find("is never used") != std::string::npos ? note.substr(0, note.find(' ')) : "";
    return lines;
  }
};

// The rules of the example in HAN's documentation, which has none for the program's own calls.
constexpr const char* han_levels_only = "1\n7 2\n0 1 1 2\n0 3\n128 1\n1 1 1 1\n0 1\n";

TEST_CASE_FIXTURE(ReachFixture, "a file with only the rules of levels is told which calls bypass them") {
  const std::string across =
      " of 0..8K bytes on 2.. nodes with 2.. ranks on a node; other calls never consult them\n";
  CHECK(notes_on_file(write("han", han_levels_only)) ==
        "4: under the rules in effect, the bcast rules of the level intra_node count only within allreduce "
        "and bcast" +
            across +
            "7: under the rules in effect, the bcast rules of the level inter_node count only within bcast" +
            across);

  // Selection agrees.
  use_file(han_levels_only);
  CHECK(chain(COLLTOOL_BCAST, two_nodes, 8192)[0].component == "hier");
  CHECK(chain(COLLTOOL_BCAST, two_nodes, 8193)[0].component == "native");
  CHECK(chain(COLLTOOL_BCAST, one_node, 8)[0].component == "shm");

  CHECK(notes_on_file(write("han", "1\n7 3\n0 1 1 2\n0 3\n128 1\n1 1 1 1\n0 1\n2 1 1 1 0 han\n")).empty());
}

TEST_CASE_FIXTURE(ReachFixture, "a rule of a level that no call reaches is named") {
  const std::string step = "component: p2p, collective: bcast, level: inter_node";
  const std::string descend = "component: hier, collective: bcast";
  CHECK(unreached({step + ", bytes: 8K.."}).empty());
  CHECK(unreached({step + ", bytes: 8193.."}) == "3:");
  CHECK(unreached({step + ", bytes: ..8K", step}) == "4:");
  CHECK(unreached({step + ", ranks: 1"}) == "3:");
  CHECK(unreached({step + ", bytes: 9K..", descend}).empty());
  CHECK(unreached({step + ", bytes: 9K..", descend + ", nodes: 1"}) == "3:");
  CHECK(unreached({step + ", bytes: 9K.., nodes: 9..", descend + ", nodes: ..8"}) == "3:");
  CHECK(unreached({step + ", bytes: 9K.., nodes: 8..", descend + ", nodes: ..8"}).empty());
  CHECK(unreached({step + ", bytes: 65K..", descend + ", algorithm: pipeline, parameters: {segment: 64K}"}) ==
        "3:");
  // Two rules together take all that the defaults would give to hier.
  const std::string flat = "component: native, collective: bcast";
  CHECK(unreached({step, flat + ", ranks: ..15", flat + ", ranks: 16.."}) == "3:");
  CHECK(unreached({step, flat + ", ranks: ..15", flat + ", ranks: 17.."}).empty());
  // What acme cannot serve falls back to them.
  CHECK(unreached({step, "component: acme, collective: bcast"}).empty());
}

TEST_CASE_FIXTURE(ReachFixture, "a step is reached through the collectives that have it") {
  const std::string gather = "component: p2p, collective: gather, level: intra_node";
  CHECK(unreached({gather}) == "3:");
  CHECK(unreached({gather, "component: hier, collective: allgather"}).empty());
  CHECK(unreached({"component: p2p, collective: allreduce, level: intra_node"}) == "3:");
  CHECK(unreached({"component: p2p, collective: reduce_scatter, level: inter_node",
                   "component: hier, collective: allreduce"}) == "3:");
  CHECK(unreached(
            {"component: p2p, collective: exscan, level: inter_node", "component: hier, collective: scan"})
            .empty());
  CHECK(unreached({"component: p2p, collective: all, level: inter_node"}).empty());
  CHECK(unreached({"component: p2p, collective: all, level: inter_node, bytes: 1M.."}) == "3:");

  settings.set("gather_dynamic_global_communicator_module", "han");
  CHECK(unreached({gather}).empty());
}

TEST_CASE_FIXTURE(ReachFixture, "a level for switches has steps of its own, on fewer nodes") {
  const std::string step = "component: p2p, collective: reduce, level: inter_node, bytes: 9K.., nodes: ..16";
  const std::string descend = "component: hier, collective: allreduce, nodes: 64.., algorithm: simple";
  CHECK(unreached({step, descend}) == "3:");
  CHECK(unreached({step, descend + ", parameters: {switches: 1}"}).empty());
}

TEST_CASE_FIXTURE(ReachFixture, "all rules of the shipped files are reached") {
  settings.set("site_rules", "none");
  for (const auto& file : std::filesystem::directory_iterator(data_folder() + "/rules"))
    CHECK(notes_on_file(file.path()) == "");
}

TEST_CASE_FIXTURE(ReachFixture, "a file with too many conditions to follow is told so") {
  std::string text = "version: 1\nrules:\n";
  for (int n = 2; n < 100; ++n)
    text += fmt::format(
        "- {{component: p2p, collective: bcast, level: inter_node, nodes: {0}, ranks: {0}..{1}}}\n", n,
        3 * n);
  CHECK(notes_on_file(write("rules", text)).starts_with("3: the rules have too many different conditions"));
}

}  // namespace
}  // namespace colltool::selection::testing
