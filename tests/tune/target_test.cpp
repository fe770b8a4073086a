#include "tune/target.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"
#include "reports/reader.hpp"

namespace colltool::tune {
namespace {

std::string report_of(const std::string& calls) { return R"({"version": 1, "calls": [)" + calls + "]}"; }

std::string reported(const char* name, int ranks, int min, int max, int count) {
  return std::string(R"({"collective": ")") + name + R"(", "ranks": )" + std::to_string(ranks) +
         R"(, "min_bytes": )" + std::to_string(min) + R"(, "max_bytes": )" + std::to_string(max) +
         R"(, "count": )" + std::to_string(count) + "}";
}

std::vector<Target> targets_in(const std::string& text) {
  return targets_in_report(reports::parse_report(text, "r"), "r");
}

}  // namespace

TEST_CASE("a report gives ranges of the most frequent form") {
  const std::string calls = reported("allreduce", 2, 8, 8, 5) + "," + reported("iallreduce", 2, 9, 64, 6) +
                            "," + reported("iallreduce", 2, 4096, 8191, 1) + "," +
                            reported("bcast", 1, 8, 8, 9) + "," + reported("bcast", 2, 0, 0, 9) + "," +
                            reported("barrier", 4, 0, 0, 1);
  const bench::Call iallreduce = {COLLTOOL_ALLREDUCE, Form::nonblocking};
  const std::vector<Target> expected = {
      {iallreduce, 2, {8, 64}}, {iallreduce, 2, {4096, 8191}}, {{COLLTOOL_BARRIER}, 4}};
  CHECK(targets_in(report_of(calls)) == expected);
  CHECK(targets_in("\xef\xbb\xbf" + report_of(calls) + "\r\n") == expected);
}

TEST_CASE("time goes by the share of the run that is not waiting") {
  const auto row = [](const char* name, double share, double waiting) {
    return observe::ReportRow{.collective = name,
                              .ranks = 2,
                              .min_bytes = 8,
                              .max_bytes = 8,
                              .count = 1,
                              .mean_seconds = 1,
                              .share = share,
                              .wait_seconds = waiting};
  };
  const auto targets = targets_in_report(
      {.calls = {row("allreduce", 0.5, 0.98), row("bcast", 0.09, 0), row("scan", 0, 0)}}, "r");
  REQUIRE(targets.size() == 3);
  CHECK(targets[0].call.collective == COLLTOOL_BCAST);
  const std::vector<double> shares = shares_of_time(targets, {1, 1, 2});
  CHECK(shares[0] == doctest::Approx(0.835));
  CHECK(shares[1] == doctest::Approx(0.115));
  CHECK(shares[2] == doctest::Approx(0.05));
  CHECK(shares_of_time({Target{}, Target{}}, {1, 3}) == std::vector{0.25, 0.75});
}

TEST_CASE("a report of another MPI is refused") {
  const std::string named = R"({"version": 1, "mpi": "A 1.0", "calls": []})";
  CHECK_NOTHROW(check_mpi_of_report(reports::parse_report(named, "r"), "r", "A 1.0"));
  CHECK_NOTHROW(check_mpi_of_report(reports::parse_report(report_of(""), "r"), "r", "A 2.0"));
  CHECK_THROWS_AS(check_mpi_of_report(reports::parse_report(named, "r"), "r", "A 2.0"), Error);
  CHECK_THROWS_AS(
      check_mpi_of_report(reports::parse_report(R"({"version": 1, "mpi": 4, "calls": []})", "r"), "r", "4"),
      Error);
}

TEST_CASE("a faulty report is refused") {
  for (const std::string& text :
       {std::string(), std::string("[]"), std::string(R"({"version": 2, "calls": []})"), report_of("1"),
        report_of(R"({"collective": "bcast"})"), report_of(reported("send", 2, 8, 8, 1)),
        report_of(reported("bcast", 2, 9, 8, 1)), report_of(reported("bcast", -2, 8, 8, 1))}) {
    CAPTURE(text);
    CHECK_THROWS_AS(targets_in(text), Error);
  }
}

}  // namespace colltool::tune
