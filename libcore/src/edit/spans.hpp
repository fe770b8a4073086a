// Choices by message size.
#pragma once

#include "rules/model.hpp"

namespace colltool::edit {

using rules::Choice;
using rules::Range;

struct Span {
  Range bytes;
  Choice choice;

  bool operator==(const Span&) const = default;
};

// Ascending, and no two overlap.
using Spans = std::vector<Span>;

// Adds a span after the others, joining it to the last if they are alike. An empty one is ignored.
void append(Spans& spans, const Span& span);
// The empty choice where no span has this size.
const Choice& choice_at(const Spans& spans, uint64_t bytes);

// For all of `range`: the choices of `changes` where it has any, and otherwise those of `base`.
Spans overlay(const Spans& changes, const Spans& base, const Range& range);
// The parts of `spans` that differ from `base`.
Spans difference(const Spans& spans, const Spans& base);

}  // namespace colltool::edit
