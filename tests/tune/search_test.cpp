#include "tune/search.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

namespace colltool::tune {
namespace {

const Choice eager = {"c", "eager"}, piped = {"c", "piped"}, sluggish = {"c", "sluggish"},
             twin = {"c", "twin"};

// Microseconds. eager wins up to 6000 bytes. piped is best with a segment of 32K and a window of 4.
double model_cost(const Choice& choice, double bytes) {
  if (choice == eager || choice == twin) return 1 + bytes / 1000;
  if (choice == sluggish) return 50 + bytes / 100;
  double segment = 1 << 20, window = 1;
  for (const auto& [name, value] : choice.parameters) (name == "segment" ? segment : window) = value;
  const double misfit =
      bytes < 64 << 10 ? 0 : std::abs(std::log2(segment / 32768)) + std::abs(std::log2(window / 4));
  return (5.5 + bytes / 4000) * (1 + 0.15 * misfit);
}

// A machine whose speed jumps from round to round, with jitter and hiccups.
struct Simulation {
  Problem problem = {{{eager}, {twin}, {sluggish}, {piped}}, {{{}, sluggish}}, {{{}, sluggish}}};
  std::mt19937 random;
  double jitter = 0.03, spent = 0;
  int turns_of_sluggish = 0;
  std::function<double(const Choice&, double)> cost = model_cost;

  explicit Simulation(int seed = 1) : random(seed) {
    problem.entrants[3].parameters = {{0, "segment", "", 1 << 20, 1024, 1 << 24, 1},
                                      {0, "window", "", 1, 1, 64, 0}};
  }
  double uniform() { return static_cast<double>(random()) / std::mt19937::max(); }

