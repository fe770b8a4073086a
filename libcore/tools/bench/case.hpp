// What one measurement calls: a collective in one of its forms, with a size and a type.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/collective.hpp"

namespace colltool::bench {

struct Call {
  Collective collective = COLLTOOL_BARRIER;
  Form form = Form::blocking;

  std::string name() const { return call_name(collective, form); }
  bool operator==(const Call&) const = default;
};

// In any letter case, with or without "MPI_".
std::optional<Call> find_call(std::string_view name);
// Names of calls, or "all", "blocking", "nonblocking" and "persistent". Throws UsageError.
std::vector<Call> parse_calls(const std::vector<std::string>& words);

enum class Element { uint8, int32, int64, float32, float64 };

// In the order of Element.
const std::vector<std::string>& element_names();
uint64_t bytes_of(Element element);

// MPI's plain calls count in int, so no buffer may be larger.
inline constexpr uint64_t buffer_limit_bytes = (uint64_t{1} << 31) - 1;
// Sizes that nobody asked for keep each buffer within this.
inline constexpr uint64_t default_buffer_bytes = uint64_t{64} << 20;

// Sizes such as "4K", and ranges such as "8..1M", which double. Ascending. Throws UsageError.
std::vector<uint64_t> parse_sizes(const std::vector<std::string>& words);

// The neighborhood collectives run on a ring. A rank's targets are the next rank and the one before, and its
// sources the reverse. Of two ranks each has one neighbor, since libraries differ on repeated ones.
std::vector<int> ring_neighbors(int rank, int ranks, bool are_targets);

struct Case {
  Call call;
  uint64_t bytes = 0;  // the message, or each rank's block: whole elements, and 0 only for a barrier
  Element element = Element::float64;
  int root = 0;

  // With `bytes` rounded up to whole elements.
  static Case of(Call call, uint64_t bytes, Element element = Element::float64, int root = 0);
  uint64_t count() const { return bytes / bytes_of(element); }
  // The size by which rules choose.
  uint64_t rule_bytes() const { return has_message_size(call.collective) ? bytes : 0; }
  uint64_t largest_buffer_bytes(int ranks) const;
  std::string label() const;
  bool operator==(const Case&) const = default;
};

}  // namespace colltool::bench
