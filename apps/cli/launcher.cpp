#include "cli/launcher.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/StringTools.hpp>
#include <cstring>
#include <filesystem>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "cli/matching_launcher.hpp"
#include "topology/binding.hpp"

namespace colltool::cli {
namespace {

bool is_runnable(const std::string& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

// Open MPI's launcher passes on only the variables that it is told to.
void export_settings_to_other_nodes(std::vector<std::string>& words) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (name.starts_with("COLLTOOL_") || name.starts_with("_COLLTOOL_"))
      words.insert(words.end(), {"-x", name});
  }
}

}  // namespace

void LaunchOptions::declare(Command& command) {
  command.option("-n", ranks, "Start this many ranks with the matching mpiexec")
      .value_name("N")
      .between(1, 1 << 24);
  command.option("--launcher", launcher, "The launcher that -n starts").value_name("PROGRAM");
  command.option("--launcher-args", launcher_args, "More arguments for the launcher, in one word")
      .value_name("ARGS");
}

void SettingOptions::declare(Command& command) {
  command.option("--rules", rules_file, "Choose algorithms by this rules file").value_name("FILE");
  command.option("--mca", pairs, "Give a setting; see colltool(7)").value_name("NAME VALUE");
}

void SettingOptions::apply() const {
  for (const auto& [name, value] : pairs) {
    const Setting* setting = find_setting(name);
    const std::string problem = setting_problem(name, value);
    if (setting != nullptr && !problem.empty()) throw UsageError(problem);
    if (setting != nullptr) {
      for (const std::string& alias : setting->aliases) unsetenv(environment_name(alias).c_str());
    }
    setenv(environment_name(setting != nullptr ? setting->name : name).c_str(), value.c_str(), 1);
  }
  if (rules_file.empty()) return;
  const std::string file =
      std::filesystem::absolute(rules_file).string();  // The program may change its folder.
  SettingOptions{"", {{"use_dynamic_file_rules", "1"}, {"dynamic_rules_filename", file}}}.apply();
}

std::optional<std::string> launched_rank() {
  // SLURM_PROCID is no sign, since a batch script has it too.
  for (const char* name : {"PMI_RANK", "PMI_ID", "PMIX_RANK", "OMPI_COMM_WORLD_RANK", "PALS_RANKID"}) {
    if (const char* rank = std::getenv(name)) return rank;
  }
  return std::nullopt;
}

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (is_runnable(name)) return name;
    const bool exists = access(name.c_str(), F_OK) == 0;
    throw Error(
        fmt::format("cannot run '{}': {}", printable(name),
                    exists ? "it is not an executable file"
                           : "there is no such file, seen from " + std::filesystem::current_path().string()));
  }
  const char* given = std::getenv("PATH");
  const std::string path = given != nullptr ? given : "/usr/bin:/bin";
  for (const std::string& folder : split(path, ':')) {
    std::string file = (folder.empty() ? "." : folder) + "/" + name;
    if (is_runnable(file)) return file;
  }
  throw Error(
      fmt::format("cannot find the program '{}' in PATH ({}){}", printable(name), path,
                  is_runnable(name) ? fmt::format("; for the one in this folder, write ./{}", name) : ""));
}

std::vector<std::string> launcher_command(const LaunchOptions& options, const std::string& program,
                                          bool bind_to_cores) {
  std::vector<std::string> words = {
      options.launcher.empty() ? matching_launcher(program) : find_program(options.launcher), "-n",
      std::to_string(options.ranks)};
  if (is_open_mpi_launcher(words[0])) export_settings_to_other_nodes(words);
  const bool user_binds = options.launcher_args.find("bind") != std::string::npos;
  if (bind_to_cores && !user_binds && options.ranks <= std::ssize(topology::cpus_of_thread())) {
    const bool is_srun = words[0].ends_with("/srun");
    words.insert(words.end(), {is_srun ? "--cpu-bind" : "--bind-to", is_srun ? "cores" : "core"});
  }
  for (std::string& word : CLI::detail::split_up(options.launcher_args)) words.push_back(std::move(word));
  return words;
}

void execute(const std::vector<std::string>& words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  std::fflush(nullptr);
  execvp(find_program(words[0]).c_str(), argv.data());
  throw Error(fmt::format("cannot run '{}': {}", printable(words[0]), std::strerror(errno)));
}

void relaunch_if_asked(const LaunchOptions& options, bool bind_to_cores) {
  constexpr const char* marker = "_COLLTOOL_RELAUNCHED";
  if (options.ranks == 0 || std::getenv(marker) != nullptr) return;
  if (is_launched())
    throw UsageError("-n starts a launcher, but one has already started this process; leave -n out");
  setenv(marker, "1", 1);
  // Ranks write to pipes, so only this process can tell whether a person is watching.
  if (isatty(STDERR_FILENO) != 0) setenv(environment_name("progress_bar").c_str(), "1", 0);
  std::vector<std::string> words = launcher_command(options, "", bind_to_cores);
  words.push_back(std::filesystem::read_symlink("/proc/self/exe").string());
  std::ranges::move(shielded_arguments(), std::back_inserter(words));
  execute(words);
}

}  // namespace colltool::cli
