// Shrinking and growing. A replacement is one and then the other, so the data pass through those who stay.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pset/agreement.hpp"
#include "pset/communicators.hpp"
#include "pset/pool.hpp"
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
  const int rank = state.mpirank, size = state.mpisize;
  Meeting own{.has_returned = 1, .culprit = is_done ? -1 : rank}, all;
  // One that returned early outranks those whose redistribution it made fail.
  while ((all = highest_of_all(own, state.mpicomm)).is_redistributing != 0) own.culprit = size + rank;
  if (all.culprit < 0) return true;
  failure_ = fmt::format("the {} callback failed on rank {}{}", name, all.culprit % size,
                         all.culprit >= size ? ", which left out a dyn_pset_redistribute" : "");
  return false;
}

Session::Outcome Session::reconfigure(const Decision& decision) {
  const MPI_Comm old = state.mpicomm;
  assign_group(state.group_add, old, {});
  assign_group(state.group_sub, old, decision.leavers);
  const bool shrinks = !decision.leavers.empty();
  if (shrinks && !shrink(decision.leavers)) return Outcome::callback_failed;
  if (has_left()) return Outcome::done;
  MPI_Comm before_growth = state.mpicomm;
  const Outcome outcome = decision.add != 0 ? grow(decision.add, decision.first_spare) : Outcome::done;
  if (state.mpicomm == before_growth) {
    if (shrinks) serve_collectives(state.mpicomm);
  } else if (shrinks) {
    free_communicator(before_growth);  // The program never saw it.
  } else {
    retire(before_growth);
  }
  return outcome;
}

bool Session::shrink(const std::vector<int>& leavers) {
  const auto leaves = [&](int rank) { return std::binary_search(leavers.begin(), leavers.end(), rank); };
  std::vector<int> staying = rank_range(0, state.mpisize);
  std::erase_if(staying, leaves);
  handover_ = {rank_range(0, state.mpisize), staying};
  if (!run_callback(leaves(state.mpirank) ? callbacks_.shrink_send : callbacks_.shrink_recv, "shrink")) {
    assign_group(state.group_sub, state.mpicomm, {});
    return false;
  }
  trace(Verbosity::steps, "has run the shrink callback");
  const MPI_Comm old = state.mpicomm;
  leaves(state.mpirank) ? use(MPI_COMM_NULL) : adopt(subset_of(old, staying));
  retire(old);
  if (link_->backend == Backend::pool) {
    for (int& rank : staying) rank = members_[rank];
    members_ = staying;
  }
  return true;
}

Session::Outcome Session::grow(int add, int first_spare) {
  const MPI_Comm old = state.mpicomm;
  const int old_size = state.mpisize;
  MPI_Comm grown = MPI_COMM_NULL;
  if (link_->backend == Backend::pool) {
    const std::vector<int> joiners = rank_range(first_spare, first_spare + add);
    members_.insert(members_.end(), joiners.begin(), joiners.end());
    if (state.mpirank == 0) link_->send(with_ranks({"take"}, members_));
    await_joiners(old, joiners);
    trace(Verbosity::steps, "has met the spares");
    grown = subset_of(MPI_COMM_WORLD, members_);
  } else {
    grown = spawn_into(old, add, link_->invocation, failure_);
    if (grown == MPI_COMM_NULL) return Outcome::not_spawned;
  }
  if (hand_over_to(grown, old_size)) return Outcome::done;
  members_.resize(old_size);
  use(old);
  return Outcome::callback_failed;
}

bool Session::hand_over_to(MPI_Comm grown, int old_size) {
  adopt(grown);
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
  if (run_callback(joins ? callbacks_.expand_recv : callbacks_.expand_send, "expand")) {
    trace(Verbosity::steps, "has run the expand callback");
    return true;
  }
  assign_group(state.group_add, grown, {});
  use(MPI_COMM_NULL);
  free_communicator(grown);  // No adapt call has given it to the program.
  return false;
}

}  // namespace colltool::pset
