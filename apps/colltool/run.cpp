#include <filesystem>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/job_name.hpp"
#include "cli/launcher.hpp"
#include "cli/preload.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

struct RunOptions {
  LaunchOptions launch;
  SettingOptions settings;
  std::optional<std::string> report, learn;
  bool reproducible = false;
  bool check = false;
  bool verify = false;
  int timeout_seconds = 0;
  std::vector<std::string> program;
};

// Ranks may change their folder. Only the name as given is a pattern.
std::string absolute_pattern(const std::string& pattern) {
  std::string folder;
  for (const char c : std::filesystem::current_path().string()) folder.append(c == '%' ? 2 : 1, c);
  return std::filesystem::path(folder) / pattern;
}

void export_settings(RunOptions& options) {
  auto& pairs = options.settings.pairs;
  if (options.learn && options.learn->empty()) {
    pairs.emplace_back("learn", "1");
  } else if (options.learn) {
    if (!is_launched()) check_writable(*options.learn);
    pairs.emplace_back("learn_file", std::filesystem::absolute(*options.learn).string());
  }
  if (options.reproducible) pairs.emplace_back("reproducible", "1");
  if (options.report && options.report->empty()) {
    pairs.emplace_back("report", "1");
  } else if (options.report) {
    if (!is_launched())
      check_writable(expand_file_name(*options.report));  // A rank on another node may not see the folder.
    pairs.emplace_back("report_file", absolute_pattern(*options.report));
  }
  if (options.check) pairs.emplace_back("check", "1");
  if (options.verify) pairs.emplace_back("verify", "1");
  if (options.timeout_seconds != 0) pairs.emplace_back("timeout", std::to_string(options.timeout_seconds));
  options.settings.apply();
}

int run_program(RunOptions& options) {
  if (options.program.empty()) throw UsageError("give a program to run, as in: colltool run -n 2 -- ./app");
  const std::string program = find_program(options.program[0]);
  export_settings(options);
  if (options.launch.ranks == 0) {
    enable_preload();
    execute(options.program);
  }
  // Each rank preloads for itself, so that the launcher and its daemons stay as they are.
  preload_file();
  std::vector<std::string> words = launcher_command(options.launch, program, /*bind_to_cores=*/false);
  words.insert(words.end(), {std::filesystem::read_symlink("/proc/self/exe").string(), "run", "--"});
  words.insert(words.end(), options.program.begin(), options.program.end());
  execute(words);
}

const Subcommand run_command(
    "run", "Run an MPI program with its collectives served by colltool", [](Command& command) {
      auto options = std::make_shared<RunOptions>();
      options->launch.declare(command);
      options->settings.declare(command);
      command.flag_with_value("--report", options->report,
                              "At exit, say where the time in collectives went; --report=FILE writes JSON "
                              "(%j: job id, %p: process id)");
      command.flag_with_value("--learn", options->learn,
                              "Try other algorithms on the first calls, and keep the fastest; --learn=FILE "
                              "keeps them for later runs");
      command.flag("--reproducible", options->reproducible,
                   "Make floating-point sums exact, so that no algorithm or placement changes them");
      command.flag("--check", options->check, "Name the ranks whose arguments disagree, instead of hanging");
      command.flag("--verify", options->verify,
                   "Compare each blocking collective's result with the host MPI's");
      command
          .option("--timeout", options->timeout_seconds,
                  "End the job, naming the missing ranks, when a collective waits this long")
          .value_name("SECONDS")
          .between(1, 1e9);
      command.program(options->program);
      command.examples({"colltool run -n 2 --report -- ./app",
                        "colltool run -n 8 --learn=app.yaml --report=run-%j.json -- ./app",
                        "mpiexec -n 64 colltool run --rules tuned.yaml -- ./app input.dat"});
      command.action([options] { return run_program(*options); });
    });

}  // namespace
}  // namespace colltool::cli
