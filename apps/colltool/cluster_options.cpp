#include "cluster_options.hpp"

#include <fmt/format.h>

#include <set>

#include "algorithm_options.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "predict/quantities.hpp"
#include "rules/model.hpp"
#include "topology/hostlist.hpp"

namespace colltool::cli {
namespace {

constexpr int most_simulated_nodes = 1 << 14, most_simulated_ranks = 1 << 18;

double seconds_option(const char* option, const std::string& text) {
  const std::optional<double> seconds = predict::parse_seconds(text);
  if (seconds && *seconds <= 1) return *seconds;
  throw UsageError(
      fmt::format("{}: '{}' is not a time up to 1s, such as 1.5us or 200ns", option, printable(text)));
}

std::vector<unsigned long> torus_option(const std::string& text) {
  std::vector<unsigned long> sides;
  int64_t places = 1;
  for (const std::string& word : split(text, 'x')) {
    const std::optional<int64_t> side = parse_integer(word);
    if (!side || *side < 2 || *side > 4 * most_simulated_nodes / places)
      throw UsageError(
          fmt::format("--torus: '{}' is not sides of 2 or more, such as 8x8x4, with at most {} nodes",
                      printable(text), 4 * most_simulated_nodes));
    places *= *side;
    sides.push_back(*side);
  }
  return sides;
}

}  // namespace

void ClusterOptions::declare(Command& command) {
  const auto count = [&](const char* name, int& target, int most, const char* help) {
    return command.option(name, target, help).value_name("N").between(1, most);
  };
  Option nodes = count("--nodes", seating_.nodes, most_simulated_nodes, "The job's nodes");
  count("--ranks-per-node", seating_.ranks_per_node, 4096, "Its ranks on each (default: 1)");
  count("--ranks-on-last-node", last_node_, 4096, "If it is only partly filled");
  Option network = command.option("--network", network_, "The topology (default: star)")
                       .value_name("NAME")
                       .one_of(rules::name_list(predict::topology_names));
  Option latency =
      command.option("--latency", latency_, "One way, between two nodes of one switch (default: 1us)")
          .value_name("TIME");
  Option bandwidth = command.option("--bandwidth", bandwidth_, "Of one card, each way (default: 100Gbps)")
                         .value_name("RATE");
  command.option("--overhead", overhead_, "A message's cost at each end (default: 0.2us)").value_name("TIME");
  command.option("--eager-limit", eager_limit_, "A longer message waits for its receive (default: 16K)")
      .value_name("SIZE");
  Option cards = count("--cards", seating_.cards, 16, "Network cards on a node (default: 1)");
  Option taper =
      command
          .option("--taper", wiring_.taper, "A leaf's or a group's bandwidth down, over that up (default: 2)")
          .value_name("RATIO")
          .between(1, 1024);
  count("--nodes-per-switch", wiring_.nodes_per_switch, 256, "On a leaf switch (default: 16)");
  count("--switches-per-group", wiring_.switches_per_group, 256, "In a dragonfly (default: 4)");
  command.option("--torus", torus_, "The sides of a torus (default: three that fit)").value_name("AxBxC");
  Option allocation =
      command.option("--allocation", allocation_, "Whether the job has whole switches (default: aligned)")
          .value_name("KIND")
          .one_of({"aligned", "ragged"});
  count("--ranks-per-cache", seating_.ranks_per_cache, 4096, "On one last-level cache (default: 8)");
  count("--ranks-per-package", seating_.ranks_per_package, 4096, "On one package (default: 64)");
  Option slurm =
      command.option("--topology", slurm_file_, "Take the switches from Slurm's topology.conf or .yaml")
          .value_name("FILE")
          .excludes(network);
  Option platform =
      command.option("--platform", platform_file_, "Take the network from a platform file of SimGrid")
          .value_name("FILE");
  for (const Option& other : {network, slurm, latency, bandwidth, cards, taper, allocation})
    platform.excludes(other);
  command.option("--hosts", hosts_, "The job's nodes in that file, such as n[01-16]")
      .value_name("LIST")
      .excludes(nodes)
      .excludes(allocation);
}

predict::Wiring ClusterOptions::wiring() const {
  predict::Wiring wiring = wiring_;
  if (slurm_file_.empty() || platform_file_.empty())
    throw UsageError("--topology and --platform need the name of a file");
  if (slurm_file_ != no_file) wiring.slurm_file = slurm_file_;
  if (platform_file_ != no_file) wiring.platform_file = platform_file_;
  wiring.topology = *rules::find_name<predict::Topology>(predict::topology_names, network_);
  wiring.latency = seconds_option("--latency", latency_);
  wiring.bandwidth = predict::parse_bandwidth(bandwidth_).value_or(0);
  if (wiring.bandwidth < 1e3 || wiring.bandwidth > 1e15)
    throw UsageError(
        fmt::format("--bandwidth: '{}' is not a rate such as 100Gbps or 12.5GB/s", printable(bandwidth_)));
  wiring.is_ragged = allocation_ == "ragged";
  wiring.torus_sides = torus_option(torus_);
  using enum predict::Topology;
  const predict::Wiring usual;
  const bool has_leaves = wiring.topology == fat_tree || wiring.topology == dragonfly,
             is_slurms = !wiring.slurm_file.empty();
  const auto only_if = [](bool is_given, bool applies, const char* option, const char* networks) {
    if (is_given && !applies) throw UsageError(fmt::format("{} needs --network {}", option, networks));
  };
  only_if(!torus_.empty(), wiring.topology == torus, "--torus", "torus");
  only_if(wiring.taper != 0, has_leaves || is_slurms, "--taper", "fat-tree or dragonfly, or --topology");
  only_if(wiring.nodes_per_switch != 0, has_leaves || (is_slurms && wiring.is_ragged), "--nodes-per-switch",
          "fat-tree or dragonfly");
  only_if(wiring.switches_per_group != 0, wiring.topology == dragonfly, "--switches-per-group", "dragonfly");
  only_if(wiring.is_ragged, wiring.topology != star || is_slurms, "--allocation ragged",
          "fat-tree, dragonfly or torus, or --topology");
  if (wiring.taper == 0) wiring.taper = usual.taper;
  if (wiring.nodes_per_switch == 0) wiring.nodes_per_switch = usual.nodes_per_switch;
  if (wiring.switches_per_group == 0) wiring.switches_per_group = usual.switches_per_group;
  if (hosts_.empty()) return wiring;
  if (wiring.platform_file.empty() && wiring.slurm_file.empty())
    throw UsageError("--hosts needs --topology or --platform");
  wiring.hosts = topology::expand_hostlist(hosts_);
  for (std::set<std::string> seen; const std::string& host : wiring.hosts) {
    if (!seen.insert(host).second) throw UsageError(fmt::format("--hosts names {} twice", printable(host)));
  }
  return wiring;
}

predict::Cluster ClusterOptions::cluster() const {
  const predict::Wiring its_wiring = wiring();
  predict::Seating seating = seating_;
  if (!hosts_.empty()) seating.nodes = static_cast<int>(its_wiring.hosts.size());
  if (seating.nodes == 0) throw UsageError("give --nodes, such as --nodes 16 --ranks-per-node 64");
  if (last_node_ > seating.ranks_per_node)
    throw UsageError("--ranks-on-last-node must not exceed --ranks-per-node");
  if (last_node_ != 0) seating.missing = seating.ranks_per_node - last_node_;
  if (seating.nodes > most_simulated_nodes || seating.ranks() > most_simulated_ranks)
    throw UsageError(fmt::format("at most {} nodes and {} ranks can be simulated", most_simulated_nodes,
                                 most_simulated_ranks));
  return {seating,
          its_wiring,
          {seconds_option("--overhead", overhead_), size_option("--eager-limit", eager_limit_, 0, 1 << 30)}};
}

std::string ClusterOptions::summary(const predict::Cluster& cluster) const {
  const std::string network =
      platform_file_ != no_file
          ? platform_file_
          : fmt::format("{}{}, {}, {}", slurm_file_ == no_file ? network_ : slurm_file_,
                        allocation_ == "ragged" ? " (ragged)" : "", latency_, bandwidth_);
  return printable(fmt::format("{} of {}{}; {}, {} a message", counted(cluster.seating.nodes, "node"),
                               counted(cluster.seating.ranks_per_node, "rank"),
                               last_node_ == 0 ? "" : fmt::format(", the last with {}", last_node_), network,
                               overhead_));
}

}  // namespace colltool::cli
