#include "bench/payload.hpp"

#include <doctest/doctest.h>

#include <cstring>
#include <deque>

namespace colltool::bench {
namespace {

// Three ranks' buffers of int32, and the collectives as the MPI standard defines them.
struct Group {
  static constexpr int ranks = 3, root = 1, count = 600;
  Collective collective;
  std::deque<Payload> payloads;

  explicit Group(Collective c) : collective(c) {
    for (int rank = 0; rank < ranks; ++rank)
      payloads.emplace_back(Case::of({c}, count * 4, Element::int32, root), rank, ranks);
    rewrite();
  }
  void rewrite() {
    for (Payload& payload : payloads) payload.rewrite();
  }
  int32_t* sent(int rank, int block) {
    return reinterpret_cast<int32_t*>(payloads[rank].send()) + block * count;
  }
  int32_t* got(int rank, int block) {
    return reinterpret_cast<int32_t*>(payloads[rank].recv()) + block * count;
  }

  void deliver(int from, int to) {
    const std::string_view name = name_of(collective);
    const bool all_receive = !has_root(collective) || name.starts_with("scatter") || name == "bcast";
    if (name == "barrier" || (!all_receive && to != root)) return;
    if (is_reduction(collective)) {
      if ((name == "scan" && from > to) || (name == "exscan" && from >= to)) return;
      const int32_t* operand = sent(from, name.starts_with("reduce_scatter") ? to : 0);
      for (int i = 0; i < count; ++i) got(to, 0)[i] = (from == 0 ? 0 : got(to, 0)[i]) + operand[i];
    } else if (name == "bcast" || name.starts_with("scatter")) {
      if (from == root) std::memmove(got(to, 0), name == "bcast" ? got(root, 0) : sent(root, to), count * 4);
    } else if (name.starts_with("neighbor")) {
      const int block = from == (to + 1) % ranks ? 1 : 0;
      if (block == 1 || to == (from + 1) % ranks)
        std::memcpy(got(to, block), sent(from, name.starts_with("neighbor_alltoall") ? block : 0), count * 4);
    } else {
      std::memcpy(got(to, from), sent(from, name.starts_with("alltoall") ? to : 0), count * 4);
    }
  }
  void communicate() {
    for (int pair = 0; pair < ranks * ranks; ++pair) deliver(pair / ranks, pair % ranks);
  }
  int ranks_that_complain() const {
    int complaints = 0;
    for (const Payload& payload : payloads) complaints += payload.first_wrong_element() ? 1 : 0;
    return complaints;
  }
};

}  // namespace

TEST_CASE("right results pass, and those left from the call before do not") {
  for (Collective collective : all_collectives) {
    if (collective == COLLTOOL_BARRIER) continue;
    CAPTURE(collective);
    Group group(collective);
    CHECK(group.ranks_that_complain() > 0);
    group.communicate();
    CHECK(group.ranks_that_complain() == 0);
    group.rewrite();
    CHECK(group.ranks_that_complain() > 0);
    group.communicate();
    CHECK(group.ranks_that_complain() == 0);
  }
}

TEST_CASE("one wrong element is found, and so is a block from the wrong place") {
  Group group(COLLTOOL_ALLTOALL);
  group.communicate();
  ++group.got(0, 2)[Group::count - 1];
  CHECK(group.payloads[0].first_wrong_element() == 3 * Group::count - 1);
  std::memcpy(group.got(1, 0), group.sent(0, 2), Group::count * 4);
  std::memcpy(group.got(2, 0), group.sent(1, 2), Group::count * 4);
  CHECK(group.ranks_that_complain() == 3);
}

}  // namespace colltool::bench
