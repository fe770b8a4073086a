#include "api/preload/entries.hpp"

#include <mutex>
#include <string>

#include "base/notice.hpp"

namespace colltool::preload {

mpi::Host next;

namespace {

const Entries& make_entries() {
  auto* all = new Entries;  // Outlives exit handlers.
  add_collectives(*all);
  add_life_cycle(*all);
  add_waiting(*all);
  return *all;
}

}  // namespace

}  // namespace colltool::preload

// For the preload only: the function to use for the MPI function `name` from now on, or null if there is
// none. `following` is the next definition of that name in the global scope, if any.
extern "C" [[gnu::visibility("default")]] void* colltool_private_resolve(const char* name,
                                                                         void* following) noexcept {
  using namespace colltool;
  if (following == nullptr) following = mpi::host_symbol((std::string("P") + name).c_str());
  try {
    mpi::bind_host();
  } catch (const std::exception& error) {
    const char* rank =
        std::getenv("PMI_RANK") != nullptr ? std::getenv("PMI_RANK") : std::getenv("PMIX_RANK");
    if (rank == nullptr || std::string_view(rank) == "0")
      notice(std::string("warning: the program runs without colltool: ") + error.what());
    return following;
  }
  static const preload::Entries& entries = preload::make_entries();
  const auto found = entries.by_name.find(std::string_view(name).substr(std::string_view("MPI_").size()));
  if (found == entries.by_name.end() || following == nullptr) return following;
  const preload::Entry& entry = found->second;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (*entry.next_function == nullptr) *entry.next_function = following;
  return entry.is_needed == nullptr || entry.is_needed() ? entry.wrapper : following;
}
