// An SMPI program that records calls: smpi_recorder.so JOBS, with the same file preloaded. Each line of JOBS
// is "SELECTOR COLLECTIVE BYTES". Job N leaves N.recording and, in N.log, its algorithms or why it failed;
// its wait status goes to standard output. Ranks share the globals.
//
// The simulation is set up once and forked for each job, so a job can neither harm nor influence another.
#include <cxxabi.h>
#include <dlfcn.h>
#include <malloc.h>
#include <simgrid/actor.h>
#include <simgrid/semaphore.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xbt/config.h>

#include <csignal>
#include <cstdio>
#include <fstream>

#include "call.hpp"
#include "rank_log.hpp"
#include "smpi_internals.hpp"

namespace {

using namespace colltool::baseline;

constexpr rlim_t job_cpu_seconds = 20;

struct Job {
  std::string selector, collective;
  uint64_t bytes = 0;
  std::string name;
};

// Two-level algorithms call selectors on a node's ranks and on the leaders, which set those up in turn.
void find_nodes() {
  MPI_COMM_WORLD->init_smp();
  MPI_Comm node = MPI_COMM_WORLD->get_intra_comm();
  node->init_smp();
  if (node->rank() == 0) MPI_COMM_WORLD->get_leaders_comm()->init_smp();
}

// Returns in a new process for each job, one after the other.
Job fork_for_each_job(const char* path) {
  std::ifstream file(path);
  std::vector<Job> jobs;
  for (Job job; file >> job.selector >> job.collective >> job.bytes; jobs.push_back(job))
    job.name = std::to_string(jobs.size());
  if (!file.eof()) give_up(std::string("cannot read the jobs in ") + path);
  for (const Job& job : jobs) {
    const pid_t child = fork();
    if (child == 0) return job;
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) give_up("cannot start a process for a job");
    dprintf(STDOUT_FILENO, "%d\n", status);
  }
  _exit(0);
}

void enter(const Job& job) {
  if (std::freopen((job.name + ".log").c_str(), "w", stderr) == nullptr) _exit(1);
  std::setbuf(stderr, nullptr);
  const rlimit cpu{job_cpu_seconds, job_cpu_seconds + 1}, no_core{0, 0};
  setrlimit(RLIMIT_CPU, &cpu);
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(SIGSEGV, SIG_DFL);
  // Scratch is never touched, so keeping it costs nothing, and mapping it anew costs system calls.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  sg_cfg_set_string("smpi/coll-selector", job.selector.c_str());
  simgrid::smpi::colls::set_collectives();
}

// The exported functions that made requests, such as "allreduce__rdb".
std::set<std::string> algorithm_names() {
  std::set<std::string> names;
  for (const void* caller : RankLog::callers) {
    Dl_info info{};
    if (dladdr(caller, &info) == 0 || info.dli_sname == nullptr) continue;
    char* demangled = abi::__cxa_demangle(info.dli_sname, nullptr, nullptr, nullptr);
    if (demangled == nullptr) continue;
    const std::string name(demangled, std::string_view(demangled).find('('));
    std::free(demangled);
    names.insert(name.substr(name.rfind(':') + 1));
  }
  return names;
}

[[noreturn]] void save(const Job& job) {
  const std::string content = RankLog::serialize_all();
  std::ofstream file(job.name + ".recording", std::ios::binary);
  if (!(file << content << std::flush)) give_up("cannot write the recording");
  for (const std::string& name : algorithm_names()) std::fprintf(stderr, "%s\n", name.c_str());
  _exit(0);
}

// Any access faults, so no work on the caller's data can go unrecorded.
void* map_untouchable(uint64_t bytes) {
  void* address = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) give_up("cannot map a buffer");
  return address;
}

void record(const Job& job, int rank, int ranks) try {
  static const Call call(job.collective, job.bytes, ranks);
  static void* const send = map_untouchable(call.buffer_bytes());
  static void* const recv = map_untouchable(call.buffer_bytes());
  static int finished = 0;
  RankLog& log = RankLog::all[rank];
  log.is_recording = true;
  call.make(send, recv);
  log.is_recording = false;
  log.has_finished = true;
  if (++finished < ranks) return;
  // SMPI reports success even where a selector has no algorithm, as MVAPICH2's for some short allgathers.
  if (RankLog::sent_bytes < call.least_traffic())
    give_up("the selector returns without having moved the data");
  save(job);
} catch (const std::exception& error) {
  give_up(error.what());
}

}  // namespace

[[gnu::visibility("default")]] int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc != 2) give_up("usage: smpi_recorder.so JOBS");
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (sg_actor_self_get_pid() != rank + 1) give_up("actors are not numbered as their ranks");
  static sg_sem_t job_is_chosen = sg_sem_init(0), never = sg_sem_init(0);
  static Job job;

  find_nodes();
  if (rank == 0) {
    sg_actor_sleep_for(1000);  // until all others wait
    job = fork_for_each_job(argv[1]);
    enter(job);
    RankLog::all.resize(ranks);
    for (int other = 1; other < ranks; ++other) sg_sem_release(job_is_chosen);
  } else {
    sg_sem_acquire(job_is_chosen);
  }
  record(job, rank, ranks);
  sg_sem_acquire(never);  // the last rank ends the process
  return 0;
}
