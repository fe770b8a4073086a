#include "bench/machine.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/date.hpp"
#include "base/mpi_library.hpp"
#include "base/text.hpp"
#include "rules/model.hpp"
#include "selection/policy.hpp"
#include "topology/binding.hpp"

namespace colltool::bench {
namespace {

int64_t launcher_number(const char* name) {
  const char* value = std::getenv(name);
  return parse_integer(value != nullptr ? value : "").value_or(0);
}

}  // namespace

Machine describe_machine(Stage& stage) {
  constexpr int most_bindings = 8;
  utsname system{};
  uname(&system);
  Machine machine = {system.nodename,
                     fmt::format("{}, {} CPUs", rules::processor_model(), sysconf(_SC_NPROCESSORS_ONLN)),
                     fmt::format("{} {}", system.sysname, system.release),
                     selection::mpi_title(mpi_version()),
                     utc_date(),
                     stage.ranks(),
                     stage.facts().nodes,
                     stage.facts().oversubscribed,
                     stage.is_thread_multiple(),
                     stage.starts_by_clock()};
  const std::string cpus = topology::format_cpus(topology::cpus_of_thread());
  for (int rank = 0; rank < std::min(stage.ranks(), most_bindings); ++rank)
    machine.bindings.push_back(stage.first_text(rank == stage.rank() ? cpus : ""));
  for (const auto& [name, value] : process_settings().given()) {
    if (name != "progress_bar") machine.settings.push_back(fmt::format("{}={}", name, value));
  }
  return machine;
}

bool launched_across_nodes() {
  const auto has_others = [](const char* local, const char* all) {
    return launcher_number(local) > 0 && launcher_number(local) < launcher_number(all);
  };
  return has_others("MPI_LOCALNRANKS", "PMI_SIZE") ||
         has_others("OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_SIZE") ||
         launcher_number("SLURM_STEP_NUM_NODES") > 1;
}

void check_memory(Stage& stage, const Case& test) {
  const uint64_t buffer = test.largest_buffer_bytes(stage.ranks());
  const uint64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const char* excess = nullptr;
  // The algorithms need room too.
  if (3 * buffer > memory / stage.facts().most_ranks_on_a_node) excess = "more than the node has room for";
  if (buffer > buffer_limit_bytes) excess = "but they must be under 2G";
  const std::string problem = stage.first_text(
      excess == nullptr ? ""
                        : fmt::format("{} on {} ranks needs buffers of {}, {}; choose smaller sizes",
                                      test.label(), stage.ranks(), format_size(buffer), excess));
  if (!problem.empty()) throw SharedError(problem);
}

}  // namespace colltool::bench
