// The cases on which every algorithm in the registry is verified.
#pragma once

#include <functional>
#include <optional>

#include "verify/direct_session.hpp"
#include "verify/verifier.hpp"

namespace colltool::verify {

struct Case {
  Problem problem;
  rules::Choice choice;
};

// For each root, and in place or not, commutative or not: enough cases that every short size, parameter
// value and (for plans with subgroups) placement occurs, and one of several default segments. On 6 ranks
// there is also one of 25 GiB. Beyond 33 ranks there is one case.
std::vector<Case> cases_for(const registry::Algorithm& algorithm, int ranks, bool quick);

struct Outcome {
  struct Failure {
    Case input;
    std::string code, text;
    std::optional<DirectSession> session{};  // for a direct algorithm, instead of `input`
  };
  const registry::Algorithm* algorithm;
  uint64_t cases = 0;                // 0 if its limits exclude all
  std::optional<Failure> failure{};  // with the fewest ranks
};

struct MatrixOptions {
  bool quick = false;
  int ranks = 0;                   // if not 0, only so many
  std::optional<uint64_t> seed{};  // for direct algorithms: only this session
  double seconds_for_a_call = 10;  // of a plugin's function
  std::function<void(double fraction_done, const registry::Algorithm&)> progress;
};

// An outcome for each of the algorithms. They run in child processes, so a crash is one such outcome.
std::vector<Outcome> verify_all(const registry::Registry& registry,
                                const std::vector<const registry::Algorithm*>& algorithms,
                                const MatrixOptions& options);

}  // namespace colltool::verify
