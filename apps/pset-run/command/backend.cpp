#include "pset-run/command/backend.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"
#include "cli/matching_launcher.hpp"

namespace colltool::pset_run {
namespace {

namespace fs = std::filesystem;

std::string colltool_program() { return install_prefix() + "/bin/colltool"; }

fs::path real_path(const std::string& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

// That which the program links, or else that beside its launcher, or else "" for this build's.
std::string mpi_library_of(const std::string& program, const std::string& launcher) {
  if (std::string linked = cli::linked_mpi_library(program); !linked.empty()) return linked;
  return cli::mpi_library_beside(launcher);
}

// The user's own values stand.
Environment unless_given(Environment environment) {
  std::erase_if(environment, [](const auto& entry) { return std::getenv(entry.first.c_str()) != nullptr; });
  return environment;
}

// Open MPI counts sleeping spares against its slots, and binds as if the first ranks were all.
Environment common_environment() {
  return unless_given({{"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                       {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                       {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
                       {"PRTE_MCA_hwloc_default_binding_policy", "none"}});
}

// Lets a removed process leave MPI_Finalize before the others enter it.
Environment spawn_environment(bool over_ofi) {
  Environment environment = {{"MPIR_CVAR_NO_COLLECTIVE_FINALIZE", "1"}, {"OMPI_MCA_async_mpi_finalize", "1"}};
  if (over_ofi) environment["MPIR_CVAR_CH4_NETMOD"] = "ofi";
  environment.merge(common_environment());
  return unless_given(environment);
}

// A sum, since their order does not matter.
uint64_t digest_of_mpi_variables() {
  uint64_t digest = 0;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    for (const char* prefix : {"MPIR_CVAR_", "OMPI_MCA_", "PRTE_MCA_", "I_MPI_", "UCX_", "FI_"})
      digest += std::string_view(*entry).starts_with(prefix) ? hash_combine(0, *entry) : 0;
  }
  return digest;
}

// Empty if the user has no cache folder. A new launcher, library or MPI setting gives a new name.
fs::path cache_file(const std::vector<std::string>& files, uint64_t key) {
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  if ((cache == nullptr || *cache != '/') && home == nullptr) return {};
  for (const std::string& file : files) {
    std::error_code ignored;
    key = hash_combine(hash_combine(key, real_path(file).string()),
                       fs::last_write_time(file, ignored).time_since_epoch().count());
  }
  const fs::path folder = cache != nullptr && *cache == '/' ? fs::path(cache) : fs::path(home) / ".cache";
  return folder / "colltool" / fmt::format("spawn-trial-v1-{:016x}", key);
}

void remember(const fs::path& file, std::string_view verdict) {
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  try {
    write_file(file, fmt::format("{}\n", verdict));
  } catch (const Error&) {  // Then the next run tries again.
  }
}

std::string trial_verdict(const cli::LaunchOptions& launch, const std::string& program, bool over_ofi) {
  const std::string launcher = launcher_words(launch, 1, program, {})[0];
  const std::string library = mpi_library_of(program, launcher);
  const uint64_t setup = hash_combine(digest_of_mpi_variables() + (over_ofi ? 1 : 0), launch.launcher_args);
  const fs::path cache = cache_file({launcher, library.empty() ? colltool_program() : library}, setup);
  std::string verdict;
  std::getline(std::ifstream(cache), verdict);
  if (verdict == trial_passed || verdict == trial_failed) return verdict;

  cli::ChildSpec trial{.environment = spawn_environment(over_ofi)};
  trial.environment[trial_variable] = library;
  trial.words = launcher_words(launch, 1, program, trial.environment);
  trial.words.insert(trial.words.end(), {colltool_program(), "pset-run"});
  const std::optional<std::string> output = cli::output_of(trial, std::chrono::seconds(30));
  if (!output) return "the trial spawn took too long";
  // Only a rank's own word is kept: any other failure may lie in this run's options.
  for (std::string_view known : {trial_passed, trial_failed}) {
    if (output->find(known) == std::string::npos) continue;
    if (!cache.empty()) remember(cache, known);
    return std::string(known);
  }
  return "the trial spawn did not finish";
}

}  // namespace

std::vector<std::string> launcher_words(cli::LaunchOptions launch, int ranks, const std::string& program,
                                        const Environment& environment) {
  launch.ranks = ranks;
  std::vector<std::string> words = cli::launcher_command(launch, program, false);
  if (cli::is_open_mpi_launcher(words[0])) {
    for (const auto& [name, value] : environment) words.insert(words.end(), {"-x", name});
  }
  return words;
}

std::vector<std::string> preloaded(const std::vector<std::string>& command) {
  std::vector<std::string> words = {colltool_program(), "run", "--"};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

std::vector<std::string> spawned(const std::vector<std::string>& command) {
  std::vector<std::string> words = preloaded(command);
  words.insert(words.begin() + 2, {"--mca", "pset_spawned", "1"});
  return words;
}

std::vector<std::string> host_arguments(const std::string& launcher, const scheduler::Hosts& hosts) {
  const std::string name = fs::path(launcher).filename();
  const bool is_open_mpi = cli::is_open_mpi_launcher(launcher);
  if (hosts.empty() || !(is_open_mpi || name.starts_with("mpiexec") || name.starts_with("mpirun"))) return {};
  std::vector<std::string> entries;
  entries.reserve(hosts.size());
  for (const scheduler::Host& host : hosts) entries.push_back(fmt::format("{}:{}", host.name, host.slots));
  return {is_open_mpi ? "--host" : "-hosts", join(entries, ",")};
}

BackendChoice choose_backend(const std::string& wanted, const cli::LaunchOptions& launch,
                             const std::string& program, bool spans_nodes) {
  if (wanted == "pool") return {Backend::pool, "as asked", common_environment()};
  // Across nodes, MPICH's ucx aborts when a process leaves early, and its ofi does not.
  const std::string verdict = trial_verdict(launch, program, spans_nodes);
  if (verdict == trial_passed) return {Backend::spawn, verdict, spawn_environment(spans_nodes)};
  if (wanted == "spawn") return {Backend::spawn, "as asked, although " + verdict, spawn_environment(false)};
  return {Backend::pool, verdict, common_environment()};
}

}  // namespace colltool::pset_run
