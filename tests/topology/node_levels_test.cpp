#include "topology/node_levels.hpp"

#include <doctest/doctest.h>

namespace colltool::topology {
namespace {

using Levels = std::vector<std::vector<int32_t>>;

TeamLevels levels_on(const char* machine, const std::vector<Cpus>& bindings,
                     const std::vector<int>& members) {
  return {hardware_keys(Machine::described_by(machine), bindings), members};
}

TEST_CASE("a team's levels are those that tell its ranks apart") {
  constexpr const char* machine = "package:2 numa:1 l3:2 core:2 pu:1";
  const std::vector<Cpus> scattered{{0}, {4}, {2}, {6}, {1}, {5}, {3}, {7}};
  const TeamLevels all = levels_on(machine, scattered, {0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(all.groups == Levels{{0, 1, 2, 3, 0, 1, 2, 3}, {0, 1, 0, 1, 0, 1, 0, 1}});
  CHECK(std::pair(all.caches, all.packages) == std::pair(4, 2));
  const TeamLevels one_package = levels_on(machine, scattered, {7, 5, 3, 1});
  CHECK(one_package.groups == Levels{{0, 1, 0, 1}});
  CHECK(std::pair(one_package.caches, one_package.packages) == std::pair(2, 1));
}

TEST_CASE("NUMA nodes within one cache are the inner level") {
  const std::vector<Cpus> cores{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}};
  CHECK(levels_on("package:2 l3:1 numa:2 core:2 pu:1", cores, {0, 1, 2, 3, 4, 5, 6, 7}).groups ==
        Levels{{0, 0, 1, 1, 2, 2, 3, 3}, {0, 0, 0, 0, 1, 1, 1, 1}});
}

TEST_CASE("ranks that are bound to a package have only that level, and unbound ones have none") {
  constexpr const char* machine = "package:2 l3:2 core:1 pu:1";
  CHECK(levels_on(machine, {{0, 1}, {2, 3}, {0, 1}, {2, 3}}, {0, 1, 2, 3}).groups == Levels{{0, 1, 0, 1}});
  CHECK(levels_on(machine, std::vector<Cpus>(4, {0, 1, 2, 3}), {0, 1, 2, 3}).groups.empty());
}

}  // namespace
}  // namespace colltool::topology
