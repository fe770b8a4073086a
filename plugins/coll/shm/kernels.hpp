// The entry points that join the patterns to the plugin interface.
#pragma once

#include <colltool/plugin.h>

#include <tuple>

#include "barrier.hpp"
#include "chain.hpp"
#include "exchange.hpp"
#include "posting.hpp"
#include "single_copy.hpp"
#include "sliced.hpp"
#include "tree.hpp"

namespace shm {

struct TeamState {
  explicit TeamState(const colltool_team& team) : run(team), barrier(team) {}
  static TeamState& at(void* state) { return *static_cast<TeamState*>(state); }

  Run run;
  Barrier barrier;
  std::tuple<Posting, Exchange, Sliced, Chain, Tree> patterns;
  SingleCopy single_copy;
};

const char* prepare_barrier(void* state);
const char* prepare_eager(void* state);
const char* prepare_pipeline(void* state);

// For the parameters `chunk` and `stores`.
void begin_pipeline(Run& run, const colltool_operands* operands, const int64_t* parameters);
void give_notice_of_refusal(const TeamState& team);
void set_host(const colltool_host* host);

colltool_progress copy_within_one_rank(void* state, const colltool_operands* operands,
                                       const int64_t* parameters);

template <typename Pattern, colltool_collective C>
[[gnu::flatten]] colltool_progress advance_pattern(void* state) {
  TeamState& team = TeamState::at(state);
  return std::get<Pattern>(team.patterns).template advance<C>(team.run);
}

template <typename Pattern, colltool_collective C>
[[gnu::flatten]] colltool_progress start_eager(void* state, const colltool_operands* operands,
                                               const int64_t* parameters) {
  TeamState& team = TeamState::at(state);
  team.run.operands = operands;
  team.run.chunk_bytes = eager_bytes;
  team.run.copier.begin_short_run();
  if constexpr (std::is_same_v<Pattern, Tree>) std::get<Tree>(team.patterns).set_radix(parameters[0]);
  return std::get<Pattern>(team.patterns).template start<C>(team.run);
}

template <typename Pattern, colltool_collective C>
colltool_progress start_pipeline(void* state, const colltool_operands* operands, const int64_t* parameters) {
  TeamState& team = TeamState::at(state);
  begin_pipeline(team.run, operands, parameters);
  return std::get<Pattern>(team.patterns).template start<C>(team.run);
}

template <typename Fallback, colltool_collective C>
colltool_progress start_single_copy(void* state, const colltool_operands* operands,
                                    const int64_t* /*parameters*/) {
  TeamState& team = TeamState::at(state);
  constexpr int64_t automatic[] = {0, 0};
  begin_pipeline(team.run, operands, automatic);
  if (team.single_copy.was_refused()) return std::get<Fallback>(team.patterns).template start<C>(team.run);
  return team.single_copy.start(team.run);
}

template <typename Fallback, colltool_collective C>
colltool_progress advance_single_copy(void* state) {
  TeamState& team = TeamState::at(state);
  if (team.single_copy.was_refused()) return advance_pattern<Fallback, C>(state);
  const colltool_progress progress = team.single_copy.advance(team.run);
  if (!team.single_copy.was_refused()) return progress;
  give_notice_of_refusal(team);
  const colltool_progress again = std::get<Fallback>(team.patterns).template start<C>(team.run);
  return again == COLLTOOL_WAITING ? COLLTOOL_MOVED : again;
}

template <typename Pattern, colltool_collective C>
inline constexpr colltool_direct eager_kernel{sizeof(colltool_direct), prepare_eager, start_eager<Pattern, C>,
                                              advance_pattern<Pattern, C>};
template <typename Pattern, colltool_collective C>
inline constexpr colltool_direct pipeline_kernel{sizeof(colltool_direct), prepare_pipeline,
                                                 start_pipeline<Pattern, C>, advance_pattern<Pattern, C>};
template <typename Fallback, colltool_collective C>
inline constexpr colltool_direct single_copy_kernel{sizeof(colltool_direct), prepare_pipeline,
                                                    start_single_copy<Fallback, C>,
                                                    advance_single_copy<Fallback, C>};

inline constexpr colltool_direct barrier_kernel{
    sizeof(colltool_direct), prepare_barrier,
    [](void* state, const colltool_operands*, const int64_t* parameters) {
      return TeamState::at(state).barrier.start(parameters[0]);
    },
    [](void* state) { return TeamState::at(state).barrier.advance(); }};

inline constexpr colltool_direct self_kernel{sizeof(colltool_direct), nullptr, copy_within_one_rank,
                                             [](void*) { return COLLTOOL_DONE; }};

}  // namespace shm
