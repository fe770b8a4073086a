#include "tune/target.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"

namespace colltool::tune {
namespace {

std::string report_of(const std::string& calls) { return R"({"version": 1, "calls": [)" + calls + "]}"; }

std::string reported(const char* name, int ranks, int min, int max, int count) {
  return std::string(R"({"collective": ")") + name + R"(", "ranks": )" + std::to_string(ranks) +
         R"(, "min_bytes": )" + std::to_string(min) + R"(, "max_bytes": )" + std::to_string(max) +
         R"(, "count": )" + std::to_string(count) + "}";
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
  CHECK(targets_in_report(report_of(calls), "r") == expected);
  CHECK(targets_in_report("\xef\xbb\xbf" + report_of(calls) + "\r\n", "r") == expected);
}

TEST_CASE("a report of another MPI is refused") {
  const std::string named = R"({"version": 1, "mpi": "A 1.0", "calls": []})";
  CHECK_NOTHROW(check_mpi_of_report(named, "r", "A 1.0"));
  CHECK_NOTHROW(check_mpi_of_report(report_of(""), "r", "A 2.0"));
  CHECK_THROWS_AS(check_mpi_of_report(named, "r", "A 2.0"), Error);
  CHECK_THROWS_AS(check_mpi_of_report(R"({"version": 1, "mpi": 4, "calls": []})", "r", "4"), Error);
}

TEST_CASE("a faulty report is refused") {
  for (const std::string& text :
       {std::string(), std::string("[]"), std::string(R"({"version": 2, "calls": []})"), report_of("1"),
        report_of(R"({"collective": "bcast"})"), report_of(reported("send", 2, 8, 8, 1)),
        report_of(reported("bcast", 2, 9, 8, 1)), report_of(reported("bcast", -2, 8, 8, 1))}) {
    CAPTURE(text);
    CHECK_THROWS_AS(targets_in_report(text, "r"), Error);
  }
}

}  // namespace colltool::tune
