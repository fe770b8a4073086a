// One simulated run as a picture: a row for each rank, with its processor's work and its messages.
#pragma once

#include "predict/simulation.hpp"

namespace colltool::predict {

// A large job shows some of its ranks, and says so.
std::string timeline_svg(const std::string& title, const Workload& workload, const std::vector<Span>& spans,
                         const Seating& seating);

}  // namespace colltool::predict
