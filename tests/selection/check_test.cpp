#include "base/error.hpp"
#include "convert/convert.hpp"
#include "fixture.hpp"
#include "rules/reading.hpp"

namespace colltool::selection::testing {
namespace {

using rules::Format;
using rules::Target;
using rules::testing::look_up;
using rules::testing::summary;

TEST_CASE_FIXTURE(Fixture, "names and preconditions are checked against the plugins") {
  const auto check = [&](const std::string& fields) {
    const std::string path = write("rules", "version: 1\nrules:\n- {component: " + fields + "}");
    const std::string found = summary(read_checked(path, registry).findings);
    return found.substr(0, found.rfind(' '));
  };
  CHECK(check("acme, collective: allreduce, parameters: {radix: 8}").empty());
  CHECK(check("acne, collective: allreduce") == "error unknown-component");
  CHECK(check("acme, collective: allreduce, algorithm: trie") == "error unknown-algorithm");
  CHECK(check("native, collective: allreduce, algorithm: ring") == "error unknown-algorithm");
  CHECK(check("acme, collective: allreduce, algorithm: tiny, parameters: {radix: 2}") ==
        "error unknown-parameter");
  CHECK(check("acme, collective: allreduce, algorithm: tree, parameters: {radix: 9}") == "error bad-value");
  CHECK(check("tuned, collective: bcast, algorithm: pipeline").empty());
  CHECK(check("tuned, collective: bcast, algorithm: pipeline, parameters: {segment: 4K}") ==
        "error unknown-parameter");
  CHECK(check("acme, collective: scan") == "warning cannot-serve");
  CHECK(check("acme, collective: bcast, level: inter_node") == "warning cannot-serve");
  CHECK(check("hier, collective: bcast, level: intra_node") == "warning cannot-serve");
  CHECK(check("p2p, collective: alltoallw, level: intra_node") == "warning never-consulted");
  CHECK(check("acme, collective: bcast") == "note precondition");
  CHECK(check("acme, collective: bcast, nodes: 1").empty());
  CHECK(check("acme, collective: allreduce, algorithm: tiny, bytes: ..64").empty());
  CHECK(check("acme, collective: allreduce, algorithm: tiny, bytes: ..65") == "warning precondition");
  CHECK(check("acme, collective: allreduce, algorithm: cube, ranks: 8") == "note precondition");
  CHECK(check("acme, collective: allreduce, algorithm: cube, ranks: 8..9").ends_with("warning precondition"));
}

TEST_CASE_FIXTURE(Fixture, "a tuned scan's rule may be for sizes that no communicator has") {
  use_file("1 14 1 1 2\n0 1 0 0\n4 2 0 0\n");
  CHECK(chain(COLLTOOL_SCAN, one_node, 8)[0].line == 3);
}

struct ConversionFixture : Fixture {
  // The result as its target reads it.
  rules::RuleFile converted(const std::string& text, Format to, Target target = Target::colltool) {
    const rules::Reading original = read_checked(write("original", text), registry);
    REQUIRE(original.findings.valid());
    const convert::Conversion result = convert::to_format(original.file, to, target, registry);
    losses = summary(result.losses);
    rules::Reading copy = read_checked(write("copy", result.text), registry, {.target = target});
    REQUIRE_MESSAGE(copy.findings.valid(), result.text);
    output = result.text;
    return std::move(copy.file);
  }

