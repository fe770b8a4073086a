// The ranks of one node within one thread. Direct algorithms never block, so the caller decides who moves
// when.
#pragma once

#include <colltool/plugin/direct.h>

#include <cstdlib>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace colltool::verify {

class SteppedNode {
 public:
  struct Rank : colltool_team {
    SteppedNode* node;
    std::vector<std::span<uint8_t>> open_buffers;  // all that peers may touch now
  };
  // One name's memory: each rank's part, and a guard after it.
  struct Region {
    std::unique_ptr<std::byte, decltype(&std::free)> memory{nullptr, std::free};
    std::byte* first = nullptr;
    size_t bytes = 0, stride = 0;
  };

  // `common` gives the fields that describe the team; what it points to must last.
  explicit SteppedNode(int count, const colltool_team& common = {});
  SteppedNode(const SteppedNode&) = delete;
  SteppedNode& operator=(const SteppedNode&) = delete;

  const std::map<std::string, Region>& regions() const { return regions_; }
  // The name of a region that was written beyond a rank's part, or "".
  std::string overrun_region() const;

  std::deque<Rank> ranks;
  bool has_dirty_memory = false;  // where an algorithm has not asked for zeros
  int64_t copies_until_refusal = INT64_MAX;
  int peer_copies = 0;
  int stray_copies = 0;  // outside the peer's open buffers
  // If set, it takes the place of each copy between ranks.
  std::function<void(int peer, bool writes, uint64_t address, size_t bytes)> on_peer_copy;

 private:
  static SteppedNode& of(const colltool_team* team) { return *static_cast<const Rank*>(team)->node; }
  int map(const char* name, size_t bytes, size_t zeroed_bytes, void** bases);
  int copy(int peer, bool writes, uint64_t address, void* local, size_t bytes);

  std::map<std::string, Region> regions_;
};

}  // namespace colltool::verify
