// What `colltool run --verify` does.
#pragma once

#include <list>
#include <vector>

#include "reduce/kernels.hpp"
#include "team/team.hpp"

namespace colltool::observe {

// The host MPI's result of a call, on copies of its buffers.
class ResultCheck {
 public:
  // Collective, and never waits; before the call's algorithm starts.
  explicit ResultCheck(const team::Call& call);

  bool is_ready();
  // Once ready: throws CallError if colltool's result differs by more than rounding.
  void compare() const;

 private:
  // A buffer's blocks, side by side.
  struct Copy {
    std::vector<std::byte> bytes;
    std::vector<colltool_block> blocks;
  };
  struct HostRun {
    std::unique_ptr<engine::HostGroup> group;
    Copy send, recv;
    engine::Ticket ticket = 0;
    bool is_done = false;
  };

  Copy copy_of(bool is_send) const;
  void start_on(Copy send, Copy recv);
  bool agrees_at(const std::byte* ours, size_t offset) const;

  const team::Call& call_;
  std::optional<reduce::KernelName> kernel_;
  // The call itself; for a floating-point sum or product also the same on magnitudes, which bounds its error.
  std::list<HostRun> runs_;
};

}  // namespace colltool::observe
