// Shrinking and growing. A replacement is one and then the other, so the data pass through those who stay.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pset/agreement.hpp"
#include "pset/communicators.hpp"
#include "pset/session.hpp"
#include "pset/trace.hpp"

namespace colltool::pset {

bool Session::run_callback(Callback callback, const char* name) {
  bool is_done = false;
  try {
    is_done = callback == nullptr || callback(&state) == 0;
  } catch (...) {  // The other ranks must still hear of it.
  }
  handover_ = {};
  const int culprit = highest_of_all(is_done ? -1 : state.mpirank, state.mpicomm);
  if (culprit >= 0) failure_ = fmt::format("the {} callback failed on rank {}", name, culprit);
  return culprit < 0;
}

Session::Outcome Session::shrink(const std::vector<int>& leavers) {
  const auto leaves = [&](int rank) { return std::binary_search(leavers.begin(), leavers.end(), rank); };
  std::vector<int> staying = rank_range(0, state.mpisize);
  std::erase_if(staying, leaves);
  handover_ = {rank_range(0, state.mpisize), staying};
  if (!run_callback(leaves(state.mpirank) ? callbacks_.shrink_send : callbacks_.shrink_recv, "shrink")) {
    assign_group(state.group_sub, state.mpicomm, {});
    return Outcome::callback_failed;
  }
  const MPI_Comm old = state.mpicomm;
  use(leaves(state.mpirank) ? MPI_COMM_NULL : subset_of(old, staying));
  retire(old);
  if (has_left()) return Outcome::done;
  serve_collectives(state.mpicomm);
  if (link_->backend == scheduler::Backend::pool) {
    for (int& rank : staying) rank = members_[rank];
    members_ = staying;
  }
  return Outcome::done;
}

Session::Outcome Session::grow(int add, int first_spare) {
  const MPI_Comm old = state.mpicomm;
  const int old_size = state.mpisize;
  MPI_Comm grown = MPI_COMM_NULL;
  if (link_->backend == scheduler::Backend::pool) {
    for (int spare : rank_range(first_spare, first_spare + add)) members_.push_back(spare);
    if (state.mpirank == 0) link_->send(scheduler::with_ranks({"take"}, members_));
    grown = subset_of(MPI_COMM_WORLD, members_);
  } else {
    grown = spawn_into(old, add, link_->command, link_->folder, failure_);
    if (grown == MPI_COMM_NULL) return Outcome::not_spawned;
  }
  if (hand_over_to(grown, old_size)) {
    retire(old);
    return Outcome::done;
  }
  members_.resize(old_size);
  use(old);
  return Outcome::callback_failed;
}

bool Session::hand_over_to(MPI_Comm grown, int old_size) {
  use(grown);
  std::array<int, 3> facts = {old_size, changes_, scripted_calls_left_};
  broadcast(facts, grown);
  const int staying = facts[0];
  changes_ = facts[1];
  scripted_calls_left_ = facts[2];
  serve_collectives(grown);
  assign_group(state.group_add, grown, rank_range(staying, state.mpisize));
  handover_ = {rank_range(0, staying), rank_range(0, state.mpisize)};
  const bool joins = state.mpirank >= staying;
  if (joins) trace(Verbosity::changes, fmt::format("joins as rank {} of {}", state.mpirank, pset_name()));
  if (run_callback(joins ? callbacks_.expand_recv : callbacks_.expand_send, "expand")) return true;
  assign_group(state.group_add, grown, {});
  retire(grown);
  use(MPI_COMM_NULL);
  return false;
}

}  // namespace colltool::pset
