// A model of a node's caches, which counts the lines that move and keeps a clock for each rank.
//
// Caches are unbounded, and each last-level cache fetches for itself, from the cache of a line's last writer.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <limits>
#include <map>
#include <unordered_map>
#include <vector>

namespace traffic {

inline constexpr int most_ranks = 256;
inline constexpr double never = std::numeric_limits<double>::infinity();

// In nanoseconds.
struct Costs {
  double within_cache = 25, within_package = 110, between_packages = 200;  // one hop of a line

  static constexpr double copied_line = 3.2;                           // 20 GB/s on one core
  static constexpr double access = 0.25;                               // any other load or store
  static constexpr double misses_in_a_copy = 16, misses_in_polls = 4;  // in flight at once
  static constexpr double line_from_cache = 0.8;                       // 80 GB/s out of one last-level cache
  static constexpr double line_on_link = 1.0;                          // 64 GB/s from one package to another
  // A single copy. Its pages are pinned under locks of their owner, so for one peer at a time.
  static constexpr double system_call = 700, pinning = 200, pinned_page = 100;
};

struct Seat {
  int cache, package;
};

// Sums over the calls so far.
struct Totals {
  double chain = 0, nanoseconds = 0;
  uint64_t between_caches = 0, between_packages = 0;
  std::vector<uint64_t> foreign_lines;  // that each rank read and another wrote
};

class Caches {
 public:
  Caches(std::vector<Seat> seats, const Costs& costs);

  // Memory in which each rank has a part. A rank's use of its own private part costs only the copying.
  void add_area(const void* first, size_t stride, bool is_private);
  bool is_in_area(const void* address) const;

  // All clocks start at 0, and each rank has just rewritten its private memory.
  void begin_call();
  void end_call();
  void clear_totals();
  const Totals& totals() const { return totals_; }

  // What follows is done by this rank.
  void begin_step(int rank);
  // It could not go on, so it rests until one of the flags that it polled in this step is written.
  void rest();
  double next_step_at(int rank) const { return std::max(cores_[rank].clock, cores_[rank].wakes_at); }

  void spend(double nanoseconds) { core_->clock += nanoseconds; }
  void read(const void* address, size_t bytes);
  void write(const void* address, size_t bytes);
  // A step runs ahead of other ranks' clocks, so a flag reads as it was at the reader's own time.
  uint64_t read_flag(const uint64_t* flag);
  void write_flag(uint64_t* flag, uint64_t value);
  void pin_pages(int owner, size_t bytes);
  // Of a copy or a reduction, beside its reads and writes.
  void spend_on_copy(size_t bytes) { spend(static_cast<double>(bytes) / line_bytes * Costs::copied_line); }

 private:
  static constexpr uintptr_t line_bytes = 64;
  using Ranks = std::bitset<most_ranks>;

  // Lines with one history.
  struct Stretch {
    uintptr_t end;
    int writer;
    uint64_t call = 0;  // in which it was written; the next two count only within it
    int chain = 0;
    double written_at = 0;
    Ranks holders;
  };
  using Stretches = std::map<uintptr_t, Stretch>;  // by their first lines
  struct Area {
    uintptr_t first, stride, bytes;
    bool is_private;
    std::vector<Stretches> parts;

    bool holds(const void* address) const { return reinterpret_cast<uintptr_t>(address) - first < bytes; }
  };
  struct Core {
    Seat seat;
    Ranks cache_mates, package_mates;  // with itself
    double clock = 0;
    int chain = 0;
    double pinning = 0;   // of its pages, by others
    double wakes_at = 0;  // while it rests, later than its clock
  };

  struct FlagVersion {
    uint64_t value;
    Stretch line;
  };

  template <typename Visit>
  void for_stretches(const void* address, size_t bytes, Visit visit);
  double fetch(Stretch& stretch, uint64_t lines);
  void read(Stretch& stretch, uint64_t lines, bool is_first, double written_at);

  Costs costs_;
  std::vector<Core> cores_;
  std::vector<Area> areas_;
  uint64_t call_ = 0;
  int rank_ = 0;
  Core* core_ = nullptr;
  bool has_missed_ = false;  // in this step
  std::vector<const uint64_t*> polled_;
  double next_news_ = 0;  // when the first of them is known to change
  std::unordered_map<const uint64_t*, std::vector<FlagVersion>>
      versions_;  // from the one before this call on
  std::unordered_map<const uint64_t*, Ranks> watchers_;
  std::vector<uint64_t> lines_from_cache_;
  std::map<std::pair<int, int>, uint64_t> lines_on_link_;
  Totals totals_;
};

}  // namespace traffic
