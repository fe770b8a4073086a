// Cases that print what MPI did, for comparing a run with colltool to one without.
#include <cstdio>
#include <cstring>

#include "call.hpp"

namespace conformance {
namespace {

std::string handlers_called;

void note_handler(MPI_Comm* on, int* /*code*/, ...) { handlers_called += *on == comm ? " own" : " other"; }

class Transcript {
 public:
  Transcript() {
    MPI_Errhandler handler{};
    MPI_Comm_create_errhandler(note_handler, &handler);
    for (MPI_Comm on : {comm, MPI_COMM_WORLD, MPI_COMM_SELF}) MPI_Comm_set_errhandler(on, handler);
    MPI_Errhandler_free(&handler);
    reset();
  }
  ~Transcript() {
    for (MPI_Comm on : {comm, MPI_COMM_WORLD, MPI_COMM_SELF})
      MPI_Comm_set_errhandler(on, MPI_ERRORS_ARE_FATAL);
  }

  void note(const std::string& what, int code) {
    int count = 0;
    MPI_Error_class(code, &code);
    MPI_Get_count(&status, MPI_BYTE, &count);
    if (rank == 0) {
      std::printf("%s: class %d, source %d, tag %d, error %d, bytes %d, handlers%s\n", what.c_str(), code,
                  status.MPI_SOURCE, status.MPI_TAG, status.MPI_ERROR, count, handlers_called.c_str());
    }
    reset();
  }

  MPI_Status status{};

