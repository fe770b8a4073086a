#pragma once

#include <string>
#include <string_view>

#include "plan/plan.hpp"

namespace colltool::plan {

std::string_view kind_name(StepKind kind);
std::string_view buffer_name(colltool_buffer buffer);

// Such as "recv+64".
std::string describe(colltool_place place);
// Such as "send 64 B from recv+0 to rank 3".
std::string describe(const Plan& plan, const Step& step);
// The same with no places, for a step that is no collective.
std::string describe_briefly(const Step& step);

}  // namespace colltool::plan
