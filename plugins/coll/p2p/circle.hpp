// Rounds in which every rank sends over the same distances around a circle, for any number of ranks.
#pragma once

#include "tree.hpp"

namespace colltool::p2p {

// How many pieces a rank has before the first round of an allgather, which is 1, and after each round.
using Reaches = std::vector<int>;

// Powers of the radix, and then all.
Reaches bruck_reaches(int ranks, int64_t radix);
// From all downwards, each a share of the next, rounded up. As many rounds, but evenly filled.
Reaches circulant_reaches(int ranks, int64_t radix);

// The ranks that lie a multiple of `stride` from this one, which must divide the number of ranks. They own
// one piece each, from `first_piece` on, with no gaps. An area is the place where piece 0 would lie.
class Circle {
 public:
  Circle(Builder& b, const Pieces& pieces, int stride = 1, int first_piece = 0)
      : size(b.ranks / stride), b_(b), pieces_(pieces), stride_(stride), first_piece_(first_piece) {}

  const int size;

  int own_piece() const { return first_piece_ + b_.rank / stride_; }
  int peer(int64_t distance) const { return neighbour(b_, distance * stride_); }

  // Each rank starts with its own piece and ends with all. The rank `complete`, unless it is -1, has all from
  // the start and receives nothing.
  void share(const Reaches& reaches, Place area, int complete = -1) const;

  // The reverse, which leaves this rank's piece of the combined vectors in `result`. Not in rank order.
  void combine(int64_t radix, Place area, Place result) const;

  // For scatter_down and gather_up: its subtrees count pieces.
  Tree tree(int root, int64_t radix) const;

 private:
  struct Bundle;

  Bundle bundle(int64_t distance, int64_t count) const;
  void combine_inputs(int kept, Place area, Place sum) const;
  void combine_sums(int kept, int held, Place sums, Place sum) const;

  Builder& b_;
  Pieces pieces_;
  int stride_;
  int first_piece_;
};

// A whole allgather or allgatherv.
void allgather_around_circle(Builder& b, const Reaches& reaches);

}  // namespace colltool::p2p
