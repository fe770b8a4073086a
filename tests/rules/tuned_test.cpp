#include "reading.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::rules::testing {
namespace {

std::string tuned_algorithm(const Reading& reading, Collective collective, uint64_t ranks,
                            uint64_t block_bytes) {
  RuleFile own = reading.file;
  for (Rule& rule : own.rules) rule = with_own_sizes(rule);
  return look_up(own, collective, ranks, block_bytes).algorithm;
}

TEST_CASE("a lone block governs smaller communicators too, and scatter counts all ranks' blocks") {
  const Reading reading = read("1\n15 1\n64 2\n0 2 0 0\n8192 1 0 0\n");
  CHECK(summary(reading.findings) == "warning first-size 3:1");
  CHECK(tuned_algorithm(reading, COLLTOOL_SCATTER, 4, 2047) == "binomial");
  CHECK(tuned_algorithm(reading, COLLTOOL_SCATTER, 4, 2048) == "basic_linear");
}

TEST_CASE("a scan's count plays no part") {
  const Reading reading = read("1 14 1 1 2  0 1 0 0  96 2 0 0");
  CHECK(summary(reading.findings) == "warning size-meaning 1:22");
  CHECK(tuned_algorithm(reading, COLLTOOL_SCAN, 3, 4000) == "linear");
  CHECK(tuned_algorithm(reading, COLLTOOL_SCAN, 12, 8) == "recursive_doubling");
}

TEST_CASE("the fifth column needs the header, and the header needs a recent release") {
  const std::string body = "1 3 1 1 2\n0 0 0 0 5\n96 4 0 0 5\n";
  CHECK(diagnose(body).starts_with("warning extra-column 1:1"));
  CHECK(diagnose("1 7 1 1 2  0 0 0 0 5  96 99 0 0 5").starts_with("warning extra-column 1:1"));
  const std::string headed = "rule-file-version-2\n" + body;
  CHECK(diagnose(headed).empty());
  CHECK(diagnose("rule-file-version-3\n" + body) == "warning version 1:19");
  CHECK(parameter_of(read(headed).file.rules.at(1).choice, "reqs") == 5);
  CHECK(diagnose(headed, Target::ompi_4_1) == "error version 1:1");
  CHECK(diagnose(headed, Target::ompi_5_0) == "note portability 1:1");
  CHECK(diagnose("# title\n" + headed).empty());
  CHECK(diagnose("# title\n" + headed, Target::ompi_6) == "error version 2:1");
}

TEST_CASE("words in a classic file are dropped, and the message says what to write") {
  const Reading tagged = read("1 7 1 1 1  0@intra_node 6 0 0");
  CHECK(summary(tagged.findings) == "warning dropped-text 1:13");
  CHECK(tuned_algorithm(tagged, COLLTOOL_BCAST, 9, 0) == "binomial");

  const Reading named = read("1 bcast 1 1 1 0 99 0 0");
  CHECK(summary(named.findings) ==
        "warning dropped-text 1:3, warning empty-set 1:15, warning trailing-data 1:17");
  CHECK(named.findings.sorted()[0].remedy.ends_with("for bcast write 7"));
}

TEST_CASE("algorithms are checked against the release and their preconditions") {
  CHECK(diagnose("1 7 1 1 1\n0 99 0 0") == "warning unknown-algorithm 2:3");
  CHECK(diagnose("1 2 1 1 1\n0 7 0 0", Target::ompi_5_0) == "warning unknown-algorithm 2:3");
  CHECK(diagnose("1 2 1 1 1\n0 7 0 0", Target::ompi_6).empty());
  CHECK(diagnose("1 2 1 1 1\n0 4 0 0", Target::ompi_5_0) == "warning precondition 2:3");
  CHECK(diagnose("1 3 1 1 1\n0 5 0 0") == "warning precondition 2:3");
  CHECK(diagnose("1 3 2 1 1\n0 5 0 0\n3 1\n0 2 0 0").empty());
  CHECK(diagnose("1 7 1 1 1\n1 6 0 0") == "error first-size 2:1");
}

TEST_CASE("tuned scans forwards, and Open MPI 6 shifts the blocks") {
  const std::string blocks = "1 7 3\n1 1\n0 1 0 0\n16 1\n0 2 0 0\n64 1\n0 3 0 0\n";
  const auto by_size = [&](Target target) {
    std::string names;
    for (uint64_t ranks : {15, 16, 63, 64})
      names += tuned_algorithm(read(blocks, target), COLLTOOL_BCAST, ranks, 0) + " ";
    return names;
  };
  CHECK(by_size(Target::ompi_5_0) == "basic_linear chain chain pipeline ");
  CHECK(by_size(Target::ompi_6) == "chain pipeline pipeline pipeline ");
  const Reading unsorted = read("1 7 1 1 3\n0 1 0 0\n1024 2 0 0\n512 3 0 0\n");
  CHECK(tuned_algorithm(unsorted, COLLTOOL_BCAST, 2, 600) == "basic_linear");
  CHECK(tuned_algorithm(unsorted, COLLTOOL_BCAST, 2, 1024) == "pipeline");
}

TEST_CASE("every wrong count is found, also that of a block with no rules") {
  const std::string found = diagnose("1\n7\n3\n2\n2\n0 1 0 0\n4\n1\n8\n3\n0 2 0 0\n64 3 0 0\n");
  for (const char* place : {"wrong-count 5:1", "wrong-count 8:1", "wrong-count 10:1"}) {
    CHECK_MESSAGE(found.find(place) != std::string::npos, found);
  }
  CHECK(found.find("wrong-count 3:1") == std::string::npos);
  CHECK(diagnose("1\n6\n2\n2\n1\n4\n1\n0 1 0 0\n", Target::colltool, Format::tuned)
            .starts_with("error wrong-count 5:1"));
}

std::string json_with(const std::string& entries, const std::string& collective = "bcast") {
  return R"({"collectives": {")" + collective + "\": [\n" + entries + "]}}";
}

