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
namespace {

std::vector<int> ranks_without(int size, const std::vector<int>& leavers) {
  std::vector<int> ranks = rank_range(0, size);
  std::erase_if(ranks, [&](int rank) { return std::ranges::binary_search(leavers, rank); });
  return ranks;
}

}  // namespace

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
  if (shrinks && !hand_over_from(decision.leavers)) return Outcome::callback_failed;
  MPI_Comm grown = MPI_COMM_NULL;
  if (decision.add != 0 && link_->backend == Backend::spawn) {
    // With the leavers, since a process can have a group only of those that it has been connected to.
    grown = spawn_into(old, decision.add, link_->invocation, failure_);
    if (grown != MPI_COMM_NULL) grown = without_leavers(grown, decision.leavers);
  }
  if (shrinks) shrink(decision.leavers);
  if (has_left()) return Outcome::done;
  if (!decision.joiners.empty()) grown = wake_spares(decision.joiners);
  MPI_Comm before_growth = state.mpicomm;
  const Outcome outcome = decision.add != 0 ? grow(grown) : Outcome::done;
  if (state.mpicomm == before_growth) {
    if (shrinks) serve_collectives(state.mpicomm);
  } else if (shrinks) {
    free_communicator(before_growth);  // The program never saw it.
  } else {
    retire(before_growth);
  }
  return outcome;
}

bool Session::hand_over_from(const std::vector<int>& leavers) {
  handover_ = {rank_range(0, state.mpisize), ranks_without(state.mpisize, leavers)};
  const bool leaves = std::ranges::binary_search(leavers, state.mpirank);
  if (!run_callback(leaves ? callbacks_.shrink_send : callbacks_.shrink_recv, "shrink")) {
    assign_group(state.group_sub, state.mpicomm, {});
    return false;
  }
  trace(Verbosity::steps, "has run the shrink callback");
  return true;
}

void Session::shrink(const std::vector<int>& leavers) {
  const MPI_Comm old = state.mpicomm;
  std::vector<int> staying = ranks_without(state.mpisize, leavers);
  std::ranges::binary_search(leavers, state.mpirank) ? use(MPI_COMM_NULL) : adopt(subset_of(old, staying));
  retire(old);
  if (link_->backend != Backend::pool) return;
  for (int rank : leavers) departed_.push_back(members_[rank]);
  for (int& rank : staying) rank = members_[rank];
  members_ = staying;
}

MPI_Comm Session::without_leavers(MPI_Comm merged, std::vector<int> leavers) {
  broadcast_list(leavers, merged);
  if (leavers.empty()) return merged;
  if (state.mpicomm == MPI_COMM_NULL) assign_group(state.group_sub, merged, leavers);
  int size = 0;
  mpi::host.Comm_size(merged, &size);
  const bool leaves = std::ranges::binary_search(leavers, state.mpirank);
  const MPI_Comm rest = leaves ? MPI_COMM_NULL : subset_of(merged, ranks_without(size, leavers));
  free_communicator(merged);
  return rest;
}

MPI_Comm Session::wake_spares(const std::vector<int>& joiners) {
  members_.insert(members_.end(), joiners.begin(), joiners.end());
  if (state.mpirank == 0) link_->send(with_rank_lists({"take"}, {departed_, members_}));
  await_joiners(state.mpicomm, joiners);
  trace(Verbosity::steps, "has met the spares");
  return subset_of(MPI_COMM_WORLD, members_);
}

Session::Outcome Session::grow(MPI_Comm grown) {
  if (grown == MPI_COMM_NULL) return Outcome::not_spawned;
  const MPI_Comm old = state.mpicomm;
  const int old_size = state.mpisize;
  if (hand_over_to(grown, old_size)) return Outcome::done;
  members_.resize(old_size);
  use(old);
  return Outcome::callback_failed;
}

bool Session::hand_over_to(MPI_Comm grown, int old_size) {
  adopt(grown);
  std::array<int, 4> facts = {old_size, changes_, scripted_calls_left_, appointments_.epoch()};
  broadcast(facts, grown);
  const int staying = facts[0];
  changes_ = facts[1];
  scripted_calls_left_ = facts[2];
  appointments_ = Appointments(facts[3]);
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
