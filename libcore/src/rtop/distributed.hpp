// Batches on their way through the dispatcher.
#pragma once

#include "rtop/batch.hpp"

namespace colltool::rtop {

// colltool_rtop_apply, for a rank with any role.
int apply_steps(int count, const colltool_rtop_step* steps, MPI_Comm comm, const Role& role);

}  // namespace colltool::rtop
