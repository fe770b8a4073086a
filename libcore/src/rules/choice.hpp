#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace colltool::rules {

// The numbers are those of HAN's files.
enum class Level { intra_node = 0, inter_node = 1, global_communicator = 2 };

// What a rule asks for.
struct Choice {
  std::string component;
  std::string algorithm;  // empty: the component's own choice
  std::vector<std::pair<std::string, int64_t>> parameters;

  bool operator==(const Choice&) const = default;
};

}  // namespace colltool::rules
