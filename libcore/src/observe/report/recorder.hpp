// One process's tally of its calls, behind `colltool run --report`.
#pragma once

#include <unordered_set>

#include "observe/job_sum.hpp"
#include "observe/timesheet.hpp"

namespace colltool::observe {

// A team's calls go onto timesheets, which its ranks compare some calls later. Only then are they tallied.
class Recorder {
 public:
  // From now on, the teams of this context compare their times.
  void begin_job(const team::Context& world, Timekeeping timekeeping);
  // For a call that `start` leaves. Throws Error.
  void count(team::Call& call, Time now);
  // Hands in all timesheets as they are.
  void end_job();
  // Adds the rows, and this rank's own figures. A rank that `is_alone` counts all its calls, whatever its
  // rank. `clock_error` is by how much the nodes' clocks may differ. Any thread may call this.
  void add_to(JobSum& sum, int rank, bool is_alone, Time clock_error);

 private:
  struct Label {
    const registry::Algorithm* algorithm;
    const char* note;
    team::Site site;
    int ranks;
    CallKind kind;
    int size_class;
    bool is_first;  // rank of its communicator
    bool rests_on_clocks = false;

    bool operator==(const Label&) const = default;
  };
  struct HashOfLabel {
    size_t operator()(const Label& label) const;
  };
  // In integers, which leave the program's floating-point flags alone.
  struct Counts {
    uint64_t calls = 0, bytes = 0, min_bytes = UINT64_MAX, max_bytes = 0, times_last = 0;
    Time spent{}, waiting{}, unsplit{}, lateness{};

    void allow_for(Time clock_error);
  };
  struct Tallies {
    std::unordered_map<Label, Counts, HashOfLabel> by_label;
    void add(Label label, const Stay& stay, const Moment* moment, int rank);
  };
  class Sheet;
  struct Ledger;

  void write_down(team::Call& call, const Label& label, Time now);

  const team::Context* world_ = nullptr;
  Timekeeping timekeeping_;
  std::mutex mutex_;
  Tallies tallies_;
  std::unordered_set<std::shared_ptr<Sheet>> untallied_;
};

}  // namespace colltool::observe
