#include "topology/binding.hpp"

#include <dirent.h>
#include <sched.h>

#include <array>
#include <cstdlib>

namespace colltool::topology {
namespace {

Cpus cpus_of_thread(pid_t thread) {
  std::array<cpu_set_t, 16> mask{};  // Linux supports at most half as many CPUs.
  Cpus cpus;
  if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return cpus;
  const size_t count = CPU_COUNT_S(sizeof mask, mask.data());
  for (int cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

// Over all threads, since a threading runtime may already have pinned each to a part of the binding.
Cpus cpus_of_process() {
  Cpus cpus = cpus_of_thread(0);
  if (DIR* threads = opendir("/proc/self/task")) {
    while (const dirent* entry = readdir(threads)) {
      if (const int thread = std::atoi(entry->d_name)) cpus = united(cpus, cpus_of_thread(thread));
    }
    closedir(threads);
  }
  return cpus;
}

const Cpus& first_reading(const std::function<Cpus()>& read) {
  static const Cpus& binding = *new Cpus(read());  // Outlives exit handlers.
  return binding;
}

}  // namespace

int record_binding_across(const std::function<int()>& init) {
  const Cpus process_before = cpus_of_process();
  const Cpus thread_before = cpus_of_thread(0);
  const int code = init();
  const Cpus thread_after = cpus_of_thread(0);
  first_reading([&] { return thread_after == thread_before ? process_before : thread_after; });
  return code;
}

const Cpus& recorded_binding() { return first_reading(cpus_of_process); }

void record_binding() { recorded_binding(); }

}  // namespace colltool::topology
