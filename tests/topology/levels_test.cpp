#include <doctest/doctest.h>

#include <cstdlib>

#include "mpi/split/split.hpp"

namespace colltool::mpi {
namespace {

TEST_CASE("each level of the setting gets a key, or none where the machine lacks it") {
  setenv("COLLTOOL_LEVELS", "l2,l3,numa", 1);
  setenv("HWLOC_SYNTHETIC", "l3:1 pu:1024", 1);
  const std::vector<uint64_t> keys = level_keys();
  unsetenv("HWLOC_SYNTHETIC");
  REQUIRE_EQ(keys.size(), 3);
  CHECK_EQ(keys[0], no_level_key);
  CHECK_NE(keys[1], no_level_key);
  CHECK_NE(keys[2], no_level_key);
}

}  // namespace
}  // namespace colltool::mpi
