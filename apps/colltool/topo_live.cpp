// The real split. Groups and new ranks are read from the communicators that it made.
#include <fmt/format.h>

#include <map>

#include "base/error.hpp"
#include "launcher_mpi.hpp"
#include "ranks/tasks.hpp"
#include "topo_report.hpp"

namespace colltool::cli {
namespace {

namespace told = ranks::told;

SplitReport assemble_report(const std::vector<std::vector<std::string>>& all) {
  SplitReport report;
  preview::Job& job = report.job;
  topology::Split& split = report.split;
  std::map<std::string, int> nodes, namesakes, bindings, groups;
  std::map<topology::Refusal, int> refusals;
  for (int rank = 0; rank < static_cast<int>(all.size()); ++rank) {
    const std::vector<std::string>& its = all[rank];
    if (!its[told::failure].empty()) throw Error("the split failed; the ranks have said why");
    const auto [node, is_new_node] = nodes.try_emplace(its[told::node], nodes.size());
    if (is_new_node) {
      const int count = ++namesakes[its[told::node_name]];
      job.nodes.push_back(its[told::node_name] + (count > 1 ? fmt::format("#{}", count) : ""));
    }
    const auto [binding, is_new_binding] = bindings.try_emplace(its[told::cpus], bindings.size());
    if (is_new_binding) job.bindings.push_back(topology::parse_cpus(its[told::cpus]));
    job.ranks.push_back({node->second, binding->second});
    if (const int new_rank = std::stoi(its[told::new_rank]); new_rank >= 0) {
      const auto [group, is_new] = groups.try_emplace(its[told::leader], groups.size());
      if (is_new) split.groups.push_back({its[told::group_name]});
      std::vector<int>& members = split.groups[group->second].ranks;
      members.resize(std::max<size_t>(members.size(), new_rank + 1));
      members[new_rank] = rank;
      report.spans_nodes |= its[told::node] != all[std::stoi(its[told::leader])][told::node];
    } else {
      const auto [entry, is_new] =
          refusals.try_emplace({its[told::reason], its[told::remedy]}, refusals.size());
      if (is_new) split.null.push_back({entry->first});
      split.null[entry->second].ranks.push_back(rank);
    }
  }
  return report;
}

}  // namespace

std::optional<SplitReport> split_for_real(const std::string& hint) {
  load_mpi_of_launcher();
  const auto all = ranks::split_world(hint);
  if (all.empty()) return std::nullopt;
  SplitReport report = assemble_report(all);
  report.hint = hint;
  return report;
}

}  // namespace colltool::cli