 private:
  void reset() {
    handlers_called.clear();
    status.MPI_SOURCE = status.MPI_TAG = status.MPI_ERROR = 777;
    MPI_Status_set_elements(&status, MPI_BYTE, 777);
  }
};

// All ranks make the same mistake. A valid call before and after shows that they stay in step.
const Case invalid_arguments("invalid_arguments", [] {
  Transcript transcript;
  for (Collective c : chosen_collectives()) {
    const Spec valid{.collective = c, .comm = comm, .count = 4};
    const auto attempt = [&](const char* what, void (*spoil)(Call&)) {
      Call call(valid);
      spoil(call);
      transcript.note(std::string(collective_names[static_cast<int>(c)]) + " with " + what, call.try_start());
    };
    run(valid);
    if (!is_open_mpi || has_root(c))  // Some of its other calls crash.
      attempt("no communicator", [](Call& call) { call.spec.comm = MPI_COMM_NULL; });
    if (c == Collective::barrier) continue;
    // MPICH 4.0 crashes on a reduction's negative count.
    if (!is_reduction(c))
      attempt("negative counts", [](Call& call) {
        for (Side* side : {&call.send, &call.recv}) side->count = -1, side->narrow_counts.assign(ranks, -1);
      });
    if (!is_reduction(c) || MPI_VERSION < 5)  // MPICH 5.0 crashes.
      attempt("no type", [](Call& call) {
        for (Side* side : {&call.send, &call.recv})
          side->type = MPI_DATATYPE_NULL, side->types.assign(ranks, side->type);
      });
    if (has_root(c)) attempt("a root too high", [](Call& call) { call.spec.root = ranks; });
    if (has_root(c)) attempt("a negative root", [](Call& call) { call.spec.root = -9; });
    if (is_reduction(c)) {
      attempt("no operation", [](Call& call) { call.op = MPI_OP_NULL; });
      attempt("an unsuited operation", [](Call& call) { call.op = MPI_MAXLOC; });
    }
    if (c == Collective::bcast || c == Collective::allreduce || c == Collective::alltoall) {
      if (!is_open_mpi)  // which does not look, and crashes
        attempt("null buffers", [](Call& call) { call.send.buffer = call.recv.buffer = nullptr; });
      attempt("an uncommitted type", [](Call& call) {
        MPI_Type_contiguous(1, MPI_UINT32_T, &call.send.type);
        call.recv.type = call.send.type;
      });
    }
    if (c == Collective::allreduce || c == Collective::alltoall) {
      attempt("one buffer twice", [](Call& call) { call.send.buffer = call.recv.buffer; });
      attempt("MPI_IN_PLACE to receive", [](Call& call) { call.recv.buffer = MPI_IN_PLACE; });
    }
    run(valid);
  }
});

// Not every MPI refuses these, and then no rank may wait for ever or get a wrong result.
const Case aliased_buffers("aliased_buffers", [] {
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  const auto each_is = [](const std::vector<int>& values, auto expected) {
    for (int at = 0; at < ranks; ++at) require(values[at] == expected(at), "the result of an aliased call");
  };
  std::vector<int> blocks(ranks, -1);
  blocks[rank] = rank;
  if (MPI_Allgather(&blocks[rank], 1, MPI_INT, blocks.data(), 1, MPI_INT, comm) == MPI_SUCCESS)
    each_is(blocks, [](int at) { return at; });
  blocks[0] = 10 + rank;
  require(MPI_Gather(blocks.data(), 1, MPI_INT, blocks.data(), 1, MPI_INT, 1, comm) == MPI_SUCCESS, "gather");
  if (rank == 1) each_is(blocks, [](int at) { return 10 + at; });

  blocks.assign(ranks, rank);
  if (MPI_Alltoall(blocks.data(), 1, MPI_INT, blocks.data(), 1, MPI_INT, comm) == MPI_SUCCESS)
    each_is(blocks, [](int at) { return at; });
  blocks.assign(ranks, 1);
  if (MPI_Scan(blocks.data(), blocks.data(), ranks, MPI_INT, MPI_SUM, comm) == MPI_SUCCESS)
    each_is(blocks, [](int) { return rank + 1; });
  blocks.assign(ranks, 1);
  const std::vector<int> ones = blocks;
  if (MPI_Reduce_scatter(blocks.data(), blocks.data(), ones.data(), MPI_INT, MPI_SUM, comm) == MPI_SUCCESS)
    require(blocks[0] == ranks, "the result of an aliased reduce-scatter");
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
});

// Rank 1 sends, and rank 0 receives in every way that the preload may replace.
const Case point_to_point("point_to_point", [] {
  int data[4] = {}, flag = 0, index = 0;
  constexpr int messages = 12;
  for (int tag = 0; rank == 1 && tag < messages; ++tag)
    (tag % 2 == 0 ? MPI_Send : MPI_Ssend)(data, 2, MPI_INT, 0, tag, comm);
  if (rank != 0) return;
  Transcript t;
  MPI_Status* status = &t.status;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  t.note("probe", MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, status));
  t.note("recv", MPI_Recv(data, 4, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, status));
  t.note("truncated recv", MPI_Recv(data, 1, MPI_INT, 1, 1, comm, status));
  t.note("mprobe", MPI_Mprobe(1, 2, comm, &message, status));
  t.note("mrecv", MPI_Mrecv(data, 4, MPI_INT, &message, status));
  for (int count : {4, 1}) {
    const std::string kind = count == 1 ? "truncated " : "";
    t.note(kind + "sendrecv", MPI_Sendrecv(data, 0, MPI_INT, MPI_PROC_NULL, 0, data, count, MPI_INT, 1,
                                           MPI_ANY_TAG, comm, status));
    MPI_Irecv(data, count, MPI_INT, 1, MPI_ANY_TAG, comm, &request);
    t.note(kind + "wait", MPI_Wait(&request, status));
    MPI_Irecv(data, count, MPI_INT, 1, MPI_ANY_TAG, comm, &request);
    const int code = MPI_Waitall(1, &request, status);
    MPI_Error_class(status->MPI_ERROR, &status->MPI_ERROR);
    t.note(kind + "waitall", code);
    MPI_Irecv(data, count, MPI_INT, 1, MPI_ANY_TAG, comm, &request);
    t.note(kind + "waitany", MPI_Waitany(1, &request, &index, status));
  }
  MPI_Irecv(data, 4, MPI_INT, 1, MPI_ANY_TAG, comm, &request);
  t.note("waitsome", MPI_Waitsome(1, &request, &flag, &index, status));

  t.note("recv from nobody", MPI_Recv(data, 4, MPI_INT, MPI_PROC_NULL, 3, comm, status));
  t.note("probe of nobody", MPI_Probe(MPI_PROC_NULL, 3, comm, status));
  t.note("mprobe of nobody", MPI_Mprobe(MPI_PROC_NULL, 3, comm, &message, status));
  require(message == MPI_MESSAGE_NO_PROC, "the message from nobody");
  t.note("send to nobody", MPI_Send(data, 4, MPI_INT, MPI_PROC_NULL, 3, comm));
  t.note("sendrecv with nobody", MPI_Sendrecv(data, 1, MPI_INT, MPI_PROC_NULL, 0, data + 1, 1, MPI_INT,
                                              MPI_PROC_NULL, 0, comm, status));
  t.note("sendrecv with itself",
         MPI_Sendrecv(data, 1, MPI_INT, 0, 8, data + 1, 1, MPI_INT, 0, 8, comm, status));
  t.note("wait for null", MPI_Wait(&request, status));
  t.note("waitall for null", MPI_Waitall(1, &request, status));
  t.note("waitany for null", MPI_Waitany(1, &request, &index, status));
  t.note("waitsome for null", MPI_Waitsome(1, &request, &flag, &index, status));
  require(flag == MPI_UNDEFINED, "waitsome's count for null requests");
  MPI_Recv_init(data, 4, MPI_INT, 1, 0, comm, &request);
  t.note("wait for inactive", MPI_Wait(&request, status));
  t.note("waitall for inactive", MPI_Waitall(1, &request, status));
  t.note("waitany for inactive", MPI_Waitany(1, &request, &index, status));
  MPI_Request_free(&request);
  t.note("send to a bad rank", MPI_Send(data, 1, MPI_INT, ranks, 0, comm));
  t.note("recv with a bad tag", MPI_Recv(data, 1, MPI_INT, 1, -9, comm, status));
  t.note("sendrecv from a bad rank",
         MPI_Sendrecv(data, 1, MPI_INT, 0, 9, data + 1, 1, MPI_INT, ranks, 9, comm, status));
  MPI_Iprobe(0, 9, comm, &flag, MPI_STATUS_IGNORE);
  require(flag == 0, "a refused sendrecv has sent its message");
});

}  // namespace
}  // namespace conformance
