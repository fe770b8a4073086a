#pragma once

#include <dyn_psets.h>

#include <string>
#include <vector>

#include "mpi/host.hpp"
#include "pset/link.hpp"
#include "pset/negotiator.hpp"

namespace colltool::pset {

using Callback = int (*)(dyn_pset_state_t*);

struct Callbacks {
  Callback expand_send, expand_recv, shrink_send, shrink_recv;
};

// Which ranks of mpicomm hold the data before the present step of a change, and which after it.
struct Handover {
  std::vector<int> before, after;
};

// One process's part in a malleable job, from dyn_pset_init to dyn_pset_finalize. MPI's own errors are
// thrown as Error.
class Session {
 public:
  Session(void* user_pointer, Callbacks callbacks, std::string initial_name);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // Makes the first communicator, or sleeps until this process joins. False if it never will. A spare
  // that the job never needed ends in here.
  bool start(Message info);
  // An MPI error class, equal on all ranks.
  int adapt(bool waits, bool& reconfigured);
  void set_info(Message info);
  // Frees what the session holds.
  void finish();

  bool has_left() const { return state.mpirank < 0; }
  std::string pset_name() const;
  // Null outside the callbacks.
  const Handover* handover() const { return handover_.after.empty() ? nullptr : &handover_; }

  dyn_pset_state_t state;
  bool collects_garbage = true;
  bool updates_at_once = false;

 private:
  enum class Outcome { done, not_spawned, callback_failed };

  bool start_spare();
  Decision share(Decision decision) const;
  Outcome reconfigure(const Decision& decision);
  // False if a callback failed. The new communicator has no context yet.
  bool shrink(const std::vector<int>& leavers);
  Outcome grow(int add, int first_spare);
  // The part of growing that old and new processes do together, on the new communicator.
  bool hand_over_to(MPI_Comm grown, int old_size);
  bool run_callback(Callback callback, const char* name);
  void use(MPI_Comm comm);
  // Uses a new communicator, which takes on the error handler of the one before.
  void adopt(MPI_Comm comm);
  void retire(MPI_Comm comm) const;

  Callbacks callbacks_;
  std::string initial_name_;
  Link* link_ = nullptr;
  Negotiator negotiator_;
  Handover handover_;
  std::vector<int> members_;  // pool: the rank at launch of each rank
  std::string failure_;
  int changes_ = 0;
  int scripted_calls_left_ = 0;
};

}  // namespace colltool::pset
