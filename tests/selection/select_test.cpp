#include "fixture.hpp"
#include "rules/open_mpi.hpp"
#include "selection/describe.hpp"
#include "selection/names.hpp"

namespace colltool::selection::testing {
namespace {

bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE_FIXTURE(Fixture, "the defaults are shm on a node and cautious across nodes") {
  CHECK(components(COLLTOOL_ALLREDUCE, one_node, 8) == "shm native");
  CHECK(messages.empty());
  CHECK(components(COLLTOOL_BCAST, {}, 8) == "native");
  CHECK(components(COLLTOOL_NEIGHBOR_ALLTOALL, {}, 0) == "shm native");
  CHECK(components(COLLTOOL_NEIGHBOR_ALLTOALLW, two_nodes, 0) == "hier native");
  CHECK(components(COLLTOOL_BARRIER, two_nodes, 0) == "hier native");
  CHECK(components(COLLTOOL_ALLREDUCE, two_nodes, 1024) == "hier native");
  CHECK(components(COLLTOOL_ALLREDUCE, two_nodes, 1025) == "native");
  CHECK(components(COLLTOOL_GATHER, two_nodes, 8) == "native");
  CHECK(components(COLLTOOL_BARRIER, {.ranks = 2, .nodes = 2}, 0) == "native");
  CHECK(components(COLLTOOL_BCAST, {rules::Level::intra_node, 3, 1, 3}, 8) == "shm p2p native");
  CHECK(components(COLLTOOL_BCAST, {rules::Level::inter_node, 2, 2}, 8) == "p2p native");
  CHECK(components(COLLTOOL_BCAST, {rules::Level::inter_node, 2, 2}, 8193) == "native p2p native");
  CHECK(mentions(chain(COLLTOOL_BCAST, {.ranks = 2, .shared_memory = false}, 8)[0].refusal, "shared memory"));
  CHECK_FALSE(plans_on_one_node(*policy(), registry));
}

TEST_CASE_FIXTURE(Fixture, "the file goes before the parameter, the site's file and the defaults") {
  use_yaml("- {collective: allreduce, bytes: 100..200, component: acme}\n");
  settings.set("coll_han_allreduce_dynamic_global_communicator_module", "3");
  settings.set("site_rules", write("site", "1 allreduce 1 2 1 1 1 0 han"));
  CHECK(components(COLLTOOL_ALLREDUCE, one_node, 100) == "acme p2p hier shm native");
  CHECK(components(COLLTOOL_ALLREDUCE, one_node, 201) == "p2p hier shm native");
  CHECK(messages.empty());
  CHECK(chain(COLLTOOL_ALLREDUCE, one_node, 100)[0].origin.ends_with("rules:3"));
  CHECK(plans_on_one_node(*policy(), registry));

  const rules::Choice forced{"acme", "tree", {{"radix", 4}}};
  CHECK(chain(COLLTOOL_ALLREDUCE, one_node, 0, &forced)[0].parameters == std::vector<int64_t>{4});
  const rules::Choice too_wide{"acme", "tree", {{"radix", 9}}};
  CHECK(chain(COLLTOOL_ALLREDUCE, one_node, 0, &too_wide)[0].refusal == "acme tree needs radix from 2 to 8");
}

TEST_CASE_FIXTURE(Fixture, "a component's suitable algorithms come first, and ranges split at their bounds") {
  use_yaml("- {collective: allreduce, component: acme}\n");
  const auto acme_ranges = [&](const TeamFacts& team) {
    std::string text;
    for (const SizeRange& range : select(*policy(), registry, team, COLLTOOL_ALLREDUCE)) {
      text += std::to_string(range.min_bytes);
      for (const Candidate& each : range.chain)
        text += each.component == "acme" ? std::string(" ") + each.algorithm->name : "";
      text += "; ";
    }
    return text;
  };
  CHECK(acme_ranges({.ranks = 4, .nodes = 4}) == "0 tiny tree Cube; 65 tree Cube; 1025 Cube tree; ");
  CHECK(acme_ranges({.ranks = 3, .nodes = 3}) == "0 tiny tree; 65 tree; 1025 tree; ");
}

TEST_CASE_FIXTURE(Fixture, "a rule may ask whether all nodes have as many ranks") {
  use_yaml(
      "- {collective: scan, equal_nodes: true, component: p2p}\n- {collective: scan, equal_nodes: false, "
      "component: hier}\n");
  CHECK(chain(COLLTOOL_SCAN, two_nodes, 8)[0].line == 3);
  CHECK(chain(COLLTOOL_SCAN, {.ranks = 5, .nodes = 2, .most_ranks_on_a_node = 3}, 8)[0].line == 4);
  CHECK(messages.empty());
}

TEST_CASE_FIXTURE(Fixture, "conditions on the team choose the rule, and a refusal gives its reason") {
  use_yaml(
      "- {collective: allreduce, oversubscribed: true, component: native}\n"
      "- {collective: allreduce, ranks: 4, total_bytes: ..400, component: default}\n"
      "- {collective: allreduce, component: acme, algorithm: cube}\n");
  CHECK(components(COLLTOOL_ALLREDUCE, {.ranks = 4, .oversubscribed = true}, 101) == "native");
  CHECK(components(COLLTOOL_ALLREDUCE, one_node, 100) == "shm native");
  CHECK(components(COLLTOOL_ALLREDUCE, one_node, 101) == "acme shm native");
  CHECK(chain(COLLTOOL_ALLREDUCE, two_nodes, 8)[0].refusal == "acme Cube needs a power of two ranks");
}

TEST_CASE_FIXTURE(Fixture, "Open MPI's names have their meanings") {
  const auto meaning = [&](const rules::Choice& choice, Collective collective = COLLTOOL_BCAST) {
    return describe_choice(translate(choice, collective, registry));
  };
  CHECK(meaning({"han"}) == "hier");
  CHECK(meaning({"han", "intra"}) == "hier pipeline");
  CHECK(meaning({"han", "intra"}, COLLTOOL_GATHER) == "hier simple");
  CHECK(meaning({"sm"}) == "shm");
  CHECK(meaning({"xhc"}) == "shm");
  CHECK(meaning({"tuned"}) == "p2p");
  CHECK(meaning({"basic"}) == "p2p linear");
  CHECK(meaning({"libnbc"}) == "p2p knomial radix=2");
  CHECK(meaning({"adapt"}) == "p2p binary_tree");
  CHECK(meaning(rules::tuned_choice(COLLTOOL_BCAST, 3, {0, 4096, 0})) == "p2p chain segment=4K");
  CHECK(meaning(rules::tuned_choice(COLLTOOL_ALLTOALL, 4, {0, 0, 16}), COLLTOOL_ALLTOALL) ==
        "p2p pairwise window=16");
  for (Collective collective : all_collectives) {
    const std::vector<std::string> names = tuned_algorithms(rules::Target::ompi_6, collective);
    for (size_t id = 1; id < names.size(); ++id) {
      CHECK_MESSAGE((meaning({"tuned", names[id]}, collective) != "p2p" || names[id] == "default"),
                    names[id]);
    }
  }
  use_file("1 bcast 1 2 1 1 1 0 self");
  CHECK(chain(COLLTOOL_BCAST, {}, 8)[0].refusal.empty());
  CHECK(chain(COLLTOOL_BCAST, one_node, 8)[0].refusal == "self serves only one rank");
}

TEST_CASE_FIXTURE(Fixture,
                  "an invalid file gives one message and is ignored; a logical issue leaves it in force") {
  settings.set("bcast_dynamic_global_communicator_module", "basic");
  use_file("1 bcast 1 2 1 1 3 0 han 8 tunde 9 hann");
  CHECK(components(COLLTOOL_BCAST, one_node, 0) == "p2p shm native");
  REQUIRE(messages.size() == 1);
  CHECK(mentions(messages[0],
                 "rules:1:27: error: unknown component 'tunde' [unknown-component]; did you mean 'tuned'?"));
  use_file("1 bcast 1 2 1 1 1 0 han 8");
  CHECK(components(COLLTOOL_BCAST, one_node, 0) == "hier p2p shm native");
  CHECK(mentions(messages.at(0), "[trailing-data]"));
}

TEST_CASE_FIXTURE(Fixture, "a setting takes the names and ids that a HAN rule does") {
  const auto first = [&](const char* value) {
    settings.set("bcast_dynamic_global_communicator_module", value);
    const Candidate candidate = chain(COLLTOOL_BCAST, two_nodes, 1 << 20)[0];
    CHECK(messages.empty());
    return candidate.algorithm != nullptr ? candidate.algorithm->name : candidate.component;
  };
  CHECK(first("6@2") == "simple");
  CHECK(first("Tuned @ 5") == "binary_tree");
  CHECK(first("p2p@default") == first("p2p"));
  CHECK(first("default") == "native");
}

TEST_CASE_FIXTURE(Fixture, "settings that would do nothing draw a warning") {
  const auto message = [&] {
    policy();
    settings = {};
    return messages.size() == 1 ? messages[0] : "not one message";
  };
  settings.set("dynamic_rules_filename", "some.rules");
  CHECK(mentions(message(), "set use_dynamic_file_rules to 1"));
  settings.set("use_dynamic_file_rules", "1");
  CHECK(mentions(message(), "no file is named"));
  settings.set("bcast_dynamic_inter_node_module", "basik");
  CHECK(mentions(message(), "did you mean 'basic'?"));
  settings.set("bcast_dynamic_inter_node_module", "6");
  CHECK(mentions(message(), "not the level inter_node"));
  settings.set("site_rules", "/no/such/file");
  CHECK(mentions(message(), "cannot read '/no/such/file'"));
  use_file("version: 1\norigin: {processor: Abacus}\nrules:\n");
  CHECK(mentions(message(), "was made for 'Abacus'"));
  use_file("version: 1\norigin: {processor: '" + rules::processor_model() + "'}\nrules:\n");
  policy();
  CHECK(messages.empty());
}

TEST_CASE("a missing bundled plugin is named, with the places searched") {
  const registry::Registry nothing({"/no/such/folder"});
  std::string said;
  load_layers({}, nothing, [&](std::string_view message) { said += message; });
  CHECK(mentions(said, "shm.so"));
  CHECK(mentions(said, "/no/such/folder"));
}

}  // namespace
}  // namespace colltool::selection::testing
