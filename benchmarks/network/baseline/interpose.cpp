// Stands in for all that SMPI's collective algorithms do to data. While a rank records, these functions only
// write to its log and return; otherwise they pass the call on.
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "rank_log.hpp"
#include "smpi_internals.hpp"

namespace {

using colltool::baseline::EventKind;
using colltool::baseline::give_up;
using colltool::baseline::RankLog;

// SimGrid's own definition. A pointer to a member function, too, starts with the address.
template <auto ours>
auto original() {
  static const auto found = [] {
    auto function = ours;
    void* address = nullptr;
    std::memcpy(&address, &function, sizeof address);
    Dl_info info{};
    dladdr(address, &info);
    address = dlsym(RTLD_NEXT, info.dli_sname);
    if (address == nullptr)
      give_up(std::string("this SimGrid lacks ") + info.dli_sname + "; use version 3.32");
    std::memcpy(&function, &address, sizeof address);
    return function;
  }();
  return found;
}

// Our requests are odd numbers, which no real one is.
MPI_Request handle_of(uintptr_t request) { return reinterpret_cast<MPI_Request>(request << 1 | 1); }
uint32_t index_of(MPI_Request handle) { return reinterpret_cast<uintptr_t>(handle) >> 1; }
bool is_ours(MPI_Request handle) { return (reinterpret_cast<uintptr_t>(handle) & 1) != 0; }

// Some blocking collectives wait for a nonblocking one, which is a real request that holds some of ours.
struct Batch {
  std::vector<MPI_Request> requests;
  bool reduces_what_arrives = false;
};
std::map<const simgrid::smpi::Request*, Batch> batches;

uint64_t bytes_of(int count, MPI_Datatype type) {
  if (count < 0) give_up("the algorithm uses a negative count");
  int size = sizeof(double);
  if (count > 0 && type != MPI_DOUBLE) PMPI_Type_size(type, &size);
  return static_cast<uint64_t>(count) * size;
}

// The tag alone is the key: SMPI lets the communicators of nodes and leaders match any other.
MPI_Request prepare(RankLog& log, EventKind kind, uint64_t bytes, int peer, int tag, MPI_Comm comm,
                    const void* caller, bool is_persistent = true) {
  if (peer == MPI_ANY_SOURCE || tag == MPI_ANY_TAG) give_up("the algorithm receives from any source or tag");
  const long actor = comm->group()->actor(peer);
  if (actor < 1) give_up("the algorithm names a rank that there is not: " + std::to_string(peer));
  const auto rank = static_cast<uint32_t>(actor - 1);
  return handle_of(log.prepare({kind, rank, static_cast<uint32_t>(tag), bytes}, is_persistent, caller));
}

MPI_Request post(RankLog& log, EventKind kind, uint64_t bytes, int peer, int tag, MPI_Comm comm,
                 const void* caller) {
  MPI_Request handle = prepare(log, kind, bytes, peer, tag, comm, caller, false);
  log.start(index_of(handle));
  return handle;
}

void complete(RankLog& log, MPI_Request& handle, MPI_Status* status) {
  if (is_ours(handle)) {
    const uint32_t request = index_of(handle);
    log.wait(request);
    // Few algorithms ask how much came, so get_count finds that out, for the request that is noted here.
    if (status != MPI_STATUS_IGNORE) *status = {.count = static_cast<int>(~request)};
    if (!log.is_persistent(request)) handle = MPI_REQUEST_NULL;
  } else if (auto entry = batches.extract(handle)) {
    Batch& batch = entry.mapped();
    for (MPI_Request part : batch.requests) log.wait(index_of(part));
    for (MPI_Request part : batch.requests) {
      const auto& message = log.message(index_of(part));
      if (batch.reduces_what_arrives && message.kind == EventKind::recv)
        log.work(EventKind::reduce, message.bytes);
    }
    handle = MPI_REQUEST_NULL;
  }
}

// Whether the address is in one of the algorithms that move data with memcpy.
bool copies_by_hand(const void* address) {
  using namespace simgrid::smpi;
  const auto extent = [](auto* function) {
    const auto* begin = reinterpret_cast<const char*>(function);
    Dl_info info{};
    void* symbol = nullptr;
    dladdr1(begin, &info, &symbol, RTLD_DL_SYMENT);
    return std::pair(begin, begin + static_cast<const ElfW(Sym)*>(symbol)->st_size);
  };
  static const std::array extents{extent(allreduce__rab1), extent(allreduce__rab2),
                                  extent(reduce__scatter_gather)};
  return std::ranges::any_of(
      extents, [&](const auto& code) { return address >= code.first && address < code.second; });
}

}  // namespace

