// Finds out whether a program's MPI can spawn. Only a real trial tells: MPICH 4.0 has the function, but
// it fails on Debian's build.
#pragma once

#include <string>

#include "cli/child.hpp"
#include "cli/launcher.hpp"
#include "scheduler/hosts.hpp"
#include "scheduler/job.hpp"

namespace colltool::pset_run {

using cli::Environment;

struct BackendChoice {
  Backend backend;
  std::string reason;
  Environment environment;  // what the MPI needs for it
};

// `wanted` is auto, pool or spawn.
BackendChoice choose_backend(const std::string& wanted, const cli::LaunchOptions& launch,
                             const std::string& program, bool spans_nodes);

// The launcher's words for so many ranks, made to pass on these variables.
std::vector<std::string> launcher_words(cli::LaunchOptions launch, int ranks, const std::string& program,
                                        const Environment& environment);

// The words that run this command with the preload. Each process loads it for itself, so that the
// launcher and its daemons stay as they are.
std::vector<std::string> preloaded(const std::vector<std::string>& command);

// The same for a process that the job spawns, which is told so.
std::vector<std::string> spawned(const std::vector<std::string>& command);

// The arguments that give these hosts to an MPI's own launcher. Others, such as srun, place ranks themselves.
std::vector<std::string> host_arguments(const std::string& launcher, const scheduler::Hosts& hosts);

// Where this variable names an MPI library ("" for this build's), `colltool pset-run` is a rank of the trial.
inline constexpr const char* trial_variable = "_COLLTOOL_PSET_TRIAL";
inline constexpr std::string_view trial_passed = "the trial spawn works";
inline constexpr std::string_view trial_failed = "the trial spawn fails";

}  // namespace colltool::pset_run
