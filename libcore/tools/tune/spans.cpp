#include "tune/spans.hpp"

#include "bench/choices.hpp"

namespace colltool::tune {

Spans spans_of(const std::vector<selection::SizeRange>& table) {
  Spans spans;
  for (size_t i = 0; i < table.size(); ++i) {
    const uint64_t last = i + 1 < table.size() ? table[i + 1].min_bytes - 1 : rules::unbounded;
    append(spans, {{table[i].min_bytes, last}, choice_of(bench::serving(table[i]))});
  }
  return spans;
}

}  // namespace colltool::tune
