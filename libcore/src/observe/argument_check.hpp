// What `colltool run --check` does.
#pragma once

#include <list>

#include "observe/signature.hpp"
#include "team/team.hpp"

namespace colltool::observe {

// Rank 0 hears every rank's signature of one call, and says how they disagree.
class ArgumentCheck {
 public:
  // What all checks of one rank share.
  class Desk {
    friend ArgumentCheck;
    struct Hearing {
      std::vector<Signature> by_rank;  // on rank 0; empty where not heard yet
      bool is_over = false;
      std::optional<team::CallError::Kind> failure;
    };
    std::mutex mutex_;                                                 // also for every Hearing
    std::map<uint64_t, std::list<std::shared_ptr<Hearing>>> pending_;  // on rank 0: by team, oldest first
  };

  // Collective, and never waits.
  ArgumentCheck(Desk& desk, const team::Call& call);

  // Whether this rank may go on. Only ranks whose call may wait hear the verdict, since rank 0 may be busy
  // elsewhere for good reasons; so a disagreement ends the job if any rank's call is nonblocking.
  bool is_over();
  // For a call that may wait. Throws CallError on all ranks if they disagree.
  void wait();
  // Who is missing as far as this rank knows, or "" if all have entered the call.
  std::string missing_ranks();

 private:
  using Hearing = Desk::Hearing;

  bool hear_all(Hearing& hearing) const;
  void judge(Hearing& hearing) const;

  Desk& desk_;
  team::Team& team_;
  const team::Membership& members_;
  bool hears_verdict_;
  std::shared_ptr<Hearing> hearing_ = std::make_shared<Hearing>();
};

// As in "MPI_COMM_WORLD".
std::string name_of_team(const team::Team& team);

// The launcher drops what it has not read when a job ends, so this also pauses.
void give_last_notice(const std::string& error);

}  // namespace colltool::observe
