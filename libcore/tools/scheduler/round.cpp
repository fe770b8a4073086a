// One call of the policy: its view of the jobs, and its requests.
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "scheduler/scheduler.hpp"

namespace colltool::scheduler {

const Policy& find_policy(const registry::Registry& registry, const std::string& name) {
  std::vector<std::string> names;
  for (const Policy& policy : registry.policies()) {
    if (to_lower(names.emplace_back(policy.name)) == to_lower(name)) return policy;
  }
  throw Error(
      fmt::format("no plugin offers a policy named '{}'{}", printable(name), choices_hint(name, names)));
}

class Scheduler::Round : colltool_policy_round {
 public:
  explicit Round(Scheduler& scheduler);
  void run();

 private:
  struct Entry : colltool_policy_job {
    int index = 0;
    std::vector<Option> options;
    std::vector<colltool_policy_change> change_list;
    bool is_chosen = false;
    std::string why_not;
  };

  static Round& of(colltool_policy_round* round) { return *static_cast<Round*>(round); }
  static Entry& entry_of(const colltool_policy_job* job) {
    return *static_cast<Entry*>(const_cast<colltool_policy_job*>(job));
  }
  static std::string text_of(const char* why) { return why != nullptr ? why : ""; }
  const Entry& add(int index);
  int32_t note(bool is_done);

  Scheduler& scheduler_;
  std::deque<Entry> entries_;
  std::vector<const colltool_policy_job*> running_, waiting_;
};

Scheduler::Round::Round(Scheduler& scheduler)
    : colltool_policy_round{sizeof(colltool_policy_round), scheduler.effects_.seconds(), scheduler.slots_,
                            scheduler.free_slots()},
      scheduler_(scheduler) {
  for (int index = 0; index < std::ssize(scheduler.jobs_); ++index) {
    const Job& job = scheduler.jobs_[index];
    if (job.ranks != 0) running_.push_back(&add(index));
    if (job.stage == Job::Stage::waiting) waiting_.push_back(&add(index));
  }
  std::ranges::stable_sort(waiting_, {}, &colltool_policy_job::arrival_seconds);
  running = running_.data();
  running_count = running_.size();
  waiting = waiting_.data();
  waiting_count = waiting_.size();

  start = [](colltool_policy_round* round, const colltool_policy_job* job, const char* why) {
    return of(round).note(job != nullptr && of(round).scheduler_.start(entry_of(job).index, text_of(why)));
  };
  resize = [](colltool_policy_round* round, const colltool_policy_job* job, size_t change, const char* why) {
    if (job == nullptr || change >= job->change_count) return 0;
    Entry& entry = entry_of(job);
    entry.is_chosen = true;
    return of(round).note(of(round).scheduler_.grant(entry.index, entry.options[change], text_of(why)));
  };
  explain = [](colltool_policy_round*, const colltool_policy_job* job, const char* why) {
    if (job != nullptr) entry_of(job).why_not = text_of(why);
  };
}

const Scheduler::Round::Entry& Scheduler::Round::add(int index) {
  Job& job = scheduler_.jobs_[index];
  Entry& entry = entries_.emplace_back(Entry{
      {sizeof(colltool_policy_job), job.spec.name.c_str(), job.ranks != 0 ? job.target() : job.spec.ranks,
       job.spec.priority, job.spec.arrival_seconds, job.start_seconds, job.spec.estimate_seconds},
      index,
      scheduler_.feasible_options(job)});
  for (const Option& option : entry.options) {
    entry.change_list.push_back(
        {option.worth.gain, job.ranks + option.change.add - option.change.remove, option.worth.duty});
  }
  entry.changes = entry.change_list.data();
  entry.change_count = entry.change_list.size();
  return entry;
}

int32_t Scheduler::Round::note(bool is_done) {
  if (is_done) free_slots = scheduler_.free_slots();
  return is_done ? 1 : 0;
}

void Scheduler::Round::run() {
  scheduler_.policy_.decide(this);
  if (!scheduler_.is_settled_) return;  // The next round may yet choose the rest.
  for (const Entry& entry : entries_) {
    if (!entry.is_chosen) scheduler_.explain_refusal(entry.index, entry.why_not);
  }
}

void Scheduler::decide() {
  while (!std::exchange(is_settled_, true)) Round(*this).run();
}

}  // namespace colltool::scheduler
