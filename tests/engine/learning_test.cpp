// How learning decides, and that all ranks follow at the same call.
#include <numeric>

#include "engine/thread_job.hpp"
#include "engine/trial.hpp"
#include "observe/job_observation.hpp"
#include "observe/learn/changeover.hpp"
#include "observe/learn/jury.hpp"

using namespace colltool;
using namespace colltool::testing;

namespace {

struct Ruling {
  int winner;
  std::vector<int> calls;  // by entrant
};

// `time_of` gives an entrant's bytes and nanoseconds.
template <typename TimeOf>
Ruling hold_contest(int entrants, TimeOf time_of) {
  observe::Jury jury;
  observe::Standings standings;
  Ruling ruling{0, std::vector<int>(entrants)};
  for (int entrant = 0; entrant < entrants; ++entrant) standings.field.push_back(entrant);
  for (size_t round = 0; standings.field.size() > 1; ++round) {
    const observe::Round& rules = observe::contest_rounds.at(round);
    for (const int entrant : standings.field) {
      ruling.calls[entrant] += rules.turns * rules.calls_in_turn;
      for (int call = 0; call < rules.turns * (rules.calls_in_turn - 1); ++call) {
        const auto [bytes, time] = time_of(entrant);
        jury.hear(entrant, bytes, static_cast<int64_t>(time));
      }
    }
    standings = jury.decide(round, standings);
  }
  ruling.winner = standings.holder;
  return ruling;
}

// With a spread of 10%, and one call in ten disturbed.
Ruling hold_noisy_contest(const std::vector<double>& times, int seed) {
  std::mt19937 random(seed);
  return hold_contest(static_cast<int>(times.size()), [&](int entrant) {
    return std::pair(
        8, times[entrant] * std::lognormal_distribution(0.0, 0.1)(random) * (random() % 10 == 0 ? 30 : 1));
  });
}

}  // namespace

TEST_CASE("noise alone seldom changes a choice, and a gain does") {
  int changes = 0, found = 0;
  for (int seed = 0; seed < 200; ++seed) {
    changes += hold_noisy_contest({1000, 1000, 1000, 1000}, seed).winner != 0 ? 1 : 0;
    found += hold_noisy_contest({1000, 1500, 800, 1000}, seed).winner == 2 ? 1 : 0;
  }
  CHECK(changes <= 4);
  CHECK(found >= 190);
}

TEST_CASE(
    "clear losers drop out early, the rules' choice too, and the fullest field is done within 300 calls") {
  const Ruling ruling = hold_noisy_contest({1e5, 1e4, 1e6, 1.3e4}, 1);
  CHECK(ruling.winner == 1);
  CHECK(ruling.calls[2] == 3);
  CHECK(ruling.calls[0] <= 8);
  const Ruling close =
      hold_contest(observe::most_entrants, [](int entrant) { return std::pair(8, 1000 - entrant); });
  CHECK(close.winner == 0);
  CHECK(32 + std::reduce(close.calls.begin(), close.calls.end()) < 280);
}

TEST_CASE("an entrant that draws the shorter calls does not win by that") {
  int turn = 0;
  const Ruling ruling = hold_contest(2, [&](int entrant) {
    const int bytes = ++turn % 4 < (entrant == 0 ? 1 : 3) ? 5000 : 8000;
    return std::pair(bytes, bytes * (entrant == 0 ? 1.0 : 1.1));
  });
  CHECK(ruling.winner == 0);
}

TEST_CASE("a changeover is due at one call for all, however far a rank is ahead") {
  observe::Changeover changeover{};
  changeover.note_informed();
  for (int call = 1; call <= 5; ++call) CHECK_FALSE(changeover.is_due(call, 2));
  changeover.note_informed();
  for (int call = 1; call <= 5; ++call) CHECK_FALSE(changeover.is_due(call, 2));
  CHECK(changeover.is_due(6, 2));
  CHECK(changeover.is_due(6, 2));
}

TEST_CASE("all ranks try and settle alike, in every form, on one node and on two") {
  constexpr int calls = 330;
  for (const std::vector<int>& nodes : {std::vector{0, 0, 0}, std::vector{0, 0, 1, 1, 1}}) {
    ThreadJob job(nodes);
    job.settings.set("learn", "1");
    std::vector<std::vector<const registry::Algorithm*>> chosen(nodes.size());
    job.run([&](ThreadRank& self) {
      observe::JobObservation observation(job.settings, engine::system_clock());
      observation.begin(self.context, self.team.exchange(), {});
      self.team.agree_on_tags();
      const auto finish = [&](team::Call& call, const Trial& trial) {
        if (call.algorithm != nullptr) self.team.queue().wait(call);
        call.timing.finish();
        CHECK((call.algorithm == nullptr || trial.is_right()));
        chosen[self.rank].push_back(call.algorithm);
      };
      for (uint64_t seed = 0; seed < calls; ++seed) {
        const Trial first({COLLTOOL_BCAST, 2, 1, false, true, seed}, self.rank, self.ranks),
            second({COLLTOOL_ALLREDUCE, 1 + seed % 3}, self.rank, self.ranks);
        team::Call pending, blocking;
        self.team.describe(pending, first.operands, Form::nonblocking);
        self.team.describe(blocking, second.operands, Form::blocking);
        start(pending);
        start(blocking);
        finish(pending, first);
        finish(blocking, second);
        job.line_up();  // The host's stand-in does nothing, and so would let ranks drift apart without limit.
      }
      CHECK_FALSE(
          self.team.is_learning(Trial({COLLTOOL_ALLREDUCE, 1}, self.rank, self.ranks).operands.call, true));
      CHECK_FALSE(
          self.team.is_learning(Trial({COLLTOOL_BCAST, 2}, self.rank, self.ranks).operands.call, false));
      const Trial settled({COLLTOOL_ALLREDUCE, 1}, self.rank, self.ranks);
      const registry::Algorithm* winner = chosen[self.rank].back();
      CHECK((nodes.back() != 0 || (winner != nullptr && winner->plan != nullptr) ||
             self.team.known_binding(COLLTOOL_ALLREDUCE, settled.operands.call, {}) != nullptr));
      observation.end();
    });
    CHECK(std::ranges::count(chosen, chosen[0]) == std::ssize(chosen));
    CHECK(std::set(chosen[0].begin(), chosen[0].begin() + 2 * 32L).size() == 2);
    CHECK(std::set(chosen[0].begin(), chosen[0].end()).size() >= 8);
  }
}