TEST_CASE("in JSON the first fitting entry is the only one tried") {
  const Reading reading =
      read(json_with(R"({"comm_size_max": 4, "rules": [{"msg_size_min": 64, "alg": "CHAIN",},]},
                                            {"rules": [{"msg_size_max": "inf", "alg": 6}]})"));
  CHECK(summary(reading.findings).empty());
  CHECK(tuned_algorithm(reading, COLLTOOL_BCAST, 4, 64) == "chain");
  CHECK(tuned_algorithm(reading, COLLTOOL_BCAST, 4, 63).empty());
  CHECK(tuned_algorithm(reading, COLLTOOL_BCAST, 5, 63) == "binomial");
}

TEST_CASE("the faults of JSON rules are placed") {
  const auto in_rules = [](const std::string& rules) {
    return diagnose(json_with("{\"rules\": [\n" + rules + "]}"));
  };
  CHECK(in_rules(R"({"alg": 6, "segsize": 8})") == "warning unknown-key 3:12");
  CHECK(in_rules(R"({"alg": "binomal"})") == "warning unknown-algorithm 3:9");
  CHECK(in_rules(R"({"alg": 1, "msg_size_min": 1e3})") == "error bad-value 3:28");
  CHECK(in_rules(R"({}, {"alg": 1})") == "warning missing-key 3:1, warning dead-rule 3:5");
  CHECK(in_rules("// why\n") == "error syntax 3:1");
  CHECK(diagnose(R"({"rule_file_version": 4, "collectives": {}})") == "warning version 1:23");
  CHECK(in_rules(R"({"alg": 1, "ALG": 2})") == "warning repeated-key 3:12");
  const std::string endless = json_with(R"({"comm_size_max": "inf", "rules": [{"alg": 1}]})");
  CHECK(diagnose(endless).empty());
  CHECK(diagnose(endless, Target::ompi_6) == "warning dead-rule 2:19");
  CHECK(diagnose(endless, Target::ompi_5_0) == "error wrong-format 0:0");
  CHECK(diagnose(json_with("", "reducescatter")) == "error unknown-collective 1:18");
  CHECK(diagnose(json_with(R"({"rules": [{"alg": 1}]})", "gatherv"), Target::ompi_6) == "error crash 1:18");
  CHECK(diagnose("{\"collectives\": " + std::string(100000, '[')) == "error limit 1:32");
}

TEST_CASE("an MPICH tuning file is named as such") {
  const Reading reading = read(R"({"collective=bcast": {"algorithm=MPIR_Bcast_intra_binomial": {}}})");
  CHECK(summary(reading.findings) == "error wrong-format 0:0");
  CHECK(reading.findings.sorted()[0].message.find("MPICH") != std::string::npos);
}

}  // namespace
}  // namespace colltool::rules::testing
