#pragma once

#include <dyn_psets.h>

#include <string>
#include <vector>

#include "mpi/host.hpp"
#include "pset/appointments.hpp"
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
  // that the job never needed ends in here. `returns`: the process has left the pool's job before.
  bool start(Message info, bool returns);
  // An MPI error class, equal on all ranks.
  int adapt(bool waits, bool& reconfigured);
  void set_info(Message info);
  // Frees what the session holds.
  void finish();

  bool has_left() const { return state.mpirank < 0; }
  // Null without pset-run.
  Link* link() const { return link_; }
  std::string pset_name() const;
  // Null outside the callbacks.
  const Handover* handover() const { return handover_.after.empty() ? nullptr : &handover_; }

  dyn_pset_state_t state;
  bool collects_garbage = true;
  bool updates_at_once = false;

 private:
  enum class Outcome { done, not_spawned, callback_failed };

  bool start_spare();
  // Equal on all ranks.
  Decision decide(Asking asking);
  Decision share(Decision decision) const;
  Outcome reconfigure(const Decision& decision);
  // False if a callback failed.
  bool hand_over_from(const std::vector<int>& leavers);
  // The new communicator has no context yet.
  void shrink(const std::vector<int>& leavers);
  // `merged` has the old processes and the spawned ones, and its rank 0 knows the leavers. Gives the rest.
  MPI_Comm without_leavers(MPI_Comm merged, std::vector<int> leavers);
  MPI_Comm wake_spares(const std::vector<int>& joiners);
  // `grown` is null if the spawn failed.
  Outcome grow(MPI_Comm grown);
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
  Appointments appointments_;
  Handover handover_;
  std::vector<int> members_;   // pool: the rank at launch of each rank
  std::vector<int> departed_;  // pool: likewise, of those that have left in the present change
  std::string failure_;
  int changes_ = 0;
  int scripted_calls_left_ = 0;
};

}  // namespace colltool::pset
