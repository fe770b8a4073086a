#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "topo_report.hpp"

namespace colltool::cli {
namespace {

std::string json_string(const std::string& text) { return json_text(nlohmann::ordered_json(text)); }

// One entry a line, which a general JSON writer makes neither as readable nor as quickly for large jobs.
std::string json_lines(const std::vector<std::string>& entries) {
  return entries.empty() ? "[]" : "[\n    " + join(entries, ",\n    ") + "\n  ]";
}

}  // namespace

std::string split_as_json(const SplitReport& report) {
  const preview::Job& job = report.job;
  std::vector<std::string> groups, names, nodes, bindings;
  std::vector<std::string> ranks(job.ranks.size());
  std::vector<std::string> null(job.ranks.size());
  for (const std::string& node : job.nodes) nodes.push_back(json_string(node));
  for (const topology::Cpus& binding : job.bindings) bindings.push_back(topology::format_cpus(binding));
  const auto describe = [&](int rank, const auto& group, const auto& new_rank) {
    ranks[rank] =
        fmt::format(R"({{"rank": {}, "node": {}, "cpus": "{}", "group": {}, "new_rank": {}}})", rank,
                    nodes[job.ranks[rank].node], bindings[job.ranks[rank].binding], group, new_rank);
  };
  for (const topology::Group& group : report.split.groups) {
    std::vector<std::string> members;
    for (int rank : group.ranks) {
      describe(rank, groups.size(), members.size());
      members.push_back(std::to_string(rank));
    }
    groups.push_back("[" + join(members, ", ") + "]");
    names.push_back(json_string(group.name));
  }
  for (const auto& [refusal, refused] : report.split.null) {
    const std::string why = fmt::format(R"("reason": {}, "remedy": {})", json_string(refusal.reason),
                                        refusal.remedy.empty() ? "null" : json_string(refusal.remedy));
    for (int rank : refused) {
      describe(rank, "null", "null");
      null[rank] = fmt::format(R"({{"rank": {}, {}}})", rank, why);
    }
  }
  std::erase(null, "");
  return fmt::format(R"({{
  "version": 1,
  "hint": {},
  "preview": {},
  "groups": {},
  "group_names": {},
  "null": {},
  "ranks": {}
}}
)",
                     json_string(report.hint), !report.source.empty(), json_lines(groups), json_lines(names),
                     json_lines(null), json_lines(ranks));
}

std::string hints_as_json(const std::vector<topology::Offer>& offers) {
  std::vector<std::string> entries;
  entries.reserve(offers.size());
  for (const topology::Offer& offer : offers) {
    entries.push_back(
        fmt::format(R"({{"hint": {}, "meaning": {}, "strategy": {}, "cpus": {}}})", json_string(offer.hint),
                    json_string(offer.meaning), json_string(offer.strategy),
                    offer.cpus.empty() ? "null" : json_string(topology::format_cpus(offer.cpus))));
  }
  return fmt::format("{{\n  \"version\": 1,\n  \"hints\": {}\n}}\n", json_lines(entries));
}

}  // namespace colltool::cli
