// What to tune.
#pragma once

#include "bench/case.hpp"
#include "tune/spans.hpp"

namespace colltool::tune {

struct Target {
  bench::Call call;  // Rules hold for all forms of the collective; this is the one to time.
  int ranks = 0;
  Range bytes;

  bool operator==(const Target&) const = default;
};

inline constexpr uint64_t report_bytes_limit = 16 << 20;

// Throws Error if the report names another MPI than the one that would be measured.
void check_mpi_of_report(std::string_view bytes, const std::string& path, const std::string& measured);

// The calls on two or more ranks in a report of `colltool run`, each in its most frequent form, with ranges
// that touch joined. By ranks, collective and size. Throws Error, naming `path`.
std::vector<Target> targets_in_report(std::string_view bytes, const std::string& path);

}  // namespace colltool::tune
