// A collective call on all its ranks, made up from a few numbers.
#pragma once

#include <colltool/plugin/collective.h>

#include <memory>
#include <string>
#include <vector>

#include "base/collective.hpp"
#include "plan/check/fault.hpp"
#include "plan/check/trace.hpp"
#include "plan/layout.hpp"
#include "plan/neighbors.hpp"

namespace colltool::verify {

using plan::Fault;
using plan::Layout;
using plan::Program;
using plan::Programs;
using plan::StepBudget;
using plan::TooLarge;
using plan::Trace;

struct Placement {
  enum class Order { block, round_robin, shuffled };
  static inline const std::vector<std::string> order_names = {"block", "round-robin", "shuffled"};

  std::vector<int> node_sizes;  // used in turn until all ranks have a node; none: one node
  Order order = Order::block;
  std::vector<int> inner_sizes;     // of the groups within a node, ascending; each divides the next
  std::vector<int> switch_sizes{};  // in nodes, used in turn; none: the network is unknown
};

// As colltool_shape::group_of.
std::vector<std::vector<int32_t>> place_ranks(const Placement& placement, int ranks);
// Those levels, and the switches.
Layout layout_for(const Placement& placement, int ranks);

struct Problem {
  Collective collective = COLLTOOL_BARRIER;
  int ranks = 1;
  uint64_t bytes = 0;  // as colltool_call::bytes; for irregular collectives, the size of a block
  int root = 0;
  bool in_place = false;
  bool commutative = true;
  uint64_t element_bytes = 1;
  bool uneven = false;  // blocks have 0 to 3 times `bytes`, and lie in any order and with gaps where they may
  Placement placement;
};

bool can_be_in_place(Collective collective);

// Whether all ranks must combine the operands in one way, for an algorithm with these needs.
inline bool must_associate_alike(const Problem& problem, uint32_t needs) {
  return problem.collective == COLLTOOL_ALLREDUCE && (needs & COLLTOOL_NEEDS_EXACT) == 0;
}

// One rank's call, with the blocks that it points to.
class RankCall {
 public:
  RankCall(const Problem& problem, int rank);
  RankCall(RankCall&&) = default;

  const colltool_call& get() const { return call_; }

 private:
  void lay_out_edges(const Problem& problem, int rank, bool scattered);

  std::unique_ptr<plan::Neighbors> neighbors_;
  std::vector<colltool_block> send_blocks_, recv_blocks_;
  colltool_call call_;
};

}  // namespace colltool::verify
