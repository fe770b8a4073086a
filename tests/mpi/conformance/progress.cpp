// Legal programs that hang unless collectives and the host MPI keep one another moving.
#include "call.hpp"

namespace conformance {
namespace {

// Rank 1 cannot reach the barrier unless rank 0 serves it from inside.
const Case barrier_serves_messages("barrier_serves_messages", [] {
  for (int bytes : {4, 4 << 20}) {
    std::vector<char> data(bytes, rank == 1 ? 'x' : ' ');
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) MPI_Irecv(data.data(), bytes, MPI_CHAR, 1, 0, comm, &request);
    if (rank == 1) sleep_ms(30), MPI_Ssend(data.data(), bytes, MPI_CHAR, 0, 0, comm);
    MPI_Barrier(comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    require(rank != 0 || data.back() == 'x', "the message is wrong");
  }
  alignas(4096) static int exposed = 0;  // MPICH 4.0 over UCX crashes on other windows.
  const int value = 42;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(&exposed, sizeof exposed, 1, MPI_INFO_NULL, comm, &window);
  if (rank == 1) {
    sleep_ms(30);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Accumulate(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_unlock(0, window);
  }
  MPI_Barrier(comm);
  MPI_Win_free(&window);
  require(exposed == (rank == 0 ? value : 0), "the window is wrong");
});

// Rank 0 blocks in the host MPI, in a call that the others join only when their collective has finished.
template <typename Block>
void block_beside_collectives(Block block) {
  const std::pair<Collective, int> calls[] = {{Collective::barrier, 0},
                                              {Collective::allreduce, 2},
                                              {Collective::allreduce, 300000},
                                              {Collective::bcast, 300000}};
  for (const auto& [collective, count] : calls) {
    Call call({.collective = collective, .comm = comm, .count = count});
    if (rank != 0) sleep_ms(5);
    call.start();
    if (rank != 0) call.finish();
    block();
    if (rank == 0) call.finish();
  }
}

// The profiling names, since the preload replaces the others when ranks share processors.
void gather_tokens(bool probes) {
  int token = 0;
  if (rank != 0) MPI_Send(&token, 1, MPI_INT, 0, 0, comm);
  for (int peer = 1; rank == 0 && peer < ranks; ++peer) {
    if (probes) PMPI_Probe(peer, 0, comm, MPI_STATUS_IGNORE);
    PMPI_Recv(&token, 1, MPI_INT, peer, 0, comm, MPI_STATUS_IGNORE);
  }
}

const Case blocked_in_host("blocked_in_host", [] {
  block_beside_collectives([] { gather_tokens(false); });
  block_beside_collectives([] { gather_tokens(true); });
  block_beside_collectives([] {
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Comm_split(comm, 0, 0, &made);
    MPI_Comm_free(&made);
  });
  alignas(4096) static int exposed = 0;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(&exposed, sizeof exposed, 1, MPI_INFO_NULL, comm, &window);
  block_beside_collectives([&] { MPI_Win_fence(0, window); });
  MPI_Win_free(&window);
});

// The type, the operation and the communicator go while the call is pending, and new ones take their handles.
const Case freed_early("freed_early", [] {
  for (Collective collective : {Collective::bcast, Collective::allreduce, Collective::alltoallw}) {
    for (int count : {5, 30000}) {
      MPI_Comm copy = MPI_COMM_NULL;
      MPI_Comm_dup(comm, &copy);
      Call call({.collective = collective,
                 .comm = copy,
                 .count = count,
                 .element = Element::matrix,
                 .send_layout = Layout::strided,
                 .recv_layout = Layout::strided});
      if (rank == 0) sleep_ms(10);
      call.start();
      call.free_types();
      call.free_operation();
      MPI_Comm_free(&copy);
      MPI_Comm_dup(MPI_COMM_SELF, &copy);
      const Call usurper({.collective = Collective::allreduce,
                          .comm = copy,
                          .has_user_sum = true,
                          .recv_layout = Layout::backwards},
                         call.form == Form::persistent ? Form::api_blocking : call.form);
      call.finish();
      MPI_Comm_free(&copy);
    }
  }
});

const Case types_freed_before_start("types_freed_before_start", [] {
  for (Collective collective : {Collective::gather, Collective::allgather, Collective::alltoallw}) {
    Call call({.collective = collective,
               .comm = comm,
               .count = 5,
               .send_layout = Layout::strided,
               .recv_layout = Layout::strided},
              Form::persistent);
    call.free_types();
    const Call usurper({.collective = Collective::bcast, .comm = comm, .recv_layout = Layout::backwards},
                       Form::api_blocking);
    call.start();
    call.finish();
  }
});

}  // namespace
}  // namespace conformance
