// Reads and checks a selection file as a release of MPICH would take it.
#pragma once

#include "mpich/tree.hpp"
#include "rules/reader.hpp"

namespace colltool::mpich {

struct File {
  Layer layer = Layer::generic;  // that of most leaves
  Tree tree;
  size_t leaves = 0;
  std::vector<Target> releases;  // for which the findings hold; the tree is the last one's reading
};

// With the target colltool, that is the release that the file suits best, and a note tells of the other.
File read_selection(const std::string& bytes, Target target, rules::Reading& reading);

// `options`, with which reading a file of MPICH's fills `file`.
rules::ReadOptions reading_into(File& file, rules::ReadOptions options);

// The parts of read_selection: each key by itself and among its siblings, and then the ways of all calls.
File read_keys(std::string text, Target release, rules::Findings& findings);
void check_paths(const File& file, rules::Findings& findings);

}  // namespace colltool::mpich
