#pragma once

#include <string_view>

namespace colltool::pset {

enum class Verbosity { changes = 1, steps = 2 };

// Null stands for standard error.
void set_trace(const char* file, int level);
bool is_traced(Verbosity verbosity);
void trace(Verbosity verbosity, std::string_view line);

}  // namespace colltool::pset
