#include "mpi/transport.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/thread.hpp"
#include "mpi/datatypes.hpp"
#include "mpi/errors.hpp"
#include "mpi/packed_collectives.hpp"

namespace colltool::mpi {
namespace {

template <typename Post>
int post_bytes(uint64_t bytes, engine::Ticket& ticket, Post post) {
  const ByteSpan span(bytes);
  MPI_Request request = MPI_REQUEST_NULL;
  const int code = post(span.count, span.type, &request);
  ticket = ticket_of(request);
  return code;
}

[[maybe_unused]] int test_at_once(std::span<engine::Ticket> tickets, Transport::Ended* ended) {
  using Ended = Transport::Ended;
  constexpr size_t most_tested = Transport::most_tested;
  std::array<MPI_Request, most_tested> requests;
  std::array<int, most_tested> indexes;
  std::array<MPI_Status, most_tested> statuses;
  std::ranges::transform(tickets, requests.begin(), request_of);
  int count = 0;
  const int code = host.Testsome(static_cast<int>(tickets.size()), requests.data(), &count, indexes.data(),
                                 statuses.data());
  if (code != MPI_SUCCESS && count <= 0) {
    *ended = {0, code};
    return 1;
  }
  for (int at = 0; at < count; ++at)
    ended[at] = {indexes[at], code == MPI_SUCCESS ? 0 : engine_error_of(statuses[at].MPI_ERROR)};
  if (count > 1)
    std::sort(ended, ended + count, [](Ended one, Ended other) { return one.index < other.index; });
  return count;
}

// Each takes one of the few thousand communicators that the program can have.
constexpr int most_native_groups = 64;
std::atomic<int> native_group_count{0};

class Subcommunicator : public PackedCollectives {
 public:
  explicit Subcommunicator(MPI_Comm comm) : PackedCollectives(comm), owned_(comm) {
    ++native_group_count;
    host.Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  }
  ~Subcommunicator() override {
    host.Comm_free(&owned_);
    --native_group_count;
  }

 private:
  MPI_Comm owned_;
};

}  // namespace

Transport::Transport(MPI_Comm comm) : comm_(comm) {
  int* highest_tag = nullptr;
  int found = 0;
  host.Comm_get_attr(has_world_model() ? MPI_COMM_WORLD : comm, MPI_TAG_UB, &highest_tag, &found);
  const char* few_tags = std::getenv("_COLLTOOL_TAGS");  // Lets a test use them up.
  tag_count_ = few_tags != nullptr ? std::atoi(few_tags) + 1 : found != 0 ? *highest_tag : 32767;
}

Transport::~Transport() { host.Comm_free(&comm_); }

int Transport::send(const void* from, uint64_t bytes, int peer, int tag, engine::Ticket& ticket) {
  return post_bytes(bytes, ticket, [&](int count, MPI_Datatype type, MPI_Request* request) {
    return host.Isend(from, count, type, peer, tag, comm_, request);
  });
}

int Transport::recv(void* to, uint64_t bytes, int peer, int tag, engine::Ticket& ticket) {
  return post_bytes(bytes, ticket, [&](int count, MPI_Datatype type, MPI_Request* request) {
    return host.Irecv(to, count, type, peer, tag, comm_, request);
  });
}

int Transport::test(engine::Ticket& ticket, bool& done) {
  MPI_Request request = request_of(ticket);
  int flag = 0;
  const int code = host.Test(&request, &flag, MPI_STATUS_IGNORE);
  done = flag != 0;
  return engine_error_of(code);
}

// Each test turns the host's progress engine, which over TCP is a system call. But MPICH gives the errors of
// MPI_Testsome to the handler of MPI_COMM_WORLD, which is the program's.
int Transport::test_some(std::span<engine::Ticket> tickets, Ended* ended) {
#ifdef OPEN_MPI
  if (tickets.size() > 1) return test_at_once(tickets, ended);
#endif
  return engine::Transport::test_some(tickets, ended);
}

std::optional<engine::Envelope> Transport::probe(int tag) {
  int found = 0;
  int bytes = 0;
  MPI_Status status;
  check(host.Iprobe(MPI_ANY_SOURCE, tag, comm_, &found, &status), "MPI_Iprobe");
  if (found == 0) return std::nullopt;
  host.Get_count(&status, MPI_BYTE, &bytes);
  return engine::Envelope{status.MPI_SOURCE, static_cast<uint64_t>(bytes)};
}

// The thread that is stuck may hold the host's lock, so the process ends even if MPI_Abort cannot go on.
void Transport::abort_job() {
  exit_after(std::chrono::seconds(5));
  host.Abort(has_world_model() ? MPI_COMM_WORLD : comm_, 1);
}

void Transport::abandon(engine::Ticket& ticket) {
  MPI_Request request = request_of(ticket);
  host.Cancel(&request);
  host.Request_free(&request);
}

// A probe drives MPI's progress only when it finds nothing.
void Transport::progress() {
  int found = 0;
  host.Iprobe(MPI_ANY_SOURCE, tag_count_, comm_, &found, MPI_STATUS_IGNORE);
}

std::unique_ptr<engine::HostGroup> Transport::make_group(std::span<const int> members, int tag) {
  MPI_Group all{}, some{};
  MPI_Comm comm = MPI_COMM_NULL;
  host.Comm_group(comm_, &all);
  host.Group_incl(all, static_cast<int>(members.size()), members.data(), &some);
  const int code = host.Comm_create_group(comm_, some, tag, &comm);
  host.Group_free(&some);
  host.Group_free(&all);
  if (code != MPI_SUCCESS) return nullptr;
  auto group = std::make_unique<Subcommunicator>(comm);
  int most_held = native_group_count;
  check(host.Allreduce(MPI_IN_PLACE, &most_held, 1, MPI_INT, MPI_MAX, comm), "MPI_Allreduce");
  return most_held <= most_native_groups ? std::move(group) : nullptr;
}

}  // namespace colltool::mpi
