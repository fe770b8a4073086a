#include "edit/rules_editor.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "selection/policy.hpp"

namespace colltool::edit {
namespace {

struct RulesFolder {
  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("colltool-tune-" + std::to_string(getpid()));
  std::string path = folder / "rules.yaml";
  const registry::Registry& registry = registry::process_registry();

  RulesFolder() { std::filesystem::create_directories(folder); }
  ~RulesFolder() { std::filesystem::remove_all(folder); }

  static selection::TeamFacts team_of(int ranks) { return {.ranks = ranks, .most_ranks_on_a_node = ranks}; }

  void store(int ranks, const Range& bytes, const Spans& spans, const std::string& date = "today") const {
    RulesEditor output(path, registry);
    output.replace(COLLTOOL_BCAST, team_of(ranks), bytes, spans);
    output.save(date, "an MPI");
  }
  std::string text() const { return read_file(path, 1 << 20); }
  bool has(const std::string& part) const { return text().find(part) != std::string::npos; }
  rules::Reading stored() const { return selection::read_checked(path, registry); }

  // "" where the file leaves the decision to the defaults.
  static std::string component_in(const rules::RuleFile& file, int ranks, uint64_t bytes) {
    for (const rules::Rule& rule : file.rules) {
      if (rule.when.collective == COLLTOOL_BCAST && selection::matches_team(rule.when, team_of(ranks)) &&
          rule.bytes_for(ranks).contains(bytes))
        return rule.choice.component;
    }
    return "";
  }
  std::string component_for(int ranks, uint64_t bytes) const {
    return component_in(stored().file, ranks, bytes);
  }
};

bool is_subsequence(const std::vector<std::string>& some, const std::vector<std::string>& all) {
  auto next = some.begin();
  for (const std::string& line : all) next += next != some.end() && *next == line ? 1 : 0;
  return next == some.end();
}

}  // namespace

TEST_CASE_FIXTURE(RulesFolder, "tuning again replaces only what was tuned, and the file does not grow") {
  store(2, {}, {{{}, {"p2p"}}});
  store(4, {}, {{{0, 99}, {"hier"}}});
  const std::string before = text();
  for (int run = 0; run < 3; ++run) store(2, {100, 299}, {{{100, 199}, {"native"}}}, "tomorrow");
  CHECK(stored().file.rules.size() == 4);
  CHECK_FALSE(has("today"));
  CHECK(component_for(2, 99) == "p2p");
  CHECK(component_for(2, 100) == "native");
  CHECK(component_for(2, 200).empty());
  CHECK(component_for(2, 300) == "p2p");
  CHECK(component_for(4, 50) == "hier");
  CHECK(component_for(3, 50).empty());
  store(2, {100, 299}, {{{100, 299}, {"p2p"}}});
  CHECK(text() == before);
}

TEST_CASE_FIXTURE(RulesFolder, "a wider rule is overridden where it was tuned, and each line is kept") {
  for (const char* original : {
           "# mine\r\nversion: 1\r\nrules: # why\r\n  # wide\r\n  - {collective: all, component: p2p}\r\n",
           "\xef\xbb\xbf---\nRules:\n- collective: [bcast, reduce] # both\n  component: p2p\nversion: 1\n...",
           "version: 1\norigin:\n    # é\n    note: |\n      a\n      b\nrules:\n    -\n      collective: "
           "bcast\n"
           "      component: p2p\n    - {collective: bcast, ranks: 3, component: shm}  # never used\n",
       }) {
    CAPTURE(original);
    write_file(path, original);
    const rules::Reading before = stored();
    store(2, {0, 999}, {{{0, 99}, {"native"}}});
    CHECK(is_subsequence(split(original, '\n'), split(text(), '\n')));
    CHECK(has("native}\r\n") == (std::string_view(original).find('\r') != std::string::npos));
    CHECK(stored().findings.count(rules::Severity::warning) ==
          before.findings.count(rules::Severity::warning));
    CHECK(stored().file.origin.note == before.file.origin.note);
    CHECK(component_for(2, 99) == "native");
    CHECK(component_for(2, 100).empty());
    CHECK(component_for(2, 1000) == "p2p");
    CHECK(component_for(3, 100) == "p2p");
  }
}

TEST_CASE_FIXTURE(RulesFolder, "the origin is brought up to date however it is written") {
  for (const std::string origin : {"{}", "{note: é, date: 'it''s', tool: \"a \\\" b\", mpi: c d}",
                                   "\n  mpi:\n  tool: old  # remark\n  date: ''"}) {
    CAPTURE(origin);
    write_file(path, "version: 1\norigin: " + origin + "\nrules: []  # none yet\n");
    store(2, {}, {{{}, {"p2p"}}});
    CHECK(stored().file.origin.date == "today");
    CHECK(stored().file.origin.mpi == "an MPI");
    CHECK(has("# remark") == (origin.find('#') != std::string::npos));
    CHECK(has("# none yet"));
    CHECK(component_for(2, 8) == "p2p");
  }
}

TEST_CASE_FIXTURE(RulesFolder, "a remark on a tuned rule outlives the rule") {
  store(2, {}, {{{}, {"p2p"}}});
  write_file(path, std::string(trim(text())) + "  # seen on Monday\n");
  store(2, {100, rules::unbounded}, {});
  CHECK(has("bytes: 0..<100, component: p2p}  # seen on Monday\n"));
  store(2, {}, {});
  CHECK(has("component: p2p}  # seen on Monday\n"));
  CHECK(stored().file.rules.empty());
}

TEST_CASE_FIXTURE(RulesFolder, "any series of changes has just its own effect") {
  write_file(
      path,
      "version: 1\nrules:\n"
      "  - {collective: bcast, ranks: 2, nodes: 1, oversubscribed: no, bytes: 2..9, component: shm}\n"
      "  - {collective: bcast, ranks: 2, nodes: 1, oversubscribed: no,\n     bytes: 4..6, component: hier}\n"
      "  - {collective: bcast, total_bytes: 24..36, component: p2p}\n"
      "  - {collective: bcast, ranks: 3, oversubscribed: no, bytes: 16.., component: native}\n");
  const std::vector<std::string> components = {"", "native", "p2p"};
  std::mt19937 random(1);
  for (int change = 0; change < 25; ++change) {
    const rules::RuleFile before = stored().file;
    const int ranks = 2 + change % 2;
    const uint64_t first = random() % 20;
    const Range bytes = {first, first + random() % 6};
    const std::string& component = components[random() % components.size()];
    store(ranks, bytes, {{bytes, {component}}});
    const rules::RuleFile after = stored().file;
    for (int other_ranks : {2, 3, 4}) {
      for (uint64_t size = 0; size < 30; ++size) {
        const bool was_tuned = other_ranks == ranks && bytes.contains(size);
        REQUIRE(component_in(after, other_ranks, size) ==
                (was_tuned ? component : component_in(before, other_ranks, size)));
      }
    }
  }
}

TEST_CASE_FIXTURE(RulesFolder, "a file that cannot be added to is refused") {
  for (const char* original :
       {"version: 1\nrules: [", "a shopping list\n", "1 bcast 1 2 1 1 1 0 tuned\n",
        "version: 1\nrules:\n  - {collective: bcast, component: smh}\n",
        "version: 1\nrules: [{collective: bcast, component: shm}]\n", R"({"version": 1, "rules": []})",
        "version: 1\norigin: {processor: abacus}\nrules:\n"}) {
    CAPTURE(original);
    write_file(path, original);
    CHECK_THROWS_AS(RulesEditor(path, registry), Error);
  }
}

TEST_CASE_FIXTURE(RulesFolder, "an invalid rule is never written") {
  CHECK_THROWS_AS(store(2, {}, {{{}, {"p2p", "knomial", {{"radix", 1}}}}}), Error);
  CHECK_FALSE(std::filesystem::exists(path));
}

}  // namespace colltool::edit
