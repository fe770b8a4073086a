// What jobs can do, and the starts, offers and refusals that follow from a policy's choices.
#include <fmt/format.h>

#include <algorithm>

#include "scheduler/scheduler.hpp"

namespace colltool::scheduler {
namespace {

int size_after(const Job& job, Change change) { return job.ranks + change.add - change.remove; }

}  // namespace

Change change_of(const Step& step, int ranks) {
  const int remove = static_cast<int>(leavers_of(step, ranks).size());
  return {step.ranks - ranks + remove, remove};
}

std::string Scheduler::obstacle(const Job& job, Change change) {
  const int next = size_after(job, change);
  if (next > job.spec.max_ranks) return fmt::format("its largest size is {} (see --max)", job.spec.max_ranks);
  if (next < job.spec.min_ranks) return fmt::format("its smallest size is {}", job.spec.min_ranks);
  if (job.spec.backend == Backend::pool && change.add > job.spares)
    return fmt::format("too few spares: {} needed, {} left (see --spares)", change.add, job.spares);
  return "";
}

bool Scheduler::needs_those_away(const Job& job, Change change) {
  const int next = size_after(job, change);
  return change.add > job.spares && change.add <= job.spares + job.spares_away && job.spares_away != 0 &&
         next <= job.spec.max_ranks && next >= job.spec.min_ranks;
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

std::vector<Option> Scheduler::feasible_options(Job& job) {
  std::vector<Option> options;
  if (policy_.resizes == 0 || job.stage != Job::Stage::running || job.offer) return options;
  if (job.command) {
    const Change change = change_of(*job.command, job.ranks);
    if (change != Change{} && obstacle(job, change).empty()) return {{change, {COLLTOOL_DUTY_COMMAND}}};
    if (needs_those_away(job, change)) return options;
    if (change != Change{}) {
      effects_.log(static_cast<int>(&job - jobs_.data()),
                   fmt::format("{} -> {} refused: {}", job.ranks, job.command->ranks, obstacle(job, change)));
    } else {
      job.is_held = true;
      job.options.reset();
    }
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

bool Scheduler::start(int index, const std::string& why) {
  const int free = free_slots();
  if (jobs_[index].stage != Job::Stage::waiting || jobs_[index].spec.ranks > free) return false;
  Job& job = touch(index);
  job.stage = Job::Stage::running;
  job.ranks = job.spec.ranks;
  job.start_seconds = effects_.seconds();
  if (jobs_.size() > 1) {
    effects_.log(index, fmt::format("starts at size {}: {} of {} slots free{}", job.ranks, free, slots_,
                                    why.empty() ? "" : ", and " + why));
  }
  effects_.moved(index);
  effects_.start(index);
  return true;
}

bool Scheduler::grant(int index, const Option& option, const std::string& why) {
  const Job& job = jobs_[index];
  const bool is_ready = job.is_connected && !job.offer && (job.is_pending || job.command);
  if (!is_ready || option.change.add - option.change.remove > free_slots()) return false;
  if (job.command) {
    dictate(index, *job.command, "on command");
    return true;
  }
  make_offer(index,
             {.add = option.change.add,
              .leavers = leavers_of({job.ranks - option.change.remove}, job.ranks),
              .scaling = job.request->scaling_after_change()},
             (why.empty() ? "" : why + "; ") + job.request->reason_for(option));
  return true;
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

std::string Scheduler::why_it_stays(Job& job, const std::string& why) {
  if (job.stage != Job::Stage::running || !job.is_pending || job.is_held) return "";
  if (!job.request->is_active()) {
    if (job.ranks >= job.spec.max_ranks) return "";
    return fmt::format(
        "it may grow to {}, but has no model, and its info asks for nothing; give {}, set an info key of "
        "dyn_psets(3), or use pset-run resize",
        job.spec.max_ranks, jobs_.size() > 1 ? "it a 'model'" : "it a model (--model) or sizes (--resize)");
  }
  const std::vector<Option>& options = options_of(job);
  const auto best = std::ranges::max_element(options, {}, &Option::worth);
  if (best == options.end()) return "its request allows no other size";
  if (best->worth <= Worth{})
    return job.ranks == job.spec.max_ranks ? obstacle(job, {1, 0}) : "no other size gains anything";
  const std::string limit = obstacle(job, best->change);
  return limit.empty() ? why : limit;
}

void Scheduler::explain_refusal(int index, const std::string& why) {
  Job& job = jobs_[index];
  if (job.offer) return;
  const std::string choice = why.empty() ? fmt::format("the policy {} passes it over", policy_.name) : why;
  std::string refusal;
  if (job.stage == Job::Stage::waiting) {
    refusal =
        job.spec.ranks > free_slots()
            ? fmt::format("waits: it needs {} of {} slots, and too few are free", job.spec.ranks, slots_)
            : "waits: " + choice;
  } else if (job.command) {
    const Change change = change_of(*job.command, job.ranks);
    refusal =
        fmt::format("{} -> {} waits: {}", job.ranks, job.command->ranks,
                    needs_those_away(job, change) ? "processes that have left have yet to return to the pool"
                    : change.add - change.remove > free_slots() ? "other jobs hold the slots"
                                                                : choice);
  } else if (const std::string cause = policy_.resizes != 0 ? why_it_stays(job, choice) : "";
             !cause.empty()) {
    refusal = fmt::format("stays at {}: {}", job.ranks, cause);
  }
  if (refusal.empty() || refusal == job.last_refusal) return;
  job.last_refusal = refusal;
  effects_.log(index, refusal);
}

}  // namespace colltool::scheduler
