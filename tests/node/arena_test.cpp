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
    Arena second(first.segment().locator(), 3);
    first.segment().remove_name();
    const std::array members = {2, 0};
    for (uint64_t key = 1; key < 100; ++key) {  // far more than the limit holds at once
      std::array<void*, 2> mine{}, theirs{};
      Arena::Region* made = first.acquire(key, members, 0, 300'000, true, mine.data());
      REQUIRE(made != nullptr);
      CHECK(*static_cast<uint64_t*>(mine[1]) == 0);
      *static_cast<uint64_t*>(mine[1]) = key;
      first.release(made, 2);
      Arena::Region* found = second.acquire(key, members, 1, 300'000, true, theirs.data());
      CHECK(*static_cast<uint64_t*>(theirs[1]) == key);
      second.release(found, 0);
    }
  }
}

TEST_CASE("a refusal holds for the later member even if memory has been freed since") {
  Arena arena(Backing::memfd, 2, 1 << 20);
  const std::array members = {0, 1};
  std::array<void*, 2> bases{};
  Arena::Region* large = arena.acquire(1, members, 0, 700'000, false, bases.data());
  arena.acquire(1, members, 0, 700'000, false, bases.data());
  CHECK(arena.acquire(2, members, 0, 700'000, false, bases.data()) == nullptr);
  arena.release(large, 0);
  arena.release(large, 1);
  CHECK(arena.acquire(2, members, 0, 700'000, false, bases.data()) == nullptr);
  CHECK(arena.acquire(3, members, 0, 700'000, false, bases.data()) != nullptr);
}

TEST_CASE("address space grows with what is used, not with the limit") {
  const auto mapped_bytes = [] {
    uint64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * getpagesize();
  };
  constexpr int ranks = 128;
  const uint64_t before = mapped_bytes();
  Arena creator(Backing::memfd, ranks, 64 << 20);
  CHECK(mapped_bytes() - before < ranks * (uint64_t{5} << 18));

  Arena other(creator.segment().locator(), ranks);
  const std::array members = {5, 127};
  for (uint64_t key = 1; key <= 3; ++key) {  // in later extents
    constexpr uint64_t bytes = 20 << 20;
    std::array<void*, 2> mine{}, theirs{};
    REQUIRE(creator.acquire(key, members, 0, bytes, false, mine.data()) != nullptr);
    REQUIRE(other.acquire(key, members, 1, bytes, false, theirs.data()) != nullptr);
    static_cast<uint8_t*>(mine[1])[bytes - 1] = key;
    CHECK(static_cast<uint8_t*>(theirs[1])[bytes - 1] == key);
  }
  std::array<void*, 2> bases{};
  CHECK(creator.acquire(4, members, 0, 20 << 20, false, bases.data()) == nullptr);
}

TEST_CASE("a block is zeroed by its own rank only") {
  Arena arena(Backing::memfd, 2, 1 << 20);
  const std::array members = {0, 1};
  std::array<void*, 2> bases{};
  Arena::Region* region = arena.acquire(1, members, 0, 1024, true, bases.data());
  arena.acquire(1, members, 1, 1024, true, bases.data());
  const std::array marks = {&static_cast<char*>(bases[0])[1000], &static_cast<char*>(bases[1])[1000]};
  *marks[0] = *marks[1] = 1;
  arena.release(region, 1);
  arena.release(region, 0);
  CHECK((*marks[0] == 0 && *marks[1] == 1));
  arena.acquire(2, members, 0, 1024, true, bases.data());
  CHECK(static_cast<char*>(bases[1])[1000] == 0);
  CHECK(*marks[1] == 1);
  arena.acquire(2, members, 1, 1024, true, bases.data());
  CHECK(*marks[1] == 0);
}

TEST_CASE("ranks that give equal tables share one copy, which goes with the last of them") {
  const auto arena = std::make_shared<Arena>(Backing::memfd, 2, 1 << 20);
  for (int32_t value = 0; value < 10; ++value) {  // more than the limit holds at once
    const std::vector<int32_t> table(100'000, value), other(100'000, -1);
    const auto first = arena->share(table, 0), second = arena->share(table, 1),
               third = arena->share(other, 1);
    REQUIRE((first && third));
    CHECK(first.get() == second.get());
    CHECK((first[99'999] == value && third[0] == -1));
  }
  CHECK(!arena->share(std::vector<int32_t>(1 << 20), 0));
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
