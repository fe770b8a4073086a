// Choices by message size, as selection makes them.
#pragma once

#include "edit/spans.hpp"
#include "selection/selection.hpp"

namespace colltool::tune {

using edit::Span;
using edit::Spans;
using rules::Choice;
using rules::Range;

// What really serves each size.
Spans spans_of(const std::vector<selection::SizeRange>& table);

}  // namespace colltool::tune
