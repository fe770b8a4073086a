#include "node/arena.hpp"

#include <doctest/doctest.h>
#include <sys/stat.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "base/error.hpp"
#include "node/processors.hpp"

using colltool::node::Arena;
using colltool::node::Backing;

TEST_CASE("members find one region by its key, zeroed afresh when memory is reused") {
  for (Backing backing : {Backing::memfd, Backing::posix}) {
    Arena first(backing, 3, 1 << 20);
    Arena second(first.segment().locator(), 3, 1 << 20);
    first.segment().remove_name();
    const std::array members = {2, 0};
    for (uint64_t key = 1; key < 100; ++key) {  // far more than the limit holds at once
      std::array<void*, 2> mine{}, theirs{};
      Arena::Region* made = first.acquire(key, members, 300'000, 8, mine.data());
      REQUIRE(made != nullptr);
      CHECK(*static_cast<uint64_t*>(mine[1]) == 0);
      *static_cast<uint64_t*>(mine[1]) = key;
      first.release(made);
      Arena::Region* found = second.acquire(key, members, 300'000, 8, theirs.data());
      CHECK(*static_cast<uint64_t*>(theirs[1]) == key);
      second.release(found);
    }
  }
}

TEST_CASE("a refusal holds for the later member even if memory has been freed since") {
  Arena arena(Backing::memfd, 2, 1 << 20);
  const std::array members = {0, 1};
  std::array<void*, 2> bases{};
  Arena::Region* large = arena.acquire(1, members, 700'000, 0, bases.data());
  arena.acquire(1, members, 700'000, 0, bases.data());
  CHECK(arena.acquire(2, members, 700'000, 0, bases.data()) == nullptr);
  arena.release(large);
  arena.release(large);
  CHECK(arena.acquire(2, members, 700'000, 0, bases.data()) == nullptr);
  CHECK(arena.acquire(3, members, 700'000, 0, bases.data()) != nullptr);
}

TEST_CASE("a segment is private to its user, and a stranger's descriptor is not taken for it") {
  const colltool::node::Segment segment(Backing::memfd, 4096);
  struct stat status {};
  fstat(segment.locator().descriptor, &status);
  CHECK((status.st_mode & 0777) == 0600);
  colltool::node::Locator wrong = segment.locator();
  wrong.descriptor = STDERR_FILENO;
  CHECK_THROWS_AS(colltool::node::Segment{wrong}, colltool::Error);
}

TEST_CASE("ranks must share processors unless each can be given its own") {
  using Lists = std::vector<std::vector<int>>;
  CHECK(!colltool::node::must_share_processors(Lists{{0, 1}, {0}}));
  CHECK(colltool::node::must_share_processors(Lists{{0}, {0}, {1, 2, 3}}));
  CHECK(colltool::node::must_share_processors(Lists{{0, 1}, {0, 1}, {0, 1}}));
}

TEST_CASE("the tightest quota of any enclosing control group counts") {
  const auto root = std::filesystem::temp_directory_path() / ("cgroup-" + std::to_string(getpid()));
  std::filesystem::create_directories(root / "job/step");
  std::filesystem::create_directories(root / "cpu");
  std::ofstream(root / "v2") << "0::/job/step\n";
  std::ofstream(root / "v1") << "4:cpuset:/job\n3:cpu,cpuacct:/\n";
  std::ofstream(root / "job/step/cpu.max") << "max 100000\n";
  CHECK(!colltool::node::processor_quota(root / "v2", root));
  std::ofstream(root / "job/cpu.max") << "150000 100000\n";
  CHECK(colltool::node::processor_quota(root / "v2", root) == 1.5);
  std::ofstream(root / "cpu/cpu.cfs_quota_us") << "400000\n";
  std::ofstream(root / "cpu/cpu.cfs_period_us") << "100000\n";
  CHECK(colltool::node::processor_quota(root / "v1", root) == 4.0);
  std::filesystem::remove_all(root);
}
