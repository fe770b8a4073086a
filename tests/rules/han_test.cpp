#include "reading.hpp"

namespace colltool::rules::testing {
namespace {

// One bcast block at level 2 around the given message rules, which start on line 8.
std::string han_with(int count, const std::string& lines) {
  return "1\nbcast\n1\n2\n1\n1\n" + std::to_string(count) + "\n" + lines;
}

// The shape of the example in HAN's specification: numeric ids, and a second collective with no body.
constexpr const char* numeric_start =
    "2\n7\n2\n0\n1\n1\n2\n0 3\n128 1\n1\n1\n1\n1\n0 1\n3 # second\n# no more\n";

TEST_CASE("the specification's example is cut short, and valid once it is completed") {
  CHECK(diagnose(numeric_start) == "error cut-short 15:2");
  const Reading whole = read(std::string(numeric_start) + "1\n2\n1\n1\n1\n0 3\n");
  CHECK(summary(whole.findings).empty());
  CHECK(whole.file.format == Format::han);
  CHECK(look_up(whole.file, COLLTOOL_BCAST, 4, 127, Level::intra_node).component == "tuned");
  CHECK(look_up(whole.file, COLLTOOL_BCAST, 4, 128, Level::intra_node).component == "basic");
  CHECK(look_up(whole.file, COLLTOOL_ALLTOALL, 4, 0).component == "tuned");
  CHECK(diagnose(numeric_start, Target::ompi_5_0) == "error numeric-component 8:3");
}

TEST_CASE("the last entry that is not above the size wins, and the others are named") {
  const Reading unsorted = read(han_with(3, "0 han\n1024 tuned\n512 basic\n"));
  CHECK(summary(unsorted.findings) == "warning dead-rule 9:1, warning unsorted 10:1");
  CHECK(look_up(unsorted.file, COLLTOOL_BCAST, 2, 4000).component == "basic");
  CHECK(look_up(unsorted.file, COLLTOOL_BCAST, 2, 511).component == "han");
  CHECK(diagnose(han_with(2, "0 han\n0 tuned\n")) == "warning dead-rule 8:1, warning repeated 9:1");

  const Reading twice = read("2\nbcast 1 2 1 1 1 0 han\nbcast 1 0 1 1 1 0 tuned\n");
  CHECK(summary(twice.findings) == "warning repeated 3:1");
  CHECK(look_up(twice.file, COLLTOOL_BCAST, 2, 8) == Choice{});
  CHECK(diagnose("1 barrier 1 2 1 1 2\n0 han\n8 tuned") == "warning dead-rule 3:1");
}

TEST_CASE("a wrong count is blamed, not the place where reading fails") {
  CHECK(diagnose(han_with(1, "0 han\n64 tuned\n")) == "warning wrong-count 7:1, warning trailing-data 9:1");
  CHECK(diagnose(han_with(3, "0 han\n64 tuned\n")) == "error wrong-count 7:1, error cut-short 9:9");
  CHECK(diagnose(han_with(3, "0 6\n64 3\n")) == "error wrong-count 7:1, error cut-short 9:5");
  const std::string second = "reduce 1\n2 1\n1 1\n0 han\n";
  CHECK(diagnose("2\nbcast 1\n2 1\n1 2\n0 han\n" + second).starts_with("error wrong-count 4:3,"));
  CHECK(diagnose("2\nbcast 1\n2 2\n1 1\n0 han\n" + second).starts_with("error wrong-count 3:3,"));
  CHECK(diagnose("2\nbcast 2\n2 1\n1 1\n0 han\n" + second).starts_with("error wrong-count 2:7,"));
  CHECK(diagnose("1\nbcast 1\n2 1\n1 1\n0 han\n" + second) ==
        "warning wrong-count 1:1, warning trailing-data 6:1");
  CHECK(diagnose("1 bcast 1 2 1 1 1 0 han 64 tuned") ==
        "warning wrong-count 1:17, warning trailing-data 1:25");
}

TEST_CASE("the traps of Open MPI's token readers are named") {
  CHECK(diagnose(han_with(2, "0 han\n8k tuned\n")) == "warning unit-suffix 9:1, error unit-suffix 9:1");
  CHECK(diagnose("1 bcast 1 2 2 1 1 0 han\n2k 1 0 tuned") == "warning unit-suffix 2:1");
  const Reading zeros = read("1 bcast 1 2 2 1 1 0 han\n010 2 0 han\n010 tuned");
  CHECK(summary(zeros.findings) == "warning leading-zero 2:1, warning leading-zero 3:1");
  CHECK(look_up(zeros.file, COLLTOOL_BCAST, 8, 9).component == "han");
  CHECK(look_up(zeros.file, COLLTOOL_BCAST, 8, 10).component == "tuned");
  CHECK(diagnose("My rules\n" + han_with(1, "0 han")) == "warning dropped-text 1:1");
  CHECK(diagnose("1 7 1 2 2 1 1 0 han\n4294967298 1 0 han", Target::ompi_5_0) == "warning overflow 2:1");
  CHECK(diagnose(han_with(2, "0 han\n-1 tuned")) == "error bad-value 9:1");
  CHECK(diagnose(han_with(1, "0 han [64, 128]")) == "warning ignored 8:8");
}

TEST_CASE("each release has its own verdict") {
  const auto verdicts = [](const std::string& text) {
    std::string letters;
    for (Target target : {Target::colltool, Target::ompi_4_1, Target::ompi_5_0, Target::ompi_6}) {
      letters += read(text, target, Format::han).findings.valid() ? 'y' : 'n';
    }
    return letters;
  };
  CHECK(verdicts(han_with(1, "0 xhc")) == "ynny");
  CHECK(verdicts(han_with(1, "0 HAN")) == "ynnn");
  CHECK(verdicts(han_with(1, "0 han# note")) == "ynnn");
  CHECK(verdicts(han_with(1, "0 han@simple")) == "ynnn");
  CHECK(verdicts(han_with(1, "0 han @3")) == "yynn");
  CHECK(verdicts(han_with(1, "1 han")) == "yyyy");
  CHECK(verdicts(han_with(1, "2 han")) == "ynnn");
  CHECK(verdicts("1 bcast 1 inter_node 1 1 2 0 tuned 8 basic") == "ynyy");
  CHECK(verdicts("1 bcast 1 0x2 1 1 1 0 tuned") == "yynn");
  CHECK(verdicts("2 bcast 1 2 1 1 1 0 han @simple reduce 1 2 1 1 1 0 han") == "ynyy");
  CHECK(verdicts("0") == "ynnn");
  CHECK(verdicts("") == "nnnn");
  CHECK(diagnose("1 allgatherv 1 0 1 1 1 0 han @intra", Target::ompi_5_0) == "error crash 1:31");
}

TEST_CASE("rules that a release never consults or cannot obey are named") {
  const std::string levels = "1 bcast 3\n0 1 1 1 0 tuned\n1 1 1 1 0 basic\n2 1 1 1 0 han";
  const std::string unconsulted = "warning never-consulted 2:9, warning never-consulted 3:9";
  CHECK(diagnose(levels).empty());
  CHECK(diagnose(levels, Target::ompi_4_1) == unconsulted);
  CHECK(diagnose(levels, Target::ompi_5_0) == unconsulted);
  CHECK(diagnose(levels + " @simple", Target::ompi_5_0).empty());
  CHECK(diagnose(levels + " @simple", Target::ompi_4_1).starts_with(unconsulted));
  CHECK(diagnose("1 alltoall 1 2 1 1 1 0 han", Target::ompi_5_0) == "warning never-consulted 1:3");
  CHECK(diagnose("1 alltoall 1 2 1 1 1 0 han", Target::ompi_6).empty());
  CHECK(diagnose(han_with(1, "0 libnbc"), Target::ompi_5_0) == "warning cannot-serve 8:3");
}

TEST_CASE("the default target notes where a release would depart from it") {
  const auto notes = [](const std::string& text) {
    return read_rules(text, "test", {.compare_releases = true}).findings;
  };
  CHECK(summary(notes(han_with(1, "0 han"))).empty());
  CHECK(notes(han_with(1, "0 6")).sorted().at(0).message.starts_with("Open MPI 4.1, 5.0 and 6 would reject"));
  CHECK(notes(han_with(1, "0 han @simple")).sorted().at(0).message ==
        "Open MPI 4.1 would drop or misread this algorithm");
}

TEST_CASE("sizes of 4 GiB and more keep their value") {
  const Reading reading = read(han_with(2, "0 han\n4294967296 basic"));
  CHECK(look_up(reading.file, COLLTOOL_BCAST, 2, (1ULL << 32) - 1).component == "han");
  CHECK(look_up(reading.file, COLLTOOL_BCAST, 2, 1ULL << 32).component == "basic");
  CHECK(diagnose("2147483648 bcast", Target::colltool, Format::han) == "error limit 1:1");
}

}  // namespace
}  // namespace colltool::rules::testing
