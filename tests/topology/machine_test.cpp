#include "topology/machine.hpp"

#include <doctest/doctest.h>
#include <hwloc.h>

#include <array>
#include <colltool/plugin/split.hpp>
#include <thread>

#include "base/error.hpp"
#include "preview/job.hpp"
#include "topology/binding.hpp"
#include "topology/bitmap.hpp"
#include "topology/progress_cpus.hpp"

namespace colltool::topology {
namespace {

// A job on the first two of three packages, or on all if no cpuset confines it.
struct ProgressFixture {
  Machine machine = Machine::described_by("pack:3 core:4 pu:2");
  Cpus of_launcher = parse_cpus("0-23");

  void confine() const {
    REQUIRE(hwloc_topology_allow(machine.get(), to_bitmap(parse_cpus("0-15")).get(), nullptr,
                                 HWLOC_ALLOW_FLAG_CUSTOM) == 0);
  }
  std::string found(const char* policy, const char* own, const char* taken, int local_rank = 0) const {
    const auto cpus =
        free_cpus_near(machine, policy, {parse_cpus(own), parse_cpus(taken), of_launcher}, local_rank);
    return cpus ? format_cpus(*cpus) : "none";
  }
};

TEST_CASE_FIXTURE(ProgressFixture, "the progress thread takes free CPUs near its rank") {
  confine();
  CHECK_EQ(found("auto", "0-1", "0-3,8-9"), "4-5");
  CHECK_EQ(found("auto", "2-3", "0-3,8-9"), "6-7");
  CHECK_EQ(found("auto", "8-9", "0-3,8-9"), "10-11");
  // Ranks on the two threads of a core, and ranks with the same binding, get different cores.
  CHECK_EQ(found("auto", "0", "0-1"), "2-3");
  CHECK_EQ(found("auto", "1", "0-1", 1), "4-5");
  CHECK_EQ(found("auto", "0-7", "0-7"), "8-9");
  CHECK_EQ(found("auto", "0-7", "0-7", 1), "10-11");

  const char* every_core = "0,2,4,6,8,10,12,14";
  CHECK_EQ(found("auto", "4", every_core), "5");
  CHECK_EQ(found("spare_core", "4", every_core), "none");
  CHECK_EQ(found("sibling", "4", "4"), "5");
  CHECK_EQ(found("auto", "0-15", "0-15"), "none");
}

TEST_CASE_FIXTURE(ProgressFixture, "the progress thread takes no CPU that may be another job's") {
  CHECK_EQ(found("auto", "0", "0"), "none");
  CHECK_EQ(found("spare_core", "0", "0"), "2-3");
  confine();
  of_launcher = {0};
  for (const char* policy : {"auto", "spare_core", "sibling"}) CHECK_EQ(found(policy, "0", "0"), "none");
  of_launcher = {0, 1, 9, 20};
  CHECK_EQ(found("auto", "0", "0"), "9");
  CHECK_EQ(found("auto", "0", "0,8"), "1");
}

TEST_CASE("the progress thread is bound as the policy says") {
  const Cpus all = cpus_of_thread();
  REQUIRE_FALSE(all.empty());
  const auto bound = [](const char* policy, const Cpus& own) {
    Cpus cpus;
    std::thread([&] {
      bind_progress_thread(policy, own, own, 0);
      cpus = cpus_of_thread();
    }).join();
    return cpus;
  };
  CHECK(bound("same", {all.back()}) == Cpus{all.back()});
  CHECK(bound("none", {all.back()}) == all);
  CHECK(bound("same", {max_cpu_number}) == all);
  CHECK(cpus_of_thread() == all);
}

TEST_CASE("CPU lists reach beyond 1,024") {
  CHECK_EQ(format_cpus(parse_cpus("65535, 1023-1025,010,7,8")), "7-8,10,1023-1025,65535");
  CHECK_EQ(format_cpus({}), "");
  for (const char* bad : {"", "4-", "-4", "3-1", "65536", "0x1"}) CHECK_THROWS_AS(parse_cpus(bad), Error);
}

void place_by_parity(const plugin::SplitQuery& query, plugin::SplitReply reply) {
  const int cpu = hwloc_bitmap_first(query.binding);
  if (cpu == 3) throw std::runtime_error("CPU 3 is unlucky");
  if (cpu != 4) reply.group(cpu % 2, "parity");
}

TEST_CASE("a strategy from outside gets a checked topology, and its failures become reasons") {
  std::array<colltool_split_strategy, 1> offered = {{{
      .size = sizeof(colltool_split_strategy),
      .name = "parity",
      .hwloc_api_version = HWLOC_API_VERSION,
      .accepts = [](const char*) -> uint32_t { return COLLTOOL_SPLIT_USES_MACHINE; },
      .place = plugin::split_callback<place_by_parity>,
  }}};
  const Machine machine = Machine::described_by("core:5 pu:1");
  const preview::Job job = preview::lay_out(machine, {.nodes = {"a"}});
  const auto hint = Strategies(offered).find("parity");
  const Split split = preview::split_job(job, hint, machine, {});
  CHECK(split.group_of_ranks() == std::vector{0, 1, 0, -1, -1});
  REQUIRE_EQ(split.null.size(), 2);
  CHECK_EQ(split.null[0].refusal.reason, "CPU 3 is unlucky");
  CHECK_EQ(split.null[1].refusal.reason, "the split strategy 'parity' gave no group");

  const Cpus elsewhere = {99};
  CHECK_EQ(hint->place({&machine, &elsewhere}).refusal.reason, "the machine has none of the bound CPUs");
  offered[0].hwloc_api_version += 1 << 16;
  CHECK_THROWS_AS(preview::split_job(job, hint, machine, {}), Error);
}

}  // namespace
}  // namespace colltool::topology
