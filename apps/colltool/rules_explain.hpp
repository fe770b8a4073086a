#pragma once

#include "selection/policy.hpp"

namespace colltool::cli {

// The call that `rules-dump --explain` is asked about.
struct ExplainedCall {
  Collective collective;
  selection::TeamFacts team;
  uint64_t bytes;       // as colltool counts them
  bool is_nonblocking;  // Only MPICH's files have rules of their own for that form.

  // What only the steps of its levels depend on.
  uint64_t block_bytes = 8;  // where rules see no size
  bool fills_nodes =
      false;  // All but the last are full. Otherwise those after the first share the rest evenly.
};

// The winning rule, and the chain of fallbacks behind it; and the same for each step that the call has on its
// levels.
void explain_policy(const selection::Policy& policy, const ExplainedCall& call, bool as_json);

// The same for a release of Open MPI, where only the file is known.
void explain_for_open_mpi(const rules::RuleFile& file, rules::Target target, const ExplainedCall& call,
                          bool as_json);

}  // namespace colltool::cli
