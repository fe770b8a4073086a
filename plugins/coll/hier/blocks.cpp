// Gather, scatter and allgather through leaders. Blocks travel sorted by group, so that a leader holds its
// group's in one piece, and are put in rank order once, at the top. Uneven groups use the irregular forms.
// Preconditions: none.
// Cost: the sum of the stages' costs, one local copy of all blocks if ranks are interleaved, and one more
// message if the root is no leader of the top stage.
#include "algorithms.hpp"

namespace colltool::hier {
namespace {

// The order in which blocks travel. Only ranks that hold all blocks may ask for more than all_bytes().
class Sorting {
 public:
  Sorting(Builder& b, const Hierarchy& hierarchy) : builder_(b), hierarchy_(hierarchy) {}

  uint64_t all_bytes() const { return builder_.call.bytes * builder_.ranks; }

  // For a member of the top stage, whose block is the first of its group's.
  uint64_t own_offset() const {
    if (hierarchy_.is_consecutive()) return builder_.call.bytes * builder_.rank;
    const Stage& top = hierarchy_.stages.back();
    if (top.has_equal_parts()) return builder_.call.bytes * top.parts.largest() * top.own;
    uint64_t before = 0;
    for (int part = 0; part < top.own; ++part) before += top.parts.group_size(part);
    return builder_.call.bytes * before;
  }

  // A place for all blocks in sorted order: `buffer` itself, if that is their order there.
  Place area_for(Place buffer) {
    return hierarchy_.is_consecutive() ? buffer : builder_.scratch(all_bytes());
  }

  void sort_into(Place area) {
    for_runs([&](uint64_t sorted, uint64_t ranked, uint64_t bytes) {
      builder_.copy(area + sorted, send_buffer + ranked, bytes);
    });
  }
  void unsort_from(Place area) {
    for_runs([&](uint64_t sorted, uint64_t ranked, uint64_t bytes) {
      builder_.copy(recv_buffer + ranked, area + sorted, bytes);
    });
  }

 private:
  template <typename Visit>
  void for_runs(Visit visit) const {
    if (hierarchy_.is_consecutive()) return;  // The blocks are already in their places.
    const std::vector<int32_t> order = hierarchy_.ranks_by_group();
    const uint64_t block = builder_.call.bytes;
    for (size_t first = 0, end = 1; first < order.size(); first = end++) {
      while (end < order.size() && order[end] == order[end - 1] + 1) ++end;
      visit(first * block, order[first] * block, (end - first) * block);
    }
  }

