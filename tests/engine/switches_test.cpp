// How a job learns which leaf switch each node is under.
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "engine/thread_job.hpp"
#include "engine/trial.hpp"

using namespace colltool;
using namespace colltool::testing;

namespace {

// Five nodes, n0 to n4, and Slurm's folder with a file that lacks the last.
struct SwitchedJob {
  SwitchedJob() {
    std::filesystem::create_directory(folder);
    std::ofstream(file)
        << "SwitchName=a Nodes=n[0,2]\nSwitchName=b Nodes=n[1,3]\nSwitchName=top Switches=a,b\n";
    setenv("SLURM_CONF", "/nowhere/slurm.conf", 1);
    unsetenv("SLURM_TOPOLOGY_ADDR");
    unsetenv("SLURM_TOPOLOGY_ADDR_PATTERN");
  }
  ~SwitchedJob() {
    std::filesystem::remove_all(folder);
    unsetenv("SLURM_CONF");
    unsetenv("SLURM_TOPOLOGY_ADDR");
  }

  // Every rank must see these switches. `file_of` gives a rank's setting network_file.
  static void expect(const std::vector<int>& switches, const std::function<std::string(int)>& file_of = {}) {
    ThreadJob job({0, 1, 0, 2, 3, 4, 3});
    job.set_up(
        [&](int rank, team::Context& context) {
          const colltool_shape shape = context.layout().shape(rank, COLLTOOL_IGNORES_GROUP_OF);
          for (int other = 0; other < context.ranks(); ++other) {
            CHECK(shape.switches->group_of(shape.switches, other) == switches[other]);
            CHECK(context.layout().node_of(other) == job.node_of[other]);
          }
          ThreadTeam team(context, job.table_of(1), 1);
          const rules::Choice choice{"hier", "simple", {{"switches", 1}}};
          team.force(COLLTOOL_ALLREDUCE, &choice);
          Trial trial({COLLTOOL_ALLREDUCE, 5, 0, false, true, 1}, rank, context.ranks());
          CHECK(team.run(trial.operands)->component->name == std::string("hier"));
          CHECK(trial.is_right());
        },
        [&](int rank, Settings& settings) {
          settings.set("node_name", fmt::format("n{}.example.org", job.node_of[rank]));
          if (file_of) settings.set("network_file", file_of(rank));
        });
  }

  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / fmt::format("switches-{}", getpid());
  const std::string file = folder / "topology.conf";
  const std::vector<int> as_listed = {0, 1, 0, 0, 1, 2, 1}, unknown = std::vector<int>(7);
};

}  // namespace

TEST_CASE_FIXTURE(SwitchedJob,
                  "all ranks see the switches that each node's first rank finds in a named file") {
  expect(as_listed, [&](int) { return file; });
  expect(as_listed, [&](int rank) { return rank == 2 || rank == 6 ? "/nowhere" : file; });
  expect({0, 1, 0, 0, 2, 1, 2}, [&](int rank) { return rank == 1 ? "/nowhere" : file; });
}

TEST_CASE_FIXTURE(SwitchedJob,
                  "Slurm's address counts for the node that it names, and its file for the others") {
  expect(unknown);
  setenv("SLURM_TOPOLOGY_ADDR", "top.c.n0", 1);
  expect(unknown);
  setenv("SLURM_CONF", (folder / "slurm.conf").c_str(), 1);
  expect({0, 1, 0, 2, 1, 0, 1});
  unsetenv("SLURM_TOPOLOGY_ADDR");
  expect(as_listed);
  std::ofstream(file) << "no topology\n";
  expect(unknown);
}