#define CALLER __builtin_return_address(0)

extern "C" [[gnu::visibility("default")]] void* memcpy(void* to, const void* from, size_t bytes) noexcept {
  if (RankLog::all.empty() || !copies_by_hand(CALLER)) return std::memmove(to, from, bytes);
  RankLog::current()->work(EventKind::copy, bytes);
  return to;
}

namespace simgrid::smpi {

MPI_Request Request::isend_init(const void* data, int count, MPI_Datatype type, int to, int tag,
                                MPI_Comm comm) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&isend_init>()(data, count, type, to, tag, comm);
  return prepare(*log, EventKind::send, bytes_of(count, type), to, tag, comm, CALLER);
}

MPI_Request Request::irecv_init(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&irecv_init>()(data, count, type, from, tag, comm);
  return prepare(*log, EventKind::recv, bytes_of(count, type), from, tag, comm, CALLER);
}

MPI_Request Request::isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&isend>()(data, count, type, to, tag, comm);
  return post(*log, EventKind::send, bytes_of(count, type), to, tag, comm, CALLER);
}

MPI_Request Request::irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&irecv>()(data, count, type, from, tag, comm);
  return post(*log, EventKind::recv, bytes_of(count, type), from, tag, comm, CALLER);
}

void Request::send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&send>()(data, count, type, to, tag, comm);
  log->wait(index_of(post(*log, EventKind::send, bytes_of(count, type), to, tag, comm, CALLER)));
}

int Request::recv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                  MPI_Status* status) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&recv>()(data, count, type, from, tag, comm, status);
  MPI_Request handle = post(*log, EventKind::recv, bytes_of(count, type), from, tag, comm, CALLER);
  complete(*log, handle, status);
  return MPI_SUCCESS;
}

void Request::sendrecv(const void* out, int out_count, MPI_Datatype out_type, int to, int out_tag, void* in,
                       int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,
                       MPI_Status* status) {
  RankLog* log = RankLog::current();
  if (log == nullptr) {
    return original<&sendrecv>()(out, out_count, out_type, to, out_tag, in, in_count, in_type, from, in_tag,
                                 comm, status);
  }
  const uint64_t out_bytes = bytes_of(out_count, out_type);
  if (to == from && to == comm->rank()) {
    Datatype::copy(out, out_count, out_type, in, in_count, in_type);
    if (status != MPI_STATUS_IGNORE) *status = {.count = static_cast<int>(out_bytes)};
    return;
  }
  MPI_Request sent = post(*log, EventKind::send, out_bytes, to, out_tag, comm, CALLER);
  MPI_Request received = post(*log, EventKind::recv, bytes_of(in_count, in_type), from, in_tag, comm, CALLER);
  complete(*log, sent, MPI_STATUS_IGNORE);
  complete(*log, received, status);
}

void Request::startall(int count, MPI_Request* handles) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&startall>()(count, handles);
  for (int i = 0; i < count; ++i) log->start(index_of(handles[i]));
}

// Every real message starts here, so none can escape the recording.
void Request::start() {
  if (RankLog::current() != nullptr) give_up("the algorithm sends in a way that the recorder does not know");
  (this->*original<&Request::start>())();
}

void Request::start_nbc_requests(std::vector<MPI_Request> handles) {
  if (RankLog::current() == nullptr)
    return (this->*original<&Request::start_nbc_requests>())(std::move(handles));
  startall(static_cast<int>(handles.size()), handles.data());
  batches[this] = {std::move(handles)};
}

