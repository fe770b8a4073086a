// Nonblocking and persistent calls.
#pragma once

#include <optional>

#include "mpi/communicator.hpp"
#include "mpi/exact_sums.hpp"
#include "mpi/host_call.hpp"
#include "mpi/native.hpp"

// One such call, served by colltool or passed on to the host MPI.
struct colltool_request_object {
  using Request = colltool_request_object;
  using Communicator = colltool::mpi::Communicator;

  struct Recycler {
    void operator()(Request* request) const;
  };
  using Owner = std::unique_ptr<Request, Recycler>;
  // From this thread's pool, for a call on `on`, or on a communicator that colltool does not serve.
  static Owner make(colltool::Form form, Communicator* on);

  // For a described call, before its first start. With `must_progress`, it goes to the host MPI unless it
  // will move while the program is busy elsewhere.
  void choose_background(Communicator& on, bool must_progress);
  // Gives 0 or the host's code, and throws only before anything has started.
  int start(Communicator* on, colltool::mpi::HostCall hand_to_host);
  // Starts a persistent request again.
  int restart();
  bool test();
  void wait(colltool::engine::Chore* chore = nullptr);
  // Once test or wait has seen the end: delivers the result. Gives 0 or the host's code, or throws Error.
  int conclude();
  // Lets go of the datatypes and the communicator, which may call MPI.
  void release_holdings();

  // True if only the engine's progress can end it, so that a test of another request does as well as its own.
  bool waits_for_engine() const { return is_served && !call.inspection && !call.is_done(); }
  // Whether a call that the host MPI has must still end through this request.
  bool needs_conclusion() const { return call.inspection || call.timing.is_running() || exact_sum; }
  bool is_persistent() const { return call.form == colltool::Form::persistent; }

  colltool::mpi::Call call;
  std::unique_ptr<colltool::mpi::CarriedSum> exact_sum;  // if `call` only carries the program's
  std::shared_ptr<Communicator> communicator;            // held only while needed
  bool is_active = false;
  bool is_served = false;  // otherwise the host MPI has it

  MPI_Request native = MPI_REQUEST_NULL;
  int native_code = MPI_SUCCESS;
  colltool::mpi::ConvertedArrays native_arrays;
  std::optional<colltool::mpi::NativeReduction> native_reduction;

  // What only persistent requests need.
  struct Persistence {
    ~Persistence();
    std::unique_ptr<colltool::team::Team> team;
    colltool::mpi::Arguments arguments{};
    bool is_observed = false;
    // Where the host has no persistent collectives, each start is a nonblocking one on this duplicate.
    MPI_Comm duplicate = MPI_COMM_NULL;
    std::list<colltool::mpi::TypeHold> held_types;
    std::list<std::vector<MPI_Datatype>> held_type_lists;
  };
  std::unique_ptr<Persistence> persistence;
};

namespace colltool::mpi {

using Request = colltool_request_object;

// Why the driver cannot work on this communicator, or null.
const char* driver_problem(Communicator& communicator, colltool_driver driver);

// Translates a call into a new request, which is not started yet. `must_progress` is as above.
Request::Owner make_request(const Arguments& arguments, Form form, bool must_progress, Communicator*& on);

// Collective: a persistent request, in which `needs_host` tells whether it needs one of the host's. Throws
// Error.
Request::Owner bind_persistent(const Arguments& arguments, bool must_progress);
inline bool needs_host(const Request& request) {
  return !request.exact_sum && (!request.is_served || request.call.is_learning);
}
// The same for the C interface, with the host's request if need be.
int make_persistent(const Arguments& arguments, Request*& result);

}  // namespace colltool::mpi