  Builder& builder_;
  const Hierarchy& hierarchy_;
};

// How many ranks this one stands for in its last stage.
uint64_t own_weight(const Hierarchy& hierarchy) {
  return hierarchy.stages.back().weight(hierarchy.stages.back().own);
}

bool has_equal_weights(const Stage& stage) {
  if (stage.has_equal_parts()) return true;
  if (stage.is_top) return false;  // It stands for all parts.
  const uint64_t first = stage.weight(0);
  for (int member = 1; member < stage.members.size(); ++member) {
    if (stage.weight(member) != first) return false;
  }
  return true;
}

// One stage's step. `all` is used where all the stage's blocks meet, and `own` by the other members.
void move_blocks(Builder& b, const Stage& stage, colltool_collective regular, colltool_collective irregular,
                 Place all, Place own) {
  const auto bytes_of = [&](int member) { return stage.weight(member) * b.call.bytes; };
  const bool is_even = has_equal_weights(stage), holds_all = stage.heads() || regular == COLLTOOL_ALLGATHER;
  const std::vector<colltool_block> blocks =
      blocks_of(holds_all && !is_even ? stage.members.size() : 0, bytes_of);
  const colltool_call call{.collective = is_even ? regular : irregular,
                           .root = stage.head(),
                           .in_place = holds_all,
                           .bytes = bytes_of(stage.own),
                           .send_blocks = blocks.data(),
                           .recv_blocks = blocks.data()};
  const bool scatters = regular == COLLTOOL_SCATTER;
  Steps{b}.run(stage, call, scatters ? all : own, scatters ? own : all);
}

// Collects the blocks of the ranks that this one stands for, from its own on, at `own`.
void gather_below_top(Builder& b, const Hierarchy& hierarchy, Place own) {
  b.copy(own, b.input(), b.call.bytes);
  for (const Stage& stage : hierarchy.stages) {
    if (!stage.is_top) move_blocks(b, stage, COLLTOOL_GATHER, COLLTOOL_GATHERV, own, own);
  }
}

Place place_to_gather(Builder& b, const Hierarchy& hierarchy) {
  return own_weight(hierarchy) == 1 ? b.input() : b.scratch(own_weight(hierarchy) * b.call.bytes);
}

// With a single stage the call needs no staging.
bool pass_on_if_flat(Builder& b, const Hierarchy& hierarchy) {
  if (!hierarchy.is_flat) return false;
  if (b.ranks > 1) {
    Steps{b}.run(hierarchy.stages[0], b.call, send_buffer, recv_buffer);
  } else if (b.call.in_place == 0) {
    b.copy(recv_buffer, send_buffer, b.call.bytes);
  }
  return true;
}

}  // namespace

void simple_gather(Builder& b) {
  const Hierarchy hierarchy(b);
  if (pass_on_if_flat(b, hierarchy)) return;
  Sorting sorting(b, hierarchy);
  const bool is_root = b.rank == b.call.root, collects = b.rank == hierarchy.root_leader;
  const Place all = is_root ? sorting.area_for(recv_buffer) : b.scratch(collects ? sorting.all_bytes() : 0);
  const Place own = collects ? all + sorting.own_offset() : place_to_gather(b, hierarchy);
  gather_below_top(b, hierarchy, own);
  if (hierarchy.stages.back().is_top)
    move_blocks(b, hierarchy.stages.back(), COLLTOOL_GATHER, COLLTOOL_GATHERV, all, own);
  if (collects && !is_root) b.send(b.call.root, all, sorting.all_bytes());
  if (is_root && !collects) b.recv(hierarchy.root_leader, all, sorting.all_bytes());
  if (is_root) sorting.unsort_from(all);
}

void simple_allgather(Builder& b) {
  const Hierarchy hierarchy(b);
  if (pass_on_if_flat(b, hierarchy)) return;
  Sorting sorting(b, hierarchy);
  if (const Stage& last = hierarchy.stages.back(); last.is_top) {
    const Place all = sorting.area_for(recv_buffer);
    gather_below_top(b, hierarchy, all + sorting.own_offset());
    move_blocks(b, last, COLLTOOL_ALLGATHER, COLLTOOL_ALLGATHERV, all, all);
    sorting.unsort_from(all);
  } else {
    gather_below_top(b, hierarchy, place_to_gather(b, hierarchy));
  }
  bcast_below_top({b}, hierarchy, sorting.all_bytes());
}

void simple_scatter(Builder& b) {
  const Hierarchy hierarchy(b);
  if (pass_on_if_flat(b, hierarchy)) return;
  Sorting sorting(b, hierarchy);
  const bool is_root = b.rank == b.call.root, deals = b.rank == hierarchy.root_leader;
  const bool keeps_block = b.call.in_place == 0;
  const Place all = is_root ? sorting.area_for(send_buffer) : b.scratch(deals ? sorting.all_bytes() : 0);
  if (is_root) sorting.sort_into(all);
  if (is_root && !deals) b.send(hierarchy.root_leader, all, sorting.all_bytes());
  if (deals && !is_root) b.recv(b.call.root, all, sorting.all_bytes());

  const uint64_t weight = own_weight(hierarchy);
  const Place own = deals                        ? all + sorting.own_offset()
                    : weight == 1 && keeps_block ? recv_buffer
                                                 : b.scratch(weight * b.call.bytes);
  for (size_t i = hierarchy.stages.size(); i-- > 0;) {
    const Stage& stage = hierarchy.stages[i];
    move_blocks(b, stage, COLLTOOL_SCATTER, COLLTOOL_SCATTERV, stage.is_top ? all : own, own);
  }
  if (keeps_block) b.copy(recv_buffer, own, b.call.bytes);
}

}  // namespace colltool::hier
