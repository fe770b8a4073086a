#include "plan/footprint.hpp"

#include "base/collective.hpp"

namespace colltool::plan {
namespace {

bool is_irregular_alltoall(Collective c) {
  return c == COLLTOOL_ALLTOALLV || c == COLLTOOL_ALLTOALLW || is_among_neighbors(c);
}

void add_region(std::vector<Region>& regions, colltool_place place, uint64_t bytes, bool writes) {
  if (bytes != 0) regions.push_back({place, bytes, writes});
}

void add_inputs(std::vector<Region>& regions, const colltool_call& call, int ranks, int rank) {
  const auto read = [&](colltool_buffer buffer, int64_t offset, uint64_t bytes) {
    add_region(regions, {buffer, offset}, bytes, false);
  };
  const Collective c = call.collective;
  if (has_send_blocks(call, rank)) {
    for (const colltool_block& block : sent_blocks(call, ranks))
      read(COLLTOOL_SEND_BUFFER, block.offset, block.bytes);
  } else if (c == COLLTOOL_BCAST) {
    if (rank == call.root) read(COLLTOOL_RECV_BUFFER, 0, call.bytes);
  } else if (c == COLLTOOL_SCATTER || c == COLLTOOL_SCATTERV) {
    if (rank == call.root) read(COLLTOOL_SEND_BUFFER, 0, call.bytes * ranks);
  } else if (c == COLLTOOL_ALLTOALL || c == COLLTOOL_REDUCE_SCATTER_BLOCK) {
    read(COLLTOOL_SEND_BUFFER, 0, call.bytes * ranks);
  } else if (call.in_place == 0) {
    read(COLLTOOL_SEND_BUFFER, 0, call.bytes);
  } else if (has_recv_blocks(call, rank)) {
    read(COLLTOOL_RECV_BUFFER, call.recv_blocks[rank].offset, call.recv_blocks[rank].bytes);
  } else {
    read(COLLTOOL_RECV_BUFFER, is_reduction(c) ? 0 : static_cast<int64_t>(call.bytes * rank), call.bytes);
  }
}

// For a rank with no recv_blocks.
uint64_t result_bytes(const colltool_call& call, int ranks, int rank) {
  const bool is_root = rank == call.root;
  switch (call.collective) {
    case COLLTOOL_ALLGATHER:
    case COLLTOOL_ALLTOALL: return call.bytes * ranks;
    case COLLTOOL_GATHER: return is_root ? call.bytes * ranks : 0;
    case COLLTOOL_GATHERV: return 0;
    case COLLTOOL_BCAST: return is_root ? 0 : call.bytes;
    case COLLTOOL_REDUCE: return is_root ? call.bytes : 0;
    case COLLTOOL_EXSCAN: return rank == 0 ? 0 : call.bytes;
    case COLLTOOL_SCATTER:
    case COLLTOOL_SCATTERV: return is_root && call.in_place != 0 ? 0 : call.bytes;
    default: return call.bytes;
  }
}

}  // namespace

bool has_send_blocks(const colltool_call& call, int rank) {
  return is_irregular_alltoall(call.collective) || call.collective == COLLTOOL_REDUCE_SCATTER ||
         (call.collective == COLLTOOL_SCATTERV && rank == call.root);
}

bool has_recv_blocks(const colltool_call& call, int rank) {
  return is_irregular_alltoall(call.collective) || call.collective == COLLTOOL_ALLGATHERV ||
         (call.collective == COLLTOOL_GATHERV && rank == call.root);
}

std::vector<Region> footprint(const colltool_call& call, int ranks, int rank) {
  std::vector<Region> regions;
  regions.reserve(sent_blocks(call, ranks).size() + received_blocks(call, ranks).size() + 2);
  add_inputs(regions, call, ranks, rank);
  if (has_recv_blocks(call, rank)) {
    for (const colltool_block& block : received_blocks(call, ranks))
      add_region(regions, {COLLTOOL_RECV_BUFFER, block.offset}, block.bytes, true);
  } else {
    add_region(regions, {COLLTOOL_RECV_BUFFER, 0}, result_bytes(call, ranks, rank), true);
  }
  return regions;
}

colltool_call subgroup_call(const Plan& plan, const Step& step, const colltool_call& parent) {
  const SubgroupCall& stored = plan.subgroup_calls[step.peer];
  const bool reduces = is_reduction(stored.collective);
  return {sizeof(colltool_call),
          stored.collective,
          stored.root,
          stored.in_place ? 1 : 0,
          reduces ? parent.commutative : 1,
          reduces ? parent.element_bytes : 1,
          step.bytes,
          stored.send_blocks.empty() ? nullptr : stored.send_blocks.data(),
          stored.recv_blocks.empty() ? nullptr : stored.recv_blocks.data(),
          nullptr,
          is_among_neighbors(stored.collective) ? stored.neighbors.get() : nullptr};
}

colltool_place place_in_parent(const Step& step, colltool_place place) {
  const colltool_place base = place.buffer == COLLTOOL_SEND_BUFFER ? step.from : step.to;
  return {base.buffer, base.offset + place.offset};
}

void list_regions(const Plan& plan, const Step& step, std::vector<Region>& regions) {
  regions.clear();
  if (step.kind == StepKind::fence) return;
  if (step.kind == StepKind::collective) {
    const Subgroup& group = plan.groups[plan.subgroup_calls[step.peer].group];
    regions = footprint(subgroup_call(plan, step, {}), group.members.size(), group.rank);
    for (Region& region : regions) region.place = place_in_parent(step, region.place);
    return;
  }
  if (step.pieces > 1) {
    const Step last = step.piece(step.pieces - 1);
    const auto add_hull = [&](colltool_place one, colltool_place other, bool writes) {
      add_region(regions, one.offset < other.offset ? one : other,
                 std::abs(one.offset - other.offset) + last.bytes, writes);
    };
    add_hull(step.from, last.from, false);
    return add_hull(step.to, last.to, true);
  }
  if (step.kind != StepKind::recv) add_region(regions, step.from, step.bytes, false);
  if (step.kind == StepKind::reduce) add_region(regions, step.right, step.bytes, false);
  if (step.kind != StepKind::send) add_region(regions, step.to, step.bytes, true);
}

}  // namespace colltool::plan
