// The ranks of one node within one thread, so that a test decides who moves when.
#pragma once

#include <colltool/plugin.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

class SteppedNode {
 public:
  struct Rank : colltool_team {
    SteppedNode* node;
    std::vector<std::span<uint8_t>> open_buffers;  // all that peers may touch now
  };

  explicit SteppedNode(int count) {
    for (int rank = 0; rank < count; ++rank)
      ranks.push_back({{sizeof(colltool_team), count, rank, 0, map, read, write, stream}, this, {}});
  }
  SteppedNode(const SteppedNode&) = delete;
  SteppedNode& operator=(const SteppedNode&) = delete;

  std::deque<Rank> ranks;
  int64_t copies_until_refusal = INT64_MAX;
  int peer_copies = 0;
  int stray_copies = 0;

 private:
  struct alignas(128) Lines {
    std::byte bytes[128];
  };

  static SteppedNode& of(const colltool_team* team) { return *static_cast<const Rank*>(team)->node; }

  static int map(const colltool_team* team, const char* name, size_t bytes, size_t, void** bases) {
    const size_t each = bytes / sizeof(Lines) + 1;
    auto& region = of(team).regions_[name];
    if (!region) region = std::make_unique<Lines[]>(each * team->ranks);
    for (int rank = 0; rank < team->ranks; ++rank) bases[rank] = &region[rank * each];
    return 0;
  }

  static int read(const colltool_team* team, int32_t peer, void* to, uint64_t address, size_t bytes) {
    return of(team).copy(peer, address, to, reinterpret_cast<void*>(address), bytes);
  }
  static int write(const colltool_team* team, int32_t peer, uint64_t address, const void* from,
                   size_t bytes) {
    return of(team).copy(peer, address, reinterpret_cast<void*>(address), from, bytes);
  }
  static void stream(void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); }

  int copy(int peer, uint64_t address, void* to, const void* from, size_t bytes) {
    if (--copies_until_refusal < 0) return EPERM;
    for (const std::span<uint8_t> buffer : ranks[peer].open_buffers) {
      const auto begin = reinterpret_cast<uintptr_t>(buffer.data());
      if (address < begin || address + bytes > begin + buffer.size()) continue;
      std::memcpy(to, from, bytes);
      ++peer_copies;
      return 0;
    }
    ++stray_copies;
    return 0;
  }

  std::map<std::string, std::unique_ptr<Lines[]>> regions_;
};
