#pragma once

#include <functional>

#include "rules/findings.hpp"

namespace colltool::rules {

struct Reading;

struct ReadOptions {
  std::optional<Format> format;  // by default, recognised from the content
  Target target = Target::colltool;
  // For the target colltool: also note where a released Open MPI would read the file otherwise.
  bool compare_releases = false;
  // Reads and checks a file of MPICH's, given its bytes too. Without this, such a file is refused.
  std::function<void(const std::string&, Reading&)> read_mpich;
};

struct Reading {
  RuleFile file;  // It has no rules unless the findings are valid.
  Findings findings;
  std::string text;  // what the places refer to
};

// Reads a file and makes all checks that need no plugins. What is wrong is in the findings.
Reading read_rules(const std::string& bytes, const std::string& path, const ReadOptions& options = {});
// The same for a file on disk; "-" is standard input.
Reading read_rules_file(const std::string& path, const ReadOptions& options = {});

}  // namespace colltool::rules
