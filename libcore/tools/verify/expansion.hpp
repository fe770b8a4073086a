#pragma once

#include "plan/check/program.hpp"
#include "verify/chooser.hpp"

namespace colltool::verify {

// Replaces each collective step by the steps that `chooser` plans for it. The collectives of a group run one
// after another, and with `synchronizing` each starts with a barrier, as the host MPI's may.
// Throws Fault if the members of a group do not make the same calls.
Programs expand(const Programs& programs, const Layout& layout, const colltool_call& operation,
                Chooser& chooser, bool synchronizing);

}  // namespace colltool::verify
