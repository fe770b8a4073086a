// Counts the cache lines that shm's real code moves on any machine, and predicts a time from stated costs.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "selection/selection.hpp"
#include "shm/estimates.hpp"
#include "steady_calls.hpp"

namespace {

using namespace colltool;
using namespace traffic;
using registry::Algorithm;

struct Options {
  std::string input, collective, algorithm;
  int ranks = 0;
  std::vector<std::string> sizes{"0"};
  std::vector<double> costs{25, 110, 200};
  uint64_t calls = 64;
  bool is_json = false;
};

Node describe_node(const Options& options) {
  const auto machine = topology::Machine::described_by(options.input);
  std::vector<topology::Cpus> cores = machine.instances("core").value_or(std::vector<topology::Cpus>());
  if (std::ssize(cores) < options.ranks)
    throw Error(fmt::format("--ranks: the machine has only {} cores", cores.size()));
  if (options.ranks != 0) cores.resize(options.ranks);
  if (cores.size() < 2 || cores.size() > most_ranks)
    throw Error(fmt::format("--ranks: give 2 to {}", most_ranks));
  const topology::LevelKeys keys = topology::hardware_keys(machine, cores);
  Node node{.costs = {options.costs[0], options.costs[1], options.costs[2]}, .most_calls = options.calls};
  for (size_t rank = 0; rank < cores.size(); ++rank)
    node.seats.push_back({keys.front()[rank], keys.back()[rank]});
  std::vector<int> members(cores.size());
  std::iota(members.begin(), members.end(), 0);
  if (std::ssize(cores) > topology::most_ranks_without_levels) node.levels = {keys, members};
  return node;
}

// Those that can run, the component's own choice first.
std::vector<const Algorithm*> candidates(const registry::Registry& plugins, const Node& node,
                                         Collective collective, uint64_t bytes) {
  const selection::TeamFacts facts{.ranks = static_cast<int>(node.seats.size()),
                                   .most_ranks_on_a_node = static_cast<int>(node.seats.size()),
                                   .caches = node.levels.caches,
                                   .packages = node.levels.packages};
  static const auto policy =
      selection::decode_policy(selection::gather_policy(Settings(), registry::process_registry()));
  std::vector<const Algorithm*> result;
  for (const selection::SizeRange& range : select(*policy, plugins, facts, collective)) {
    if (range.min_bytes > bytes) break;
    result.clear();
    for (const selection::Candidate& candidate : range.chain) {
      if (candidate.algorithm != nullptr && candidate.refusal.empty()) result.push_back(candidate.algorithm);
    }
  }
  return result;
}

// `measured` follows a real clock, so it stands for the better of its two ways.
std::optional<Counts> count(const Node& node, const Algorithm& algorithm, uint64_t bytes,
                            double most_seconds) {
  if (std::string_view(algorithm.name) != "measured")
    return count_traffic(node, algorithm, bytes, most_seconds);
  std::optional<Counts> best;
  for (const char* way : {"pipeline", "single_copy"}) {
    const auto counts =
        count_traffic(node, *algorithm.component->find(algorithm.collective, way), bytes, most_seconds);
    if (counts && (!best || counts->seconds < best->seconds)) best = counts;
  }
  return best;
}

void print(const Options& options, const Node& node, const Algorithm& algorithm, uint64_t bytes,
           const Counts& counts) {
  if (options.is_json) {
    const nlohmann::ordered_json row{
        {"algorithm", algorithm.name},
        {"chain", counts.chain},
        {"busiest_rank_lines", counts.busiest_rank_lines},
        {"between_caches_lines", counts.between_caches_lines},
        {"between_packages_lines", counts.between_packages_lines},
        {"predicted_seconds", counts.seconds},
        {"bytes", bytes},
        {"ranks", node.seats.size()},
        {"terms", shm::terms_of({sizeof(colltool_node_shape), static_cast<int>(node.seats.size()),
                                 node.levels.caches, node.levels.packages},
                                bytes)}};
    fmt::print("{}\n", row.dump());
    return;
  }
  fmt::print(
      "{:>9} B {:<13} chain {:<6.1f} lines: busiest rank {:<9.1f} between caches {:<10.1f} between packages "
      "{:<10.1f} {:.3f} us\n",
      bytes, algorithm.name, counts.chain, counts.busiest_rank_lines, counts.between_caches_lines,
      counts.between_packages_lines, counts.seconds * 1e6);
}

void run(const Options& options) {
  registry::Registry plugins;
  plugins.add(colltool_plugin_v1(), "node_traffic");
  const Node node = describe_node(options);
  const auto collective = find_collective(options.collective);
  if (!collective) throw Error(fmt::format("--coll: '{}' is no collective", options.collective));
  for (const std::string& size : options.sizes) {
    const auto given = parse_size(size);
    if (!given || *given > 1 << 30 || (*given == 0 && collective != COLLTOOL_BARRIER) ||
        (is_reduction(*collective) && *given % 8 != 0))
      throw Error(fmt::format("--bytes: give 1 to 1G, and whole doubles for a reduction, not '{}'", size));
    const uint64_t bytes = collective == COLLTOOL_BARRIER ? 0 : *given;
    std::vector<const Algorithm*> wanted = candidates(plugins, node, *collective, bytes);
    if (options.algorithm.empty()) {
      wanted.resize(std::min<size_t>(wanted.size(), 1));
    } else if (options.algorithm != "all") {
      std::erase_if(wanted, [&](const Algorithm* each) { return each->name != options.algorithm; });
    }
    if (wanted.empty())
      throw Error(fmt::format("--algorithm: shm has no '{}' for this call; try 'all'", options.algorithm));
    double most_seconds = never;
    for (const Algorithm* algorithm : wanted) {
      const auto counts = count(node, *algorithm, bytes, most_seconds);
      if (!counts) continue;
      print(options, node, *algorithm, bytes, *counts);
      most_seconds = std::min(most_seconds, 4 * counts->seconds);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Options options;
  CLI::App app("Counts the cache lines that one call of shm moves in steady state. Rank i is on core i.");
  app.add_option("--input", options.input, "hwloc's XML file, or a synthetic description")->required();
  app.add_option("--ranks", options.ranks, "default: one on each core")->check(CLI::PositiveNumber);
  app.add_option("--coll", options.collective, "as in allreduce")->required();
  app.add_option("--bytes", options.sizes, "one rank's block, as in 8,64K")->delimiter(',');
  app.add_option("--algorithm", options.algorithm,
                 "default: shm's own choice. 'all' puts that first, and drops any that is far behind");
  app.add_option("--costs", options.costs,
                 "ns for a hop within a cache, within a package and between packages")
      ->delimiter(',')
      ->expected(3)
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--calls", options.calls, "most calls to count; default: a lap of the slots")
      ->check(CLI::PositiveNumber);
  app.add_flag("--json", options.is_json, "one object on each line");
  CLI11_PARSE(app, argc, argv);
  run(options);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "node_traffic: {}\n", error.what());
  return 1;
}
