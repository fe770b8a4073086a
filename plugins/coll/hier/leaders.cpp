// Barrier, bcast, reduce and allreduce through leaders, after Open MPI's HAN (Luo et al. 2020): data goes up
// the stages, crosses the top one, and comes down again. The simple variant runs one stage at a time. The
// pipelined one cuts the message into segments, so that the nodes and the network are busy together.
// Preconditions: none. Where operand order matters, only runs of consecutive ranks are grouped.
// Cost: the sum of the stages' costs; pipelined, the slowest stage's, plus one segment through the others.
// A reduce to a root that is no leader of the top stage takes one more message.
#include "algorithms.hpp"

namespace colltool::hier {
namespace {

void bcast_in(const Steps& steps, const Stage& stage, int root, Place place, uint64_t bytes,
              int channel = 0) {
  steps.run(stage, {.collective = COLLTOOL_BCAST, .root = root, .bytes = bytes}, place, place, channel);
}

}  // namespace

int channel_down(const Steps& steps, const Hierarchy& hierarchy) {
  return steps.pipelined && !hierarchy.is_regrouped ? 1 : 0;
}

Place reduce_in(const Steps& steps, const Stage& stage, Place held, Place sum, uint64_t bytes) {
  const colltool_call call{.collective = COLLTOOL_REDUCE,
                           .root = stage.head(),
                           .in_place = stage.heads() && held == sum,
                           .bytes = bytes};
  steps.run(stage, call, held, sum);
  return stage.heads() ? sum : held;
}

void bcast_below_top(const Steps& steps, const Hierarchy& hierarchy, Place place, uint64_t bytes) {
  for (const Stage& stage : hierarchy.downwards()) {
    if (!stage.is_top) bcast_in(steps, stage, 0, place, bytes, channel_down(steps, hierarchy));
  }
}

// The message climbs through the groups whose leaders lack it, and descends through all others. So a root
// that is a leader serves the network first.
void bcast_through(const Steps& steps, const Hierarchy& hierarchy) {
  const uint64_t bytes = steps.builder.call.bytes;
  for (const Stage& stage : hierarchy.stages) {
    if (stage.toward_root > 0) bcast_in(steps, stage, stage.toward_root, recv_buffer, bytes);
  }
  for (const Stage& stage : hierarchy.downwards()) {
    if (stage.toward_root <= 0) bcast_in(steps, stage, 0, recv_buffer, bytes);
  }
}

void reduce_through(const Steps& steps, const Hierarchy& hierarchy) {
  Builder& b = steps.builder;
  const uint64_t bytes = b.call.bytes;
  const bool is_root = b.rank == b.call.root;
  const bool combines = !hierarchy.stages.empty() && hierarchy.stages.front().heads();
  const Place sum = is_root ? recv_buffer : b.scratch(combines ? bytes : 0);
  Place held = b.input();
  for (const Stage& stage : hierarchy.stages) held = reduce_in(steps, stage, held, sum, bytes);
  if (b.rank == hierarchy.root_leader) {
    is_root ? b.copy(recv_buffer, held, bytes) : b.send(b.call.root, held, bytes);
  } else if (is_root) {
    b.recv(hierarchy.root_leader, recv_buffer, bytes);
  }
}

void allreduce_through(const Steps& steps, const Hierarchy& hierarchy) {
  Builder& b = steps.builder;
  const uint64_t bytes = b.call.bytes;
  Place held = b.input();
  for (const Stage& stage : hierarchy.stages) {
    if (!stage.is_top) {
      held = reduce_in(steps, stage, held, recv_buffer, bytes);
      continue;
    }
    // MPI wants all members in place or none, also one that is alone on its node.
    const bool in_place = !hierarchy.is_flat || b.call.in_place != 0;
    if (in_place) b.copy(recv_buffer, held, bytes);
    steps.run(stage, {.collective = COLLTOOL_ALLREDUCE, .in_place = in_place, .bytes = bytes}, held,
              recv_buffer);
  }
  if (b.ranks == 1) b.copy(recv_buffer, held, bytes);
  bcast_below_top(steps, hierarchy, recv_buffer, bytes);
}

void barrier_through(const Steps& steps, const Hierarchy& hierarchy) {
  const auto meet = [&](const Stage& stage) { steps.run(stage, {.collective = COLLTOOL_BARRIER}, {}, {}); };
  for (const Stage& stage : hierarchy.stages) meet(stage);
  for (const Stage& stage : hierarchy.downwards()) {
    if (!stage.is_top) meet(stage);
  }
}

}  // namespace colltool::hier
