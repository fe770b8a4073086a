#pragma once

#include "rules/model.hpp"

namespace colltool::rules {

// Both take normalised text.
Format detect_format(std::string_view text);
bool is_mpich_tuning_file(std::string_view text);

}  // namespace colltool::rules
