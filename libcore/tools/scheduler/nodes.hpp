#pragma once

#include <string>
#include <vector>

namespace colltool::scheduler {

// Whether these arguments of a launcher, or a batch system's environment, name any other node.
bool spans_nodes(const std::vector<std::string>& launcher_words);

}  // namespace colltool::scheduler
