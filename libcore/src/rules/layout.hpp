// A HAN or classic tuned file as a person sees it: rules, known by their shape, between runs of other
// fields. This owes nothing to the counts, and so can judge them.
#pragma once

#include <functional>

#include "rules/scanner.hpp"

namespace colltool::rules {

// Calls `visit` with the words of each line that has any outside comments, until it returns false. A huge
// line comes in pieces.
void for_each_line(std::string_view text, const std::function<bool(const std::vector<Word>&)>& visit);

class HanRuleSpotter {
 public:
  // Whether these two words, side by side, are a size and a component's name, however misspelt.
  bool is_rule(std::string_view size, std::string_view component);

 private:
  std::map<std::string_view, bool> is_component_;
};

struct WrongCounts {
  std::vector<Diagnostic> diagnostics;
  // The first entry that a count leaves out; line 0 if some count is too large.
  Place first_uncounted{std::numeric_limits<uint32_t>::max()};
};

// Compares the counts with the structure that the layout suggests. It has no opinion if the layout fits no
// structure.
WrongCounts find_wrong_counts(std::string_view text, Format format);

}  // namespace colltool::rules
