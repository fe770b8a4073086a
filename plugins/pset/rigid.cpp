// Policies that keep every job at its first size.
#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "policies.hpp"

namespace colltool::pset_policies {
namespace {

using Jobs = std::span<const colltool_policy_job* const>;

void start_all_that_fit(colltool_policy_round* round) {
  for (const colltool_policy_job* job : Jobs(round->waiting, round->waiting_count))
    round->start(round, job, nullptr);
}

// When some slots will be free.
struct Release {
  double seconds;
  int slots;
};

// A job that has outrun its estimate may end at any moment; one without, perhaps never.
Release release_of(const colltool_policy_job& job, double start, double now) {
  return {job.estimate_seconds > 0 ? std::max(now, start + job.estimate_seconds) : INFINITY, job.ranks};
}

// The first moment at which so many slots are free, and how many more there are then.
Release reservation_for(int needed, int free, std::vector<Release> releases) {
  std::ranges::stable_sort(releases, {}, &Release::seconds);
  Release reservation{0, free - needed};
  for (const Release& release : releases) {
    const bool is_tie = release.seconds == reservation.seconds && std::isfinite(release.seconds);
    if (reservation.slots >= 0 && !is_tie) break;
    reservation = {release.seconds, reservation.slots + release.slots};
  }
  return reservation;
}

// EASY backfilling: the first job that must wait gets a reservation, and no later one may delay it.
void start_with_backfilling(colltool_policy_round* round) {
  const double now = round->now_seconds;
  std::vector<Release> releases;
  for (const colltool_policy_job* job : Jobs(round->running, round->running_count))
    releases.push_back(release_of(*job, job->start_seconds, now));
  Jobs queue(round->waiting, round->waiting_count);
  for (; !queue.empty() && round->start(round, queue[0], nullptr) != 0; queue = queue.subspan(1))
    releases.push_back(release_of(*queue[0], now, now));
  if (queue.empty()) return;

  const std::string first = queue[0]->name;
  Release reservation = reservation_for(queue[0]->ranks, round->free_slots, std::move(releases));
  for (const colltool_policy_job* job : queue.subspan(1)) {
    if (job->ranks > round->free_slots) continue;
    const bool has_estimate = job->estimate_seconds > 0;
    if (has_estimate && now + job->estimate_seconds <= reservation.seconds) {
      round->start(round, job, ("it should end before " + first + " can start").c_str());
    } else if (job->ranks <= reservation.slots) {
      reservation.slots -= job->ranks;
      round->start(round, job, (first + " will not need its slots").c_str());
    } else {
      const char* why = has_estimate ? "it would delay " : "it has no estimate, and so might delay ";
      round->explain(round, job, (why + first).c_str());
    }
  }
}

}  // namespace

const colltool_policy first_fit = {
    .size = sizeof(colltool_policy),
    .name = "first-fit",
    .summary = "Rigid jobs in the order of arrival, passing over those that do not fit",
    .decide = start_all_that_fit};

const colltool_policy backfill = {
    .size = sizeof(colltool_policy),
    .name = "backfill",
    .summary = "Rigid jobs; one goes ahead only if, by the estimates, it does not delay the first",
    .decide = start_with_backfilling};

}  // namespace colltool::pset_policies
