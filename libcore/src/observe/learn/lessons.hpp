// What a job has learned.
#pragma once

#include <map>
#include <optional>

#include "observe/call_kind.hpp"
#include "selection/selection.hpp"

namespace colltool::observe {

// A kind of call, and what rules can tell of its team.
struct Subject {
  int kind = 0;  // a CallKind
  int ranks = 0, nodes = 0, ranks_per_node = 0;
  bool oversubscribed = false;
  uint64_t min_bytes = 0, max_bytes = 0;

  auto operator<=>(const Subject&) const = default;
};

// How one algorithm did, summed over the teams that tried it.
struct Showing {
  double log_slowness = 0;  // against the rules' choice
  int teams = 0;
  int wins = 0;        // over that choice
  double seconds = 0;  // of a usual call

  void add(const Showing& other, int sign = 1) {
    log_slowness += sign * other.log_slowness;
    teams += sign * other.teams;
    wins += sign * other.wins;
    seconds += sign * other.seconds;
  }
};

using AlgorithmName = std::pair<std::string, std::string>;  // its component's, and its own
using Lesson = std::map<AlgorithmName, Showing>;
using Lessons = std::map<Subject, Lesson>;

// Null stands for the host MPI.
AlgorithmName name_of_algorithm(const registry::Algorithm* algorithm);

struct TrialResult {
  double gain;     // the host MPI's time over the algorithm's
  double seconds;  // of a usual call
};

// If both were tried on such calls. `bytes` is as rules count them.
std::optional<TrialResult> trial_against_host(const Lessons& lessons, CallKind kind, int ranks,
                                              uint64_t bytes, const AlgorithmName& name);

// Adds a rule for each choice that was beaten. If that fails, it prints the rules and why.
void save_lessons(const Lessons& lessons, const std::string& path, const registry::Registry& registry,
                  const std::string& mpi);

}  // namespace colltool::observe
