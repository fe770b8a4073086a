// The logical issues of rules that were read without an error.
#pragma once

#include "rules/findings.hpp"

namespace colltool::rules {

// Marks and reports rules that match no call, or only calls that earlier rules take.
void find_dead_rules(RuleFile& file, Findings& findings);

// Reports what the target would never consult or could not serve, as far as Open MPI's names tell.
void check_open_mpi_use(const RuleFile& file, Target target, Findings& findings);

// Why that release would not obey this rule of a HAN file on a communicator over so many nodes, or "".
std::string why_han_skips(const RuleFile& file, const Rule& rule, Target target, int nodes);

}  // namespace colltool::rules
