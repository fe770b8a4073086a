// Plans as if every change took no time. Shrinks are offered at once; what needs their slots follows in a
// later round, when they are free.
#include <algorithm>
#include <span>

#include "allocation.hpp"
#include "policies.hpp"

namespace colltool::pset_policies {
namespace {

// Each outweighs those before it of all jobs together.
constexpr int64_t duty_to_the_program = 1;
constexpr int64_t duty_to_start = int64_t{1} << 16;
constexpr int64_t duty_to_obey = int64_t{1} << 32;

// The first is to stay as it is.
std::vector<Bid> bids_of(const colltool_policy_job& job) {
  std::vector<Bid> bids = {{job.ranks, {}}};
  for (const colltool_policy_change& change : std::span(job.changes, job.change_count)) {
    const int64_t duty = change.duty == COLLTOOL_DUTY_COMMAND   ? duty_to_obey
                         : change.duty == COLLTOOL_DUTY_PROGRAM ? duty_to_the_program
                                                                : 0;
    bids.push_back({change.ranks, {duty, change.gain}});
  }
  return bids;
}

void decide_by_gain(colltool_policy_round* round) {
  std::vector<const colltool_policy_job*> bidders(round->running, round->running + round->running_count);
  std::vector<std::vector<Bid>> bids;
  int reclaimable = round->slots;
  for (const colltool_policy_job* job : bidders)
    reclaimable -= std::ranges::min(bids.emplace_back(bids_of(*job)), {}, &Bid::slots).slots;
  // Jobs start in the order of first fit, counting the slots that running jobs could give up.
  for (const colltool_policy_job* job : std::span(round->waiting, round->waiting_count)) {
    if (job->ranks > reclaimable) continue;
    reclaimable -= job->ranks;
    bidders.push_back(job);
    bids.push_back({{0, {}}, {job->ranks, {duty_to_start}}});
  }

  const std::vector<int> chosen = allocate(bids, round->slots);
  for (size_t at = round->running_count; at < bidders.size(); ++at) {
    if (chosen[at] != 0) round->start(round, bidders[at], nullptr);
  }
  for (size_t at = 0; at < round->running_count; ++at) {
    if (chosen[at] == 0) {
      round->explain(round, bidders[at], "other jobs gain more from the slots");
    } else {
      const bool gives_way = bids[at][chosen[at]].worth < Worth{};
      round->resize(round, bidders[at], chosen[at] - 1,
                    gives_way ? "another job gains more from the slots" : nullptr);
    }
  }
}

}  // namespace

const colltool_policy gain = {
    .size = sizeof(colltool_policy),
    .name = "gain",
    .summary = "Moves slots to the jobs that gain most, and shrinks jobs to start a waiting one",
    .resizes = 1,
    .decide = decide_by_gain};

}  // namespace colltool::pset_policies
