// What the observers of some ranks have seen, in a form that adds up.
#pragma once

#include <set>

#include "observe/learn/lessons.hpp"

namespace colltool::observe {

struct RowKey {
  int kind = 0;  // a CallKind
  int ranks = 0;
  int size_class = 0;  // the bit width of the message size
  AlgorithmName algorithm;
  std::string reason;

  auto operator<=>(const RowKey&) const = default;
};

struct SiteSum {
  uint64_t most_calls = 0;  // of one rank
  double seconds = 0, wait_seconds = 0;
};

struct RowSum {
  static constexpr size_t most_late_ranks = 8;

  uint64_t calls = 0, bytes = 0;  // counted by one rank of each communicator
  uint64_t min_bytes = UINT64_MAX, max_bytes = 0;
  // Over the processes that took part.
  uint64_t processes = 1;
  double seconds = 0, min_seconds = 0, max_seconds = 0;
  double wait_seconds = 0, unsplit_seconds = 0;
  std::vector<std::pair<uint64_t, int>> late_ranks;  // how often, and which; the most often first
  std::map<std::pair<std::string, uint64_t>, SiteSum> sites;
};

struct RankSum {
  int rank = 0;
  double seconds = 0, wait_seconds = 0;
  double late_seconds = 0;  // for which it kept others waiting
  uint64_t times_last = 0;
};

struct JobSum {
  int ranks = 1;
  double process_seconds = 0;  // from MPI_Init to MPI_Finalize
  std::set<std::string> hosts;
  std::map<RowKey, RowSum> rows;
  std::vector<RankSum> by_rank;
  Lessons lessons;
  // Calls, counted by one rank of each communicator.
  uint64_t seen = 0, checked = 0, verified = 0;

  void merge(const JobSum& other);
  std::string serialize() const;
  static JobSum deserialize(const std::string& bytes);
};

}  // namespace colltool::observe
