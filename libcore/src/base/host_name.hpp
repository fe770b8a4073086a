#pragma once

#include <unistd.h>

#include <array>
#include <string>

namespace colltool {

inline std::string own_host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace colltool
