// One rank's view of a tree, and the ways in which data moves along any tree.
#pragma once

#include "pieces.hpp"

namespace colltool::p2p {

// The ranks [first, end), led by `rank`.
struct Subtree {
  int rank, first, end;
};

// Taken in order, each child's subtree lies directly before or after all that came before it. That keeps
// operands in rank order, and the blocks of a subtree in one piece, for any root.
struct Tree {
  int parent = -1;
  Subtree own{};
  std::vector<Subtree> children;

  // Renames each rank r to r + distance around the ring. Subtrees then no longer name their ranks, so
  // this serves only broadcasts and commutative reductions.
  void rotate(int64_t distance, int ranks);
};

// The flat tree over `all`.
Tree star_tree(int rank, Subtree all);
Tree knomial_tree(int ranks, int rank, int root, int64_t radix);

void bcast_down(Builder& b, const Tree& tree);

// Combines the subtree's vectors in `sum`, which a leaf leaves untouched, and passes them on to the parent.
// Returns where they are.
Place reduce_up(Builder& b, const Tree& tree, Place sum);

// Whole collectives.
void barrier_along(Builder& b, const Tree& tree);
void reduce_along(Builder& b, const Tree& tree);
void allreduce_along(Builder& b, const Tree& tree);

// These move the pieces of each subtree, where `area` stands for the start of this rank's subtree.
void gather_up(Builder& b, const Tree& tree, const Pieces& pieces, Place area);
void scatter_down(Builder& b, const Tree& tree, const Pieces& pieces, Place area);

}  // namespace colltool::p2p
