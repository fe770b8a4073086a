// Gather, scatter, the allgathers and the reduce-scatters through leaders. Blocks travel sorted by group, so
// that a leader holds its group's in one piece, and are put in rank order once, at the top. Uneven groups and
// blocks use the irregular forms. A reduce-scatter reduces the whole vector on its way up.
// Preconditions: none. Where operand order matters, only runs of consecutive ranks are grouped.
// Cost: the sum of the stages' costs, one local copy of all blocks if ranks are interleaved or an allgatherv
// has gaps, and one more message if the root is no leader of the top stage.
#include "algorithms.hpp"

namespace colltool::hier {
namespace {

// Moves blocks between the stages of one rank.
class BlockMover {
 public:
  BlockMover(const Steps& steps, const Hierarchy& hierarchy)
      : blocks(steps.builder),
        steps_(steps),
        b_(steps.builder),
        hierarchy_(hierarchy),
        last_(hierarchy.stages.back()) {}

  const Blocks blocks;

  Sorting sorting() const { return {b_, blocks, hierarchy_.ranks_by_group()}; }

  // For a member of the top stage, whose block is the first of its group's.
  uint64_t own_offset() const {
    if (blocks.are_equal() && hierarchy_.is_consecutive()) return blocks[0].bytes * b_.rank;
    if (is_even(last_)) return bytes_of(last_, 0) * last_.own;
    uint64_t before = 0;
    for (int part = 0; part < last_.own; ++part) before += blocks.bytes_of(last_.parts, part);
    return before;
  }

  // For the blocks of the ranks that this one stands for, from its own on: `buffer`, if there are no others.
  Place place_for_own(Place buffer) const {
    return last_.weight(last_.own) == 1 ? buffer : scratch_for_own();
  }
  Place scratch_for_own() const { return b_.scratch(bytes_of(last_, last_.own)); }

  void gather_below_top(Place own) const {
    b_.copy(own, b_.input(), b_.call.bytes);
    for (const Stage& stage : hierarchy_.stages) {
      if (!stage.is_top) move(stage, COLLTOOL_GATHER, COLLTOOL_GATHERV, own, own);
    }
  }

  void scatter_below_top(Place own) const {
    for (const Stage& stage : hierarchy_.downwards()) {
      if (!stage.is_top) move(stage, COLLTOOL_SCATTER, COLLTOOL_SCATTERV, own, own);
    }
  }

  // One stage's step.
  void move(const Stage& stage, colltool_collective regular, colltool_collective irregular, Place send,
            Place recv) const {
    const bool reduces = regular == COLLTOOL_REDUCE_SCATTER_BLOCK, even = is_even(stage);
    const bool holds_all = stage.heads() || regular == COLLTOOL_ALLGATHER || reduces;
    const std::vector<colltool_block> parts = blocks_of(holds_all && !even ? stage.members.size() : 0,
                                                        [&](int member) { return bytes_of(stage, member); });
    const colltool_call call{.collective = even ? regular : irregular,
                             .root = stage.head(),
                             .in_place = holds_all && !reduces,
                             .bytes = bytes_of(stage, stage.own),
                             .send_blocks = parts.data(),
                             .recv_blocks = parts.data()};
    steps_.run(stage, call, send, recv);
  }

 private:
  uint64_t bytes_of(const Stage& stage, int member) const {
    return blocks.bytes_of(stage.parts, stage.parts.group_of(stage.members[member]));
  }

  bool is_even(const Stage& stage) const {
    // The top stage stands for all parts.
    if (blocks.are_equal() && (stage.has_equal_parts() || stage.is_top)) return stage.has_equal_parts();
    const uint64_t first = bytes_of(stage, 0);
    for (int member = 1; member < stage.members.size(); ++member) {
      if (bytes_of(stage, member) != first) return false;
    }
    return true;
  }

