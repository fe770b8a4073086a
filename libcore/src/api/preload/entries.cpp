#include "api/preload/entries.hpp"

#include <mutex>
#include <string>

#include "base/notice.hpp"
#include "front/private_calls.h"

namespace colltool::preload {

mpi::Host next;
mpi::Host next_pmpi;

namespace {

const Entries& make_entries() {
  auto* all = new Entries;  // Outlives exit handlers.
  add_collectives(*all);
  add_file_calls(*all);
  add_life_cycle(*all);
  add_messages(*all);
  add_request_calls(*all);
  return *all;
}

// Throws nothing, which under the address sanitizer the core cannot do yet.
bool bind_or_step_aside() {
  static const std::string problem = why_mpi_is_not_served();
  if (problem.empty()) {
    mpi::bind_host();
    return true;
  }
  notice_on_first_rank("warning: the program runs without colltool: " + problem);
  return false;
}

}  // namespace

}  // namespace colltool::preload

void* colltool_private_resolve(const char* name, void* following) {
  using namespace colltool;
  if (!preload::bind_or_step_aside()) return following;
  // The first release's preload passes null for an MPI outside the global scope.
  if (following == nullptr) following = mpi_symbol((std::string("P") + name).c_str());
  static const preload::Entries& entries = preload::make_entries();
  std::string_view key = name;
  if (key.starts_with("MPI")) key.remove_prefix(key.find('_') + 1);
  const auto found = entries.by_name.find(key);
  if (found == entries.by_name.end() || following == nullptr) return following;
  const preload::Entry& entry = found->second;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (*entry.next_function == nullptr) *entry.next_function = following;
  // A second preload, behind the first, would otherwise lead back to the wrapper for ever.
  if (*entry.next_function != following) return following;
  return entry.is_needed == nullptr || entry.is_needed() ? entry.wrapper : following;
}
