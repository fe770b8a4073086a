#pragma once

#include "mpi/diagnosis/roll_call.hpp"
#include "mpi/diagnosis/second_opinion.hpp"

namespace colltool::mpi {

// What must end before a nonblocking call that is checked or verified counts as finished.
struct Diagnosis {
  bool is_over() { return (!roll_call || roll_call->is_over()) && (!opinion || opinion->is_ready()); }

  std::optional<RollCall> roll_call;
  std::optional<SecondOpinion> opinion;
};

}  // namespace colltool::mpi
