// What one rank asks of a split.
#pragma once

#include <optional>
#include <string>

#include "mpi/host.hpp"
#include "topology/strategies.hpp"

namespace colltool::mpi {

constexpr const char* resource_type_key = "mpi_hw_resource_type";
constexpr const char* shared_memory_resource = "mpi_shared_memory";

struct SplitWish {
  enum class Kind {
    undefined,  // MPI_UNDEFINED
    for_host,   // with nothing of ours in it
    lenient,    // as with shmem_topo, where what is not understood gives whole nodes
    strict,     // as with MPI_COMM_TYPE_HW_GUIDED, where that gives MPI_COMM_NULL
    unguided,
  };
  Kind kind = Kind::for_host;
  std::string text;
  std::optional<topology::Hint> hint;  // if the text is understood

  // Equal on ranks that ask for the same.
  uint64_t digest() const;
};

SplitWish wish_from_info(int split_type, MPI_Info info);

}  // namespace colltool::mpi
