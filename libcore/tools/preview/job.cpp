#include "preview/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"

namespace colltool::preview {
namespace {

// Fills job.bindings, and returns the index of each rank's.
std::vector<int> listed_bindings(const Machine& machine, const std::string& list, Job& job) {
  const Cpus present = machine.cpus();
  std::vector<std::string> items = split(list, ';');
  if (items.size() > 1 && items.back().empty()) items.pop_back();
  if (items.empty()) throw Error("--cpus is empty; give each rank's CPUs, as in '0;2;4-7'");
  std::vector<int> of_rank;
  std::unordered_map<std::string, int> known;
  for (const std::string& item : items) {
    const auto [entry, is_new] = known.try_emplace(item, job.bindings.size());
    try {
      if (is_new && !topology::contains(present, job.bindings.emplace_back(topology::parse_cpus(item)))) {
        Cpus absent = job.bindings.back();
        std::erase_if(absent,
                      [&](int cpu) { return std::binary_search(present.begin(), present.end(), cpu); });
        throw Error(fmt::format("the machine has no CPU {}; it has {}", topology::format_cpus(absent),
                                topology::format_cpus(present)));
      }
    } catch (const Error& error) {
      throw Error(fmt::format("--cpus, rank {}: {}", of_rank.size(), error.what()));
    }
    of_rank.push_back(entry->second);
  }
  return of_rank;
}

std::vector<Cpus> instances_for(const Machine& machine, std::string_view option, const std::string& level) {
  static const std::vector<std::string> levels = {"hwthread", "pu",      "core",   "l1cache",
                                                  "l2cache",  "l3cache", "group",  "numa",
                                                  "die",      "package", "socket", "machine"};
  if (std::find(levels.begin(), levels.end(), level) == levels.end()) {
    const std::string suggestion = did_you_mean(level, levels);
    throw UsageError(fmt::format("{}: unknown level '{}'{}", option, printable(level),
                                 suggestion.empty() ? "; give one of " + join(levels, ", ") : suggestion));
  }
  std::vector<Cpus> instances = *machine.instances(level);
  if (instances.empty() && level == "core") instances = *machine.instances("pu");
  if (instances.empty())
    throw Error(fmt::format("{}: the machine has no {}; --list shows what it has", option, level));
  return instances;
}

// The bindings that a policy hands out on one node, in turn.
std::vector<Cpus> policy_bindings(const Machine& machine, const JobShape& shape) {
  if (shape.bind_to == "none") return {machine.allowed_cpus()};
  const size_t colon = shape.bind_to.find(':');
  const std::vector<Cpus> units = instances_for(machine, "--bind-to", shape.bind_to.substr(0, colon));
  const size_t width =
      colon == std::string::npos ? 1 : parse_integer(shape.bind_to.substr(colon + 1)).value_or(0);
  if (width < 1 || width > units.size()) {
    throw UsageError(
        fmt::format("--bind-to {}: the count must be from 1 to {}", printable(shape.bind_to), units.size()));
  }
  // Each domain hands out its own units; dealing across the domains is sorting by that turn.
  const bool deals = !shape.map_by.empty() && shape.map_by != "node";
  std::multimap<size_t, Cpus> by_turn;
  for (const Cpus& domain : instances_for(machine, "--map-by", deals ? shape.map_by : "machine")) {
    Cpus binding;
    size_t taken = 0;
    for (const Cpus& unit : units) {
      if (!topology::overlap(domain, unit)) continue;
      binding = topology::united(binding, unit);
      if (++taken % width == 0) by_turn.emplace(taken, std::exchange(binding, {}));
    }
  }
  if (by_turn.empty())
    throw UsageError(fmt::format("--bind-to {} does not fit in one {}", shape.bind_to, shape.map_by));
  std::vector<Cpus> bindings;
  for (auto& [turn, binding] : by_turn) bindings.push_back(std::move(binding));
  return bindings;
}

// Fills job.nodes, and returns the node of each entry: a name that is listed twice is one node.
std::vector<int> number_nodes(const std::vector<std::string>& names, Job& job) {
  std::vector<int> nodes;
  std::unordered_map<std::string_view, int> known;
  for (const std::string& name : names) {
    const auto [entry, is_new] = known.try_emplace(name, job.nodes.size());
    if (is_new) job.nodes.push_back(name);
    nodes.push_back(entry->second);
  }
  return nodes;
}

}  // namespace

Job lay_out(const Machine& machine, const JobShape& shape) {
  Job job;
  const std::vector<int> nodes = number_nodes(shape.nodes, job);
  const std::vector<int> listed =
      shape.cpus ? listed_bindings(machine, *shape.cpus, job) : std::vector<int>();
  if (!shape.cpus) job.bindings = policy_bindings(machine, shape);
  const bool is_unbound = shape.bind_to == "none";
  const size_t per_node =
      is_unbound ? instances_for(machine, "--bind-to", "core").size() : job.bindings.size();
  const size_t count = shape.ranks > 0 ? shape.ranks
                       : shape.cpus    ? listed.size()
                                       : per_node * job.nodes.size();
  if (count > max_preview_ranks) {
    throw Error(fmt::format("{} ranks are more than the limit of {}; give fewer with --ranks", count,
                            max_preview_ranks));
  }
  if (count < listed.size())
    throw UsageError(fmt::format("--cpus lists {} ranks, but the rank count is {}", listed.size(), count));

  const size_t used_nodes = std::min(nodes.size(), count);
  const size_t share = count / used_nodes;
  const size_t in_larger_shares = count % used_nodes * (share + 1);
  std::vector<size_t> ranks_on(job.nodes.size());
  job.ranks.reserve(count);
  for (size_t rank = 0; rank < count; ++rank) {
    const size_t block = rank < in_larger_shares ? rank / (share + 1) : (rank - count % used_nodes) / share;
    const int node = nodes[shape.map_by == "node" ? rank % used_nodes : block];
    const size_t turn = ranks_on[node]++;
    job.ranks.push_back(
        {node, shape.cpus ? listed[rank % listed.size()] : static_cast<int>(turn % job.bindings.size())});
  }
  job.nodes.resize(std::count_if(ranks_on.begin(), ranks_on.end(), [](size_t ranks) { return ranks > 0; }));
  const size_t most = *std::max_element(ranks_on.begin(), ranks_on.end());
  if (!shape.cpus && !is_unbound && most > per_node) {
    notice(fmt::format(
        "warning: a node has {} ranks and room for {} with --bind-to {}, so some share their CPUs", most,
        per_node, shape.bind_to));
  }
  return job;
}

topology::Split split_job(const Job& job, const std::optional<topology::Hint>& hint, const Machine& machine,
                          const std::vector<topology::NetworkPlace>& places) {
  const bool by_network = hint && hint->uses_network;
  const bool by_binding = hint && hint->uses_machine;
  // A strategy is pure, so one answer serves all ranks that it cannot tell apart.
  std::map<std::pair<int, int>, topology::Placement> answers;
  std::vector<topology::PlacedRank> placed;
  placed.reserve(job.ranks.size());
  for (const Job::Rank& rank : job.ranks) {
    const auto [answer, is_new] =
        answers.try_emplace({by_network ? rank.node : 0, by_binding ? rank.binding : 0});
    if (is_new) {
      const topology::Site site{&machine, &job.bindings[rank.binding],
                                by_network ? &places[rank.node] : nullptr, static_cast<uint64_t>(rank.node)};
      answer->second = hint ? hint->place(site) : topology::Placement{{{0, "the whole node"}}};
    }
    placed.push_back({by_network ? 0 : rank.node, &answer->second});
  }
  return group_ranks(placed);
}

}  // namespace colltool::preview