  const Steps& steps_;
  Builder& b_;
  const Hierarchy& hierarchy_;
  const Stage& last_;
};

}  // namespace

void gather_through(const Steps& steps, const Hierarchy& hierarchy) {
  Builder& b = steps.builder;
  if (hierarchy.is_flat) return pass_on(b);
  const BlockMover mover(steps, hierarchy);
  const uint64_t all_bytes = mover.blocks.all_bytes();
  const bool is_root = b.rank == b.call.root, collects = b.rank == hierarchy.root_leader;
  const Sorting sorting = is_root ? mover.sorting() : Sorting(b, mover.blocks, {});
  const Place all = is_root ? sorting.area_for(recv_buffer) : b.scratch(collects ? all_bytes : 0);
  const Place own = collects ? all + mover.own_offset() : mover.place_for_own(b.input());
  mover.gather_below_top(own);
  if (const Stage& last = hierarchy.stages.back(); last.is_top)
    mover.move(last, COLLTOOL_GATHER, COLLTOOL_GATHERV, own, all);
  if (collects && !is_root) b.send(b.call.root, all, all_bytes);
  if (is_root && !collects) b.recv(hierarchy.root_leader, all, all_bytes);
  if (is_root) sorting.unsort_from(all);
}

void allgather_through(const Steps& steps, const Hierarchy& hierarchy) {
  Builder& b = steps.builder;
  if (hierarchy.is_flat) return pass_on(b);
  const BlockMover mover(steps, hierarchy);
  const Stage& last = hierarchy.stages.back();
  // In an allgatherv each rank has its own places for the blocks, so they come down still sorted.
  const bool all_unsort = mover.blocks.are_listed();
  const Sorting sorting = last.is_top || all_unsort ? mover.sorting() : Sorting(b, mover.blocks, {});
  const Place all = sorting.area_for(recv_buffer);
  mover.gather_below_top(last.is_top ? all + mover.own_offset() : mover.place_for_own(b.input()));
  if (last.is_top) mover.move(last, COLLTOOL_ALLGATHER, COLLTOOL_ALLGATHERV, all, all);
  if (!all_unsort) sorting.unsort_from(all);
  bcast_below_top(steps, hierarchy, all_unsort ? all : recv_buffer, mover.blocks.all_bytes());
  if (all_unsort) sorting.unsort_from(all);
}

void scatter_through(const Steps& steps, const Hierarchy& hierarchy) {
  Builder& b = steps.builder;
  if (hierarchy.is_flat) return pass_on(b);
  const BlockMover mover(steps, hierarchy);
  const uint64_t all_bytes = mover.blocks.all_bytes();
  const bool is_root = b.rank == b.call.root, deals = b.rank == hierarchy.root_leader;
  const bool keeps_block = b.call.in_place == 0;
  const Place all = is_root ? mover.sorting().sorted(send_buffer) : b.scratch(deals ? all_bytes : 0);
  if (is_root && !deals) b.send(hierarchy.root_leader, all, all_bytes);
  if (deals && !is_root) b.recv(b.call.root, all, all_bytes);

  const Place own = deals         ? all + mover.own_offset()
                    : keeps_block ? mover.place_for_own(recv_buffer)
                                  : mover.scratch_for_own();
  if (const Stage& last = hierarchy.stages.back(); last.is_top)
    mover.move(last, COLLTOOL_SCATTER, COLLTOOL_SCATTERV, all, own);
  mover.scatter_below_top(own);
  if (keeps_block) b.copy(recv_buffer, own, b.call.bytes);
}

void reduce_scatter_through(const Steps& steps, const Hierarchy& hierarchy) {
  Builder& b = steps.builder;
  if (hierarchy.is_flat) return pass_on(b);
  const BlockMover mover(steps, hierarchy);
  const uint64_t all_bytes = mover.blocks.all_bytes();
  const Stage &first = hierarchy.stages.front(), &last = hierarchy.stages.back();
  const Place sum = b.scratch(!first.is_top && first.heads() ? all_bytes : 0);
  Place held = send_buffer;
  for (const Stage& stage : hierarchy.stages) {
    if (!stage.is_top) held = reduce_in(steps, stage, held, sum, all_bytes);
  }
  const Place own = mover.place_for_own(recv_buffer);
  if (last.is_top)
    mover.move(last, COLLTOOL_REDUCE_SCATTER_BLOCK, COLLTOOL_REDUCE_SCATTER, mover.sorting().sorted(held),
               own);
  mover.scatter_below_top(own);
  b.copy(recv_buffer, own, b.call.bytes);
}

}  // namespace colltool::hier
