// The scheduler's policies.
#include <fmt/format.h>

#include <algorithm>

#include "scheduler/allocation.hpp"
#include "scheduler/scheduler.hpp"

namespace colltool::scheduler {
namespace {

int size_after(const Job& job, Change change) { return job.ranks + change.add - change.remove; }

// The waiting jobs, in the order of their arrival.
std::vector<int> queue_of(const std::vector<Job>& jobs) {
  std::vector<int> queue;
  for (int index = 0; index < std::ssize(jobs); ++index) {
    if (jobs[index].stage == Job::Stage::waiting) queue.push_back(index);
  }
  std::stable_sort(queue.begin(), queue.end(),
                   [&](int a, int b) { return jobs[a].spec.arrival_seconds < jobs[b].spec.arrival_seconds; });
  return queue;
}

}  // namespace

Change change_of(const Step& step, int ranks) {
  const int remove = static_cast<int>(leavers_of(step, ranks).size());
  return {step.ranks - ranks + remove, remove};
}

std::string Scheduler::obstacle(const Job& job, Change change) {
  const int next = size_after(job, change);
  if (next > job.spec.max_ranks) return fmt::format("its largest size is {} (see --max)", job.spec.max_ranks);
  if (next < job.spec.min_ranks) return fmt::format("its smallest size is {}", job.spec.min_ranks);
  if (job.spec.backend == Backend::pool && change.add > job.spares_left())
    return fmt::format("too few spares: {} needed, {} left (see --spares)", change.add, job.spares_left());
  return "";
}

const std::vector<Option>& Scheduler::options_of(Job& job) {
  if (job.options) return *job.options;
  std::vector<colltool_pset_sample> samples;
  samples.reserve(job.measured.size() + job.reported.size());
  for (const auto& [ranks, times] : job.measured) samples.push_back({times.seconds / times.count, ranks, 0});
  for (const auto& [ranks, seconds] : job.reported) samples.push_back({seconds, ranks, 1});
  const bool follows_models = job.request && !job.is_held;
  return job.options.emplace(follows_models ? job.request->options({job.ranks, job.spec.max_ranks, samples})
                                            : std::vector<Option>{});
}

// The first is to stay as it is.
std::vector<Option> Scheduler::feasible_options(Job& job) {
  std::vector<Option> options(1);
  if (job.stage != Job::Stage::running || job.offer) return options;
  if (job.command) {
    const Change change = change_of(*job.command, job.ranks);
    if (change != Change{} && obstacle(job, change).empty()) return {{}, {change, {duty_to_obey}}};
    job.command.reset();
  }
  for (const Option& option : options_of(job)) {
    if (obstacle(job, option.change).empty()) options.push_back(option);
  }
  return options;
}

int Scheduler::free_slots() const {
  int free = slots_;
  for (const Job& job : jobs_) free -= std::max(job.ranks, job.target());
  return free;
}

void Scheduler::decide() {
  if (is_settled_) return;
  is_settled_ = true;
  if (policy_ == Policy::gain) {
    decide_by_gain();
  } else {
    decide_first_fit();
  }
}

void Scheduler::decide_first_fit() {
  for (int index : queue_of(jobs_))
    jobs_[index].spec.ranks <= free_slots() ? start(index) : explain_refusal(index);
}

// Plans as if every change took no time. Shrinks are offered at once; what needs their slots follows in a
// later round, when they are free.
void Scheduler::decide_by_gain() {
  std::vector<int> bidders;
  std::vector<std::vector<Option>> options;
  std::vector<std::vector<Bid>> bids;
  for (int index = 0; index < std::ssize(jobs_); ++index) {
    Job& job = jobs_[index];
    if (job.ranks == 0) continue;
    bidders.push_back(index);
    bids.emplace_back();
    for (const Option& option : options.emplace_back(feasible_options(job)))
      bids.back().push_back({job.target() + option.change.add - option.change.remove, option.worth});
  }
  // Jobs start in the order of first fit, counting the slots that running jobs could give up.
  int reclaimable = slots_;
  for (const std::vector<Bid>& job : bids) reclaimable -= std::ranges::min(job, {}, &Bid::slots).slots;
  const std::vector<int> queue = queue_of(jobs_);
  for (int index : queue) {
    const int ranks = jobs_[index].spec.ranks;
    if (ranks > reclaimable) continue;
    reclaimable -= ranks;
    bidders.push_back(index);
    bids.push_back({{0, {}}, {ranks, {duty_to_start}}});
  }

  const std::vector<int> chosen = allocate(bids, slots_);
  for (size_t at = options.size(); at < bidders.size(); ++at) {
    if (chosen[at] != 0 && bids[at][1].slots <= free_slots()) start(bidders[at]);
  }
  for (size_t at = 0; at < options.size(); ++at) {
    const Job& job = jobs_[bidders[at]];
    const bool is_ready = job.is_connected && (job.is_pending || job.command);
    if (chosen[at] == 0) {
      explain_refusal(bidders[at]);
    } else if (is_ready && bids[at][chosen[at]].slots - job.ranks <= free_slots()) {
      grant(bidders[at], options[at][chosen[at]]);
    }
  }
  for (int index : queue) explain_refusal(index);
}

void Scheduler::start(int index) {
  const int free = free_slots();
  Job& job = touch(index);
  job.stage = Job::Stage::running;
  job.ranks = job.spec.ranks;
  if (jobs_.size() > 1)
    effects_.log(index, fmt::format("starts at size {}: {} of {} slots free", job.ranks, free, slots_));
  effects_.start(index);
}

void Scheduler::grant(int index, const Option& option) {
  const Job& job = jobs_[index];
  if (job.command) return dictate(index, *job.command, "on command");
  std::string reason = job.request->reason_for(option);
  if (option.worth < Worth{}) reason = "another job gains more from the slots; " + reason;
  make_offer(index,
             {.add = option.change.add,
              .leavers = leavers_of({job.ranks - option.change.remove}, job.ranks),
              .scaling = job.request->scaling_after_change()},
             reason);
}

void Scheduler::dictate(int index, const Step& step, const std::string& reason) {
  const int ranks = jobs_[index].ranks;
  make_offer(index, {change_of(step, ranks).add, leavers_of(step, ranks), true}, reason);
}

void Scheduler::make_offer(int index, Offer offer, const std::string& reason) {
  Job& job = jobs_[index];
  const std::string replaced = offer.add != 0 && !offer.leavers.empty()
                                   ? fmt::format(" (+{} -{})", offer.add, offer.leavers.size())
                                   : "";
  job.offer = std::move(offer);
  effects_.offer(index, *job.offer);
  effects_.log(index, fmt::format("{} -> {}{}: {}", job.ranks, job.target(), replaced, reason));
}

void Scheduler::explain_refusal(int index) {
  Job& job = jobs_[index];
  std::string refusal;
  if (job.stage == Job::Stage::waiting) {
    refusal = fmt::format("waits: it needs {} of {} slots, and too few are free", job.spec.ranks, slots_);
  } else if (job.command && !job.offer) {
    refusal = fmt::format("{} -> {} waits: other jobs hold the slots", job.ranks, job.command->ranks);
  } else if (job.stage == Job::Stage::running && job.is_pending && !job.offer && !job.is_held &&
             job.request->is_active()) {
    const std::vector<Option>& options = options_of(job);
    const auto best = std::ranges::max_element(options, {}, &Option::worth);
    std::string why;
    if (best == options.end()) {
      why = "its request allows no other size";
    } else if (best->worth <= Worth{}) {
      why = job.ranks == job.spec.max_ranks ? obstacle(job, {1, 0}) : "no other size gains anything";
    } else {
      why = obstacle(job, best->change);
    }
    refusal =
        fmt::format("stays at {}: {}", job.ranks, why.empty() ? "other jobs gain more from the slots" : why);
  }
  if (refusal.empty() || refusal == job.last_refusal) return;
  job.last_refusal = refusal;
  effects_.log(index, refusal);
}

}  // namespace colltool::scheduler
