#include "observe/job_sum.hpp"

#include <nlohmann/json.hpp>

namespace colltool::observe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowKey, kind, ranks, size_class, algorithm, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SiteSum, most_calls, seconds, wait_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RowSum, calls, bytes, min_bytes, max_bytes, processes, seconds,
                                   min_seconds, max_seconds, wait_seconds, unsplit_seconds, late_ranks, sites)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankSum, rank, seconds, wait_seconds, late_seconds, times_last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Subject, kind, ranks, nodes, ranks_per_node, oversubscribed, min_bytes,
                                   max_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Showing, log_slowness, teams, wins, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobSum, ranks, process_seconds, hosts, rows, by_rank, lessons, seen,
                                   checked, verified)

namespace {

void merge_row(RowSum& ours, const RowSum& theirs) {
  ours.calls += theirs.calls;
  ours.bytes += theirs.bytes;
  ours.min_bytes = std::min(ours.min_bytes, theirs.min_bytes);
  ours.max_bytes = std::max(ours.max_bytes, theirs.max_bytes);
  ours.processes += theirs.processes;
  ours.seconds += theirs.seconds;
  ours.min_seconds = std::min(ours.min_seconds, theirs.min_seconds);
  ours.max_seconds = std::max(ours.max_seconds, theirs.max_seconds);
  ours.wait_seconds += theirs.wait_seconds;
  ours.unsplit_seconds += theirs.unsplit_seconds;
  // Each rank counts for itself, so one that is cut off here could not have come back.
  ours.late_ranks.insert(ours.late_ranks.end(), theirs.late_ranks.begin(), theirs.late_ranks.end());
  std::ranges::stable_sort(ours.late_ranks, std::greater(), &std::pair<uint64_t, int>::first);
  ours.late_ranks.resize(std::min(ours.late_ranks.size(), RowSum::most_late_ranks));
  for (const auto& [place, more] : theirs.sites) {
    SiteSum& site = ours.sites[place];
    site = {std::max(site.most_calls, more.most_calls), site.seconds + more.seconds,
            site.wait_seconds + more.wait_seconds};
  }
}

}  // namespace

void JobSum::merge(const JobSum& other) {
  ranks += other.ranks;
  process_seconds += other.process_seconds;
  hosts.insert(other.hosts.begin(), other.hosts.end());
  for (const auto& [key, theirs] : other.rows) {
    if (const auto [row, is_new] = rows.try_emplace(key, theirs); !is_new) merge_row(row->second, theirs);
  }
  by_rank.insert(by_rank.end(), other.by_rank.begin(), other.by_rank.end());
  for (const auto& [subject, lesson] : other.lessons) {
    for (const auto& [name, showing] : lesson) lessons[subject][name].add(showing);
  }
  seen += other.seen;
  checked += other.checked;
  verified += other.verified;
}

// Not as text, since the names of files need not be UTF-8.
std::string JobSum::serialize() const {
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(*this), bytes);
  return bytes;
}

JobSum JobSum::deserialize(const std::string& bytes) {
  return nlohmann::json::from_cbor(bytes).get<JobSum>();
}

}  // namespace colltool::observe
