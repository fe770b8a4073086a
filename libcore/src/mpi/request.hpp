// Nonblocking and persistent operations.
#pragma once

#include <optional>

#include "mpi/communicator.hpp"
#include "mpi/diagnosis/diagnosis.hpp"
#include "mpi/native.hpp"
#include "mpi/report.hpp"

// One operation, served by colltool or passed on to the host MPI.
struct colltool_request_object {
  using Request = colltool_request_object;

  struct Recycler {
    void operator()(Request* request) const;
  };
  using Owner = std::unique_ptr<Request, Recycler>;
  // From this thread's pool.
  static Owner make();

  // Submits `run`, which is filled in, to `team`. It throws only before anything has started.
  void launch(colltool::mpi::Communicator& on);
  // Starts a persistent request again.
  int restart();
  bool test();
  void wait();
  // Once test or wait has seen the end: delivers the result, and returns the MPI error code.
  int conclude();
  // Lets go of the datatypes and the communicator, which may call MPI.
  void release_holdings();
  // Makes `diagnosis` if there is none.
  colltool::mpi::Diagnosis& diagnose(colltool::mpi::Communicator& on);

  colltool::engine::Run run;
  colltool::team::Team* team = nullptr;                       // null: the host MPI has the operation
  std::shared_ptr<colltool::mpi::Communicator> communicator;  // held only while needed
  bool is_persistent = false;
  bool is_active = false;
  bool is_long = false;
  bool uses_call = false;
  colltool::mpi::Call call;
  std::unique_ptr<colltool::mpi::Diagnosis> diagnosis;

  MPI_Request native = MPI_REQUEST_NULL;
  int native_code = MPI_SUCCESS;
  colltool::mpi::ConvertedArrays native_arrays;
  std::optional<colltool::mpi::NativeReduction> native_reduction;

  // What only persistent requests need.
  struct Persistence {
    ~Persistence();
    std::unique_ptr<colltool::team::Team> team;
    std::vector<std::shared_ptr<const colltool_reducer>> reducers;
    colltool::mpi::Arguments arguments{};
    colltool::mpi::Outcome outcome;
    // Where the host has no persistent collectives, each start is a nonblocking one on this duplicate.
    MPI_Comm duplicate = MPI_COMM_NULL;
    std::list<colltool::mpi::TypeHold> held_types;
    std::list<std::vector<MPI_Datatype>> held_type_lists;
  };
  std::unique_ptr<Persistence> persistence;

  // While an MPI request stands for this one.
  MPI_Request proxy = MPI_REQUEST_NULL;
  int proxy_code = MPI_SUCCESS;
  Request* newer = nullptr;
  Request* older = nullptr;
};

namespace colltool::mpi {

using Request = colltool_request_object;

// From this size on, waking the progress thread costs little beside the collective itself.
inline constexpr uint64_t long_run_bytes = 512 << 10;

// Why the driver cannot work on this communicator, or null.
const char* driver_problem(Communicator& communicator, colltool_driver driver);

// Decides a call that `request.run.operands` describes, and starts it. False if it is for the host MPI.
// With `must_progress`, that includes every call that might not move while the program is busy elsewhere.
bool try_to_start(Request& request, Communicator& communicator, bool must_progress, Outcome& outcome);

// The C interface's nonblocking and persistent collectives.
int start_nonblocking(const Arguments& arguments, colltool_request* result) noexcept;
int make_persistent(const Arguments& arguments, colltool_request* result) noexcept;

// Describes and starts a call. False if it is for the host MPI; `request` must still stand for the host's
// request if it has a diagnosis.
bool try_nonblocking(Request& request, const Arguments& arguments, bool must_progress, Outcome& outcome);

}  // namespace colltool::mpi
