#include "topology/binding.hpp"

#include <dirent.h>
#include <hwloc/linux.h>
#include <sched.h>

#include <climits>
#include <cstdlib>

#include "topology/bitmap.hpp"

namespace colltool::topology {
namespace {

// Over all threads, since a threading runtime may already have pinned each to a part of the binding.
Cpus cpus_of_process() {
  Cpus cpus = cpus_of_thread();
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

// hwloc's calls for this need a topology, and even an unloaded one loads hwloc's plugins.
Cpus cpus_of_thread(pid_t thread) {
  std::vector<unsigned long> mask((max_cpu_number + 1) / (CHAR_BIT * sizeof(unsigned long)));
  if (sched_getaffinity(thread, mask.size() * sizeof mask[0], reinterpret_cast<cpu_set_t*>(mask.data())) != 0)
    return {};
  const Bitmap cpus = to_bitmap({});
  hwloc_bitmap_from_ulongs(cpus.get(), mask.size(), mask.data());
  return to_cpus(cpus.get());
}

bool bind_this_thread(const Cpus& cpus) {
  static hwloc_topology* const unloaded = [] {
    hwloc_topology_t topology = nullptr;
    return hwloc_topology_init(&topology) == 0 ? topology : nullptr;
  }();
  return unloaded != nullptr && hwloc_linux_set_tid_cpubind(unloaded, 0, to_bitmap(cpus).get()) == 0;
}

int record_binding_across(const std::function<int()>& init) {
  const Cpus process_before = cpus_of_process();
  const Cpus thread_before = cpus_of_thread();
  const int code = init();
  const Cpus thread_after = cpus_of_thread();
  first_reading([&] { return thread_after == thread_before ? process_before : thread_after; });
  return code;
}

const Cpus& recorded_binding() { return first_reading(cpus_of_process); }

}  // namespace colltool::topology
