#include "verify/expected.hpp"

namespace colltool::verify {
namespace {

colltool_block block_for(const colltool_block* blocks, const colltool_call& call, int peer) {
  return blocks != nullptr ? blocks[peer]
                           : colltool_block{static_cast<int64_t>(call.bytes * peer), call.bytes};
}

std::vector<Expected> expected_blocks(const std::vector<colltool_call>& calls, int rank) {
  const colltool_call& call = calls[rank];
  const Collective c = call.collective;
  const bool is_personal = c == COLLTOOL_ALLTOALL || c == COLLTOOL_ALLTOALLV || c == COLLTOOL_ALLTOALLW;
  std::vector<Expected> list;
  for (int source = 0; source < static_cast<int>(calls.size()); ++source) {
    const colltool_call& theirs = calls[source];
    const int64_t origin = is_personal            ? block_for(theirs.send_blocks, theirs, rank).offset
                           : theirs.in_place != 0 ? block_for(theirs.recv_blocks, theirs, source).offset
                                                  : 0;
    list.push_back({block_for(call.recv_blocks, call, source), source, source + 1, origin});
  }
  return list;
}

std::vector<Expected> expected_from_neighbors(const std::vector<colltool_call>& calls, int rank) {
  const colltool_neighbors& own = *calls[rank].neighbors;
  std::vector<Expected> list;
  for (int at = 0, theirs = 0; at < own.source_count; ++at, ++theirs) {
    const int source = own.sources[at];
    if (at == 0 || source != own.sources[at - 1]) theirs = 0;
    while (calls[source].neighbors->targets[theirs] != rank) ++theirs;
    list.push_back(
        {calls[rank].recv_blocks[at], source, source + 1, calls[source].send_blocks[theirs].offset});
  }
  return list;
}

}  // namespace

std::vector<Expected> expected_of(const std::vector<colltool_call>& calls, int rank) {
  const colltool_call& call = calls[rank];
  const auto ranks = static_cast<int>(calls.size());
  const int root = call.root;
  const auto whole = [&](bool has_result, int first, int end, int64_t origin = 0) {
    return std::vector<Expected>(has_result ? 1 : 0, {{0, call.bytes}, first, end, origin});
  };
  if (is_among_neighbors(call.collective)) return expected_from_neighbors(calls, rank);
  switch (call.collective) {
    case COLLTOOL_BCAST: return whole(true, root, root + 1);
    case COLLTOOL_REDUCE: return whole(rank == root, 0, ranks);
    case COLLTOOL_ALLREDUCE: return whole(true, 0, ranks);
    case COLLTOOL_SCAN: return whole(true, 0, rank + 1);
    case COLLTOOL_EXSCAN: return whole(rank > 0, 0, rank);
    case COLLTOOL_REDUCE_SCATTER:
    case COLLTOOL_REDUCE_SCATTER_BLOCK:
      return whole(true, 0, ranks, block_for(call.send_blocks, call, rank).offset);
    case COLLTOOL_SCATTER:
    case COLLTOOL_SCATTERV:
      return whole(call.in_place == 0, root, root + 1,
                   block_for(calls[root].send_blocks, calls[root], rank).offset);
    case COLLTOOL_GATHER:
    case COLLTOOL_GATHERV: return rank == root ? expected_blocks(calls, rank) : std::vector<Expected>();
    default: return expected_blocks(calls, rank);
  }
}

}  // namespace colltool::verify
