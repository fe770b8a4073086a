#include "preview/launch_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "page/shell.hpp"
#include "topology/bitmap.hpp"

namespace colltool::preview {
namespace {

using Words = std::vector<std::string>;

template <typename Describe>
Words for_each_rank(const Proposal& proposal, Describe describe) {
  Words words(proposal.ranks.size());
  std::ranges::transform(proposal.ranks, words.begin(), describe);
  return words;
}

std::string hexadecimal_mask(const topology::Cpus& cpus) {
  const topology::Bitmap bitmap = topology::to_bitmap(cpus);
  std::string text(hwloc_bitmap_taskset_snprintf(nullptr, 0, bitmap.get()), '\0');
  hwloc_bitmap_taskset_snprintf(text.data(), text.size() + 1, bitmap.get());
  return text;
}

// No launcher has an option for a variable that differs from rank to rank, so a shell picks the value by the
// rank's number on its node. It can also bind the rank.
void add_wrapper(Words& words, const Proposal& proposal, const char* local_rank, bool binds) {
  std::map<std::string, Words> values;
  for (size_t rank = 0; rank < proposal.ranks.size(); ++rank) {
    for (const auto& [name, value] : proposal.ranks[rank].variables())
      values.try_emplace(name, proposal.ranks.size()).first->second[rank] = value;
  }
  words.insert(words.end(), {"env", fmt::format("OMP_NUM_THREADS={}", proposal.threads)});
  const auto picked = [](const Words& list) { return fmt::format("\"$(pick {})\"", page::shell_line(list)); };
  std::string script;
  for (const auto& [name, list] : values) {
    if (std::ranges::count(list, list[0]) == std::ssize(list)) {
      words.push_back(name + "=" + list[0]);
    } else {
      script += fmt::format("export {}={}; ", name, picked(list));
    }
  }
  if (script.empty() && !binds) return;
  const Words cpus =
      for_each_rank(proposal, [](const auto& rank) { return topology::format_cpus(rank.cpus); });
  words.insert(words.end(), {"sh", "-c",
                             fmt::format("pick() {{ shift ${}; printf %s \"$1\"; }}; {}exec {}\"$@\"",
                                         local_rank, script, binds ? "taskset -c " + picked(cpus) + " " : ""),
                             "sh"});
}

// Open MPI gives each instance of a level equally many ranks, on its first cores. "" if that is not the
// proposal.
std::string open_mpi_pattern(const topology::Machine& machine, const Proposal& proposal) {
  const std::vector<topology::Cpus> cores = *machine.instances("core");
  if (proposal.shares_cores || machine.allowed_cpus() != machine.cpus()) return "";
  // At other levels 4.1 must be told the number of ranks on all nodes.
  for (const auto& [level, its_name] : {std::pair{"machine", "node"}, {"package", "socket"}}) {
    const std::vector<topology::Cpus> domains = *machine.instances(level);
    if (domains.empty()) continue;
    const size_t each = proposal.ranks.size() / domains.size(), threads = proposal.threads;
    std::vector<topology::Cpus> given;
    bool fits = true;
    for (const topology::Cpus& domain : domains) {
      size_t taken = 0;
      for (const topology::Cpus& core : cores) {
        if (taken == each * threads || !topology::overlap(core, domain)) continue;
        if (taken++ % threads == 0) given.emplace_back();
        given.back() = topology::united(given.back(), core);
      }
      fits &= taken == each * threads;
    }
    if (fits && std::ranges::equal(given, proposal.ranks, {}, {}, &Proposal::Rank::cpus))
      return fmt::format("ppr:{}:{}:PE={}", each, its_name, threads);
  }
  return "";
}

}  // namespace

std::vector<LaunchOptions> launch_options(const topology::Machine& machine, const Proposal& proposal) {
  const std::string count = std::to_string(proposal.ranks.size());
  const Words masks = for_each_rank(proposal, [](const auto& rank) { return hexadecimal_mask(rank.cpus); });
  Words slurm = {"--ntasks-per-node=" + count, "--cpu-bind=mask_cpu:" + join(masks, ",")};
  add_wrapper(slurm, proposal, "SLURM_LOCALID", false);

  const Words sums =
      for_each_rank(proposal, [](const auto& rank) { return fmt::format("{}", fmt::join(rank.cpus, "+")); });
  Words mpich = {"-ppn", count, "-bind-to", "user:" + join(sums, ",")};
  add_wrapper(mpich, proposal, "MPI_LOCALRANKID", false);

  // Its rank files need the hosts' names, and its lists of CPUs differ between releases.
  const std::string pattern = open_mpi_pattern(machine, proposal);
  Words open_mpi = pattern.empty() ? Words{"--map-by", "ppr:" + count + ":node", "--bind-to", "none"}
                                   : Words{"--map-by", pattern, "--rank-by", "slot", "--bind-to", "core"};
  if (proposal.shares_cores) open_mpi.emplace_back("--oversubscribe");
  add_wrapper(open_mpi, proposal, "OMPI_COMM_WORLD_LOCAL_RANK", pattern.empty());

  return {{"srun", "Slurm, within sbatch --exclusive or salloc --exclusive", "srun", slurm},
          {"mpich", "MPICH", "mpiexec", mpich},
          {"openmpi", "Open MPI", "mpiexec", open_mpi}};
}

}  // namespace colltool::preview
