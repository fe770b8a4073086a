// The entry points that join the patterns to the plugin interface.
#pragma once

#include <colltool/plugin.h>

#include <chrono>
#include <map>
#include <tuple>
#include <type_traits>

#include "barrier.hpp"
#include "chain.hpp"
#include "copy_choice.hpp"
#include "exchange.hpp"
#include "halo.hpp"
#include "halo_posting.hpp"
#include "level_alltoall.hpp"
#include "level_barrier.hpp"
#include "level_scan.hpp"
#include "levels.hpp"
#include "meeting.hpp"
#include "posting.hpp"
#include "single_copy.hpp"
#include "sliced.hpp"

namespace shm {

// For the calls that may use single copy.
struct CopyState {
  enum class Stage { opening, single_copy, slots, closing };

  std::map<std::pair<colltool_collective, int>, CopyChoice> choices;  // by the bits in the size
  // Of the call in progress.
  CopyChoice* choice = nullptr;  // null if rules name the way
  Stage stage = Stage::slots;
  bool is_trial = false;
  std::chrono::steady_clock::duration cost{};
  std::chrono::steady_clock::time_point last_poll;
};

struct LevelState {
  explicit LevelState(const colltool_team& team) : trees(team), barrier(team) {}

  GroupTrees trees;
  LevelBarrier barrier;
  std::tuple<Levels, LevelScan, LevelAlltoall> patterns;
};

template <typename Pattern>
constexpr bool goes_by_levels = requires { &Pattern::configure; };

struct TeamState {
  explicit TeamState(const colltool_team& team) : run(team), barrier(team) {}
  static TeamState& at(void* state) { return *static_cast<TeamState*>(state); }
  template <typename Pattern>
  Pattern& pattern() {
    if constexpr (goes_by_levels<Pattern>) {
      return std::get<Pattern>(levels_->patterns);
    } else {
      return std::get<Pattern>(patterns);
    }
  }
  // Made when first needed, which on few ranks is never.
  LevelState& levels() { return *(levels_ ? levels_ : levels_ = std::make_unique<LevelState>(run.team)); }

  Run run;
  Barrier barrier;
  std::tuple<ShortPosting, Posting, ShortExchange, Exchange, Sliced, Chain, SingleCopy, Meeting, Halo,
             HaloPosting>
      patterns;
  CopyState copy;

