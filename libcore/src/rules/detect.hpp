#pragma once

#include "rules/model.hpp"

namespace colltool::rules {

// Takes normalised text.
Format detect_format(std::string_view text);

}  // namespace colltool::rules
