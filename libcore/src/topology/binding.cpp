// This process's own binding, read from the kernel.
#include <dirent.h>
#include <sched.h>

#include <array>
#include <cstdlib>

#include "topology/machine.hpp"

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

}  // namespace

const Cpus& recorded_binding() {
  static const Cpus& binding = *new Cpus(cpus_of_process());  // Outlives exit handlers.
  return binding;
}

void record_binding() { recorded_binding(); }

}  // namespace colltool::topology
