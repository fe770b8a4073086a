#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>

namespace colltool::observe {

struct ReportKey {
  std::string collective;
  int ranks;
  int size_class;  // the bit width of the message size
  std::string component;
  std::string algorithm;
  std::string reason;

  auto operator<=>(const ReportKey&) const = default;
};

struct Tally {
  uint64_t calls = 0;  // counted by each communicator's rank 0
  uint64_t bytes = 0;
  uint64_t min_bytes = std::numeric_limits<uint64_t>::max();
  uint64_t max_bytes = 0;
  // Over the processes that took part.
  uint64_t processes = 1;
  double seconds = 0;
  double min_seconds = 0;
  double max_seconds = 0;
};

struct Report {
  std::string mpi;  // the library, as rank 0 names it
  int ranks = 1;
  double process_seconds = 0;  // from MPI_Init to MPI_Finalize, summed over the ranks
  std::map<ReportKey, Tally> rows;

  void merge(const Report& other);
  std::string serialize() const;
  static Report deserialize(const std::string& text);

  std::string table() const;
  std::string json() const;
};

}  // namespace colltool::observe
