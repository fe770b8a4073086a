#include "bench/operation.hpp"

#include <colltool/colltool.h>

#include <vector>

#include "api/preload/request_calls.hpp"
#include "mpi/request_table.hpp"
#include "ranks/communicator.hpp"

// Each collective but the barrier, with its arguments up to the communicator. `b` holds the blocks.
// clang-format off
#define COLLTOOL_BENCH_CALLS(X, b) \
  X(BCAST, Bcast, bcast, recv_, count_, type_, root_) \
  X(REDUCE, Reduce, reduce, send_, recv_, count_, type_, op_, root_) \
  X(ALLREDUCE, Allreduce, allreduce, send_, recv_, count_, type_, op_) \
  X(SCAN, Scan, scan, send_, recv_, count_, type_, op_) \
  X(EXSCAN, Exscan, exscan, send_, recv_, count_, type_, op_) \
  X(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, reduce_scatter_block, send_, recv_, count_, type_, op_) \
  X(REDUCE_SCATTER, Reduce_scatter, reduce_scatter, send_, recv_, b.counts.data(), type_, op_) \
  X(GATHER, Gather, gather, send_, count_, type_, recv_, count_, type_, root_) \
  X(SCATTER, Scatter, scatter, send_, count_, type_, recv_, count_, type_, root_) \
  X(ALLGATHER, Allgather, allgather, send_, count_, type_, recv_, count_, type_) \
  X(ALLTOALL, Alltoall, alltoall, send_, count_, type_, recv_, count_, type_) \
  X(GATHERV, Gatherv, gatherv, send_, count_, type_, recv_, b.counts.data(), b.offsets.data(), type_, root_) \
  X(SCATTERV, Scatterv, scatterv, send_, b.counts.data(), b.offsets.data(), type_, recv_, count_, type_, \
    root_) \
  X(ALLGATHERV, Allgatherv, allgatherv, send_, count_, type_, recv_, b.counts.data(), b.offsets.data(), \
    type_) \
  X(ALLTOALLV, Alltoallv, alltoallv, send_, b.counts.data(), b.offsets.data(), type_, \
    recv_, b.counts.data(), b.offsets.data(), type_) \
  X(ALLTOALLW, Alltoallw, alltoallw, send_, b.counts.data(), b.byte_offsets.data(), types_.data(), \
    recv_, b.counts.data(), b.byte_offsets.data(), types_.data()) \
  X(NEIGHBOR_ALLGATHER, Neighbor_allgather, neighbor_allgather, send_, count_, type_, recv_, count_, type_) \
  X(NEIGHBOR_ALLTOALL, Neighbor_alltoall, neighbor_alltoall, send_, count_, type_, recv_, count_, type_) \
  X(NEIGHBOR_ALLGATHERV, Neighbor_allgatherv, neighbor_allgatherv, send_, count_, type_, \
    recv_, b.counts.data(), b.offsets.data(), type_) \
  X(NEIGHBOR_ALLTOALLV, Neighbor_alltoallv, neighbor_alltoallv, send_, b.counts.data(), b.offsets.data(), type_, \
    recv_, b.counts.data(), b.offsets.data(), type_) \
  X(NEIGHBOR_ALLTOALLW, Neighbor_alltoallw, neighbor_alltoallw, send_, b.counts.data(), wide_.byte_offsets.data(), \
    types_.data(), recv_, b.counts.data(), wide_.byte_offsets.data(), types_.data())
// clang-format on

namespace colltool::bench {

using mpi::host;

namespace {

MPI_Datatype datatype_of(Element element) {
  const MPI_Datatype types[] = {MPI_UINT8_T, MPI_INT32_T, MPI_INT64_T, MPI_FLOAT, MPI_DOUBLE};
  return types[static_cast<int>(element)];
}

// Keeps the making of the message out of the timed path.
void check_call(int code, const Call& call) {
  if (code != MPI_SUCCESS) mpi::check(code, call.name());
}

class MpiOperation final : public Operation {
 public:
  MpiOperation(const Case& test, const Payload& payload, MPI_Comm comm, int ranks, Route route);
  MpiOperation(const MpiOperation&) = delete;
  MpiOperation& operator=(const MpiOperation&) = delete;
  ~MpiOperation() override;

  void start() override;
  void test() override;
  void wait() override;
  std::string start_with_note() override;

 private:
  template <typename Count, typename Offset>
  struct Blocks {
    Blocks(const Case& test, int ranks);
    std::vector<Count> counts;
    std::vector<Offset> offsets, byte_offsets;
  };

  int call_host();
  int call_colltool();
  int make_host_request();
  int make_colltool_request();

