// Barrier, bcast, reduce and allreduce through leaders, after Open MPI's HAN (Luo et al. 2020): data goes up
// the stages, crosses the top one, and comes down again. The simple variant runs one stage at a time. The
// pipelined one cuts the message into segments, so that the nodes and the network are busy together.
// Preconditions: none. Where operand order matters, only runs of consecutive ranks are grouped.
// Cost: the sum of the stages' costs; pipelined, the slowest stage's, plus one segment through the others.
// A reduce to a root that is no leader of the top stage takes one more message.
#include "algorithms.hpp"

namespace colltool::hier {
namespace {

Steps pipelined_steps(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  return {b, true};
}

void bcast_in(const Steps& steps, const Stage& stage, int root, uint64_t bytes, int channel) {
  steps.run(stage, {.collective = COLLTOOL_BCAST, .root = root, .bytes = bytes}, recv_buffer, recv_buffer,
            channel);
}

// Returns where this rank's partial result then lies.
Place reduce_in(const Steps& steps, const Stage& stage, Place held, Place sum) {
  const colltool_call call{.collective = COLLTOOL_REDUCE,
                           .root = stage.head(),
                           .in_place = stage.heads() && held == sum,
                           .bytes = steps.builder.call.bytes};
  steps.run(stage, call, held, sum);
  return stage.heads() ? sum : held;
}

// The message climbs through the groups that hold the root, and descends through all others.
void bcast_through(const Steps& steps) {
  const Hierarchy hierarchy(steps.builder);
  const uint64_t bytes = steps.builder.call.bytes;
  for (const Stage& stage : hierarchy.stages) {
    if (stage.toward_root >= 0) bcast_in(steps, stage, stage.toward_root, bytes, 0);
  }
  for (size_t i = hierarchy.stages.size(); i-- > 0;) {
    if (hierarchy.stages[i].toward_root < 0) bcast_in(steps, hierarchy.stages[i], 0, bytes, 0);
  }
}

void reduce_through(const Steps& steps) {
  Builder& b = steps.builder;
  const Hierarchy hierarchy(b);
  const uint64_t bytes = b.call.bytes;
  const bool is_root = b.rank == b.call.root;
  const bool combines = !hierarchy.stages.empty() && hierarchy.stages.front().heads();
  const Place sum = is_root ? recv_buffer : b.scratch(combines ? bytes : 0);
  Place held = b.input();
  for (const Stage& stage : hierarchy.stages) held = reduce_in(steps, stage, held, sum);
  if (b.rank == hierarchy.root_leader) {
    is_root ? b.copy(recv_buffer, held, bytes) : b.send(b.call.root, held, bytes);
  } else if (is_root) {
    b.recv(hierarchy.root_leader, recv_buffer, bytes);
  }
}

void allreduce_through(const Steps& steps) {
  Builder& b = steps.builder;
  const Hierarchy hierarchy(b);
  const uint64_t bytes = b.call.bytes;
  Place held = b.input();
  for (const Stage& stage : hierarchy.stages) {
    if (!stage.is_top) {
      held = reduce_in(steps, stage, held, recv_buffer);
      continue;
    }
    // MPI wants all members in place or none, also one that is alone on its node.
    const bool in_place = !hierarchy.is_flat || b.call.in_place != 0;
    if (in_place) b.copy(recv_buffer, held, bytes);
    steps.run(stage, {.collective = COLLTOOL_ALLREDUCE, .in_place = in_place, .bytes = bytes}, held,
              recv_buffer);
  }
  if (b.ranks == 1) b.copy(recv_buffer, held, bytes);
  // A channel of its own lets one segment come down while the next goes up. Regrouped ranks do without, to
  // save teams.
  bcast_below_top(steps, hierarchy, bytes, steps.pipelined && !hierarchy.is_regrouped ? 1 : 0);
}

}  // namespace

void bcast_below_top(const Steps& steps, const Hierarchy& hierarchy, uint64_t bytes, int channel) {
  for (size_t i = hierarchy.stages.size(); i-- > 0;) {
    if (!hierarchy.stages[i].is_top) bcast_in(steps, hierarchy.stages[i], 0, bytes, channel);
  }
}

void simple_barrier(Builder& b) {
  const Hierarchy hierarchy(b);
  const auto meet = [&](const Stage& stage) {
    Steps{b}.run(stage, {.collective = COLLTOOL_BARRIER}, {}, {});
  };
  for (const Stage& stage : hierarchy.stages) meet(stage);
  for (size_t i = hierarchy.stages.size(); i-- > 0;) {
    if (!hierarchy.stages[i].is_top) meet(hierarchy.stages[i]);
  }
}

void simple_bcast(Builder& b) { bcast_through({b}); }
void simple_reduce(Builder& b) { reduce_through({b}); }
void simple_allreduce(Builder& b) { allreduce_through({b}); }
void pipeline_bcast(Builder& b) { bcast_through(pipelined_steps(b)); }
void pipeline_reduce(Builder& b) { reduce_through(pipelined_steps(b)); }
void pipeline_allreduce(Builder& b) { allreduce_through(pipelined_steps(b)); }

}  // namespace colltool::hier
