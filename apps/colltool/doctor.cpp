#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/child.hpp"
#include "cli/launcher.hpp"
#include "cli/matching_launcher.hpp"
#include "doctor_findings.hpp"
#include "launcher_mpi.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

// In the ranks that this command starts: the MPI library to load, or "" for the default.
constexpr const char* library_variable = "_COLLTOOL_DOCTOR_MPI";
constexpr std::string_view findings_mark = "colltool-doctor-findings: ";

int ranks_by_launcher() {
  for (const char* name : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* size = std::getenv(name)) return static_cast<int>(parse_integer(size).value_or(0));
  }
  return 0;
}

// Ranks that their MPI does not connect are each a rank 0, and only the launcher's first speaks.
bool is_first_process() { return launched_rank().value_or("0") == "0"; }

Findings examine_as_rank(const std::string& library, const std::string& launcher, int expected_ranks) {
  use_mpi(library);
  const std::optional<ranks::Examination> job = ranks::examine_job();
  return job && is_first_process() ? job_findings(*job, launcher, expected_ranks) : Findings{};
}

std::string first_words_of(const std::string& output) {
  for (const std::string& line : split(output, '\n')) {
    if (line.find_first_not_of("-=* \t") != std::string::npos) return std::string(trim(line));
  }
  return "it said nothing";
}

struct Doctor {
  LaunchOptions launch;
  SettingOptions settings;
  std::vector<std::string> command;
  int patience_seconds = 60;
  bool json = false;

  void declare(Command& tool);
  Findings examine_by_launching(const std::string& launcher, const std::string& library);
  Findings examine();
  int run();
};

void Doctor::declare(Command& tool) {
  launch.declare(tool);
  settings.declare(tool);
  tool.option("--timeout", patience_seconds, "Give up on a launch that takes this long (default: 60)")
      .value_name("SECONDS")
      .between(1, 1e6);
  tool.flag("--json", json, "Print JSON");
  tool.program(command);
  tool.examples({"colltool doctor -n 4 -- ./app", "srun -n 256 colltool doctor -- python solver.py"});
}

Findings Doctor::examine_by_launching(const std::string& launcher, const std::string& library) {
  setenv(library_variable, library.c_str(), 1);
  launch.launcher = launcher;
  ChildSpec job{.words = launcher_command(launch, "", /*bind_to_cores=*/false)};
  job.words.insert(job.words.end(), {std::filesystem::read_symlink("/proc/self/exe").string(), "doctor", "-n",
                                     std::to_string(launch.ranks), "--launcher", launcher});
  const char* remedy = "make the launcher work for a plain MPI program, or name another with --launcher";
  const std::optional<std::string> output = output_of(job, std::chrono::seconds(patience_seconds));
  if (!output)
    return {{"launcher", Finding::Status::error,
             fmt::format("{} did not finish in {} s", launcher, patience_seconds), remedy}};
  if (const size_t mark = output->find(findings_mark); mark != std::string::npos) {
    const size_t start = mark + findings_mark.size();
    if (Findings found = findings_from_json(output->substr(start, output->find('\n', start) - start));
        !found.empty())
      return found;
  }
  return {{"launcher", Finding::Status::error,
           fmt::format("{} failed: {}", launcher, first_words_of(*output)), remedy}};
}

Findings Doctor::examine() {
  const std::string program = command.empty() ? "" : find_program(command[0]);
  std::string library = program.empty() ? "" : mpi_library_used_by(program);
  Findings findings;
  if (!program.empty()) findings.push_back(program_finding(program, library));
  if (has_error(findings)) return findings;

  std::string launcher;
  try {
    launcher = is_launched()             ? launcher_of_this_process()
               : launch.launcher.empty() ? matching_launcher(program)
                                         : find_program(launch.launcher);
  } catch (const Error& error) {
    findings.push_back({"launcher", Finding::Status::error, error.what()});
    return findings;
  }
  if (library.empty()) library = mpi_library_beside(launcher);
  findings.push_back(mpi_finding(library));
  if (has_error(findings)) return findings;
  std::ranges::move(is_launched() ? examine_as_rank(library, launcher.empty() ? "the launcher" : launcher,
                                                    ranks_by_launcher())
                                  : examine_by_launching(launcher, library),
                    std::back_inserter(findings));
  return findings;
}

int Doctor::run() {
  settings.apply();
  if (const char* library = std::getenv(library_variable)) {
    const Findings findings = examine_as_rank(library, launch.launcher, launch.ranks);
    if (!findings.empty()) fmt::print("{}{}", findings_mark, findings_as_json(findings, -1));
    return 0;
  }
  if (is_launched() && launch.ranks != 0)
    throw UsageError("-n starts a launcher, but one has already started this process; leave -n out");
  if (launch.ranks == 0) launch.ranks = 2;
  const Findings findings = examine();
  if (!is_first_process()) return 0;  // A launcher may end rank 0 before it has spoken if another one fails.
  fmt::print("{}", json ? findings_as_json(findings, 2) : findings_as_text(findings));
  return has_error(findings) ? 1 : 0;
}

const Subcommand doctor_command("doctor", "Say whether a program will be served here, and what to do if not",
                                [](Command& command) {
                                  auto tool = std::make_shared<Doctor>();
                                  tool->declare(command);
                                  command.action([tool] { return tool->run(); });
                                });

}  // namespace
}  // namespace colltool::cli
