#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/transport.hpp"

namespace colltool::team {

// How ranks talk while they set something up: MPI, or threads in tests. All but the first two functions are
// collective, wait for the other ranks, and throw Error.
class Exchange {
 public:
  virtual ~Exchange() = default;
  virtual int rank() const = 0;
  virtual int ranks() const = 0;

  // From rank 0.
  virtual void broadcast(std::span<std::byte> bytes) = 0;
  // `all` has room for each rank's bytes.
  virtual void all_gather(std::span<const std::byte> own, std::byte* all) = 0;
  // Replaces each value by the least that any rank gave there.
  virtual void take_least(std::span<int64_t> values) = 0;
  // Among those of the ranks that share this one's node, in the same order.
  virtual std::unique_ptr<Exchange> within_node() = 0;
  // Local: the host MPI's own collectives on these ranks.
  virtual std::unique_ptr<engine::HostGroup> host_group() = 0;

  bool holds_everywhere(bool holds) {
    int64_t flag = holds ? 1 : 0;
    take_least({&flag, 1});
    return flag != 0;
  }

  std::string broadcast_text(std::string text) {
    uint64_t length = text.size();
    broadcast(std::as_writable_bytes(std::span(&length, 1)));
    text.resize(length);
    broadcast(std::as_writable_bytes(std::span(text)));
    return text;
  }

  // All ranks give equally many values.
  template <typename Plain>
  std::vector<Plain> gathered(std::span<const Plain> own) {
    std::vector<Plain> all(own.size() * ranks());
    all_gather(std::as_bytes(own), reinterpret_cast<std::byte*>(all.data()));
    return all;
  }
};

}  // namespace colltool::team
