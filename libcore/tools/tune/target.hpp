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

// The calls on two or more ranks in a report of `colltool run`, each in its most frequent form, with ranges
// that touch joined. By ranks, collective and size. Throws Error, naming `path`.
std::vector<Target> targets_in_report(std::string_view bytes, const std::string& path);

}  // namespace colltool::tune