  std::string losses;
  std::string output;
};

TEST_CASE_FIXTURE(ConversionFixture, "a conversion to YAML selects what its original does") {
  for (const char* text : {"1 bcast 1 2 2 1 2 0 libnbc 64 han @intra 4 3 0 sm 9 adapt 512 default",
                           "2 3 2 1 2 0 3 0 0 1000 2 0 0 5 1 0 1 0 0 14 1 1 2 0 1 0 0 32 2 0 0"}) {
    converted(text, Format::yaml);
    const std::string yaml = output;
    const auto selections = [&](const std::string& file) {
      use_file(file);
      const auto rules_in_effect = policy();
      std::vector<std::tuple<uint64_t, const registry::Algorithm*, std::vector<int64_t>>> firsts;
      for (Collective collective : {COLLTOOL_BCAST, COLLTOOL_ALLTOALL, COLLTOOL_SCAN}) {
        for (int ranks = 1; ranks < 7; ++ranks) {
          for (const SizeRange& range : select(*rules_in_effect, registry, {.ranks = ranks}, collective)) {
            firsts.emplace_back(range.min_bytes, range.chain[0].algorithm, range.chain[0].parameters);
          }
        }
      }
      return firsts;
    };
    CHECK(selections(text) == selections(yaml));
  }
}

TEST_CASE_FIXTURE(ConversionFixture, "a conversion honours its target and reports each loss") {
  const std::string yaml =
      "version: 1\nrules:\n"
      "- {collective: bcast, bytes: ..1K, component: hier, algorithm: simple}\n"
      "- {collective: bcast, nodes: 2.., component: native}\n"
      "- {collective: bcast, component: p2p, algorithm: linear}\n"
      "- {collective: alltoall, ranks: 8, bytes: 100.., component: p2p, algorithm: linear}\n";
  CHECK(look_up(converted(yaml, Format::han, Target::ompi_5_0), COLLTOOL_BCAST, 4, 1024) ==
        rules::Choice{"han", "simple"});
  CHECK(losses == "warning lost 4:3, warning lost 6:3");
  CHECK(look_up(converted(yaml, Format::han, Target::ompi_4_1), COLLTOOL_BCAST, 4, 1025) ==
        rules::Choice{"basic"});
  CHECK(losses == "warning lost 3:3, warning lost 4:3, warning lost 6:3");
  converted(yaml, Format::han, Target::ompi_6);
  CHECK(losses == "warning lost 4:3, warning lost 6:3");

  for (Format format : {Format::tuned, Format::tuned_json}) {
    const rules::RuleFile tuned = converted(yaml, format, Target::ompi_6);
    CHECK(losses == "warning lost 3:3, warning lost 4:3");
    CHECK(look_up(tuned, COLLTOOL_BCAST, 4, 1024) == rules::Choice{});
    CHECK(look_up(tuned, COLLTOOL_BCAST, 4, 1025).algorithm == "basic_linear");
    CHECK(look_up(tuned, COLLTOOL_ALLTOALL, 8, 799) == rules::Choice{});
    CHECK(look_up(tuned, COLLTOOL_ALLTOALL, 8, 800).algorithm == "linear");
    CHECK(look_up(tuned, COLLTOOL_ALLTOALL, 9, 800) == rules::Choice{});
  }
}

TEST_CASE_FIXTURE(ConversionFixture,
                  "a conversion warns of what its target would not obey as colltool does") {
  const auto yaml = [](const std::string& fields) {
    return "version: 1\nrules:\n- {component: " + fields + "}";
  };
  converted(yaml("p2p, algorithm: ring, collective: allreduce"), Format::tuned, Target::ompi_5_0);
  CHECK(losses.ends_with("warning precondition 3:15"));
  converted(yaml("p2p, collective: bcast, level: inter_node"), Format::han, Target::ompi_4_1);
  CHECK(losses == "warning never-consulted 3:3");
  converted(yaml("p2p, algorithm: ring, collective: allgatherv, bytes: 8.."), Format::tuned);
  CHECK(losses.starts_with("warning lost 3:3"));
  converted(yaml("p2p, collective: all, bytes: 8.."), Format::yaml);
  CHECK(losses.empty());
}

TEST_CASE_FIXTURE(ConversionFixture, "a conversion with no meaning is refused") {
  CHECK_THROWS_AS(converted("1 bcast 1 2 1 1 1 0 han", Format::tuned), Error);
  CHECK_THROWS_AS(converted("1 7 1 1 1\n0 6 0 0", Format::han), Error);
  CHECK_THROWS_AS(converted("version: 1\nrules:\n", Format::tuned), Error);
  CHECK_THROWS_AS(converted("1 7 1 1 1\n0 6 0 0", Format::tuned_json, Target::ompi_5_0), Error);
  CHECK_THROWS_AS(converted("version: 1\nrules: [{collective: bcast, component: acme}]", Format::tuned),
                  Error);
}

}  // namespace
}  // namespace colltool::selection::testing
