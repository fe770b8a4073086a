#include <map>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "topo_report.hpp"

namespace colltool::cli {

std::string split_as_json(const SplitReport& report) {
  using Json = nlohmann::ordered_json;
  const preview::Job& job = report.job;
  // All keys come first, since an ordered object copies its values when it grows.
  Json all = {{"version", 1},
              {"hint", report.hint},
              {"preview", !report.source.empty()},
              {"groups", Json::array()},
              {"group_names", Json::array()},
              {"null", Json::array()},
              {"ranks", Json::array()}};

  std::vector<std::string> bindings;
  bindings.reserve(job.bindings.size());
  for (const topology::Cpus& binding : job.bindings) bindings.push_back(topology::format_cpus(binding));
  Json& ranks = all["ranks"];
  const Json blank = {
      {"rank", 0}, {"node", nullptr}, {"cpus", nullptr}, {"group", nullptr}, {"new_rank", nullptr}};
  for (size_t rank = 0; rank < job.ranks.size(); ++rank) {
    Json& entry = ranks.emplace_back(blank);
    entry["rank"] = rank;
    entry["node"] = job.nodes[job.ranks[rank].node];
    entry["cpus"] = bindings[job.ranks[rank].binding];
  }

  for (const topology::Group& group : report.split.groups) {
    for (size_t new_rank = 0; new_rank < group.ranks.size(); ++new_rank) {
      Json& entry = ranks[group.ranks[new_rank]];
      entry["group"] = all["groups"].size();
      entry["new_rank"] = new_rank;
    }
    all["groups"].push_back(group.ranks);
    all["group_names"].push_back(group.name);
  }

  std::map<int, const topology::Refusal*> refusals;
  for (const topology::NullRanks& refused : report.split.null) {
    for (int rank : refused.ranks) refusals[rank] = &refused.refusal;
  }
  for (const auto& [rank, refusal] : refusals) {
    all["null"].push_back({{"rank", rank},
                           {"reason", refusal->reason},
                           {"remedy", refusal->remedy.empty() ? Json() : Json(refusal->remedy)}});
  }
  return json_text(all) + "\n";
}

std::string hints_as_json(const std::vector<topology::Offer>& offers) {
  using Json = nlohmann::ordered_json;
  Json hints = Json::array();
  for (const topology::Offer& offer : offers) {
    hints.push_back({{"hint", offer.hint},
                     {"meaning", offer.meaning},
                     {"strategy", offer.strategy},
                     {"cpus", offer.cpus.empty() ? Json() : Json(topology::format_cpus(offer.cpus))}});
  }
  return json_text(Json{{"version", 1}, {"hints", hints}}) + "\n";
}

}  // namespace colltool::cli
