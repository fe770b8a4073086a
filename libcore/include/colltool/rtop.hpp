// Typed reductions and transformations of distributed vectors, over RTOp.h. See colltool-rtop(3).
#pragma once

#include <colltool/rtop/library.hpp>
#include <colltool/rtop/step.hpp>
#include <colltool/rtop/table.hpp>