  Solution solve(double seconds = 10) {
    const Measure measure = [&](uint64_t bytes, const std::vector<Choice>& choices, double seconds_each) {
      Round round;
      const double pace = uniform() < 0.5 ? 1e-6 : 3e-6;
      for (const Choice& choice : choices) {
        const double noise = (1 + jitter * (2 * uniform() - 1)) * (uniform() < 0.02 ? 2 : 1);
        const double time = cost(choice, bytes) * pace * noise;
        round.seconds.push_back(time);
        round.spent_seconds += std::isfinite(time) ? seconds_each + time : 0;
        turns_of_sluggish += choice == sluggish ? 1 : 0;
      }
      spent += round.spent_seconds;
      return round;
    };
    return search(problem, measure, seconds);
  }
};

}  // namespace

TEST_CASE("from bad rules, the search comes within 10% of the best choice at every size") {
  const Choice ideal = {"c", "piped", {{"segment", 32 << 10}, {"window", 4}}};
  for (int seed = 1; seed <= 10; ++seed) {
    Simulation simulation(seed);
    const Solution solution = simulation.solve();
    CAPTURE(seed);
    for (uint64_t bytes : {0, 8, 100, 3000, 5200, 7000, 20000, 70000, 300000, 4 << 20, 1 << 30}) {
      CAPTURE(bytes);
      const double best = std::min(model_cost(eager, bytes), model_cost(ideal, bytes));
      CHECK(model_cost(choice_at(solution.spans, bytes), bytes) <= 1.1 * best);
    }
    CHECK(solution.spans.size() <= 4);
    CHECK(simulation.spent <= 10);
  }
}

TEST_CASE("noise and slight gains change nothing") {
  for (int seed = 1; seed <= 10; ++seed) {
    Simulation simulation(seed);
    simulation.cost = [](const Choice& choice, double) { return choice == eager ? 0.985 : 1.0; };
    CHECK(simulation.solve().spans == simulation.problem.current);
  }
}

TEST_CASE("a gain of 13% is found in heavy noise, whichever choice is the default") {
  int misses = 0;
  for (int seed = 1; seed <= 60; ++seed) {
    Simulation simulation(seed);
    simulation.jitter = 0.15;
    simulation.cost = [](const Choice& choice, double) {
      return choice == sluggish ? 3 : choice == twin ? 1 : 1.13;
    };
    simulation.problem.bytes = {1000, 1000};
    simulation.problem.defaults = {{{}, eager}};
    if (seed % 2 == 0) simulation.problem.current = simulation.problem.defaults;
    misses += choice_at(simulation.solve().spans, 1000) == twin ? 0 : 1;
  }
  CHECK(misses <= 3);
}

TEST_CASE("a rule for sizes above those measured is left alone") {
  Simulation simulation;
  simulation.problem.current = {{{0, (16 << 20) - 1}, sluggish}, {{16 << 20, rules::unbounded}, eager}};
  const Span last = simulation.solve().spans.back();
  CHECK(last.choice.algorithm == "piped");
  CHECK(last.bytes.max == (16 << 20) - 1);
}

TEST_CASE("a range too large to measure is judged against its own rule") {
  Simulation simulation;
  simulation.problem.entrants.resize(3);
  simulation.problem.current = {{{0, 8 << 20}, eager}, {{(8 << 20) + 1, rules::unbounded}, sluggish}};
  simulation.problem.defaults = {{{}, eager}};
  simulation.problem.bytes = {1 << 30, rules::unbounded};
  CHECK(simulation.solve().spans == Spans{{simulation.problem.bytes, eager}});
}

TEST_CASE("of two equally fast choices, the default is taken") {
  Simulation simulation;
  simulation.problem.defaults = {{{}, twin}};
  simulation.problem.bytes = {0, 4096};
  CHECK(simulation.solve().spans == Spans{{{0, 4096}, twin}});
}

TEST_CASE("a clear loser is timed once at each size") {
  Simulation simulation;
  simulation.problem.current = simulation.problem.defaults = {{{}, eager}};
  simulation.problem.bytes = {0, 1024};
  const Solution solution = simulation.solve();
  CHECK(solution.sizes == std::vector<uint64_t>{8, 64, 256, 1024});
  CHECK(simulation.turns_of_sluggish == 4);
}

TEST_CASE("an algorithm gets no size beyond its limits, and none if it fails to run") {
  Simulation simulation;
  simulation.problem.entrants[0].bytes = {0, 500};
  simulation.cost = [](const Choice& choice, double bytes) {
    return choice == twin ? INFINITY : model_cost(choice, bytes);
  };
  const Solution solution = simulation.solve();
  CHECK(solution.spans.at(0).choice == eager);
  CHECK(Range{448, 500}.contains(solution.spans.at(0).bytes.max));
  CHECK(choice_at(solution.spans, 501).algorithm == "piped");
}

TEST_CASE("a bad rule between the usual sizes is found") {
  Simulation simulation;
  simulation.problem.current = {{{0, 1999}, eager}, {{2000, 3000}, sluggish}, {{3001, 4096}, eager}};
  simulation.problem.defaults = {{{}, eager}};
  simulation.problem.bytes = {0, 4096};
  const Spans spans = simulation.solve().spans;
  for (uint64_t bytes : {2000, 2500, 3000}) CHECK(choice_at(spans, bytes) == eager);
}

TEST_CASE("sizes that there was no time for keep their choice") {
  Simulation simulation;
  const Solution solution = simulation.solve(0.01);
  REQUIRE(solution.sizes.size() < simulation.problem.sizes().size());
  CHECK(choice_at(solution.spans, solution.sizes.back()) != sluggish);
  CHECK(solution.spans.back().bytes.max == solution.sizes.back());
  CHECK(simulation.spent < 0.02);
}

TEST_CASE("a large field fits the time, and one that wins only long messages is still found") {
  for (int seed = 1; seed <= 5; ++seed) {
    Simulation simulation(seed);
    const Entrant model = simulation.problem.entrants[3];
    simulation.problem.entrants = {{eager}};
    for (int i = 0; i < 40; ++i)
      simulation.problem.entrants.emplace_back(model).choice.algorithm = std::to_string(i);
    simulation.problem.current = simulation.problem.defaults = {{{}, eager}};
    simulation.cost = [](const Choice& choice, double bytes) {
      return choice == eager            ? 10 + bytes / 1000
             : choice.algorithm == "39" ? 90 + bytes / 2000
                                        : 15 + bytes / 700;
    };
    const Solution solution = simulation.solve(2);
    CAPTURE(seed);
    CHECK(solution.sizes == simulation.problem.sizes());
    CHECK(simulation.spent <= 2.2);  // The last size ends its matches in any case.
    CHECK(choice_at(solution.spans, 64 << 10) == eager);
    CHECK(choice_at(solution.spans, 1 << 20).algorithm == "39");
    CHECK(choice_at(solution.spans, 4 << 20).algorithm == "39");
  }
}

TEST_CASE("where only some sizes can be measured, no other is") {
  Simulation simulation;
  simulation.problem.only_sizes = {24, 100, 3000, 5000, 9000, 20000};
  simulation.cost = [&](const Choice& choice, double bytes) {
    CHECK(std::ranges::count(simulation.problem.only_sizes, bytes) == 1);
    return model_cost(choice, bytes);
  };
  const Spans spans = simulation.solve().spans;
  CHECK(choice_at(spans, 5000).algorithm != "piped");
  CHECK(choice_at(spans, 9000).algorithm == "piped");
}

TEST_CASE("every range has a size to measure") {
  const auto sizes = [](Range bytes, uint64_t largest) {
    return Problem{.bytes = bytes, .largest_size = largest}.sizes();
  };
  CHECK(sizes({1, 4}, 8) == std::vector<uint64_t>{4});
  CHECK(sizes({1028, 1028}, 1028) == std::vector<uint64_t>{1028});
  CHECK(sizes({100, 300}, 300) == std::vector<uint64_t>{104, 256, 296});
  CHECK(sizes({1 << 30, rules::unbounded}, 1 << 20) == std::vector<uint64_t>{1 << 20});
  CHECK(sizes({}, 0) == std::vector<uint64_t>{0});
}

}  // namespace colltool::tune
