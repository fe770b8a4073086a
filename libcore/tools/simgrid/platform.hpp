// A fabric in SimGrid's terms.
#pragma once

#include <simgrid/forward.h>

#include "predict/network.hpp"

namespace colltool::predict {

// Gives a host for each port. The engine must exist. Throws std::exception.
std::vector<simgrid::s4u::Host*> build_platform(const Fabric& fabric);

}  // namespace colltool::predict
