#include "observe/learn/contest.hpp"

#include <cmath>
#include <numeric>

#include "base/floating_point.hpp"
#include "base/hash.hpp"

namespace colltool::observe {

// The team's first rank judges, so that the others need not round alike. A sheet may outlive the contest.
struct Contest::Record {
  Subject subject;
  Lessons& lessons;
  std::vector<const registry::Algorithm*> algorithms;  // by entrant
  Jury jury;
  Lesson told;

  // A job may end between two rounds, so each result takes the place of the last.
  void tell(int holder) {
    Lesson& all = lessons[subject];
    for (const auto& [name, showing] : std::exchange(told, {})) all[name].add(showing, -1);
    for (int entrant = 0; entrant < std::ssize(algorithms); ++entrant) {
      if (const std::optional<double> slowness = jury.slowness(entrant, 0))
        told[name_of_algorithm(algorithms[entrant])].add({std::log(*slowness), 1,
                                                          entrant == holder && holder != 0 ? 1 : 0,
                                                          jury.usual_time(entrant) * 1e-9});
    }
    for (const auto& [name, showing] : told) all[name].add(showing);
  }
};

class Contest::Sheet final : public SharedTimesheet {
 public:
  explicit Sheet(const Contest& contest)
      : SharedTimesheet(contest.timekeeping_, *contest.team_.membership(),
                        hash_combine(contest.id_, contest.round_), contest.round_length()),
        record_(contest.record_),
        round_(contest.round_),
        standings_(contest.standings_) {}

  bool has_result() const { return has_result_.load(std::memory_order_acquire); }
  const Standings& result() const { return standings_; }

  std::vector<int> entrants;  // by line

 private:
  std::string answer() override {
    const WithoutTraps without_traps;
    const std::vector<Stay> own = stays();
    for (size_t line = 0; line < moments_.size(); ++line) {
      const Moment& moment = moments_[line];
      // At 10 ppm. Where that exceeds the call, its longest stay counts, which favours no node.
      const Time drift = own[line].rests_on_clocks ? moment.last_exit / 100'000 : Time();
      if (moment.is_known())
        record_->jury.hear(entrants[line], moment.bytes, moment.most_cost(drift).count());
    }
    const Standings after = record_->jury.decide(round_, standings_);
    record_->tell(after.holder);
    return {after.field.begin(), after.field.end()};
  }

  void receive(const std::string& answer) override {
    standings_ = {answer.front(), {answer.begin(), answer.end()}};
    has_result_.store(true, std::memory_order_release);
  }

  std::shared_ptr<Record> record_;
  size_t round_;
  Standings standings_;
  std::atomic<bool> has_result_{false};
};

Contest::Contest(team::Team& team, uint64_t id, const Subject& subject,
                 std::vector<selection::Candidate> rivals, Changeover* changeovers, Timekeeping timekeeping,
                 Lessons& lessons)
    : team_(team),
      id_(id),
      form_(CallKind{subject.kind}.form()),
      rivals_(std::move(rivals)),
      changeovers_(changeovers),
      timekeeping_(std::move(timekeeping)),
      record_(std::make_shared<Record>(Record{subject, lessons, {nullptr}})) {
  rivals_.resize(std::min(rivals_.size(), most_entrants - 1));
  for (const selection::Candidate& rival : rivals_) record_->algorithms.push_back(rival.algorithm);
  standings_.field.resize(rivals_.size() + 1);
  std::iota(standings_.field.begin(), standings_.field.end(), 0);
  begin_round();
}

int Contest::round_length() const {
  return contest_rounds[round_].calls_in_turn * contest_rounds[round_].turns *
         static_cast<int>(standings_.field.size());
}

// Back and forth through the field, so that a drift of the machine's speed favours none.
int Contest::entrant_of_call() const {
  const int64_t turn = calls_ / contest_rounds[round_].calls_in_turn, entrants = std::ssize(standings_.field);
  return standings_
      .field[(turn / entrants + round_) % 2 == 0 ? turn % entrants : entrants - 1 - turn % entrants];
}

void Contest::begin_round() {
  calls_ = 0;
  is_informed_ = false;
  sheet_ = standings_.field.size() > 1 ? std::make_shared<Sheet>(*this) : nullptr;
  if (!sheet_) record_.reset();
}

void Contest::end_round() {
  standings_ = sheet_->result();
  ++round_;
  begin_round();
}

void Contest::poll_courier() const {
  if (const std::shared_ptr<Courier> courier = timekeeping_.courier.lock()) courier->poll();
}

void Contest::await_standings() {
  sheet_->close(/*at_once=*/true);
  for (engine::Waiter waiter = team_.queue().waiter(); !sheet_->has_result(); waiter.pause()) poll_courier();
  end_round();
}

// A call that is not blocking may not wait for the other ranks.
void Contest::look_for_standings() {
  if (!sheet_->has_result()) poll_courier();
  if (changeovers_ == nullptr) return team_.await_blocking_call();
  Changeover& changeover = changeovers_[round_];
  if (sheet_->has_result() && !std::exchange(is_informed_, true)) changeover.note_informed();
  if (changeover.is_due(calls_ - round_length() + 1, team_.membership()->facts.ranks)) end_round();
}

team::Learner::Pick Contest::pick() {
  if (timekeeping_.courier.expired())
    sheet_.reset();  // The job has ended, but for a callback of the program's.
  if (is_between_rounds()) form_ == Form::blocking ? await_standings() : look_for_standings();
  return {candidate(sheet_ && !is_between_rounds() ? entrant_of_call() : standings_.holder), !sheet_};
}

void Contest::begin(team::Call& call, const registry::Algorithm* bound) {
  if (!sheet_) return;
  if (!is_between_rounds()) {
    const int entrant = entrant_of_call();
    if (round_ == 0 && entrant == 0) record_->algorithms[0] = bound;
    // A rival that cannot serve the call leaves it to the rules' choice, and so is never heard.
    if (calls_ % contest_rounds[round_].calls_in_turn != 0 &&
        (entrant == 0 || candidate(entrant)->algorithm == bound)) {
      sheet_->entrants.push_back(entrant);
      const uint64_t bytes = largest_block(call);
      call.timing.write_to(sheet_, sheet_->add(call, team_.context().process().engine.clock().now(), bytes));
    }
  }
  if (++calls_ == round_length()) sheet_->close();
}

}  // namespace colltool::observe
