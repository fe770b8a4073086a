#include "coll/shm/copier.hpp"

#include <doctest/doctest.h>

#include <cfenv>
#include <vector>

TEST_CASE("timing the kinds of store raises no floating-point flag") {
  static int streamed = 0;
  colltool_team team{sizeof team, 2, 0};
  team.copy_streaming = [](void* to, const void* from, size_t bytes) {
    std::memcpy(to, from, bytes);
    ++streamed;
  };
  shm::Copier copier(team);
  copier.begin_run(shm::Stores::automatic, 0);
  std::vector<std::byte> from(30000, std::byte{7}), to(from.size());
  std::feclearexcept(FE_ALL_EXCEPT);
  for (int copy = 0; copy < 300; ++copy) copier.into_slot(to.data(), from.data(), from.size());
  const int raised = std::fetestexcept(FE_ALL_EXCEPT);
  CHECK(raised == 0);
  CHECK(streamed >= 4);
  CHECK(to == from);
}
