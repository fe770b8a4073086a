#include "edit/spans.hpp"

#include <set>

namespace colltool::edit {
namespace {

// `range`, cut wherever a span of either list starts or ends.
std::vector<Range> uniform_pieces(const Range& range, const Spans& some, const Spans& others) {
  std::set<uint64_t> last_sizes = {range.max};
  for (const Spans* spans : {&some, &others}) {
    for (const Span& span : *spans) {
      for (uint64_t last : {span.bytes.min - 1, span.bytes.max}) {
        if (range.contains(last)) last_sizes.insert(last);
      }
    }
  }
  std::vector<Range> pieces;
  pieces.reserve(last_sizes.size());
  for (uint64_t last : last_sizes)
    pieces.push_back({pieces.empty() ? range.min : pieces.back().max + 1, last});
  return pieces;
}

}  // namespace

void append(Spans& spans, const Span& span) {
  if (span.bytes.empty()) return;
  if (!spans.empty() && spans.back().choice == span.choice && spans.back().bytes.max + 1 == span.bytes.min) {
    spans.back().bytes.max = span.bytes.max;
  } else {
    spans.push_back(span);
  }
}

const Choice& choice_at(const Spans& spans, uint64_t bytes) {
  static const Choice none;
  for (const Span& span : spans) {
    if (span.bytes.contains(bytes)) return span.choice;
  }
  return none;
}

Spans overlay(const Spans& changes, const Spans& base, const Range& range) {
  Spans result;
  for (const Range& piece : uniform_pieces(range, changes, base)) {
    const Choice& changed = choice_at(changes, piece.min);
    append(result, {piece, changed.component.empty() ? choice_at(base, piece.min) : changed});
  }
  return result;
}

Spans difference(const Spans& spans, const Spans& base) {
  Spans result;
  for (const Span& span : spans) {
    for (const Range& piece : uniform_pieces(span.bytes, base, {})) {
      if (span.choice != choice_at(base, piece.min)) append(result, {piece, span.choice});
    }
  }
  return result;
}

}  // namespace colltool::edit
