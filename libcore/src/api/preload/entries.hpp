// What the preload's MPI names lead to.
#pragma once

#include <map>
#include <string_view>
#include <tuple>

#include "mpi/host.hpp"

namespace colltool::preload {

// For each intercepted name, the function that the program would have reached without colltool: another
// tool's wrapper, or the host MPI.
extern mpi::Host next;
// The same for the PMPI_ names that are intercepted too.
extern mpi::Host next_pmpi;

struct Entry {
  void* wrapper;
  void** next_function;
  bool (*is_needed)();  // asked at the first call; null: always
};

class Entries {
 public:
  template <typename Function>
  void add(std::string_view name, Function*& next_function, std::type_identity_t<Function*> wrapper,
           bool (*is_needed)() = nullptr) {
    by_name.emplace(
        name, Entry{reinterpret_cast<void*>(wrapper), reinterpret_cast<void**>(&next_function), is_needed});
  }

  std::map<std::string_view, Entry> by_name;  // without "MPI_" or "MPIX_"; a PMPI_ name is whole
};

template <typename... Given>
auto last_of(Given... given) {
  return std::get<sizeof...(Given) - 1>(std::tuple(given...));
}

void add_collectives(Entries& entries);
void add_file_calls(Entries& entries);
void add_life_cycle(Entries& entries);
void add_messages(Entries& entries);
void add_request_calls(Entries& entries);

}  // namespace colltool::preload