  Call call_;
  Route route_;
  void* send_;
  void* recv_;
  int count_;
  MPI_Datatype type_;
  MPI_Op op_;
  int root_;
  MPI_Comm comm_;
  Blocks<int, int> narrow_;
  Blocks<MPI_Count, MPI_Aint> wide_;
  std::vector<MPI_Datatype> types_;
  MPI_Request mpi_request_;
  colltool_request request_ = COLLTOOL_REQUEST_NULL;
  bool is_pending_ = false;
};

template <typename Count, typename Offset>
MpiOperation::Blocks<Count, Offset>::Blocks(const Case& test, int ranks) {
  if (!is_irregular(test.call.collective)) return;
  const int blocks =
      is_among_neighbors(test.call.collective) ? std::ssize(ring_neighbors(0, ranks, true)) : ranks;
  for (int rank = 0; rank < blocks; ++rank) {
    counts.push_back(test.count());
    offsets.push_back(rank * test.count());
    byte_offsets.push_back(rank * test.bytes);
  }
}

MpiOperation::MpiOperation(const Case& test, const Payload& payload, MPI_Comm comm, int ranks, Route route)
    : call_(test.call),
      route_(route),
      send_(payload.send()),
      recv_(payload.recv()),
      count_(test.count()),
      type_(datatype_of(test.element)),
      op_(MPI_SUM),
      root_(test.root),
      comm_(comm),
      narrow_(test, ranks),
      wide_(test, ranks),
      types_(wide_.counts.size(), type_),
      mpi_request_(MPI_REQUEST_NULL) {
  if (call_.form == Form::persistent)
    check_call(route_ == Route::host ? make_host_request() : make_colltool_request(), call_);
}

MpiOperation::~MpiOperation() {
  if (call_.form != Form::persistent || is_pending_) return;
  route_ == Route::host ? host.Request_free(&mpi_request_) : colltool_request_free(&request_);
}

void MpiOperation::start() {
  if (call_.form == Form::persistent) {
    check_call(route_ == Route::host ? host.Start(&mpi_request_) : colltool_start(&request_), call_);
  } else {
    check_call(route_ == Route::host ? call_host() : call_colltool(), call_);
  }
  is_pending_ = call_.form != Form::blocking;
  if (!is_pending_ || route_ != Route::colltool_with_mpi_requests) return;
  mpi_request_ = mpi::request_table.lend(request_);
  if (call_.form != Form::persistent) request_ = COLLTOOL_REQUEST_NULL;
}

std::string MpiOperation::start_with_note() {
  mpi::Communicator& on = mpi::Communicator::served(comm_);
  const bool blocks = call_.form == Form::blocking;
  if (blocks) on.call.binding = nullptr;  // A call that goes straight to the host leaves an older one there.
  start();
  if (on.context().is_disabled(call_.collective, blocks)) return team::disabled_note;
  const team::Call& started = blocks ? on.call
                              : route_ == Route::colltool
                                  ? request_->call
                                  : mpi::request_table.find(mpi_request_)->request->call;
  if (started.host_reason != nullptr) return started.host_reason;
  return started.binding != nullptr ? started.binding->note : "";
}

void MpiOperation::test() {
  if (!is_pending_) return;
  int done = 0;
  check_call(route_ == Route::colltool ? colltool_test(&request_, &done)
             : route_ == Route::host   ? host.Test(&mpi_request_, &done, MPI_STATUS_IGNORE)
                                       : preload::test(host, &mpi_request_, &done, MPI_STATUS_IGNORE),
             call_);
  is_pending_ = done == 0;
}

void MpiOperation::wait() {
  if (!is_pending_) return;
  check_call(route_ == Route::colltool ? colltool_wait(&request_)
             : route_ == Route::host   ? host.Wait(&mpi_request_, MPI_STATUS_IGNORE)
                                       : preload::wait(host, &mpi_request_, MPI_STATUS_IGNORE),
             call_);
  is_pending_ = false;
}

int MpiOperation::call_host() {
  const bool blocks = call_.form == Form::blocking;
  switch (call_.collective) {
#define COLLTOOL_BENCH_CASE(ID, Name, name, ...) \
  case COLLTOOL_##ID:                            \
    return blocks ? host.Name(__VA_ARGS__, comm_) : host.I##name(__VA_ARGS__, comm_, &mpi_request_);
    COLLTOOL_BENCH_CALLS(COLLTOOL_BENCH_CASE, narrow_)
#undef COLLTOOL_BENCH_CASE
    default: return blocks ? host.Barrier(comm_) : host.Ibarrier(comm_, &mpi_request_);
  }
}

int MpiOperation::call_colltool() {
  const bool blocks = call_.form == Form::blocking;
  switch (call_.collective) {
#define COLLTOOL_BENCH_CASE(ID, Name, name, ...) \
  case COLLTOOL_##ID:                            \
    return blocks ? colltool_##name(__VA_ARGS__, comm_) : colltool_i##name(__VA_ARGS__, comm_, &request_);
    COLLTOOL_BENCH_CALLS(COLLTOOL_BENCH_CASE, wide_)
#undef COLLTOOL_BENCH_CASE
    default: return blocks ? colltool_barrier(comm_) : colltool_ibarrier(comm_, &request_);
  }
}

int MpiOperation::make_host_request() {
  switch (call_.collective) {
#define COLLTOOL_BENCH_CASE(ID, Name, name, ...) \
  case COLLTOOL_##ID: return host.Name##_init(__VA_ARGS__, comm_, MPI_INFO_NULL, &mpi_request_);
    COLLTOOL_BENCH_CALLS(COLLTOOL_BENCH_CASE, narrow_)
#undef COLLTOOL_BENCH_CASE
    default: return host.Barrier_init(comm_, MPI_INFO_NULL, &mpi_request_);
  }
}

int MpiOperation::make_colltool_request() {
  switch (call_.collective) {
#define COLLTOOL_BENCH_CASE(ID, Name, name, ...) \
  case COLLTOOL_##ID: return colltool_##name##_init(__VA_ARGS__, comm_, &request_);
    COLLTOOL_BENCH_CALLS(COLLTOOL_BENCH_CASE, wide_)
#undef COLLTOOL_BENCH_CASE
    default: return colltool_barrier_init(comm_, &request_);
  }
}

}  // namespace

bool host_has(Form form) { return form != Form::persistent || host.Allreduce_init != nullptr; }

std::unique_ptr<Operation> make_operation(const Case& test, const Payload& payload,
                                          const Stage::Communicator& communicator, int ranks, Route route) {
  return std::make_unique<MpiOperation>(test, payload, communicator.handle, ranks, route);
}

}  // namespace colltool::bench
