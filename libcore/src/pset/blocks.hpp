// Arrays spread in blocks: of n holders, the first `total % n` have one element more than the rest.
#pragma once

#include "pset/session.hpp"

namespace colltool::pset {

struct Block {
  MPI_Count first = 0;
  MPI_Count count = 0;
};

// This process's block; in a callback, that which it holds afterwards.
Block own_block(const Session& session, MPI_Count total);

// Collective, within a callback. Returns an MPI error class, equal on all ranks.
int redistribute(const Session& session, const void* old_block, void* new_block, MPI_Count total,
                 MPI_Datatype type);

}  // namespace colltool::pset
