// What the leaves of MPICH's trees can name, in each release.
#pragma once

#include "mpich/calls.hpp"

namespace colltool::mpich {

// MPICH has a tree for each. The device CH4 decides first, and may hand a call to its shared memory (POSIX)
// or to the generic algorithms.
enum class Layer { generic, ch4, posix };

// The environment variable that names the layer's file.
std::string_view variable_of(Layer layer);

struct Algorithm {
  std::string key;   // as in "algorithm=MPIR_Bcast_intra_binomial"
  std::string name;  // as in "binomial"
  Layer layer;
  Call call;
  std::vector<Test> needs;              // which the tree must guard
  std::vector<std::string> parameters;  // A leaf must give them all.
  bool has_hidden_parameters;           // which no file can give
  bool in_4_0, in_5_0;

  bool is_in(Target release) const { return release == Target::mpich_4_0 ? in_4_0 : in_5_0; }
};

const std::vector<Algorithm>& all_algorithms();
// Of any release; or null.
const Algorithm* find_algorithm(std::string_view key);

// The composition by which CH4 hands all of a call to the generic tree, if its own tree has others.
const Algorithm* passing_composition(Collective collective);

inline constexpr std::array<std::string_view, 3> tree_types = {"kary", "knomial_1", "knomial_2"};

}  // namespace colltool::mpich
