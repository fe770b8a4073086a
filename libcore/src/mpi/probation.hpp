#pragma once

#include "mpi/arguments.hpp"

namespace colltool::mpi {

// A team costs as much to make as some short calls gain, and more on many ranks. So in a program that keeps
// making communicators, each one's first short blocking calls go to the host MPI. All ranks count alike.
class Probation {
 public:
  static constexpr const char* note = "the communicator is new, and one of many";

  // For a parent's `ordinal`-th child.
  Probation of_child(uint64_t ordinal, bool is_allowed) const {
    Probation child;
    child.made_before_ = made_before_ + ordinal;
    child.calls_left_ = is_allowed && child.is_one_of_many() ? short_calls : 0;
    return child;
  }

  bool is_one_of_many() const { return made_before_ > served_at_once; }
  bool is_over() const { return calls_left_ == 0; }
  // Until it is over: counts a blocking call, and tells whether the host MPI gets it.
  bool leaves_to_host(const Arguments& arguments);

 private:
  static constexpr uint64_t served_at_once = 32;
  static constexpr int short_calls = 8;

  uint64_t made_before_ = 0;  // by the communicator's ancestors
  int calls_left_ = 0;
};

}  // namespace colltool::mpi
