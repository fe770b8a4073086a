// One collective call: what all ranks agree on, and this rank's arguments.
#pragma once

#include <optional>

#include "program.hpp"
#include "reduction.hpp"

namespace generated {

// clang-format off
enum class Collective {
  barrier, bcast, gather, gatherv, scatter, scatterv, allgather, allgatherv, alltoall, alltoallv, alltoallw,
  reduce, allreduce, scan, exscan, reduce_scatter_block, reduce_scatter
};
constexpr const char* collective_names[] = {
  "barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall",
  "alltoallv", "alltoallw", "reduce", "allreduce", "scan", "exscan", "reduce_scatter_block", "reduce_scatter"};
// clang-format on

enum class Form { blocking, nonblocking, persistent };

// Equal on all ranks.
struct Agreement {
  template <typename... Collectives>
  bool is(Collectives... any) const {
    return ((collective == any) || ...);
  }

  Collective collective;
  Form form;
  Element element;
  std::optional<Reduction> reduction;
  int elements;  // of a block; the most, where blocks differ
  int root;
  bool in_place;
  bool has_derived_types;  // Each rank may then draw its own layouts, except in a reduction.
  uint64_t block_seed;
};

// The arguments for sending or for receiving. They stay as they are here where MPI ignores them.
struct Side {
  std::optional<Buffer> buffer;
  void* address = nullptr;
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  std::vector<int> counts, displacements;
  std::vector<MPI_Count> large_counts;
  std::vector<MPI_Aint> large_displacements;
  std::vector<MPI_Datatype> types;
};

class CollectiveCall {
 public:
  CollectiveCall(const Agreement& agreed, const Communicator& comm, Random& own);
  CollectiveCall(const CollectiveCall&) = delete;
  ~CollectiveCall() { free_handles(); }

  // The request is null for the blocking form, and inactive for the persistent one.
  MPI_Request make(MPI_Comm comm);
  void refill(Random& own);
  void free_handles();
  // Of all that the standard defines after the call, which includes inputs, gaps and margins.
  uint64_t hash() const;
  const std::string& description() const { return description_; }

 private:
  int elements_between(int from, int to) const;
  void lay_out_reduction(Random& own);
  void lay_out_movement(Random& own);
  void lay_out(Side& side, const std::vector<int>& blocks, bool has_displacements, Random& own);

  Agreement agreed_;
  int rank_;
  int size_;
  bool has_large_counts_;
  Side send_, receive_;
  MPI_Op op_ = MPI_OP_NULL;
  std::string description_;
};

}  // namespace generated
