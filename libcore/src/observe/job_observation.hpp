// The observers' work for a whole job: from the start of MPI to its end, where they tell what they have seen.
#pragma once

#include "observe/report/recorder.hpp"
#include "observe/report/report.hpp"
#include "team/context.hpp"

namespace colltool::observe {

struct JobFacts {
  std::string mpi;  // its version text
  bool is_spawned = false;
};

class JobObservation {
 public:
  JobObservation(const Settings& settings, engine::Clock& clock);

  bool wants_report() const { return wants_report_; }
  // Whether any setting needs the three functions below.
  bool is_wanted() const;

  // Collective through `exchange`, among all ranks of the job. They have equal settings. Throws Error.
  void begin(team::Context& world, team::Exchange& exchange, JobFacts facts);
  // Collective: writes the report and what was learned, if the job has begun. Throws Error.
  void end();
  // Writes the report of this rank alone. It calls no MPI, and any thread may call it.
  void abort();

  Recorder recorder;
  // Calls in which this rank was the first of its communicator.
  std::atomic<uint64_t> seen{0}, checked{0}, verified{0};

 private:
  class Summing;

  bool wants_learning() const { return settings_.flag("learn") || !settings_.text("learn_file").empty(); }
  Time common_moment(team::Exchange& exchange) const;
  // Collective. Gives the range of the ranks' times.
  Time call_roll(const team::Context& world, const char* name, Time own = {});
  void collect_timesheets(const team::Context& world);
  JobSum own_sum(Time until, bool is_alone, Time clock_error);
  Report report_of(const JobSum& sum, std::optional<int> aborted_by) const;
  void tell(const JobSum& sum) const;

  const Settings& settings_;
  engine::Clock& clock_;
  bool wants_report_;
  Time started_at_;
  std::optional<Time> epoch_;  // if the job spans nodes
  std::string date_;
  JobFacts facts_;
  std::atomic<team::Context*> world_{nullptr};
  int rank_ = 0, ranks_ = 1;
  std::shared_ptr<Courier> courier_;
  Lessons lessons_;
};

}  // namespace colltool::observe
