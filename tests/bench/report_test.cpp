#include "bench/report.hpp"

#include <doctest/doctest.h>

namespace colltool::bench {
namespace {

LatencyRow timed_row(uint64_t bytes, double host_us, double own_us) {
  const auto summary = [](double us) { return Summary{us * 1e-6, us * 0.9e-6, us * 1.1e-6, 10}; };
  return {{.test = Case::of({COLLTOOL_BCAST}, bytes), .component = "shm", .algorithm = "slots"},
          summary(host_us),
          summary(own_us)};
}

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("a case that did not run is shown, and stays out of the mean") {
  Results results = {.latency = {timed_row(8, 8, 1), timed_row(4096, 1, 2), timed_row(8192, 100, 1)}};
  results.latency[2].not_run = "too long";
  results.latency.push_back(timed_row(16384, 100, 1));
  results.latency[3].host_not_run = "the host is wrong";
  const std::string text = as_text(results);
  CHECK(has(text, "2.00x the speed of the host MPI (geometric mean of 2 cases; worst 0.50x, bcast 4K)"));
  CHECK(has(text, "NOT RUN: colltool: too long"));
  CHECK(has(text, "shm slots; the host is wrong"));
  CHECK_FALSE(has(text, "100.00x"));
  CHECK(has(as_json(results), "\"speedup\": null"));
  CHECK(has(as_csv(results), "latency,bcast,8,double,,,shm,slots,,8.0,7.2,8.8,10,1.0,0.9,1.1,10,8.0,"));
}

TEST_CASE("overlap is the share of the shorter activity that is saved") {
  OverlapRow row;
  row.communication = 4;
  row.work = 10;
  row.work_within = 11;
  for (const auto& [both, overlap] : {std::pair{14.0, 0.0}, {11.0, 0.75}, {9.0, 1.0}, {20.0, 0.0}}) {
    row.both = both;
    CHECK(row.overlap() == overlap);
  }
  CHECK(row.work_slowdown() == doctest::Approx(0.1));
}

TEST_CASE("many contenders get a grid in place of curves") {
  Results results = {.latency = {timed_row(8, 2, 1)}};
  CHECK(has(as_html(results), "<polyline"));
  for (int index = 2; index <= 8; ++index)
    results.latency.emplace_back(timed_row(8, 2, index)).forced = "choice " + std::to_string(index);
  const std::string page = as_html(results);
  CHECK_FALSE(has(page, "<polyline"));
  CHECK(has(page, "<th>colltool</th><td class='best'"));
  CHECK(has(page, ">0.25</td>"));
}

TEST_CASE("names stay text in the page") {
  Results results = {.latency = {timed_row(8, 2, 1)}};
  results.machine.settings = {"x=<script>"};
  results.latency[0].forced = "'><script>";
  results.overlap.push_back({results.latency[0], "sleep", 1, 1, 1, 1, 0, 1});
  const std::string page = as_html(results);
  CHECK_FALSE(has(page, "<script>"));
  CHECK(has(page, "&lt;script&gt;"));
  CHECK_FALSE(has(page, "nan"));
}

}  // namespace colltool::bench
