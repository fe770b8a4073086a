#include "pset/blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "base/notice.hpp"
#include "pset/agreement.hpp"

namespace colltool::pset {
namespace {

Block nth_block(MPI_Count total, MPI_Count index, MPI_Count holders) {
  const MPI_Count least = total / holders, longer = total % holders;
  return {index * least + std::min(index, longer), least + (index < longer ? 1 : 0)};
}

Block block_of(MPI_Count total, int rank, const std::vector<int>& holders) {
  const auto found = std::lower_bound(holders.begin(), holders.end(), rank);
  if (found == holders.end() || *found != rank) return {};
  return nth_block(total, found - holders.begin(), std::ssize(holders));
}

// For each rank, the part of `own` that lies in that rank's block.
struct Overlaps {
  Overlaps(Block own, MPI_Count total, const std::vector<int>& holders, int ranks)
      : counts(ranks), offsets(ranks) {
    for (int rank : holders) {
      const Block other = block_of(total, rank, holders);
      const MPI_Count first = std::max(own.first, other.first);
      const MPI_Count end = std::min(own.first + own.count, other.first + other.count);
      if (end <= first) continue;
      counts[rank] = static_cast<int>(end - first);
      offsets[rank] = static_cast<int>(first - own.first);
    }
  }

  std::vector<int> counts, offsets;
};

}  // namespace

Block own_block(const Session& session, MPI_Count total) {
  if (session.handover() != nullptr) return block_of(total, session.state.mpirank, session.handover()->after);
  return session.has_left() ? Block{} : nth_block(total, session.state.mpirank, session.state.mpisize);
}

int redistribute(const Session& session, const void* old_block, void* new_block, MPI_Count total,
                 MPI_Datatype type) {
  const dyn_pset_state_t& state = session.state;
  const auto& [before, after] = *session.handover();
  const Block had = block_of(total, state.mpirank, before), gets = block_of(total, state.mpirank, after);
  int fault = MPI_SUCCESS;
  if (total < 0 || std::max(had.count, gets.count) > INT_MAX) {
    notice("dyn_pset_redistribute: a block must have 0 to 2147483647 elements; use a larger datatype");
    fault = MPI_ERR_COUNT;
  } else if ((had.count != 0 && old_block == nullptr) || (gets.count != 0 && new_block == nullptr)) {
    notice("dyn_pset_redistribute: a block that has elements is NULL");
    fault = MPI_ERR_BUFFER;
  }
  MPI_Count bytes = 0;
  mpi::check(mpi::host.Type_size_x(type, &bytes), "MPI_Type_size_x");
  const Meeting all = highest_of_all(Meeting{.is_redistributing = 1,
                                             .fault = fault,
                                             .total = total,
                                             .negated_total = total < 0 ? 0 : -total,
                                             .element_bytes = bytes,
                                             .negated_element_bytes = -bytes},
                                     state.mpicomm);
  if (all.has_returned != 0) return MPI_ERR_OTHER;
  if (all.fault != MPI_SUCCESS) return static_cast<int>(all.fault);
  if (all.total != -all.negated_total || all.element_bytes != -all.negated_element_bytes) {
    if (state.mpirank == 0) {
      notice(fmt::format(
          "dyn_pset_redistribute: the ranks give totals from {} to {} and elements of {} to {} bytes; "
          "all must give the same, also those that join",
          -all.negated_total, all.total, -all.negated_element_bytes, all.element_bytes));
    }
    return MPI_ERR_ARG;
  }

  const Overlaps sent(had, total, after, state.mpisize), received(gets, total, before, state.mpisize);
  char unused[2] = {};  // MPICH refuses two equal buffers, even null ones.
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(
      mpi::host.Ialltoallv(had.count != 0 ? old_block : &unused[0], sent.counts.data(), sent.offsets.data(),
                           type, gets.count != 0 ? new_block : &unused[1], received.counts.data(),
                           received.offsets.data(), type, state.mpicomm, &request),
      "MPI_Ialltoallv");
  wait_patiently(request);
  return MPI_SUCCESS;
}

}  // namespace colltool::pset
