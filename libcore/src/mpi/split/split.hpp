// Splitting real communicators by topology.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mpi/host.hpp"
#include "topology/strategies.hpp"

namespace colltool::mpi {

// MPI_Comm_split_type. Every rank of `comm` must come through here, whatever its type; what is not ours
// goes to `pass_on`, which is the host's function or another PMPI tool's. What the program's error handler
// throws passes through this and the next.
int comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm* out,
                    decltype(Host::Comm_split_type) pass_on);

// colltool_comm_split.
int comm_split_by_hint(MPI_Comm comm, const char* hint, int key, MPI_Comm* out);

struct SplitOutcome {
  int color = MPI_UNDEFINED;
  std::string group_name;
  topology::Refusal refusal;
  bool failed = false;  // A description of the machine or network is bad; the refusal says how.
  std::string host;     // as the network knows it, if that was asked
  std::string level;    // that an unguided split chose
};

// What this thread's latest split gave it.
const SplitOutcome& last_split_outcome();

// This process's key at each level of the setting `levels`, innermost first. Keys compare within a node.
constexpr uint64_t no_level_key = 0;
std::vector<uint64_t> level_keys();

// The split strategies of this process's plugins.
const topology::Strategies& process_strategies();

// The setting node_name, or else MPI's name of the processor.
std::string node_name();

}  // namespace colltool::mpi
