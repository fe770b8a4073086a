#include "rtop/distributed.hpp"

#include <memory>
#include <optional>

#include "base/per_thread.hpp"
#include "front/private_calls.h"
#include "rtop/boundary.hpp"

struct colltool_rtop_request_object {
  colltool::rtop::Batch batch;
  colltool_request allreduce = COLLTOOL_REQUEST_NULL;
};

namespace colltool::rtop {
namespace {

using OwnedRequest = std::unique_ptr<colltool_rtop_request_object>;

// Finished requests wait here for their next use, so that the steady state allocates nothing.
struct SpareRequests {
  static constexpr size_t most = 16;
  std::vector<OwnedRequest> requests;
};

OwnedRequest take_request() {
  std::vector<OwnedRequest>& spares = PerThread<SpareRequests>::get().requests;
  if (spares.empty()) return std::make_unique<colltool_rtop_request_object>();
  OwnedRequest request = std::move(spares.back());
  spares.pop_back();
  return request;
}

int finish_request(OwnedRequest request, int status) {
  if (status == 0) status = request->batch.deliver();
  std::vector<OwnedRequest>& spares = PerThread<SpareRequests>::get().requests;
  if (spares.size() < SpareRequests::most) spares.push_back(std::move(request));
  return status;
}

int reduce_batch(Batch& batch, MPI_Comm comm, colltool_request* request) {
  if (batch.message().empty()) return 0;
  const int code = colltool_private_allreduce(batch.message().data(), batch.message().size(), &batch,
                                              batch.commutative(), comm, request);
  return code == MPI_SUCCESS ? 0 : RTOp_ERR_MPI;
}

// Blocks if `started` is null. Without a role, it adopts the steps' objects.
int start_batch(const std::optional<Role>& role, int count, const colltool_rtop_step* steps, MPI_Comm comm,
                colltool_rtop_request* started) {
  if (count < 0 || (count > 0 && steps == nullptr)) return RTOp_ERR_INVALID_USAGE;
  return at_boundary([&] {
    OwnedRequest request = take_request();
    request->allreduce = COLLTOOL_REQUEST_NULL;
    const std::span all(steps, static_cast<size_t>(count));
    int status = role ? request->batch.run(all, *role) : request->batch.adopt(all);
    if (status == 0)
      status = reduce_batch(request->batch, comm, started != nullptr ? &request->allreduce : nullptr);
    if (status != 0 || started == nullptr) return finish_request(std::move(request), status);
    *started = request.release();
    return 0;
  });
}

int complete_request(colltool_rtop_request& request, int mpi_code) {
  return at_boundary([&] {
    return finish_request(OwnedRequest(std::exchange(request, nullptr)),
                          mpi_code == MPI_SUCCESS ? 0 : RTOp_ERR_MPI);
  });
}

}  // namespace

int apply_steps(int count, const colltool_rtop_step* steps, MPI_Comm comm, const Role& role) {
  return start_batch(role, count, steps, comm, nullptr);
}

}  // namespace colltool::rtop

namespace rtop = colltool::rtop;

int colltool_rtop_apply(int count, const colltool_rtop_step steps[], MPI_Comm comm) {
  return rtop::apply_steps(count, steps, comm, {});
}

int colltool_rtop_allreduce(int count, const colltool_rtop_step steps[], MPI_Comm comm) {
  return rtop::start_batch(std::nullopt, count, steps, comm, nullptr);
}

int colltool_rtop_iapply(int count, const colltool_rtop_step steps[], MPI_Comm comm,
                         colltool_rtop_request* request) {
  if (request == nullptr) return RTOp_ERR_INVALID_USAGE;
  *request = COLLTOOL_RTOP_REQUEST_NULL;
  return rtop::start_batch(rtop::Role{}, count, steps, comm, request);
}

int colltool_rtop_test(colltool_rtop_request* request, int* done) {
  if (request == nullptr || done == nullptr) return RTOp_ERR_INVALID_USAGE;
  *done = 1;
  if (*request == COLLTOOL_RTOP_REQUEST_NULL) return 0;
  colltool_request& allreduce = (*request)->allreduce;
  const int code = allreduce != COLLTOOL_REQUEST_NULL ? colltool_test(&allreduce, done) : MPI_SUCCESS;
  if (code != MPI_SUCCESS) *done = 1;
  return *done != 0 ? rtop::complete_request(*request, code) : 0;
}

int colltool_rtop_wait(colltool_rtop_request* request) {
  if (request == nullptr) return RTOp_ERR_INVALID_USAGE;
  if (*request == COLLTOOL_RTOP_REQUEST_NULL) return 0;
  colltool_request& allreduce = (*request)->allreduce;
  return rtop::complete_request(*request,
                                allreduce != COLLTOOL_REQUEST_NULL ? colltool_wait(&allreduce) : MPI_SUCCESS);
}
