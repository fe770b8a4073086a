#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/command.hpp"

namespace colltool::cli {

// -n, --launcher and --launcher-args.
struct LaunchOptions {
  int ranks = 0;  // 0: not given
  std::string launcher;
  std::string launcher_args;

  void declare(Command& command);
};

// --rules and --mca.
struct SettingOptions {
  std::string rules_file;
  std::vector<std::pair<std::string, std::string>> pairs;

  void declare(Command& command);
  // Puts them into the environment, for this process and its children. Call it before process_settings().
  void apply() const;
};

// The rank that a launcher gave this process, if one started it.
std::optional<std::string> launched_rank();
inline bool is_launched() { return launched_rank().has_value(); }

// The file that a shell would run for this name. Throws Error naming the places searched.
std::string find_program(const std::string& name);

// The launcher and its arguments, up to where the program goes: the one given, or else the one that
// belongs to the MPI of `program`, or of this build if `program` is empty or links none.
std::vector<std::string> launcher_command(const LaunchOptions& options, const std::string& program,
                                          bool bind_to_cores);

// Replaces this process. Throws Error if it cannot.
[[noreturn]] void execute(const std::vector<std::string>& words);

// For tools that need ranks: with -n, replaces this process by the launcher running the same command
// line; in a rank, or without -n, it returns.
void relaunch_if_asked(const LaunchOptions& options, bool bind_to_cores);

}  // namespace colltool::cli
