#include "doctor_findings.hpp"

#include <fmt/format.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "base/error.hpp"
#include "base/mpi_library.hpp"
#include "base/text.hpp"
#include "cli/matching_launcher.hpp"
#include "cli/preload.hpp"
#include "selection/policy.hpp"

namespace colltool::cli {
namespace {

using enum Finding::Status;

// An ELF program that names no dynamic loader.
bool is_static_program(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  ElfW(Ehdr) header{};
  stream.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!stream || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_phentsize != sizeof(ElfW(Phdr)))
    return false;
  stream.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (int index = 0; index < header.e_phnum; ++index) {
    ElfW(Phdr) segment{};
    if (!stream.read(reinterpret_cast<char*>(&segment), sizeof segment) || segment.p_type == PT_INTERP)
      return false;
  }
  return true;
}

// These names stand in the libraries' error messages, and so survive stripping.
bool holds_an_mpi(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  for (std::string text; std::getline(stream, text, '\0');) {
    if (text == "MPIR_Init_thread" || text == "MPII_Init_thread" || text.starts_with("ompi_mpi_init"))
      return true;
  }
  return false;
}

bool changes_identity(const std::string& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 &&
         (((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
          ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()));
}

std::string count_of(int count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Finding binding_finding(const ranks::Examination& job) {
  if (job.unbound_ranks == 0) return {"binding", ok, "rank 0 runs on CPUs " + job.first_cpus};
  return {"binding", warning,
          fmt::format("{} of {} ranks are not bound, so their times vary", job.unbound_ranks, job.ranks),
          "bind them, as with --launcher-args '--bind-to core' or srun --cpu-bind=cores"};
}

Finding cores_finding(const ranks::Examination& job) {
  if (!job.is_oversubscribed) return {"cores", ok, "each rank has a processor to itself"};
  return {"cores", warning, "ranks outnumber their processors or their quota, so waits yield and are slower",
          "start fewer ranks on a node, or ask for more cores"};
}

Finding shared_memory_finding(const ranks::Examination& job) {
  if (job.has_shared_memory) return {"shared memory", ok, "works"};
  if (job.why_no_shared_memory.empty())
    return {"shared memory", warning, "is switched off", "unset shm_backing"};
  return {"shared memory", warning, "is missing: " + job.why_no_shared_memory,
          "allow memfd_create and /proc, or give /dev/shm more room"};
}

Finding single_copy_finding(const ranks::Examination& job) {
  if (job.has_single_copy) return {"single copy", ok, "works"};
  if (job.why_no_single_copy.empty())
    return {"single copy", ok, "is switched off by the setting single_copy"};
  return {"single copy", warning,
          fmt::format("is not permitted ({}), so long messages are copied twice", job.why_no_single_copy),
          "ask for kernel.yama.ptrace_scope=0, or in a container for CAP_SYS_PTRACE"};
}

Finding gpu_finding(const ranks::Examination& job) {
  if (process_settings().flag("host_buffers"))
    return {"GPU", ok, "host_buffers promises that no buffer is on one"};
  if (job.sign_of_gpu.empty()) return {"GPU", ok, "the MPI takes no GPU buffers here"};
  return {"GPU", warning, job.sign_of_gpu + ", so only barriers and short messages are served",
          "if no buffer is on a GPU, give --mca host_buffers 1"};
}

Findings rules_findings() {
  Findings findings;
  const auto complain = [&](std::string_view message) {
    findings.push_back({"rules", warning, std::string(message)});
  };
  const registry::Registry& registry = registry::process_registry();
  std::vector<std::string> names;
  for (const auto& layer : selection::load_layers(process_settings(), registry, complain).layers)
    names.push_back(layer.source == selection::Policy::Source::defaults ? "the default rules"
                                                                        : layer.file.path);
  findings.insert(findings.begin(), {"rules", ok, join(names, ", then ")});
  for (const std::string& problem : process_settings().warnings())
    findings.push_back({"settings", warning, problem});
  for (const std::string& problem : registry.problems()) findings.push_back({"plugins", warning, problem});
  const std::vector<std::string> disabled = process_settings().words("disable");
  if (!disabled.empty()) {
    findings.push_back({"settings", std::ranges::count(disabled, "all") != 0 ? error : warning,
                        "disable leaves to the host MPI: " + join(disabled, ", "), "unset it"});
  }
  return findings;
}

Finding calls_finding(const ranks::Examination& job) {
  std::vector<std::string> served;
  served.reserve(job.calls.size());
  for (const auto& call : job.calls)
    served.push_back(fmt::format("{} of {}: {}", call.name, format_size(call.bytes), call.component));
  const std::string text = join(served, "; ");
  if (std::ranges::count(job.calls, "native", &ranks::Examination::Call::component) == 0)
    return {"calls", ok, text};
  if (job.nodes > 1) {
    return {"calls", warning, text,
            "across nodes, `colltool tune` finds rules for more; nonblocking calls need MPI_THREAD_MULTIPLE"};
  }
  return {"calls", warning, text,
          job.has_progress_thread
              ? "`colltool run --report` gives the reason for each call left to the host MPI"
              : "nonblocking calls need a progress thread; see `ulimit -u`"};
}

}  // namespace

bool has_error(const Findings& findings) {
  return std::ranges::count(findings, error, &Finding::status) != 0;
}

Finding program_finding(const std::string& program, const std::string& library) {
  const std::string executable = executable_of(program);
  const char* relink = "link it with the MPI's shared library";
  if (is_static_program(executable)) return {"program", error, executable + " is linked statically", relink};
  if (changes_identity(executable))
    return {"program", error, executable + " is set-user-ID or set-group-ID, so it takes no preload",
            "run a copy without that bit"};
  if (!library.empty()) return {"program", ok, fmt::format("{} uses {}", program, library)};
  if (const std::string problem = loading_problem(executable); !problem.empty())
    return {"program", error, problem, "load the module of its MPI, or set LD_LIBRARY_PATH"};
  if (holds_an_mpi(executable))
    return {"program", error, executable + " has its MPI linked in statically", relink};
  return {"program", warning, program + " links no MPI, so the rest holds only if it loads this one",
          "name the program that it starts, or its MPI's launcher with --launcher"};
}

Finding mpi_finding(const std::string& library) try {
  if (!has_mpi()) load_mpi_library(library.empty() ? default_mpi_library() : library);
  if (const std::string problem = why_mpi_is_not_served(); !problem.empty()) throw Error(problem);
  preload_file();
  return {"MPI", ok, fmt::format("{}, with the ABI '{}'", mpi_version(), name_of(abi_of_mpi()))};
} catch (const Error& failure) {
  return {"MPI", error, failure.what()};
}

Findings job_findings(const ranks::Examination& job, const std::string& launcher, int expected_ranks) {
  if (expected_ranks != 0 && job.ranks != expected_ranks) {
    return {{"launcher", error,
             fmt::format("{} started {} processes, but the MPI sees {}", launcher, expected_ranks, job.ranks),
             "use the launcher of the program's MPI, or for srun its --mpi option"}};
  }
  const std::string started = fmt::format("{} started {}", launcher, count_of(job.ranks, "rank"));
  if (!job.refusal.empty()) {
    return {{"launcher", ok, started},
            {"set-up", error, job.refusal,
             "give all ranks the same settings and plugins, and no fault tolerance"}};
  }
  Findings findings = {{"launcher", ok,
                        fmt::format("{} on {}, at most {} on one", started, count_of(job.nodes, "node"),
                                    job.most_ranks_on_a_node)},
                       binding_finding(job),
                       cores_finding(job),
                       shared_memory_finding(job),
                       single_copy_finding(job),
                       gpu_finding(job)};
  std::ranges::move(rules_findings(), std::back_inserter(findings));
  findings.push_back(calls_finding(job));
  return findings;
}

}  // namespace colltool::cli
