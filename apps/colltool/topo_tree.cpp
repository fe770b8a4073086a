#include <fmt/format.h>

#include <map>

#include "base/table.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "topo_report.hpp"

namespace colltool::cli {
namespace {

struct Twig {
  std::string label;
  std::vector<Twig> children = {};
};

void append_twigs(const std::vector<Twig>& twigs, const std::string& indent, std::string& text) {
  for (const Twig& twig : twigs) {
    const bool is_last = &twig == &twigs.back();
    text.append(indent).append(is_last ? "└─ " : "├─ ").append(twig.label).push_back('\n');
    if (!twig.children.empty()) append_twigs(twig.children, indent + (is_last ? "   " : "│  "), text);
  }
}

class SplitTree {
 public:
  explicit SplitTree(const SplitReport& report)
      : report_(report), digits_(std::to_string(report.job.ranks.size() - 1).size()) {
    for (const topology::Cpus& binding : report.job.bindings) bindings_.push_back(cpus_label(binding));
  }

  // Nodes hold groups, unless groups hold nodes.
  std::vector<Twig> trunks() const {
    std::vector<Twig> trunks;
    std::map<int, std::vector<Twig>> groups_on_node;
    for (size_t index = 0; index < report_.split.groups.size(); ++index) {
      const topology::Group& group = report_.split.groups[index];
      std::string label =
          fmt::format("group {}: {}, {}", index, printable(group.name), counted(group.ranks.size(), "rank"));
      std::map<int, Twig> nodes = ranks_by_node(group.ranks, true);
      if (report_.spans_nodes) {
        trunks.push_back({std::move(label)});
        for (auto& [node, twig] : nodes) trunks.back().children.push_back(std::move(twig));
      } else {
        auto& [node, twig] = *nodes.begin();
        groups_on_node[node].push_back({std::move(label), std::move(twig.children)});
      }
    }
    for (auto& [node, groups] : groups_on_node) trunks.push_back({node_label(node), std::move(groups)});
    for (const topology::NullRanks& refused : report_.split.null) {
      std::string label =
          styled("MPI_COMM_NULL: ", Style::yellow, stdout) + printable(refused.refusal.reason);
      if (!refused.refusal.remedy.empty()) label += "\nremedy: " + printable(refused.refusal.remedy);
      trunks.push_back({std::move(label)});
      for (auto& [node, twig] : ranks_by_node(refused.ranks, false))
        trunks.back().children.push_back(std::move(twig));
    }
    return trunks;
  }

 private:
  std::string node_label(int node) const { return "node " + printable(report_.job.nodes[node]); }

  std::map<int, Twig> ranks_by_node(const std::vector<int>& ranks, bool have_new_ranks) const {
    std::map<int, Twig> nodes;
    for (size_t position = 0; position < ranks.size(); ++position) {
      const preview::Job::Rank& rank = report_.job.ranks[ranks[position]];
      Twig& node = nodes[rank.node];
      if (node.label.empty()) node.label = node_label(rank.node);
      const std::string& cpus = bindings_[rank.binding];
      node.children.push_back({have_new_ranks
                                   ? fmt::format("rank {0:<{1}} -> new rank {2:<{1}}  {3}", ranks[position],
                                                 digits_, position, cpus)
                                   : fmt::format("rank {:<{}}  {}", ranks[position], digits_, cpus)});
    }
    return nodes;
  }

  const SplitReport& report_;
  size_t digits_;
  std::vector<std::string> bindings_;
};

}  // namespace

std::string cpus_label(const topology::Cpus& cpus) {
  return (cpus.size() == 1 ? "CPU " : "CPUs ") + topology::format_cpus(cpus);
}

std::string SplitReport::headline() const {
  size_t refused = 0;
  for (const topology::NullRanks& ranks : split.null) refused += ranks.ranks.size();
  return fmt::format("{}: {} from {} on {}{}", hint, counted(split.groups.size(), "group"),
                     counted(job.ranks.size(), "rank"), counted(job.nodes.size(), "node"),
                     refused == 0 ? "" : fmt::format("; {} with no group", refused));
}

std::string split_as_tree(const SplitReport& report) {
  std::string text = styled(printable(report.headline()), Style::bold, stdout);
  text += report.source.empty() ? "\n" : fmt::format(" (preview of {})\n", printable(report.source));
  for (const Twig& trunk : SplitTree(report).trunks()) {
    text += "\n" + trunk.label + "\n";
    append_twigs(trunk.children, "", text);
  }
  return text;
}

std::string hints_as_table(const std::vector<topology::Offer>& offers) {
  Table table({"hint", "gives", "CPUs"});
  for (const topology::Offer& offer : offers)
    table.add({printable(offer.hint), printable(offer.meaning), topology::format_cpus(offer.cpus)});
  return table.text();
}

}  // namespace colltool::cli
