#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace colltool::cli {

using Environment = std::map<std::string, std::string>;

struct ChildSpec {
  std::vector<std::string> words;  // the first is a path
  Environment environment;         // added to ours
  bool gets_input = false;
  int output = -1;  // for standard output and error, in place of ours
};

// The child gets SIGTERM if this process dies. Throws Error.
pid_t start_child(const ChildSpec& spec);

// As a shell gives it: 128 + N after signal N.
int exit_status_of(int wait_status);

// What the command prints, or none if it takes too long.
std::optional<std::string> output_of(ChildSpec spec, std::chrono::seconds limit);

// Allows this process as many descriptors as the system does; children keep the old limit.
void raise_descriptor_limit();

}  // namespace colltool::cli
