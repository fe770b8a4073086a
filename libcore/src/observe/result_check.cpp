#include "observe/result_check.hpp"

#include <fmt/format.h>

#include <cstring>

#include "base/floating_point.hpp"
#include "base/notice.hpp"
#include "observe/rounding.hpp"

namespace colltool::observe {
namespace {

void check_host(int error) {
  if (error != 0)
    throw team::CallError(team::CallError::Kind::transport, "the host MPI's collective failed", error);
}

}  // namespace

ResultCheck::ResultCheck(const team::Call& call)
    : call_(call),
      kernel_(is_reduction(call.operands.call.collective) ? reduce::identify(call.operands.reducer)
                                                          : std::nullopt) {
  const WithoutTraps without_traps;
  start_on(copy_of(true), copy_of(false));
  if (!kernel_ || !rounds(*kernel_)) return;
  Copy send = copy_of(true), recv = copy_of(false);
  to_magnitudes(*kernel_, send.bytes);
  to_magnitudes(*kernel_, recv.bytes);
  start_on(std::move(send), std::move(recv));
}

ResultCheck::Copy ResultCheck::copy_of(bool is_send) const {
  const colltool_operands& operands = call_.operands;
  const colltool_call& call = operands.call;
  const auto* buffer = static_cast<const std::byte*>(is_send ? operands.send : operands.recv);
  const auto blocks = is_send ? sent_blocks(call, call_.ranks) : received_blocks(call, call_.ranks);
  const Division division = is_send ? traits_of(call.collective).send : traits_of(call.collective).recv;
  Copy copy;
  const auto append = [&](colltool_block block) {
    if (block.bytes == 0) return;
    copy.bytes.resize(copy.bytes.size() + block.bytes);
    std::byte* to = &copy.bytes[copy.bytes.size() - block.bytes];
    if (buffer == nullptr)
      return call.packer->pack(call.packer, is_send ? 0 : 1, block.offset, to, block.bytes);
    std::memcpy(to, buffer + block.offset, block.bytes);
  };
  if (!has_uneven_blocks(division) &&
      (buffer != nullptr || (call.packer != nullptr && call_.packing->is_in_pieces(is_send))))
    append({0, call.bytes * (has_blocks(division) ? call_.ranks : 1)});
  for (const colltool_block& block : blocks) {
    copy.blocks.push_back({static_cast<int64_t>(copy.bytes.size()), block.bytes});
    append(block);
  }
  return copy;
}

void ResultCheck::start_on(Copy send, Copy recv) {
  HostRun& run =
      runs_.emplace_back(HostRun{call_.team->exchange().host_group(), std::move(send), std::move(recv)});
  run.send.bytes.reserve(1);  // MPI wants two different addresses even for no data.
  run.recv.bytes.reserve(1);
  colltool_operands copies{run.send.bytes.data(), run.recv.bytes.data(), call_.operands.reducer,
                           call_.operands.call};
  copies.call.packer = nullptr;
  copies.call.send_blocks = run.send.blocks.empty() ? nullptr : run.send.blocks.data();
  copies.call.recv_blocks = run.recv.blocks.empty() ? nullptr : run.recv.blocks.data();
  check_host(run.group->start(copies, &run.ticket));
}

bool ResultCheck::is_ready() {
  const WithoutTraps without_traps;
  return std::ranges::all_of(runs_, [&](HostRun& run) {
    if (!run.is_done) check_host(call_.team->context().transport().test(run.ticket, run.is_done));
    return run.is_done;
  });
}

bool ResultCheck::agrees_at(const std::byte* ours, size_t offset) const {
  const std::byte* theirs = &runs_.front().recv.bytes[offset];
  return std::memcmp(ours, theirs, call_.operands.call.element_bytes) == 0 ||
         (kernel_ && are_close(*kernel_, call_.ranks, ours, theirs, &runs_.back().recv.bytes[offset]));
}

void ResultCheck::compare() const {
  const WithoutTraps without_traps;
  const colltool_call& call = call_.operands.call;
  const std::vector<std::byte> ours = copy_of(false).bytes;
  if (ours == runs_.front().recv.bytes || (call.collective == COLLTOOL_EXSCAN && call_.rank == 0)) return;
  for (size_t at = 0; at < ours.size(); at += call.element_bytes) {
    if (agrees_at(&ours[at], at)) continue;
    const std::string what =
        fmt::format("{} by {} {} differs from the host MPI's result on rank {}", name_of(call.collective),
                    call_.algorithm->component->name, call_.algorithm->name, call_.rank);
    if (is_reduction(call.collective) && !kernel_)
      return notice("warning: " + what + ", which is harmless if the user's operation rounds");
    throw team::CallError(
        team::CallError::Kind::wrong_result,
        fmt::format("{}, first at packed byte {} of {}; either may be at fault, since MPI libraries "
                    "have such faults too, so try another component or another MPI",
                    what, at, ours.size()));
  }
}

}  // namespace colltool::observe
