// What `colltool run --check` and `--timeout` do.
#pragma once

#include <chrono>

#include "mpi/communicator.hpp"
#include "mpi/diagnosis/signature.hpp"

namespace colltool::mpi {

inline bool is_checked(const Communicator* communicator) {
  return runtime.is_checking && communicator != nullptr && communicator->refusal() == nullptr;
}

// Rank 0 hears every rank's signature of one call, and says how they disagree.
class RollCall {
 public:
  // Collective, and never waits.
  RollCall(Communicator& communicator, Signature own);

  // Whether this rank may go on. Only ranks whose call may wait hear the verdict, since rank 0 may be busy
  // elsewhere for good reasons; so a disagreement ends the job if any rank's call is nonblocking.
  bool is_over();
  // Names the missing ranks and ends the job, if a wait that began then has passed the time-out.
  void enforce_time_out(std::chrono::steady_clock::time_point since) const;

  // For a call that may wait: all of the above. Throws MpiError on all ranks if they disagree.
  static void hold(Communicator& communicator, Signature own);

 private:
  const team::Membership& team() const { return *communicator_->team().membership(); }
  std::string place() const;

  void judge(Answers& answers) const;

  std::shared_ptr<Communicator> communicator_;
  Signature own_;
  std::shared_ptr<Answers> answers_;
};

}  // namespace colltool::mpi
