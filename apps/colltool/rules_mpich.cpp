#include "rules_mpich.hpp"

#include <fmt/format.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "base/table.hpp"
#include "base/text.hpp"
#include "rules/open_mpi.hpp"
#include "rules_report.hpp"

namespace colltool::cli {
namespace {

using mpich::Calls;
using mpich::Node;
using mpich::Quantity;

// A leaf, and calls that end there.
struct Ending {
  const Node* leaf;
  Calls calls;
  std::vector<const Node*> keys;  // above it
};

std::vector<Ending> endings_of(const mpich::File& file, const Calls& calls) {
  std::vector<Ending> endings;
  std::vector<const Node*> keys;
  walk(file.tree, calls, [&](const mpich::Step& step) {
    keys.resize(step.depth);
    if (step.node.kind == Node::Kind::leaf) endings.push_back({&step.node, step.entering, keys});
    keys.push_back(&step.node);
  });
  return endings;
}

std::string leaf_text(const Node& leaf) {
  std::string text = leaf.leaf_name();
  for (const Node& parameter : leaf.below) text += " " + parameter.key;
  return printable(text);
}

nlohmann::ordered_json ending_as_json(const Ending& ending, const Calls& wider) {
  auto parameters = nlohmann::ordered_json::object();
  for (const Node& parameter : ending.leaf->below) {
    const size_t sign = std::min(parameter.key.find('='), parameter.key.size());
    const std::string value = parameter.key.substr(std::min(sign + 1, parameter.key.size()));
    const std::optional<int64_t> number = parse_integer(value);
    parameters[parameter.key.substr(0, sign)] =
        number ? nlohmann::ordered_json(*number) : nlohmann::ordered_json(value);
  }
  std::vector<std::string> keys;
  keys.reserve(ending.keys.size());
  for (const Node* node : ending.keys) keys.push_back(node->key);
  return {{"component", "mpich"},
          {"algorithm", ending.leaf->leaf_name()},
          {"parameters", parameters},
          {"line", ending.leaf->place.line},
          {"collective", ending.calls.call().name()},
          {"keys", keys},
          {"conditions", ending.calls.conditions(wider)}};
}

void pin(Calls& calls, Quantity quantity, uint64_t value) { calls = calls.where({quantity, {value, value}}); }

// All calls that the options describe.
Calls described_calls(const ExplainedCall& call, rules::Target release) {
  const selection::TeamFacts& team = call.team;
  const auto ranks = static_cast<uint64_t>(team.ranks);
  Calls calls({call.collective, call.is_nonblocking});
  pin(calls, Quantity::inter, 0);
  pin(calls, Quantity::ranks, ranks);
  pin(calls, Quantity::power_of_two, std::has_single_bit(ranks) ? 1 : 0);
  pin(calls, Quantity::ranks_per_node, mpich::half_steps(ranks, team.nodes));
  const Quantity kind = team.level == rules::Level::intra_node   ? Quantity::node
                        : team.level == rules::Level::inter_node ? Quantity::node_roots
                        : team.nodes < team.ranks                ? Quantity::parent
                                                                 : Quantity::flat;
  pin(calls, kind, 1);
  // 4.0 looks at the communicator's own part on the node, which only a parent has.
  pin(calls, Quantity::one_node,
      team.nodes == 1 && (kind == Quantity::parent || release != rules::Target::mpich_4_0) ? 1 : 0);
  if (!has_message_size(call.collective)) return calls;
  constexpr uint64_t largest = std::numeric_limits<int64_t>::max();
  pin(calls, Quantity::avg_bytes, call.bytes);
  if (!counts_elements(calls.call()))
    pin(calls, Quantity::total_bytes, std::min(call.bytes, largest / ranks) * ranks);
  return calls;
}

// A sum of doubles between two buffers, with equal blocks, one thread and ranks placed in blocks.
Calls plain_call(Calls calls, const ExplainedCall& call) {
  const auto ranks = static_cast<uint64_t>(call.team.ranks);
  const uint64_t block =
      std::min<uint64_t>((call.bytes + 7) / 8, std::numeric_limits<int64_t>::max() / ranks);
  const uint64_t count = is_irregular(call.collective) ? block * ranks : block;
  pin(calls, Quantity::count, count);
  pin(calls, Quantity::few, count < std::bit_floor(ranks) ? 1 : 0);
  if (calls[Quantity::total_bytes].min != calls[Quantity::total_bytes].max)
    pin(calls, Quantity::total_bytes, block * ranks);
  pin(calls, Quantity::consecutive, calls[Quantity::parent].min);
  for (Quantity quantity : {Quantity::commutative, Quantity::built_in, Quantity::regular})
    pin(calls, quantity, 1);
  for (Quantity quantity : {Quantity::in_place, Quantity::threaded}) pin(calls, quantity, 0);
  return calls;
}

std::string what_comes_first(const mpich::File& file, const ExplainedCall& call) {
  if (file.layer != mpich::Layer::generic || call.is_nonblocking ||
      mpich::passing_composition(call.collective) == nullptr)
    return "";
  return fmt::format("The device decides first, and may serve {} without this file; see colltool-mpich(5).\n",
                     name_of(call.collective));
}

}  // namespace

void dump_for_mpich(const mpich::File& file, const std::string& path, bool as_json) {
  Table table({"line", "collective", "algorithm", "calls"}, "rlll");
  auto list = nlohmann::ordered_json::array();
  for (const mpich::Call& call : mpich::all_calls()) {
    for (const Ending& ending : endings_of(file, Calls(call))) {
      const std::string conditions = join(ending.calls.conditions(), ", ");
      table.add({std::to_string(ending.leaf->place.line), call.name(), leaf_text(*ending.leaf),
                 conditions.empty() ? "all" : conditions});
      if (as_json) list.push_back(ending_as_json(ending, Calls(call)));
    }
  }
  if (!as_json) return fmt::print("{}\nFor {}.\n", table.text(), variable_of(file.layer));
  const nlohmann::ordered_json source = {{"kind", "file"},
                                         {"name", path},
                                         {"format", name_of(rules::Format::mpich_json)},
                                         {"variable", variable_of(file.layer)},
                                         {"rules", list}};
  print_rules_json({{"version", 1}, {"sources", {source}}});
}

void explain_for_mpich(const mpich::File& file, const std::string& path, const ExplainedCall& call,
                       bool as_json) {
  const Calls described = described_calls(call, file.releases.back());
  const std::vector<Ending> plain = endings_of(file, plain_call(described, call));
  std::vector<Ending> others = endings_of(file, described);
  std::erase_if(others, [&](const Ending& other) { return !plain.empty() && other.leaf == plain[0].leaf; });
  if (as_json) {
    nlohmann::ordered_json document = {
        {"version", 1}, {"component", "default"}, {"algorithm", ""}, {"line", nullptr}};
    if (!plain.empty()) document.update(ending_as_json(plain[0], plain[0].calls));
    document["others"] = nlohmann::ordered_json::array();
    for (const Ending& other : others) document["others"].push_back(ending_as_json(other, described));
    return print_rules_json(document);
  }
  fmt::print("{} of {} bytes on {} and {}, as {} reads it\n", described.call().name(), call.bytes,
             counted(call.team.ranks, "rank"), counted(call.team.nodes, "node"),
             rules::title_of(file.releases.back()));
  fmt::print(
      "Taken to be doubles, a built-in operation, two buffers, one thread, and ranks placed in blocks.\n\n");
  Table way({"line", "key"}, "rl");
  for (const Ending& ending : plain) {
    for (const Node* node : ending.keys) way.add({std::to_string(node->place.line), printable(node->key)});
    fmt::print("{}\nWinning rule: {}:{}: {}\n", way.text(), printable(path), ending.leaf->place.line,
               leaf_text(*ending.leaf));
  }
  if (plain.empty())
    fmt::print("Winning rule: none in {}, so the call goes to the generic tree\n", printable(path));
  fmt::print("{}", what_comes_first(file, call));
  Table table({"line", "algorithm", "otherwise, if"}, "rll");
  for (const Ending& other : others)
    table.add({std::to_string(other.leaf->place.line), leaf_text(*other.leaf),
               join(other.calls.conditions(described), ", ")});
  if (!others.empty()) fmt::print("\n{}", table.text());
}

}  // namespace colltool::cli
