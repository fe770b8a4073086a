#include "topology/machine.hpp"

#include <doctest/doctest.h>
#include <hwloc.h>

#include <array>
#include <colltool/plugin/split.hpp>

#include "base/error.hpp"
#include "preview/job.hpp"
#include "topology/progress_cpus.hpp"

namespace colltool::topology {
namespace {

TEST_CASE("the progress thread takes free CPUs near its rank") {
  const Machine machine = Machine::described_by("pack:2 core:4 pu:2");
  const auto found = [&](const char* policy, const char* own, const char* taken, int local_rank = 0) {
    const auto cpus = free_cpus_near(machine, policy, parse_cpus(own), parse_cpus(taken), local_rank);
    return cpus ? format_cpus(*cpus) : "none";
  };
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
  CHECK(progress_cpus("same", {3}, {3}, 0) == Cpus{3});
  CHECK_FALSE(progress_cpus("none", {3}, {3}, 0));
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
