// One collective call, with its inputs and a reference that each rank works out by itself.
#pragma once

#include <optional>

#include "buffer.hpp"

namespace conformance {

// clang-format off
enum class Collective {
  barrier, bcast, gather, gatherv, scatter, scatterv, allgather, allgatherv, alltoall, alltoallv, alltoallw,
  reduce, allreduce, scan, exscan, reduce_scatter_block, reduce_scatter
};
constexpr const char* collective_names[] = {
  "barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall",
  "alltoallv", "alltoallw", "reduce", "allreduce", "scan", "exscan", "reduce_scatter_block", "reduce_scatter"};
// clang-format on
constexpr int collective_count = 17;

constexpr bool is_reduction(Collective c) { return c >= Collective::reduce; }
constexpr bool has_root(Collective c) {
  return c == Collective::reduce || (c >= Collective::bcast && c <= Collective::scatterv);
}

struct Spec {
  // Equal on all ranks.
  Collective collective = Collective::barrier;
  MPI_Comm comm = MPI_COMM_WORLD;
  int64_t count = 1;  // of elements; the largest block where blocks differ
  int root = 0;
  bool in_place = false;
  Element element = Element::word;  // Matrices are multiplied, and the others added.
  bool has_user_sum = false;        // MPI_SUM needs the plain layout
  uint32_t seed = 0;
  // Each rank's own affair.
  Layout send_layout = Layout::plain;
  Layout recv_layout = Layout::plain;  // Reductions have only this one.
  bool as_one_element = false;         // a block is one element of a long type, where MPI allows it
  bool is_wide = false;                // the _c form
};

// One side's arguments. Those that MPI ignores on this rank are garbage.
struct Side {
  void* buffer = nullptr;
  MPI_Count count = -7;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  std::vector<MPI_Count> counts;
  std::vector<MPI_Aint> displacements;
  std::vector<int> narrow_counts, narrow_displacements;
  std::vector<MPI_Datatype> types;
};

class Trial {
 public:
  explicit Trial(const Spec& given);
  Trial(const Trial&) = delete;
  ~Trial() { free_types(); }

  // The user's operation that the call needs, or null for MPI_SUM.
  MPI_User_function* function() const;
  // New inputs at the same addresses.
  void refill(uint32_t seed);
  void free_types();
  // Empty if the results are right and nothing else was written.
  std::string mistake();
  std::string description() const;

  Spec spec;
  Side send, recv;

 private:
  struct Block {
    int64_t first, count;
  };
  using Blocks = std::vector<Block>;

  int64_t count_between(int from, int to) const;
  Blocks lay_out(bool for_each_rank, bool is_sending, Layout layout, std::optional<Buffer>& buffer) const;
  void describe(Side& side, Buffer& buffer, const Blocks& blocks);
  MPI_Datatype block_type(const Buffer& buffer, int64_t count);
  std::vector<uint32_t> input(int from, int to) const;
  std::vector<uint32_t> reduced() const;

  int rank_ = 0;
  int ranks_ = 0;
  bool sends_, receives_, in_place_;
  std::optional<Buffer> send_buffer_, recv_buffer_;
  Blocks send_blocks_, recv_blocks_;
  std::vector<MPI_Datatype> block_types_;
};

// A well-mixed function of both.
constexpr uint32_t mix(uint32_t a, uint32_t b) {
  uint32_t bits = (a ^ a >> 15) * 0x2c1b3c6dU + b * 0x9e3779b1U + 1;
  bits = (bits ^ bits >> 13) * 0x297a2d39U;
  return bits ^ bits >> 16;
}

}  // namespace conformance
