// What one rank wants a communicator to be split by.
#pragma once

#include <optional>
#include <string>

#include "mpi/host.hpp"
#include "topology/strategies.hpp"

namespace colltool::mpi {

constexpr const char* resource_type_key = "mpi_hw_resource_type";
constexpr const char* shared_memory_resource = "mpi_shared_memory";

struct SplitCriterion {
  enum class Kind {
    undefined,  // MPI_UNDEFINED
    no_hint,    // a type of ours with no value, which the host answers as we would
    foreign,    // a type, key or value that we do not know, and the host may
    lenient,    // as with shmem_topo, where hints that differ give whole nodes
    strict,     // as with MPI_COMM_TYPE_HW_GUIDED, where they give MPI_COMM_NULL
    unguided,
  };
  Kind kind = Kind::foreign;
  std::string text;
  std::optional<topology::Hint> hint;  // if the text is understood

  // Equal on ranks that ask for the same.
  uint64_t digest() const;
};

SplitCriterion criterion_from_info(int split_type, MPI_Info info);

}  // namespace colltool::mpi
