// The kernels that may use single copy. One call is several runs: a trial meets before and after it, and a
// single copy that was in vain is followed by the pipeline.
#pragma once

#include <bit>
#include <chrono>

#include "kernels.hpp"

namespace shm {

template <typename Pipeline, colltool_collective C>
class Copying {
 public:
  static colltool_progress start_single_copy(void* state, const colltool_operands* operands, const int64_t*) {
    constexpr int64_t automatic[] = {0, 0};
    TeamState& team = begin(state, operands, automatic);
    return go_on(team, start_copy(team, Way::single_copy));
  }

  static colltool_progress start_measured(void* state, const colltool_operands* operands,
                                          const int64_t* parameters) {
    TeamState& team = begin(state, operands, parameters);
    CopyChoice& choice = *(team.copy.choice = &choice_for(team, operands->call.bytes));
    team.copy.is_trial =
        choice.is_on_trial(team.run.ring.runs()) && !team.pattern<SingleCopy>().was_refused();
    return go_on(
        team, team.copy.is_trial ? start_meeting(team, Stage::opening, 0) : start_copy(team, choice.way()));
  }

  static colltool_progress advance(void* state) {
    TeamState& team = TeamState::at(state);
    switch (team.copy.stage) {
      case Stage::single_copy:
        return go_on(team, timed(team, [&] { return advance_pattern<SingleCopy, C>(state); }));
      case Stage::slots: return go_on(team, timed(team, [&] { return advance_pattern<Pipeline, C>(state); }));
      default: return go_on(team, advance_pattern<Meeting, C>(state));
    }
  }

 private:
  using Stage = CopyState::Stage;
  using Clock = std::chrono::steady_clock;

  static TeamState& begin(void* state, const colltool_operands* operands, const int64_t* parameters) {
    TeamState& team = TeamState::at(state);
    begin_pipeline(team.run, operands, parameters);
    team.copy.choice = nullptr;
    team.copy.is_trial = false;
    return team;
  }

  static CopyChoice& choice_for(TeamState& team, uint64_t bytes) {
    const int bits = std::bit_width(bytes);
    return team.copy.choices.try_emplace({C, bits}, std::bit_floor(bytes)).first->second;
  }

  // Time between polls counts only up to a limit, since the program may be computing.
  template <typename Step>
  static colltool_progress timed(TeamState& team, Step step) {
    constexpr std::chrono::microseconds longest_pause(2);
    CopyState& copy = team.copy;
    if (!copy.is_trial) return step();
    const Clock::time_point before = Clock::now();
    copy.cost += std::min<Clock::duration>(before - copy.last_poll, longest_pause);
    const colltool_progress progress = step();
    copy.last_poll = Clock::now();
    copy.cost += copy.last_poll - before;
    return progress;
  }

  static colltool_progress start_meeting(TeamState& team, Stage stage, int64_t number) {
    team.copy.stage = stage;
    team.pattern<Meeting>().number = number;
    return start_pattern<Meeting, C>(team);
  }

  static colltool_progress start_copy(TeamState& team, Way way) {
    const bool is_single = way == Way::single_copy && !team.pattern<SingleCopy>().was_refused();
    team.copy.stage = is_single ? Stage::single_copy : Stage::slots;
    return timed(team, [&] {
      return is_single ? start_pattern<SingleCopy, C>(team) : start_pattern<Pipeline, C>(team);
    });
  }

  // Starts the call's next runs, for as long as each is done at once.
  static colltool_progress go_on(TeamState& team, colltool_progress progress) {
    CopyState& copy = team.copy;
    const SingleCopy& single_copy = team.pattern<SingleCopy>();
    if (copy.stage == Stage::opening && team.pattern<Meeting>().has_stranger) {
      // The ranks that do agree can still finish within this run, since a single copy needs no free slots.
      copy.choice = nullptr;
      copy.is_trial = false;
      copy.stage = Stage::single_copy;
      progress = leave_if_ended(team.run.ring, team.pattern<SingleCopy>().template start<C>(team.run));
      if (progress == COLLTOOL_WAITING) return COLLTOOL_MOVED;
    }
    while (progress == COLLTOOL_DONE) {
      if (copy.stage == Stage::opening) {
        copy.cost = {};
        copy.last_poll = Clock::now();
        progress = start_copy(team, copy.choice->way());
      } else if (copy.stage == Stage::closing) {
        copy.choice->note_cost(team.pattern<Meeting>().number, team.run.ring.runs());
        break;
      } else if (copy.stage == Stage::single_copy && single_copy.was_in_vain()) {
        if (single_copy.was_refused()) give_notice_of_refusal(team.run, single_copy.refusal());
        if (copy.choice != nullptr) copy.choice->note_single_copy_impossible(team.run.ring.runs());
        copy.is_trial = false;
        progress = start_copy(team, Way::slots);
      } else if (copy.is_trial) {
        const auto bytes = static_cast<int64_t>(team.run.call().bytes);
        progress = start_meeting(team, Stage::closing,
                                 std::chrono::nanoseconds(copy.cost).count() * (1 << 16) / bytes);
      } else {
        break;
      }
      if (progress == COLLTOOL_WAITING) return COLLTOOL_MOVED;
    }
    return progress;
  }
};

template <typename Pipeline, colltool_collective C>
inline constexpr colltool_direct single_copy_kernel{sizeof(colltool_direct), prepare_pipeline,
                                                    Copying<Pipeline, C>::start_single_copy,
                                                    Copying<Pipeline, C>::advance, sit_out};
template <typename Pipeline, colltool_collective C>
inline constexpr colltool_direct measured_kernel{sizeof(colltool_direct), prepare_pipeline,
                                                 Copying<Pipeline, C>::start_measured,
                                                 Copying<Pipeline, C>::advance, sit_out};

}  // namespace shm
