// The command line, and the workload that it describes.
#include "pset-run/command/pset_run.hpp"

#include <fmt/format.h>

#include <CLI/StringTools.hpp>
#include <filesystem>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/installation.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "cli/preload.hpp"
#include "pset-run/command/backend.hpp"
#include "pset-run/command/control.hpp"
#include "pset-run/command/server.hpp"
#include "scheduler/job_file.hpp"
#include "scheduler/nodes.hpp"
#include "topology/binding.hpp"

namespace colltool::pset_run {
namespace {

using scheduler::JobSpec;

struct Arguments {
  cli::LaunchOptions launch;
  cli::SettingOptions settings;
  std::vector<std::string> program, resize;
  std::string name, model, job_file, listen, log_file, svg_file, policy;
  std::string backend = "auto";
  double estimate_seconds = 0;
  int max_ranks = 0, spares = -1, slots = 0;
  bool is_quiet = false, only_checks = false;
};

int usable_processors() { return std::max(1, static_cast<int>(topology::cpus_of_thread().size())); }

// The installed examples are in no PATH, and are found by name all the same.
std::string program_or_example(const std::string& name) try {
  return cli::find_program(name);
} catch (const Error&) {
  std::string example = install_prefix() + "/lib/colltool/examples/" + name;
  std::error_code ignored;
  if (name.find('/') != std::string::npos || !std::filesystem::is_regular_file(example, ignored)) throw;
  return example;
}

scheduler::Step step_argument(const std::string& text) try {
  return scheduler::parse_step(text);
} catch (const Error& error) {
  throw UsageError(error.what());
}

// Reads --resize, and gives the job the limit and the spares that its steps need.
void follow_steps(const std::vector<std::string>& words, JobSpec& job) {
  int ranks = job.ranks;
  for (const std::string& word : words) {
    try {
      const scheduler::Step& step = job.steps.emplace_back(scheduler::parse_step(word));
      job.spares = std::min(job.spares + scheduler::change_of(step, ranks).add, most_processes);
      job.max_ranks = std::max(job.max_ranks, ranks = step.ranks);
    } catch (const Error& error) {
      throw UsageError(fmt::format("--resize: {}", error.what()));
    }
  }
}

const scheduler::Policy& policy_named(const std::string& name) try {
  return scheduler::find_policy(registry::process_registry(), name.empty() ? "gain" : name);
} catch (const Error& error) {
  if (name.empty()) throw;
  throw UsageError(fmt::format("--policy: {}", error.what()));
}

JobSpec job_from(const Arguments& given, const scheduler::Hosts& hosts) {
  if (given.program.empty()) throw UsageError("give a program to run, or --jobs FILE");
  if (given.launch.ranks == 0) throw UsageError("give the number of ranks to start with, as -n N");
  if (given.slots != 0 || given.estimate_seconds != 0 || policy_named(given.policy).resizes == 0 ||
      given.only_checks)
    throw UsageError("--slots, --estimate, --check and a --policy for rigid jobs go with --jobs");
  JobSpec job{
      .name = given.name, .command = given.program, .ranks = given.launch.ranks, .model = given.model};
  job.command[0] = program_or_example(job.command[0]);
  if (job.name.empty()) job.name = std::filesystem::path(job.command[0]).filename();
  job.max_ranks = job.ranks;
  follow_steps(given.resize, job);
  if (given.max_ranks != 0) {
    if (given.max_ranks < job.ranks) throw UsageError("--max is less than -n");
    job.max_ranks = given.max_ranks;
  } else if (job.steps.empty()) {
    const int room =
        hosts.empty() ? usable_processors() : std::min(scheduler::slots_of(hosts), most_processes);
    job.max_ranks = given.spares >= 0 ? job.ranks + given.spares : std::max(job.ranks, room);
  }
  job.spares = given.spares >= 0 ? given.spares : std::max(job.spares, job.max_ranks - job.ranks);
  if (job.ranks + job.spares > most_processes)
    throw UsageError(fmt::format("a job may have at most {} processes, spares included", most_processes));
  try {
    scheduler::Request(registry::process_registry(), job, {}, std::nullopt);
  } catch (const Error& error) {
    throw Error(fmt::format("{}{}", job.model.empty() ? "" : "--model: ", error.what()));
  }
  return job;
}

// A path is seen from the job file.
std::string program_of_job(const std::string& name, const std::string& job_file) {
  namespace fs = std::filesystem;
  if (name.find('/') == std::string::npos) return program_or_example(name);
  return cli::find_program(fs::absolute(fs::path(job_file).parent_path() / name));
}

void read_jobs(const Arguments& given, Workload& workload) {
  if (!given.program.empty() || given.launch.ranks != 0)
    throw UsageError("--jobs takes programs and sizes from the file; give no program and no -n");
  scheduler::JobFile file =
      scheduler::parse_job_file(read_file(given.job_file, scheduler::longest_job_file_bytes), given.job_file,
                                registry::process_registry(), given.slots,
                                std::min(scheduler::slots_of(workload.hosts), scheduler::most_slots));
  workload.policy = &policy_named(given.policy.empty() ? file.policy : given.policy);
  for (size_t at = 0; at < file.jobs.size(); ++at) {
    JobSpec& job = file.jobs[at];
    try {
      job.command[0] = program_of_job(job.command[0], given.job_file);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", file.places[at], error.what()));
    }
    if (job.estimate_seconds == 0) job.estimate_seconds = given.estimate_seconds;
    if (workload.policy->resizes == 0) {
      job.min_ranks = job.max_ranks = job.ranks;
      job.spares = 0;
    }
  }
  workload.jobs = std::move(file.jobs);
  workload.slots = file.slots;
}

void choose_backends(const Arguments& given, Workload& workload) {
  std::map<std::string, BackendChoice> by_program;
  for (JobSpec& job : workload.jobs) {
    std::string& program = job.command[0];
    const bool spans_nodes =
        scheduler::spans_nodes(launcher_words(given.launch, 1, program, {}), workload.hosts);
    if (spans_nodes && !workload.network_address) workload.network_address = "";
    const bool is_rigid =
        job.min_ranks == job.max_ranks && job.spares == 0 && job.steps.empty() && !given.job_file.empty();
    if (!is_rigid && !by_program.contains(program))
      by_program.emplace(program, choose_backend(given.backend, given.launch, program, spans_nodes));
    const BackendChoice choice =
        is_rigid ? choose_backend("pool", given.launch, program, false) : by_program.at(program);
    job.backend = choice.backend;
    workload.environments.push_back(choice.environment);
    const std::string spares = job.backend == Backend::pool ? fmt::format(", spares {}", job.spares) : "";
    workload.introductions.push_back(is_rigid ? fmt::format("keeps size {}", job.ranks)
                                              : fmt::format("back end {} ({}); ranks {}, max {}{}",
                                                            name_of(job.backend), choice.reason, job.ranks,
                                                            job.max_ranks, spares));
    program = std::filesystem::absolute(program);  // It is spawned again, perhaps from another folder.
  }
}

void print_jobs(const Workload& workload) {
  Table table(
      {"name", "arrival", "ranks", "min", "max", "spares", "priority", "estimate", "model", "command"},
      "lrrrrrrr");
  for (const JobSpec& job : workload.jobs) {
    Message row = with_ranks({job.name, fmt::format("{}", job.arrival_seconds)},
                             {job.ranks, job.min_ranks, job.max_ranks, job.spares});
    row.insert(row.end(), {fmt::format("{}", job.priority),
                           job.estimate_seconds != 0 ? fmt::format("{}", job.estimate_seconds) : "-",
                           printable(job.model), printable(join(job.command, " "))});
    table.add(std::move(row));
  }
  fmt::print("Slots: {}\nPolicy: {}\n{}", workload.slots, printable(workload.policy->name), table.text());
}

int run_workload(const Arguments& given) {
  if (cli::is_launched()) throw UsageError("pset-run starts the launcher itself; do not run it under one");
  given.settings.apply();
  registry::load_plugins();
  Workload workload{.launch = given.launch,
                    .log_file = given.log_file,
                    .svg_file = given.svg_file,
                    .is_quiet = given.is_quiet};
  if (!scheduler::has_chosen_nodes(CLI::detail::split_up(given.launch.launcher_args)))
    workload.hosts = scheduler::slurm_hosts();
  if (given.job_file.empty()) {
    workload.jobs = {job_from(given, workload.hosts)};
    workload.policy = &policy_named(given.policy);
    workload.slots = workload.jobs[0].max_ranks;
  } else {
    read_jobs(given, workload);
  }
  if (given.only_checks) {
    print_jobs(workload);
    return 0;
  }
  if (!given.listen.empty()) workload.network_address = given.listen;
  cli::preload_file();  // One error now, rather than one from each rank.
  choose_backends(given, workload);
  return Server(std::move(workload)).run();
}

void declare_owner_commands(cli::Command& parent) {
  struct Words {
    std::string job, size;
    bool as_json = false;
  };
  auto words = std::make_shared<Words>();
  cli::Command status = parent.subcommand("status", "List your jobs on this host");
  status.option("JOB", words->job, "Only this one: NAME, PID or PID/NAME");
  status.flag("--json", words->as_json, "Print JSON");
  status.examples({"pset-run status --json"});
  status.action([words] {
    print_status(words->job, words->as_json);
    return 0;
  });

  cli::Command resize = parent.subcommand("resize", "Give a running job a size, and hold it there");
  resize.option("JOB", words->job, "NAME, PID or PID/NAME, as status shows them").required();
  resize
      .option("SIZE", words->size, "N; N:RANK, to remove that rank; or auto, to let its models decide again")
      .required();
  resize.examples({"pset-run resize solver 8"});
  resize.action([words] {
    if (words->size != "auto") step_argument(words->size);
    send_resize(words->job, words->size);
    return 0;
  });
}

}  // namespace

void declare(cli::Command& command) {
  constexpr int most = most_processes;
  auto given = std::make_shared<Arguments>();
  given->launch.declare(command);
  cli::Option for_one_job[] = {
      command.option("--resize", given->resize, "Grant these sizes at successive adapt calls")
          .value_name("N,...")
          .comma_separated(),
      command
          .option("--max", given->max_ranks,
                  "The largest size (default: the Slurm allocation, or the processors here)")
          .value_name("N")
          .between(1, most),
      command.option("--spares", given->spares, "Sleeping processes for the pool")
          .value_name("N")
          .between(0, most),
      command.option("--model", given->model, "Resize by this scaling model").value_name("EXPRESSION"),
      command.option("--name", given->name, "The job's name (default: the program's)").value_name("NAME")};
  const cli::Option jobs =
      command.option("--jobs", given->job_file, "Run the jobs of this YAML file").value_name("FILE");
  for (cli::Option& option : for_one_job) option.excludes(jobs);
  command.option("--slots", given->slots, "Share this many slots among those jobs")
      .value_name("N")
      .between(1, scheduler::most_slots);
  command.option("--policy", given->policy, "gain (the default), first-fit, backfill, or a plugin's")
      .value_name("NAME");
  command.option("--estimate", given->estimate_seconds, "The run time of those jobs that have no estimate")
      .value_name("SECONDS")
      .between(scheduler::shortest_estimate_seconds, scheduler::longest_estimate_seconds);
  command.flag("--check", given->only_checks, "Check and list those jobs, and run nothing");
  command.option("--backend", given->backend, "How processes join and leave")
      .one_of({"auto", "pool", "spawn"});
  command.option("--listen", given->listen, "This host's address for ranks on other hosts")
      .value_name("ADDRESS");
  command.option("--log", given->log_file, "Append the decisions to this file").value_name("FILE");
  command.option("--svg", given->svg_file, "Draw the jobs and their ranks over time").value_name("FILE");
  command.flag("-q,--quiet", given->is_quiet, "Print only errors and warnings");
  given->settings.declare(command);
  command.program(given->program);
  command.examples({"pset-run -n 2 --resize 4,1,2 -- colltool-heat", "pset-run -n 2 --max 16 -- ./solver",
                    "pset-run resize solver 8", "pset-run --jobs mix.yaml --policy backfill --svg run.svg"});
  declare_owner_commands(command);
  command.action([given] { return run_workload(*given); });
}

}  // namespace colltool::pset_run
