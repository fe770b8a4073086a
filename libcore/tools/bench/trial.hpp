// Times one case, a contender at a time. Every call gets fresh data and has its result checked; a wrong
// one throws SharedError. A barrier has no result, so an extra one is checked whenever a contender enters.
// All functions are collective, and give all ranks the slowest rank's seconds.
#pragma once

#include <optional>

#include "bench/host_control.hpp"
#include "bench/operation.hpp"
#include "bench/stage.hpp"
#include "bench/work.hpp"

namespace colltool::bench {

// In the order of colltool_driver.
const std::vector<std::string>& driver_names();

struct Contender {
  bool is_host = false;
  std::optional<rules::Choice> choice;              // none: as the rules say
  std::optional<colltool_driver> driver;            // none: the one in force
  const ForcedAlgorithm* forced = nullptr;          // for the host; null: its own choice
  std::shared_ptr<const selection::Policy> policy;  // which also decides for its levels; null: the job's
  bool may_fall_back = false;  // If the choice cannot serve this call, what serves instead is timed.
};

// One rank that enters each call after the others. Its own time starts then; theirs includes the wait.
struct Lateness {
  int rank = -1;
  double seconds = 0;
};

struct Served {
  std::string component, algorithm;
  std::string refusal;      // why the contender cannot be timed, or ""
  std::string passed_over;  // which other algorithm a user's rule chose, and why it did not run, or ""
};

struct OverlappedTimes {
  double both;      // from the start of the call to the end of the wait
  double work;      // of this, in the work
  double in_calls;  // and in start, test and wait
};

class Trial {
 public:
  Trial(Stage& stage, const Case& test, Lateness lateness = {});

  const Case& test() const { return case_; }
  // Switches to the contender and warms it up. After a refusal, nothing may be timed. The host MPI is
  // refused if it is wrong already here, as MPICH 4.0 is for some persistent calls.
  Served enter(const Contender& contender);
  // Start and wait: at least once, and then until `seconds` have passed or there are `most` samples.
  std::vector<double> time_calls(double seconds, size_t most);
  OverlappedTimes time_with(const Work& work);
  double time_alone(const Work& work);

 private:
  void warm_up();
  double begin_call();
  void end_call();
  std::vector<double> agree_on(std::vector<double> times);
  selection::Candidate first_candidate(const rules::Choice* forced) const;
  std::string why_not(const selection::Candidate& wanted);

  Stage& stage_;
  Case case_;
  Lateness lateness_;
  Payload payload_;
  std::unique_ptr<Operation> operation_;
  std::optional<selection::Candidate> choice_of_rules_;
  const ForcedAlgorithm* forced_ = nullptr;
  std::string contender_name_;
  std::string fault_;  // the first that this rank saw, or ""
  int barriers_checked_ = 0;
};

}  // namespace colltool::bench