std::vector<MPI_Request> Request::get_nbc_requests() const {
  if (RankLog::current() == nullptr) return (this->*original<&Request::get_nbc_requests>())();
  return batches[this].requests;
}

int colls::ireduce(const void* send, void* recv, int count, MPI_Datatype type, MPI_Op op, int root,
                   MPI_Comm comm, MPI_Request* handle, int is_external) {
  const int status =
      original<&colls::ireduce>()(send, recv, count, type, op, root, comm, handle, is_external);
  if (RankLog::current() != nullptr) batches[*handle].reduces_what_arrives = true;
  return status;
}

int Request::wait(MPI_Request* handle, MPI_Status* status) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&wait>()(handle, status);
  complete(*log, *handle, status);
  return MPI_SUCCESS;
}

int Request::waitall(int count, MPI_Request* handles, MPI_Status* statuses) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&waitall>()(count, handles, statuses);
  for (int i = 0; i < count; ++i)
    complete(*log, handles[i], statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : statuses + i);
  return MPI_SUCCESS;
}

// Takes the requests in their order, which MPI allows. Its users, the scans and MVAPICH2's k-nomial reduce,
// do the same work in any order, and list first what should come first.
int Request::waitany(int count, MPI_Request* handles, MPI_Status* status) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&waitany>()(count, handles, status);
  const auto is_done = [&](MPI_Request handle) {
    return !is_ours(handle) || !log->is_active(index_of(handle));
  };
  MPI_Request* const end = handles + count;
  // Bisection spares the scans a time that is cubic in the ranks.
  MPI_Request* next = std::partition_point(handles, end, is_done);
  if (next == end) next = std::find_if_not(handles, end, is_done);
  if (next == end) return MPI_UNDEFINED;
  complete(*log, *next, status);
  return static_cast<int>(next - handles);
}

void Request::unref(MPI_Request* handle) {
  if (RankLog::current() == nullptr) return original<&unref>()(handle);
  *handle = MPI_REQUEST_NULL;
}

void Request::iprobe(int from, int tag, MPI_Comm comm, int* found, MPI_Status* status) {
  if (RankLog::current() != nullptr) give_up("the algorithm probes, so its messages depend on timing");
  original<&iprobe>()(from, tag, comm, found, status);
}

int Status::get_count(const MPI_Status* status, const Datatype* type) {
  const RankLog* log = RankLog::current();
  MPI_Status known = *status;
  if (log != nullptr && known.count < 0) known.count = static_cast<int>(log->received_bytes(~known.count));
  return original<&get_count>()(&known, type);
}

void Op::apply(const void* in, void* in_out, const int* count, MPI_Datatype type) const {
  RankLog* log = RankLog::current();
  if (log == nullptr) return (this->*original<&Op::apply>())(in, in_out, count, type);
  log->work(EventKind::reduce, bytes_of(*count, type));
}

int Datatype::copy(const void* from, int from_count, MPI_Datatype from_type, void* to, int to_count,
                   MPI_Datatype to_type) {
  RankLog* log = RankLog::current();
  if (log == nullptr) return original<&copy>()(from, from_count, from_type, to, to_count, to_type);
  if (from != to)
    log->work(EventKind::copy, std::min(bytes_of(from_count, from_type), bytes_of(to_count, to_type)));
  return MPI_SUCCESS;
}

// Set-up is always real, and never recorded.
void Comm::init_smp() {
  RankLog* log = RankLog::current();
  if (log != nullptr) log->is_recording = false;
  (this->*original<&Comm::init_smp>())();
  if (log != nullptr) log->is_recording = true;
}

// The ring would make set-up quadratic in the ranks.
int allgather__ring(const void* send, int send_count, MPI_Datatype send_type, void* recv, int recv_count,
                    MPI_Datatype recv_type, MPI_Comm comm) {
  const auto algorithm = RankLog::current() == nullptr ? allgather__bruck : original<&allgather__ring>();
  return algorithm(send, send_count, send_type, recv, recv_count, recv_type, comm);
}

}  // namespace simgrid::smpi
