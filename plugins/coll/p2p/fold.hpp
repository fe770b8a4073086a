#pragma once

#include <bit>

#include "tree.hpp"

namespace colltool::p2p {

// Fits any rank count to an algorithm that needs a power of two: the ranks form that many runs of
// consecutive ranks, and one leader acts for each run. The root leads its run.
class Fold {
 public:
  explicit Fold(const Builder& b)
      : Fold(b, static_cast<int>(std::bit_floor(static_cast<unsigned>(b.ranks)))) {}
  Fold(const Builder& b, int its_runs) : runs(its_runs), root_(b.call.root) {
    length_ = b.ranks / runs;
    longer_ = b.ranks % runs;
    own = run_of(b.rank);
    tree = star_tree(b.rank, {leader(own), first(own), first(own + 1)});
  }

  int first(int run) const { return run * length_ + std::min(run, longer_); }
  int leader(int run) const { return run == run_of(root_) ? root_ : first(run); }
  int run_of(int rank) const {
    return rank < first(longer_) ? rank / (length_ + 1) : (rank - longer_) / length_;
  }
  bool leads() const { return tree.parent < 0; }

  int runs;
  int own;    // this rank's run
  Tree tree;  // within that run

 private:
  int root_;
  int length_;
  int longer_;  // so many runs at the start have one rank more
};

}  // namespace colltool::p2p
