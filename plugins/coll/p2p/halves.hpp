// Rounds in which two ranks divide a part of the vector between them, and the ways back.
#pragma once

#include "pieces.hpp"

namespace colltool::p2p {

struct Halving {
  int peer;
  colltool_block kept, given;
};

// Each round divides what the one before has kept. Places are those where the whole vector would start.
using Halvings = std::vector<Halving>;

// Combines the kept halves in `work`; the rank with the lower half has the left operand. Returns where the
// last of them is.
Place combine_halves(Builder& b, const Halvings& rounds, Place held, Place work);

// Each rank starts with its last half and ends with the whole.
void exchange_halves(Builder& b, const Halvings& rounds, Place area);

// These follow a tree, in which this rank's parent is its peer of round `parent_round`, or -1 at the root,
// and its children are those of later rounds.
void gather_halves(Builder& b, const Halvings& rounds, int parent_round, Place area);
void scatter_halves(Builder& b, const Halvings& rounds, int parent_round, Place area);
// As exchange_halves, after scatter_halves: no parent is sent what it has.
void complete_halves(Builder& b, const Halvings& rounds, int parent_round, Place area);

}  // namespace colltool::p2p
