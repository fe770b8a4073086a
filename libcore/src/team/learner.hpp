#pragma once

#include "selection/selection.hpp"
#include "team/call.hpp"

namespace colltool::team {

// Message sizes that are alike enough to have one fastest algorithm, and one entry in the rules' table.
struct Band {
  uint64_t min_bytes, max_bytes;
  const selection::SizeRange& rules;
};

// Finds the fastest algorithms for one team. All its ranks get the same answers, call for call.
class Learner {
 public:
  // Trials cost more than they can gain unless many calls follow, and short-lived teams would pay again and
  // again. A persistent request counts these calls itself, since many never get that far.
  static int calls_before_trials(bool is_one_of_many) { return is_one_of_many ? 1024 : 32; }

  struct Pick {
    const selection::Candidate* first;  // before those of the rules, or null; it lasts as long as the learner
    bool is_final;                      // for this collective, band and form
  };

  virtual ~Learner() = default;
  // Counts the call. It waits for other ranks only if the call is blocking. Throws Error.
  virtual Pick pick(const Call& call, const Band& band) = 0;
  // That call is bound, and starts now.
  virtual void begin(Call& call, const registry::Algorithm* bound) = 0;
  // In the first blocking call after Team::await_blocking_call.
  virtual void use_blocking_call() = 0;
};

}  // namespace colltool::team
