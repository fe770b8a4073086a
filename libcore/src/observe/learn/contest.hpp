// The trials of one kind of call on one team, as one of its ranks goes through them.
#pragma once

#include "observe/learn/changeover.hpp"
#include "observe/learn/jury.hpp"
#include "observe/learn/lessons.hpp"
#include "observe/timesheet.hpp"
#include "team/team.hpp"

namespace colltool::observe {

class Contest {
 public:
  // `id` is equal on all ranks. `changeovers` has one for each round, or is null. Only the thread that polls
  // the courier touches `lessons`.
  Contest(team::Team& team, uint64_t id, const Subject& subject, std::vector<selection::Candidate> rivals,
          Changeover* changeovers, Timekeeping timekeeping, Lessons& lessons);

  team::Learner::Pick pick();
  void begin(team::Call& call, const registry::Algorithm* bound);
  // Whether a round is over, and its result is not in force yet.
  bool is_between_rounds() const { return sheet_ && calls_ >= round_length(); }
  // Collective: waits for that result, and puts it in force.
  void await_standings();

 private:
  struct Record;
  class Sheet;

  int round_length() const;
  int entrant_of_call() const;
  const selection::Candidate* candidate(int entrant) const {
    return entrant == 0 ? nullptr : &rivals_[entrant - 1];
  }
  void begin_round();
  void end_round();
  void look_for_standings();
  void poll_courier() const;

  team::Team& team_;
  uint64_t id_;
  Form form_;
  std::vector<selection::Candidate> rivals_;
  Changeover* changeovers_;
  Timekeeping timekeeping_;
  std::shared_ptr<Record> record_;
  Standings standings_;
  size_t round_ = 0;
  std::shared_ptr<Sheet> sheet_;  // of the round; null once it is decided
  int64_t calls_ = 0;             // since the round began
  bool is_informed_ = false;
};

}  // namespace colltool::observe
