#include "mpich/graft.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <random>

#include "mpich/reader.hpp"

namespace colltool::mpich {
namespace {

constexpr Call bcast{COLLTOOL_BCAST};
// A device's tree, since that need not have all collectives. The first 'comm_size<4' means what it says, and
// the second means <=.
constexpr const char* start = R"({"collective=bcast": {
  "comm_size<4": {"composition=MPIDI_Bcast_intra_composition_gamma": {}},
  "comm_hierarchy=parent": {
    "avg_msg_size<6": {"comm_size<6": {"composition=MPIDI_Bcast_intra_composition_alpha": {}},
                       "comm_size=any": {"composition=MPIDI_Bcast_intra_composition_beta": {}}},
    "comm_size=pow2": {"composition=MPIDI_Bcast_intra_composition_beta": {}},
    "comm_size=any": {"composition=MPIDI_Bcast_intra_composition_alpha": {}}},
  "comm_hierarchy=any": {"composition=MPIDI_Bcast_intra_composition_gamma": {}}}})";

Tree read_clean(const std::string& text) {
  File file;
  const rules::Reading reading =
      rules::read_rules(text, "test", reading_into(file, {.target = Target::mpich_4_0}));
  INFO(text);
  REQUIRE(reading.findings.count(rules::Severity::error) + reading.findings.count(rules::Severity::warning) ==
          0);
  return file.tree;
}

std::vector<Calls> single_calls() {
  std::vector<Calls> list;
  for (uint64_t ranks = 1; ranks < 10; ++ranks) {
    for (uint64_t bytes = 0; bytes < 10; ++bytes) {
      for (const Test& kind : {yes(Quantity::parent), no(Quantity::parent)}) {
        const Test power =
            std::has_single_bit(ranks) ? yes(Quantity::power_of_two) : no(Quantity::power_of_two);
        list.push_back(Calls(bcast).where(
            {{Quantity::ranks, {ranks, ranks}}, {Quantity::avg_bytes, {bytes, bytes}}, kind, power}));
      }
    }
  }
  return list;
}

std::string choice_for(const Tree& tree, const Calls& call) {
  std::string names;
  walk(tree, call,
       [&](const Step& step) { names += step.node.algorithm != nullptr ? step.node.algorithm->name : ""; });
  return names;
}

TEST_CASE("grafting again and again changes just the calls meant, and leaves a tree without faults") {
  std::mt19937 random(1);
  const Tree original = read_clean(start);
  const std::vector<Calls> calls = single_calls();
  Tree tree = original;
  std::vector<std::string> expected;
  expected.reserve(calls.size());
  for (const Calls& call : calls) expected.push_back(choice_for(tree, call));
  for (int round = 0; round < 40; ++round) {
    const uint64_t ranks = 2 + random() % 7, low = random() % 8;
    const std::vector<Test> conditions = {at_least(Quantity::ranks, ranks), at_most(Quantity::ranks, ranks),
                                          yes(Quantity::parent), at_least(Quantity::avg_bytes, low),
                                          at_most(Quantity::avg_bytes, low + random() % 4)};
    const Tree source = random() % 4 == 0 ? original : leaf_for(*passing_composition(COLLTOOL_BCAST), {});
    graft(tree, bcast, conditions, source);
    tree = read_clean(write_tree(tree));
    for (size_t i = 0; i < calls.size(); ++i) {
      if (!calls[i].where(conditions).is_empty()) expected[i] = choice_for(source, calls[i]);
      REQUIRE(choice_for(tree, calls[i]) == expected[i]);
    }
  }
  int deepest = 0;
  walk(tree, Calls(bcast), [&](const Step& step) { deepest = std::max(deepest, step.depth); });
  CHECK(deepest <= 6);
}

}  // namespace
}  // namespace colltool::mpich
