// What a layout and a plan cost in a large job, counted in bytes from the heap.
#include <malloc.h>

#include <cstdlib>

#include "bundled.hpp"

namespace {

thread_local size_t bytes_taken = 0, bytes_returned = 0;

}  // namespace

void* operator new(size_t bytes, const std::nothrow_t& /*unused*/) noexcept {
  void* memory = std::malloc(std::max<size_t>(bytes, 1));
  bytes_taken += malloc_usable_size(memory);
  return memory;
}

void* operator new(size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

// Not inlined, or the compiler takes `free` after `new` for a mistake.
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  bytes_returned += malloc_usable_size(memory);
  std::free(memory);
}

void operator delete(void* memory, size_t /*bytes*/) noexcept { operator delete(memory); }

namespace colltool::test {
namespace {

using Order = verify::Placement::Order;

constexpr int ranks = 128'000;

size_t bytes_held() { return bytes_taken - bytes_returned; }

TEST_CASE("a regular layout of 128,000 ranks takes a few kilobytes") {
  for (Order order : {Order::block, Order::round_robin}) {
    const auto keys = verify::place_ranks({{128}, order, {2, 8, 64}}, ranks);
    const size_t before = bytes_held();
    const plan::Layout layout(keys);
    CHECK(bytes_held() > before);
    CHECK(bytes_held() - before < 8192);

    const size_t taken = bytes_taken;
    CHECK(layout.restricted_to(plan::Sequence::strided(2, 0, ranks - 1)).nodes() == 2);
    CHECK(bytes_taken - taken < 8192);
  }
}

TEST_CASE("a plan of hier takes no memory for each rank or node, unless it holds all blocks") {
  const verify::Placement placements[] = {
      {{128}}, {{128}, Order::round_robin, {8, 64}}, {{64, 48, 17}, Order::shuffled, {8}}};
  for (const verify::Placement& placement : placements) {
    const plan::Layout layout(verify::place_ranks(placement, ranks));
    for (const auto& algorithm : registry::process_registry().find_component("hier")->algorithm_list) {
      const Collective c = algorithm.collective;
      const bool leaves_blocks_whole = c == COLLTOOL_REDUCE_SCATTER_BLOCK &&
                                       algorithm.name == std::string("simple") &&
                                       layout.shape(0, algorithm.needs).groupings[0]->is_consecutive != 0;
      if (c == COLLTOOL_ALLGATHER || c == COLLTOOL_ALLGATHERV || (has_all_pairs(c) && !leaves_blocks_whole))
        continue;
      for (int rank : {0, 1, 8, ranks - 1}) {
        const auto bytes_to_plan = [&](int root) {
          while (layout.node_of(root) == layout.node_of(rank)) ++root;
          const verify::RankCall call({algorithm.collective, ranks, 1'000'008,
                                       has_root(algorithm.collective) ? root : 0, false, rank != 1, 8},
                                      rank);
          const size_t before = bytes_taken;
          plan::make_plan(algorithm.plan, layout.shape(rank, algorithm.needs), call.get(),
                          algorithm.default_parameters().data());
          return bytes_taken - before;
        };
        bytes_to_plan(5000);  // The layout makes its lists now.
        INFO(name_of(algorithm.collective), " ", std::string(algorithm.name), " on rank ", rank);
        // The slices of a node have a block for each of its ranks.
        CHECK(bytes_to_plan(77'777) < (algorithm.name == std::string("sliced") ? 24'000 : 8000));
      }
    }
  }
}

}  // namespace
}  // namespace colltool::test
