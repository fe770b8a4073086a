// RTOp's allreduce. It serves any intracommunicator, by the host MPI where colltool is not set up, and makes
// no datatype or operation in the steady state.
#include "front/private_calls.h"
#include "mpi/errors.hpp"
#include "mpi/request.hpp"
#include "team/start.hpp"

using namespace colltool;
using namespace colltool::mpi;

namespace {

int allreduce_raw_natively(const colltool_operands& operands, MPI_Comm comm, Request* request) {
  if (!runtime.is_active && has_world_model()) shut_down_in_finalize();
  const colltool_call& call = operands.call;
  std::optional<NativeReduction> for_this_call;
  const NativeReduction& native = (request != nullptr ? request->native_reduction : for_this_call)
                                      .emplace(operands.reducer, call.element_bytes, call.commutative != 0);
  const Arguments a = arguments_of<COLLTOOL_ALLREDUCE>(
      MPI_IN_PLACE, operands.recv, call.bytes / call.element_bytes, native.type, native.op, comm);
  ConvertedArrays none;
  return call_native(a, request != nullptr ? Form::nonblocking : Form::blocking, none,
                     request != nullptr ? &request->native : nullptr);
}

}  // namespace

int colltool_private_allreduce(void* element, uint64_t bytes, const colltool_reducer* reducer,
                               bool commutative, MPI_Comm comm, colltool_request* result) {
  if (comm == MPI_COMM_NULL) return MPI_SUCCESS;
  const colltool_operands operands{
      nullptr,
      element,
      reducer,
      {sizeof(colltool_call), COLLTOOL_ALLREDUCE, 0, 1, commutative, bytes, bytes}};
  note_caller();
  const Form form = result == nullptr ? Form::blocking : Form::nonblocking;
  return guarded(comm, [&] {
    bind_host();
    const auto [on, refusal] = Communicator::admit(comm, form == Form::blocking);
    if (on != nullptr && form == Form::blocking) {
      on->call.describe(operands);
      return team::start(on->call, COLLTOOL_ALLREDUCE, Form::blocking, runtime.observer,
                         [&] { return allreduce_raw_natively(operands, comm, nullptr); });
    }
    Request::Owner request = Request::make(form, on);
    request->call.describe(operands);
    if (on != nullptr) {
      request->choose_background(*on, /*must_progress=*/false);
    } else {
      request->call.leave_unserved(comm, refusal);
    }
    const int code = request->start(on, [&] {
      return allreduce_raw_natively(operands, comm, result != nullptr ? request.get() : nullptr);
    });
    if (code == MPI_SUCCESS && result != nullptr) *result = request.release();
    return code;
  });
}