 private:
  std::unique_ptr<LevelState> levels_;
};

const char* prepare_barrier(void* state);
const char* prepare_level_barrier(void* state);
const char* prepare_eager(void* state);
const char* prepare_pipeline(void* state);
void sit_out(void* state);

// For the parameters `chunk` and `stores`.
void begin_pipeline(Run& run, const colltool_operands* operands, const int64_t* parameters);
void give_notice_of_refusal(const Run& run, int error);
void set_host(const colltool_host* host);

colltool_progress copy_within_one_rank(void* state, const colltool_operands* operands,
                                       const int64_t* parameters);

constexpr bool has_common_size(colltool_collective c) {
  return c != COLLTOOL_ALLGATHERV && c != COLLTOOL_ALLTOALLV && c != COLLTOOL_ALLTOALLW &&
         c != COLLTOOL_GATHERV && c != COLLTOOL_SCATTERV && c != COLLTOOL_REDUCE_SCATTER &&
         c < COLLTOOL_NEIGHBOR_ALLGATHER;
}

inline colltool_progress leave_if_ended(Ring& ring, colltool_progress progress) {
  if (progress == COLLTOOL_DONE || progress == COLLTOOL_FAILED) ring.leave_run();
  return progress;
}

// A poll that also asks whether the slot that it waits for can still come.
template <typename Pattern, colltool_collective C>
[[gnu::noinline, gnu::cold]] colltool_progress inquire(TeamState& team) {
  Run& run = team.run;
  if constexpr (std::is_same_v<Pattern, Levels>) {
    run.ring.report_stall(team.pattern<Levels>().label(), 0);
  } else if constexpr (has_common_size(C)) {
    run.ring.report_stall(run.call().bytes, 0);
  } else {
    run.ring.report_stall(0, team.pattern<Pattern>().writes_from());
  }
  const colltool_progress progress = team.pattern<Pattern>().template advance<C>(run);
  run.ring.end_inquiry();
  return leave_if_ended(run.ring, progress);
}

template <typename Pattern, colltool_collective C>
colltool_progress start_pattern(TeamState& team) {
  team.run.ring.enter_run();
  return leave_if_ended(team.run.ring, team.pattern<Pattern>().template start<C>(team.run));
}

template <typename Pattern, colltool_collective C>
[[gnu::flatten]] colltool_progress advance_pattern(void* state) {
  TeamState& team = TeamState::at(state);
  const colltool_progress progress = team.pattern<Pattern>().template advance<C>(team.run);
  if (progress == COLLTOOL_WAITING && team.run.ring.runs_out_of_patience()) return inquire<Pattern, C>(team);
  return leave_if_ended(team.run.ring, progress);
}

template <typename Pattern, colltool_collective C>
[[gnu::flatten]] colltool_progress start_eager(void* state, const colltool_operands* operands,
                                               const int64_t* /*parameters*/) {
  TeamState& team = TeamState::at(state);
  team.run.operands = operands;
  if constexpr (!std::is_same_v<Pattern, ShortPosting>) {
    team.run.chunk_bytes = eager_bytes;
    team.run.copier.begin_short_run();
  }
  return start_pattern<Pattern, C>(team);
}

template <typename Pattern, colltool_collective C>
[[gnu::flatten]] colltool_progress start_pipeline(void* state, const colltool_operands* operands,
                                                  const int64_t* parameters) {
  TeamState& team = TeamState::at(state);
  begin_pipeline(team.run, operands, parameters);
  return start_pattern<Pattern, C>(team);
}

// For the parameter `radix`, and in a long run `chunk` and `stores` before it.
template <typename Pattern, colltool_collective C, bool IsShort>
colltool_progress start_levels(void* state, const colltool_operands* operands, const int64_t* parameters) {
  TeamState& team = TeamState::at(state);
  if constexpr (IsShort) {
    team.run.operands = operands;
    team.run.copier.begin_short_run();
  } else {
    begin_pipeline(team.run, operands, parameters);
  }
  const bool keeps_order = std::is_same_v<Pattern, LevelScan> || operands->call.commutative == 0;
  const Groups& groups = team.levels().trees.get(parameters[IsShort ? 0 : 2], keeps_order);
  team.pattern<Pattern>().configure(groups, IsShort              ? eager_bytes
                                            : parameters[0] != 0 ? team.run.chunk_bytes
                                                                 : 0);
  return start_pattern<Pattern, C>(team);
}

template <typename Pattern, colltool_collective C>
inline constexpr colltool_direct tree_kernel{sizeof(colltool_direct), prepare_eager,
                                             start_levels<Pattern, C, true>, advance_pattern<Pattern, C>,
                                             sit_out};
template <typename Pattern, colltool_collective C>
inline constexpr colltool_direct levels_kernel{sizeof(colltool_direct), prepare_pipeline,
                                               start_levels<Pattern, C, false>, advance_pattern<Pattern, C>,
                                               sit_out};
template <typename Pattern, colltool_collective C>
inline constexpr colltool_direct eager_kernel{sizeof(colltool_direct), prepare_eager, start_eager<Pattern, C>,
                                              advance_pattern<Pattern, C>, sit_out};
template <typename Pattern, colltool_collective C>
inline constexpr colltool_direct pipeline_kernel{sizeof(colltool_direct), prepare_pipeline,
                                                 start_pipeline<Pattern, C>, advance_pattern<Pattern, C>,
                                                 sit_out};

inline constexpr colltool_direct barrier_kernel{
    sizeof(colltool_direct), prepare_barrier,
    [](void* state, const colltool_operands*, const int64_t* parameters) {
      return TeamState::at(state).barrier.start(parameters[0]);
    },
    [](void* state) { return TeamState::at(state).barrier.advance(); }};

inline constexpr colltool_direct level_barrier_kernel{
    sizeof(colltool_direct), prepare_level_barrier,
    [](void* state, const colltool_operands*, const int64_t* parameters) {
      LevelState& levels = TeamState::at(state).levels();
      return levels.barrier.start(levels.trees.get(parameters[0], /*keeps_order=*/false));
    },
    [](void* state) { return TeamState::at(state).levels().barrier.advance(); }};

inline constexpr colltool_direct self_kernel{sizeof(colltool_direct), nullptr, copy_within_one_rank,
                                             [](void*) { return COLLTOOL_DONE; }};

}  // namespace shm
