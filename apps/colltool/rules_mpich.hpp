// What rules-dump prints for a valid selection file of MPICH's.
#pragma once

#include "mpich/reader.hpp"
#include "rules_explain.hpp"

namespace colltool::cli {

// Each leaf, with the calls that really reach it.
void dump_for_mpich(const mpich::File& file, const std::string& path, bool as_json);

// The way of one call through the tree, and where calls go that differ in what the options cannot say.
void explain_for_mpich(const mpich::File& file, const std::string& path, const ExplainedCall& call,
                       bool as_json);

}  // namespace colltool::cli
