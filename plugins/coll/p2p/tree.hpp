// One rank's view of a tree, and the ways in which data moves along any tree.
#pragma once

#include "pieces.hpp"

namespace colltool::p2p {

// The ranks [first, end), led by `rank`.
struct Subtree {
  int rank = 0, first = 0, end = 0;
  int round = 0;  // in which it joins its parent. Long messages go down one round at a time, the last first.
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
// As many rounds, but a rank's subtree splits into parts of equal size, so that no root has a longer way.
Tree even_tree(int ranks, int rank, int root, int64_t radix);

// `segment` is that of a plan that repeats. `part` is a part of the call's vector.
void bcast_down(Builder& b, const Tree& tree, uint64_t segment = 0);
void bcast_down(Builder& b, const Tree& tree, colltool_block part, uint64_t segment = 0);

// Combines the subtree's vectors in `sum`, which a leaf leaves untouched, and passes them on to the parent.
// Returns where they are.
Place reduce_up(Builder& b, const Tree& tree, Place sum);
// Where every rank may use its recv buffer, as in an allreduce. The root ends with the result there.
void reduce_up_in_recv(Builder& b, const Tree& tree, colltool_block part);

// Whole collectives.
void barrier_along(Builder& b, const Tree& tree);
void reduce_along(Builder& b, const Tree& tree);
void reduce_along(Builder& b, const Tree& tree, colltool_block part);
void allreduce_along(Builder& b, const Tree& tree, uint64_t segment = 0);

// These move the pieces of each subtree, where `area` stands for the start of this rank's subtree.
void gather_up(Builder& b, const Tree& tree, const Pieces& pieces, Place area);
void scatter_down(Builder& b, const Tree& tree, const Pieces& pieces, Place area);

}  // namespace colltool::p2p
