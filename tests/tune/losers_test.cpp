#include "tune/losers.hpp"

#include <doctest/doctest.h>

namespace colltool::tune {
namespace {

struct LosersFixture {
  const Choice usual = {"c", "usual"}, bulk = {"c", "bulk"}, found = {"c", "found"};
  Problem problem = {.defaults = {{{0, 999}, usual}, {{1000, rules::unbounded}, bulk}}};
  Solution solution = {{{{0, 31}, usual}, {{32, rules::unbounded}, found}}, {8, 64, 256, 4096}};
  std::vector<Check> checks;

  // The gains of `found` at its three sizes.
  std::vector<DroppedRule> close_with(const std::vector<double>& gains) {
    checks = {{{COLLTOOL_BCAST}, 2, 8, usual, true, 1}};
    for (double gain : gains)
      checks.push_back({{COLLTOOL_BCAST}, 2, solution.sizes[checks.size()], found, false, 8, gain, 0.5});
    return drop_losers(problem, solution, checks);
  }
};

TEST_CASE_FIXTURE(LosersFixture, "a rule that wins its closing measurement stays") {
  const Spans before = solution.spans;
  CHECK(close_with({1, 1.01, 3}).empty());
  CHECK(solution.spans == before);
}

TEST_CASE_FIXTURE(LosersFixture, "a rule that loses at every size goes whole") {
  CHECK(close_with({0.99, 0.5, 0.1}).size() == 3);
  CHECK(solution.spans == problem.defaults);
}

TEST_CASE_FIXTURE(LosersFixture, "a rule keeps only the sizes at which it won, and the outcome tells") {
  Outcome outcome = {.dropped = close_with({2, 0.25, 2})};
  CHECK(solution.spans == Spans{{{0, 31}, usual},
                                {{32, 64}, found},
                                {{65, 999}, usual},
                                {{1000, 4095}, bulk},
                                {{4096, rules::unbounded}, found}});
  CHECK(checks[2].is_default);
  CHECK(checks[2].choice == usual);
  CHECK(checks[2].seconds == 2);
  CHECK(checks[2].gain_over_native == 2);
  outcome.checks = checks;
  CHECK(outcome.text().find("Dropped from the file") != std::string::npos);
  CHECK(outcome.text().find("c found          0.25x") != std::string::npos);
  CHECK(outcome.json().find(R"("over_defaults": 0.25)") != std::string::npos);
}

TEST_CASE_FIXTURE(LosersFixture, "a rule that sees no size loses at all sizes") {
  problem.defaults = {{{}, usual}};
  solution = {{{{}, found}}, {0}};
  checks = {{{COLLTOOL_BARRIER}, 2, 0, found, false, 9, 0.1}};
  CHECK(drop_losers(problem, solution, checks).size() == 1);
  CHECK(solution.spans == problem.defaults);
}

}  // namespace
}  // namespace colltool::tune
