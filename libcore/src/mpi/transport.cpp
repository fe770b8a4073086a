#include "mpi/transport.hpp"

#include <atomic>
#include <climits>
#include <cstring>
#include <optional>

#include "mpi/errors.hpp"
#include "mpi/native.hpp"
#include "mpi/operations.hpp"

namespace colltool::mpi {
namespace {

engine::Ticket ticket_of(MPI_Request request) {
  engine::Ticket ticket = 0;
  std::memcpy(&ticket, &request, sizeof request);
  return ticket;
}

MPI_Request request_of(engine::Ticket ticket) {
  MPI_Request request{};
  std::memcpy(&request, &ticket, sizeof request);
  return request;
}

// Gives `post` a count and a type for any number of bytes, with no need for MPI 4.
template <typename Post>
int post_bytes(uint64_t bytes, engine::Ticket& ticket, Post post) {
  constexpr uint64_t unit_bytes = 1 << 30;
  MPI_Request request = MPI_REQUEST_NULL;
  int code = MPI_SUCCESS;
  if (bytes <= INT_MAX) {
    code = post(static_cast<int>(bytes), MPI_BYTE, &request);
  } else {
    std::array<MPI_Datatype, 2> parts = {MPI_BYTE, MPI_BYTE};
    const std::array<int, 2> counts = {static_cast<int>(bytes / unit_bytes),
                                       static_cast<int>(bytes % unit_bytes)};
    const std::array<MPI_Aint, 2> offsets = {0, static_cast<MPI_Aint>(bytes - bytes % unit_bytes)};
    MPI_Datatype whole{};
    host.Type_contiguous(unit_bytes, MPI_BYTE, parts.data());
    host.Type_create_struct(2, counts.data(), offsets.data(), parts.data(), &whole);
    host.Type_commit(&whole);
    code = post(1, whole, &request);
    host.Type_free(&whole);
    host.Type_free(parts.data());
  }
  ticket = ticket_of(request);
  return code;
}

// Each takes one of the few thousand communicators that the program can have.
constexpr int most_native_groups = 64;
std::atomic<int> native_group_count{0};

class Subcommunicator : public engine::NativeGroup {
 public:
  explicit Subcommunicator(MPI_Comm comm) : comm_(comm) {
    ++native_group_count;
    host.Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    host.Comm_size(comm, &ranks_);
  }
  Subcommunicator(const Subcommunicator&) = delete;
  Subcommunicator& operator=(const Subcommunicator&) = delete;
  ~Subcommunicator() override {
    host.Comm_free(&comm_);
    --native_group_count;
  }

  int start(const colltool_operands& operands, engine::Ticket* ticket) override {
    try {
      MPI_Request request = MPI_REQUEST_NULL;
      const int code = call_native(arguments_for(operands),
                                   ticket != nullptr ? Form::nonblocking : Form::blocking, arrays_, &request);
      if (ticket != nullptr) *ticket = ticket_of(request);
      return code;
    } catch (...) {
      return code_of_exception();
    }
  }

 private:
  Arguments arguments_for(const colltool_operands& operands) {
    const colltool_call& call = operands.call;
    Arguments a{call.collective == COLLTOOL_ALLTOALLW ? COLLTOOL_ALLTOALLV : call.collective};
    MPI_Datatype type = MPI_BYTE;
    if (is_reduction(call.collective)) {
      reduction_.emplace(operands.reducer, call.element_bytes, call.commutative != 0);
      a.op = reduction_->op;
      type = reduction_->type;
    }
    const auto side = [&](const void* buffer, const colltool_block* blocks, int index) {
      counts_[index].clear();
      offsets_[index].clear();
      for (int rank = 0; blocks != nullptr && rank < ranks_; ++rank) {
        counts_[index].push_back(static_cast<MPI_Count>(blocks[rank].bytes / call.element_bytes));
        offsets_[index].push_back(blocks[rank].offset);
      }
      return Side{const_cast<void*>(buffer), static_cast<MPI_Count>(call.bytes / call.element_bytes), type,
                  counts_[index].data(), offsets_[index].data()};
    };
    a.send = side(operands.send, call.send_blocks, 0);
    a.recv = side(operands.recv,
                  call.collective == COLLTOOL_REDUCE_SCATTER ? call.send_blocks : call.recv_blocks, 1);
    if (call.in_place != 0) (is_scatter(call.collective) ? a.recv : a.send).buffer = MPI_IN_PLACE;
    a.root = call.root;
    a.comm = comm_;
    return a;
  }

  MPI_Comm comm_;
  int ranks_ = 0;
  std::optional<NativeReduction> reduction_;
  std::array<std::vector<MPI_Count>, 2> counts_;
  std::array<std::vector<MPI_Aint>, 2> offsets_;
  ConvertedArrays arrays_;
};

}  // namespace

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
  return code;
}

void Transport::abandon(engine::Ticket& ticket) {
  MPI_Request request = request_of(ticket);
  host.Cancel(&request);
  host.Request_free(&request);
}

// A probe drives MPI's progress only when it finds nothing.
void Transport::progress() {
  int found = 0;
  host.Iprobe(MPI_ANY_SOURCE, idle_tag_, comm_, &found, MPI_STATUS_IGNORE);
}

std::unique_ptr<engine::NativeGroup> Transport::make_group(std::span<const int> members, uint64_t id) {
  MPI_Group all{}, some{};
  MPI_Comm comm = MPI_COMM_NULL;
  host.Comm_group(comm_, &all);
  host.Group_incl(all, static_cast<int>(members.size()), members.data(), &some);
  // Open MPI sends this call's messages on `comm_` under this tag, so it lies beyond all of ours.
  const int tag = idle_tag_ + 1 + static_cast<int>(id % group_tag_count);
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
