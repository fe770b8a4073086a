// The scheduler's book-keeping.
#include <fmt/format.h>

#include <utility>

#include "base/error.hpp"
#include "scheduler/scheduler.hpp"

namespace colltool::scheduler {

Scheduler::Scheduler(const registry::Registry& registry, const std::vector<JobSpec>& specs, int slots,
                     const Policy& policy, Effects& effects)
    : registry_(registry), slots_(slots), policy_(policy), effects_(effects) {
  for (const JobSpec& spec : specs) {
    Job& job = jobs_.emplace_back(Job{.spec = spec, .spares = spec.spares, .is_held = !spec.steps.empty()});
    job.request.emplace(registry, spec, Info{}, std::nullopt);
  }
}

Job& Scheduler::touch(int job) {
  is_settled_ = false;
  jobs_[job].options.reset();
  return jobs_[job];
}

void Scheduler::arrived(int job) {
  touch(job).stage = Job::Stage::waiting;
  effects_.moved(job);
}

void Scheduler::connected(int job) { touch(job).is_connected = true; }

void Scheduler::requested(int index, const Info& info, bool withdraws_offer) {
  Job& job = touch(index);
  if (withdraws_offer && job.offer && !job.offer->is_taken) {
    effects_.log(index, fmt::format("the change to {} is withdrawn: the program has new info", job.target()));
    job.offer.reset();
  }
  job.is_pending = false;
  job.request.reset();
  job.request.emplace(registry_, job.spec, info, job.scaling);
  job.is_pending = true;
  for (const colltool_pset_sample& sample : job.request->reported_samples())
    job.reported[sample.ranks] = sample.seconds;
}

void Scheduler::timed(int index, double seconds, int count) {
  Job& job = jobs_[index];
  Job::Times& times = job.measured[job.ranks];
  times.seconds += seconds;
  times.count += count;
  // Times come ten times a second and most models ignore them, whereas deciding for many jobs is slow.
  const std::optional<std::vector<Option>> earlier = std::exchange(job.options, std::nullopt);
  is_settled_ = is_settled_ && earlier == options_of(job);
}

void Scheduler::counted_spares(int index, int ready, int away) {
  Job& job = jobs_[index];
  if (job.stage != Job::Stage::running || (job.spares == ready && job.spares_away == away)) return;
  job.spares = ready;
  job.spares_away = away;
  is_settled_ = false;
}

bool Scheduler::awaits_spares(int index) const {
  const Job& job = jobs_[index];
  if (job.offer || job.spares_away == 0) return false;
  Change change = job.request && !job.is_held && !job.command ? job.request->demand() : Change{};
  try {
    if (job.steps_done < job.spec.steps.size()) change = change_of(job.spec.steps[job.steps_done], job.ranks);
  } catch (const Error&) {  // It is refused when the job asks.
  }
  return needs_those_away(job, change) && change.add - change.remove <= free_slots();
}

bool Scheduler::asked(int index) {
  Job& job = jobs_[index];
  if (job.offer) return true;  // The question crossed the offer.
  if (job.steps_done < job.spec.steps.size()) {
    const Step& step = job.spec.steps[job.steps_done++];
    try {
      const Change change = change_of(step, job.ranks);
      if (const std::string why = obstacle(job, change); !why.empty()) throw Error(why);
      if (change != Change{}) dictate(index, step, fmt::format("step {} of --resize", job.steps_done));
    } catch (const Error& error) {
      effects_.log(index, fmt::format("{} -> {} refused: {}", job.ranks, step.ranks, error.what()));
    }
  }
  decide();
  return job.offer.has_value();
}

void Scheduler::taken(int index) {
  Job& job = jobs_[index];
  if (!job.offer || job.offer->is_taken) throw Error("there is no offer to take");
  job.offer->is_taken = true;
}

void Scheduler::finished_change(int index, int ranks, const std::string& failure) {
  Job& job = touch(index);
  if (!job.offer || ranks > std::max(job.ranks, job.target())) throw Error("no such change was granted");
  if (!failure.empty()) {
    // Trying again at each call would most likely fail alike, and use up the spares.
    job.is_held = true;
    effects_.log(index, fmt::format("{} -> {} failed, so it stays at {}: {}", job.ranks, job.target(), ranks,
                                    failure));
  } else if (job.offer->scaling) {
    job.scaling = job.offer->scaling;
  }
  if (job.offer->is_dictated) {
    job.command.reset();
    job.is_held = true;
  }
  if (job.command) job.command->leavers.clear();  // They were ranks of the old communicator.
  job.changes += failure.empty() || ranks != job.ranks ? 1 : 0;
  job.ranks = ranks;
  job.is_pending = false;
  job.last_refusal.clear();
  job.offer.reset();
  effects_.moved(index);
}

void Scheduler::closed(int index) {
  Job& job = touch(index);
  if (job.offer)
    effects_.log(index, fmt::format("{} -> {} cancelled: the job is ending", job.ranks, job.target()));
  job.offer.reset();
  job.command.reset();
  if (job.stage == Job::Stage::running) job.stage = Job::Stage::closing;
}

void Scheduler::ended(int index) {
  Job& job = touch(index);
  job.offer.reset();
  job.stage = Job::Stage::ended;
  job.ranks = 0;
  effects_.moved(index);
}

void Scheduler::commanded(int index, const std::optional<Step>& step) {
  Job& job = touch(index);
  if (policy_.resizes == 0)
    throw Error(fmt::format("the policy {} keeps every job at its size", policy_.name));
  if (job.stage != Job::Stage::running) throw Error("it is not running");
  if (job.steps_done < job.spec.steps.size()) throw Error("it is still following --resize");
  if (job.offer && job.offer->is_dictated)
    throw Error(
        fmt::format("it has yet to carry out the change to {}, at its next adapt call", job.target()));
  if (step) {
    if (job.offer && !step->leavers.empty())
      throw Error("its ranks are about to change; try again after that");
    Job future = job;
    future.ranks = job.target();
    if (job.offer && !job.offer->is_taken) future.spares -= job.offer->add;
    future.spares += job.spares_away;
    const std::string why = obstacle(future, change_of(*step, future.ranks));
    if (!why.empty()) throw Error(why);
  }
  job.command = step;
  if (step) return;  // It may yet lapse, so the hold begins only when it is met.
  job.is_held = false;
  effects_.log(index, "follows its models again: on command");
}

}  // namespace colltool::scheduler
