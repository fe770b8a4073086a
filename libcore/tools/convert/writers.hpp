// Writers for Open MPI's formats. They take rules that the format can hold: in its names and its measure
// of size, and with no conditions that it lacks. Rules may overlap; the first that matches counts.
#pragma once

#include "rules/model.hpp"

namespace colltool::convert {

using rules::Format;
using rules::Level;
using rules::Range;
using rules::Rule;
using rules::Stretch;
using rules::Target;
using rules::unbounded;

// A stretch of communicator sizes in which the same rules decide. A null rule stands for a gap.
struct Band {
  Range ranks;
  std::vector<Stretch> stretches;  // without holes, from size 0 up; none if no rule decides
};

// Without holes, from one rank up.
std::vector<Band> bands_of(const std::vector<const Rule*>& rules);

// Each line of `title` becomes a comment. For Open MPI, HAN's default component fills any gap.
std::string write_han(const std::vector<Rule>& rules, Target target, std::string_view title);
std::string write_tuned(const std::vector<Rule>& rules, Target target, std::string_view title);
std::string write_tuned_json(const std::vector<Rule>& rules);

}  // namespace colltool::convert
