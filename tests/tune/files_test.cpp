#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/files.hpp"
#include "rules/reader.hpp"
#include "tune/output.hpp"
#include "tune/target.hpp"

namespace colltool::tune {
namespace {

struct RulesFolder {
  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("colltool-tune-" + std::to_string(getpid()));
  std::string path = folder / "rules.yaml";

  RulesFolder() { std::filesystem::create_directories(folder); }
  ~RulesFolder() { std::filesystem::remove_all(folder); }

  std::string store(int ranks, const Range& bytes, const Spans& spans) const {
    Output output(path);
    output.replace(condition_of(COLLTOOL_BCAST, {.ranks = ranks}), bytes, spans);
    return output.save("today", "an MPI");
  }
  std::vector<rules::Rule> stored() const { return rules::read_rules_file(path).file.rules; }

  // "" where the file leaves the decision to the defaults.
  std::string component_for(uint64_t ranks, uint64_t bytes) const {
    for (const rules::Rule& rule : stored()) {
      if (rule.when.collective == COLLTOOL_BCAST && rule.when.ranks.contains(ranks) &&
          rule.bytes.contains(bytes))
        return rule.choice.component;
    }
    return "";
  }
};

std::string report_of(const std::string& calls) { return R"({"version": 1, "calls": [)" + calls + "]}"; }

std::string reported(const char* name, int ranks, int min, int max, int count) {
  return std::string(R"({"collective": ")") + name + R"(", "ranks": )" + std::to_string(ranks) +
         R"(, "min_bytes": )" + std::to_string(min) + R"(, "max_bytes": )" + std::to_string(max) +
         R"(, "count": )" + std::to_string(count) + "}";
}

}  // namespace

TEST_CASE_FIXTURE(RulesFolder, "tuning again replaces only what was tuned, and the file does not grow") {
  CHECK(store(2, {}, {{{}, {"p2p"}}}).empty());
  CHECK(store(4, {}, {{{0, 99}, {"hier"}}}).empty());
  for (int run = 0; run < 3; ++run) CHECK(store(2, {100, 299}, {{{100, 199}, {"native"}}}).empty());
  CHECK(stored().size() == 4);
  CHECK(component_for(2, 99) == "p2p");
  CHECK(component_for(2, 100) == "native");
  CHECK(component_for(2, 200).empty());
  CHECK(component_for(2, 300) == "p2p");
  CHECK(component_for(4, 50) == "hier");
  CHECK(component_for(3, 50).empty());
}

TEST_CASE_FIXTURE(RulesFolder, "a wider rule is overridden where it was tuned, and its comments are kept") {
  const std::string original =
      "# mine\r\nversion: 1\r\nrules:\r\n  - {collective: bcast, component: p2p}\r\n";
  write_file(path, original);
  CHECK(read_file(store(2, {0, 999}, {{{0, 99}, {"native"}}}), 1000) == original);
  CHECK(component_for(2, 99) == "native");
  CHECK(component_for(2, 100).empty());
  CHECK(component_for(2, 1000) == "p2p");
  CHECK(component_for(3, 100) == "p2p");
}

TEST_CASE_FIXTURE(RulesFolder, "a file that cannot be added to is refused") {
  for (const char* text :
       {"version: 1\nrules: [", "a shopping list\n",
        "version: 1\norigin: {processor: abacus}\nrules:\n  - {collective: bcast, component: shm}\n"}) {
    write_file(path, text);
    CHECK_THROWS_AS(Output{path}, Error);
  }
}

TEST_CASE("a report gives ranges of the most frequent form") {
  const std::string calls = reported("allreduce", 2, 8, 8, 5) + "," + reported("iallreduce", 2, 9, 64, 6) +
                            "," + reported("iallreduce", 2, 4096, 8191, 1) + "," +
                            reported("bcast", 1, 8, 8, 9) + "," + reported("bcast", 2, 0, 0, 9) + "," +
                            reported("barrier", 4, 0, 0, 1);
  const bench::Call iallreduce = {COLLTOOL_ALLREDUCE, bench::Form::nonblocking};
  const std::vector<Target> expected = {
      {iallreduce, 2, {8, 64}}, {iallreduce, 2, {4096, 8191}}, {{COLLTOOL_BARRIER}, 4}};
  CHECK(targets_in_report(report_of(calls), "r") == expected);
  CHECK(targets_in_report("\xef\xbb\xbf" + report_of(calls) + "\r\n", "r") == expected);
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
