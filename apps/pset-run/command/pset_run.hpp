#pragma once

#include "cli/command.hpp"

namespace colltool::pset_run {

inline constexpr const char* summary = "Run MPI jobs that grow and shrink";

// Both `pset-run` and `colltool pset-run`.
void declare(cli::Command& command);

}  // namespace colltool::pset_run
