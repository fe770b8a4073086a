// Blocking point-to-point calls, which become a start and a wait that yields when ranks share processors.
#include <optional>

#include "api/preload/entries.hpp"
#include "api/preload/yielding.hpp"
#include "mpi/runtime.hpp"

namespace colltool::preload {
namespace {

using namespace mpi;

bool ranks_share_processors() { return runtime.is_oversubscribed; }

int intercept_probe(int source, int tag, MPI_Comm comm, MPI_Status* status) {
  return yield_until([&](int* flag) { return host.Iprobe(source, tag, comm, flag, status); });
}

int intercept_mprobe(int source, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* status) {
  return yield_until([&](int* flag) { return host.Improbe(source, tag, comm, flag, message, status); });
}

template <auto Start, typename Count>
int intercept_send(const void* buffer, Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  const int code = (host.*Start)(buffer, count, type, peer, tag, comm, &request);
  return code != MPI_SUCCESS ? code : wait_yielding(&request, MPI_STATUS_IGNORE);
}

// Has MPI check a receive's arguments, without receiving. Gives MPI's code if it refuses them.
template <auto Receive, typename Count>
std::optional<int> check_receive(void* buffer, Count count, MPI_Datatype type, int peer, int tag,
                                 MPI_Comm comm) {
  MPI_Status status{};
  status.MPI_TAG = untouched;
  int code = (host.*Receive)(buffer, count, type, MPI_PROC_NULL, tag, comm, &status);
  if (code != MPI_SUCCESS || status.MPI_TAG == untouched) return code;
  int found = untouched;
  code = host.Iprobe(peer, tag, comm, &found, MPI_STATUS_IGNORE);
  return code != MPI_SUCCESS || found == untouched ? std::optional(code) : std::nullopt;
}

// Only in the blocking call does MPICH give a truncation to the communicator's own error handler, or fill in
// the status for MPI_PROC_NULL. So this looks at the message first.
template <auto Start, auto Receive, typename Count>
int receive_yielding(void* buffer, Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                     MPI_Status* status) {
  MPI_Status arrived{};
  if (const int code = intercept_probe(peer, tag, comm, &arrived)) return code;
  int length = 0;
  host.Get_count(&arrived, type, &length);
  if (length <= 0 || length > count) return (host.*Receive)(buffer, count, type, peer, tag, comm, status);
  MPI_Request request = MPI_REQUEST_NULL;
  const int code = (host.*Start)(buffer, count, type, peer, tag, comm, &request);
  return code != MPI_SUCCESS ? code : wait_yielding(&request, status);
}

template <auto Start, auto Receive, typename Count>
int intercept_recv(void* buffer, Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                   MPI_Status* status) {
  if (const auto code = check_receive<Receive>(buffer, count, type, peer, tag, comm)) return *code;
  return receive_yielding<Start, Receive>(buffer, count, type, peer, tag, comm, status);
}

template <auto StartSend, auto Start, auto Receive, typename Count>
int intercept_sendrecv(const void* from, Count send_count, MPI_Datatype send_type, int destination,
                       int send_tag, void* to, Count recv_count, MPI_Datatype recv_type, int source,
                       int recv_tag, MPI_Comm comm, MPI_Status* status) {
  if (const auto code = check_receive<Receive>(to, recv_count, recv_type, source, recv_tag, comm))
    return *code;
  MPI_Request request = MPI_REQUEST_NULL;
  if (const int code = (host.*StartSend)(from, send_count, send_type, destination, send_tag, comm, &request))
    return code;
  const int code =
      receive_yielding<Start, Receive>(to, recv_count, recv_type, source, recv_tag, comm, status);
  const int send_code = wait_yielding(&request, MPI_STATUS_IGNORE);
  return code != MPI_SUCCESS ? code : send_code;
}

}  // namespace

void add_messages(Entries& entries) {
#define COLLTOOL_ADD_YIELDING(name, ...) entries.add(#name, next.name, __VA_ARGS__, ranks_share_processors)
  COLLTOOL_ADD_YIELDING(Probe, intercept_probe);
  COLLTOOL_ADD_YIELDING(Mprobe, intercept_mprobe);
  COLLTOOL_ADD_YIELDING(Send, intercept_send<&Host::Isend, int>);
  COLLTOOL_ADD_YIELDING(Ssend, intercept_send<&Host::Issend, int>);
  COLLTOOL_ADD_YIELDING(Recv, intercept_recv<&Host::Irecv, &Host::Recv, int>);
  COLLTOOL_ADD_YIELDING(Sendrecv, intercept_sendrecv<&Host::Isend, &Host::Irecv, &Host::Recv, int>);
  COLLTOOL_ADD_YIELDING(Send_c, intercept_send<&Host::Isend_c, MPI_Count>);
  COLLTOOL_ADD_YIELDING(Ssend_c, intercept_send<&Host::Issend_c, MPI_Count>);
  COLLTOOL_ADD_YIELDING(Recv_c, intercept_recv<&Host::Irecv_c, &Host::Recv_c, MPI_Count>);
  COLLTOOL_ADD_YIELDING(Sendrecv_c,
                        intercept_sendrecv<&Host::Isend_c, &Host::Irecv_c, &Host::Recv_c, MPI_Count>);
}

}  // namespace colltool::preload
