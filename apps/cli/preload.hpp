#pragma once

#include <string>

namespace colltool::cli {

// The preload's file. Throws Error if it is missing, or if LD_PRELOAD could not name it.
std::string preload_file();

// Puts the preload first in LD_PRELOAD, for the programs that this process starts, and lets sanitized
// ones accept that.
void enable_preload();

}  // namespace colltool::cli
