#include "mpi/diagnosis/second_opinion.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "base/notice.hpp"
#include "mpi/errors.hpp"

namespace colltool::mpi {
namespace {

using reduce::Element;
using reduce::Operation;

// Calls `visit` with a zero of the floating-point type that such elements start with, if there is one.
template <typename Visit>
bool with_real_type(int element, Visit visit) {
  switch (static_cast<Element>(element)) {
    case Element::float32:
    case Element::complex_float: return visit(0.0F), true;
    case Element::float64:
    case Element::complex_double: return visit(0.0), true;
    case Element::long_double:
    case Element::complex_long_double:
    case Element::long_double_int: return visit(0.0L), true;
    default: return false;
  }
}

template <typename Real>
Real real_at(const std::byte* bytes) {
  Real value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// One element: one or two numbers, and perhaps an index after them.
template <typename Real>
bool are_close(const std::byte* ours, const std::byte* theirs, const std::byte* magnitudes, size_t bytes,
               Real relative_error) {
  const size_t real_bytes = bytes / sizeof(Real) * sizeof(Real);
  Real scale = 0;
  for (size_t at = 0; at < real_bytes; at += sizeof(Real)) scale += std::abs(real_at<Real>(magnitudes + at));
  for (size_t at = 0; at < real_bytes; at += sizeof(Real)) {
    const Real a = real_at<Real>(ours + at);
    const Real b = real_at<Real>(theirs + at);
    // Overflow depends on the order of a reduction, and MPI does not say what becomes of NaN.
    const bool is_defined = std::isfinite(scale) && !(relative_error == 0 && std::isnan(a));
    if (is_defined && !(std::abs(a - b) <= relative_error * scale +
                                               (relative_error != 0 ? std::numeric_limits<Real>::min() : 0)))
      return false;
  }
  return std::memcmp(ours + real_bytes, theirs + real_bytes, bytes - real_bytes) == 0;
}

}  // namespace

SecondOpinion::Copy SecondOpinion::copy_of(bool is_send) const {
  const colltool_call& call = operands_.call;
  const Collective c = call.collective;
  const auto* buffer = static_cast<const std::byte*>(is_send ? operands_.send : operands_.recv);
  const colltool_block* blocks = is_send ? call.send_blocks : call.recv_blocks;
  const int ranks = communicator_->shape.ranks;
  Copy copy;
  if (blocks == nullptr && buffer != nullptr) {
    const bool has_all_blocks = is_alltoall(c) || (is_send ? is_scatter(c) || is_reduce_scatter(c)
                                                           : c == COLLTOOL_GATHER || c == COLLTOOL_ALLGATHER);
    copy.bytes.assign(buffer, buffer + call.bytes * (has_all_blocks ? ranks : 1));
  }
  for (int rank = 0; blocks != nullptr && rank < ranks; ++rank) {
    copy.blocks.push_back({static_cast<int64_t>(copy.bytes.size()), blocks[rank].bytes});
    copy.bytes.insert(copy.bytes.end(), buffer + blocks[rank].offset,
                      buffer + blocks[rank].offset + blocks[rank].bytes);
  }
  return copy;
}

void SecondOpinion::start_on(Copy send, Copy recv) {
  HostRun& run = runs_.emplace_back(communicator_->handle());
  run.send = std::move(send);
  run.recv = std::move(recv);
  run.send.bytes.reserve(1);  // MPI wants two different addresses even for no data.
  run.recv.bytes.reserve(1);
  colltool_operands copies{run.send.bytes.data(), run.recv.bytes.data(), operands_.reducer, operands_.call};
  copies.call.send_blocks = run.send.blocks.empty() ? nullptr : run.send.blocks.data();
  copies.call.recv_blocks = run.recv.blocks.empty() ? nullptr : run.recv.blocks.data();
  check(run.collectives.start(copies, &run.ticket), "the host MPI's collective");
}

bool SecondOpinion::is_ready() {
  engine::Transport& transport = communicator_->context().dispatch().transport();
  return std::ranges::all_of(runs_, [&](HostRun& run) {
    if (!run.is_done) check(transport.test(run.ticket, run.is_done), "the host MPI's collective");
    return run.is_done;
  });
}

SecondOpinion::SecondOpinion(Communicator& communicator, const colltool_operands& operands,
                             const registry::Algorithm& algorithm)
    : communicator_(communicator.shared_from_this()), operands_(operands), algorithm_(algorithm) {
  for (int element = 0; element < reduce::element_count && is_reduction(operands.call.collective);
       ++element) {
    for (int operation = 0; operation < reduce::operation_count; ++operation) {
      if (reduce::find_kernel(static_cast<Operation>(operation), static_cast<Element>(element)) !=
              operands.reducer ||
          reduce::element_bytes(static_cast<Element>(element)) != operands.call.element_bytes ||
          operation_ >= 0)
        continue;
      operation_ = operation;
      element_ = element;
    }
  }
  start_on(copy_of(true), copy_of(false));
  if (operation_ != static_cast<int>(Operation::sum)) return;
  with_real_type(element_, [&]<typename Real>(Real) {
    Copy send = copy_of(true), recv = copy_of(false);
    for (Copy* copy : {&send, &recv}) {
      for (size_t at = 0; at < copy->bytes.size(); at += sizeof(Real)) {
        const Real magnitude = std::abs(real_at<Real>(&copy->bytes[at]));
        std::memcpy(&copy->bytes[at], &magnitude, sizeof magnitude);
      }
    }
    start_on(std::move(send), std::move(recv));
  });
}

void SecondOpinion::compare() const {
  const colltool_call& call = operands_.call;
  const std::vector<std::byte> ours = copy_of(false).bytes;
  const std::vector<std::byte>& theirs = runs_.front().recv.bytes;
  if (ours == theirs || (call.collective == COLLTOOL_EXSCAN && communicator_->shape.rank == 0)) return;
  for (size_t at = 0; at < ours.size(); at += call.element_bytes) {
    bool agrees = std::memcmp(&ours[at], &theirs[at], call.element_bytes) == 0;
    with_real_type(agrees ? -1 : element_, [&]<typename Real>(Real) {
      const bool rounds = operation_ <= static_cast<int>(Operation::product);
      agrees =
          are_close<Real>(&ours[at], &theirs[at], &runs_.back().recv.bytes[at], call.element_bytes,
                          rounds ? 4 * communicator_->shape.ranks * std::numeric_limits<Real>::epsilon() : 0);
    });
    if (agrees) continue;
    const std::string what =
        fmt::format("{} by {} {} differs from the host MPI's result on rank {}", name_of(call.collective),
                    algorithm_.component->name, algorithm_.name, communicator_->shape.rank);
    if (is_reduction(call.collective) && operation_ < 0)
      return notice("warning: " + what + ", which is harmless if the user's operation rounds");
    throw MpiError(MPI_ERR_INTERN, fmt::format("{}, first at packed byte {} of {}", what, at, ours.size()));
  }
}

}  // namespace colltool::mpi
