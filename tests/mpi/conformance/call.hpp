// A trial, called in one of the forms that MPI and the C API offer.
#pragma once

#include "cases.hpp"

// Expands X(Name, name, arguments...) for the collectives with data. It needs `send`, `recv`, `op` and
// `root`, and the sides' members that COUNTS and PLACES name.
// clang-format off
#define CONFORMANCE_CALLS(X, COUNTS, PLACES) \
  X(Bcast, bcast, recv.buffer, recv.count, recv.type, root) \
  X(Gather, gather, CONFORMANCE_BLOCK(send), CONFORMANCE_BLOCK(recv), root) \
  X(Gatherv, gatherv, CONFORMANCE_BLOCK(send), CONFORMANCE_BLOCKS(recv, COUNTS, PLACES), recv.type, root) \
  X(Scatter, scatter, CONFORMANCE_BLOCK(send), CONFORMANCE_BLOCK(recv), root) \
  X(Scatterv, scatterv, CONFORMANCE_BLOCKS(send, COUNTS, PLACES), send.type, CONFORMANCE_BLOCK(recv), root) \
  X(Allgather, allgather, CONFORMANCE_BLOCK(send), CONFORMANCE_BLOCK(recv)) \
  X(Allgatherv, allgatherv, CONFORMANCE_BLOCK(send), CONFORMANCE_BLOCKS(recv, COUNTS, PLACES), recv.type) \
  X(Alltoall, alltoall, CONFORMANCE_BLOCK(send), CONFORMANCE_BLOCK(recv)) \
  X(Alltoallv, alltoallv, CONFORMANCE_BLOCKS(send, COUNTS, PLACES), send.type, \
    CONFORMANCE_BLOCKS(recv, COUNTS, PLACES), recv.type) \
  X(Alltoallw, alltoallw, CONFORMANCE_BLOCKS(send, COUNTS, PLACES), send.types.data(), \
    CONFORMANCE_BLOCKS(recv, COUNTS, PLACES), recv.types.data()) \
  X(Reduce, reduce, send.buffer, recv.buffer, send.count, send.type, op, root) \
  X(Allreduce, allreduce, send.buffer, recv.buffer, send.count, send.type, op) \
  X(Scan, scan, send.buffer, recv.buffer, send.count, send.type, op) \
  X(Exscan, exscan, send.buffer, recv.buffer, send.count, send.type, op) \
  X(Reduce_scatter_block, reduce_scatter_block, send.buffer, recv.buffer, send.count, send.type, op) \
  X(Reduce_scatter, reduce_scatter, send.buffer, recv.buffer, send.COUNTS.data(), send.type, op)
// clang-format on
#define CONFORMANCE_BLOCK(side) side.buffer, side.count, side.type
#define CONFORMANCE_BLOCKS(side, COUNTS, PLACES) side.buffer, side.COUNTS.data(), side.PLACES.data()

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define CONFORMANCE_INIT(Name) MPIX_##Name##_init
#else
#define CONFORMANCE_INIT(Name) MPI_##Name##_init
#endif

struct colltool_request_object;

namespace conformance {

// `init` is MPI's persistent form, and `persistent` the C API's. `traded` is the C API's nonblocking form,
// with the request traded for one of MPI's.
enum class Form { blocking, nonblocking, init, api_blocking, api_nonblocking, traded, persistent };

// The one that the option `form` names.
Form chosen_form();

class Call : public Trial {
 public:
  explicit Call(const Spec& given, Form given_form = chosen_form());
  ~Call();

  // Returns MPI's error code; a blocking form is finished then.
  int try_start();
  void start() { check(try_start() == MPI_SUCCESS, "the call failed"); }
  // Waits, and checks the result.
  void finish();
  void free_operation();
  void check(bool holds, const std::string& what) const;

  Form form;
  MPI_Op op = MPI_SUM;
  MPI_Request request = MPI_REQUEST_NULL;
  colltool_request_object* api_request = nullptr;

 private:
  int call_mpi();
  int init_mpi();
  bool owns_operation_ = false;
};

// Starts and finishes a call; a persistent one twice, with new inputs.
void run(const Spec& spec, Form form = chosen_form());
// Draws all of a spec that the arguments leave open. Equal seeds give specs that match across ranks.
Spec varied(Collective collective, MPI_Comm on, int64_t bytes, uint32_t seed,
            bool may_have_user_operation = true);

// What only the program with the C API can do.
bool has_api();
void start_api();
void set_driver(MPI_Comm on, const std::string& name);
void create_api_operation(Call& call);
void free_api_operation(Call& call);
void prepare_api(Call& call);
int call_api(Call& call);
int wait_api(Call& call);
void free_api_request(Call& call);

}  // namespace conformance
