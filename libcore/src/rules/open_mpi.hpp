// Open MPI's names and numbers, and what each release has.
#pragma once

#include "rules/model.hpp"

namespace colltool::rules {

// Their names by id, which is colltool's too.
const std::vector<std::string>& open_mpi_collectives();
// Open MPI's own matching: exact case, and any suffix after some names.
std::optional<int> find_open_mpi_collective(std::string_view word);

// "Open MPI 4.1", or "colltool".
std::string_view title_of(Target target);
bool reads_format(Target target, Format format);

inline constexpr std::array<std::string_view, 8> han_components = {"self", "basic", "libnbc", "tuned",
                                                                   "sm",   "adapt", "han",    "xhc"};
bool han_serves(Target target, Collective collective);
// By id; the first is "default".
std::vector<std::string> han_algorithms(Target target, int collective);

// By id; the first is "ignore". Empty if tuned lacks the collective.
std::vector<std::string> tuned_algorithms(Target target, int collective);
// Those of the component "han" or "tuned"; none for any other.
std::vector<std::string> open_mpi_algorithms(Target target, std::string_view component, int collective);
// The choice of a tuned rule is the component "tuned", an algorithm's name, and these.
inline constexpr std::array<std::string_view, 3> tuned_columns = {"faninout", "seg_size", "reqs"};
// An id that no release knows stays a number. `columns` that are 0 are left out.
Choice tuned_choice(Collective collective, int64_t algorithm, const std::array<int64_t, 3>& columns);
// Whether the algorithm takes its radix from the file.
bool takes_fan_out(Collective collective, std::string_view algorithm);
// 0 if the choice has no such parameter.
int64_t parameter_of(const Choice& choice, std::string_view name);

// How tuned's message size relates to the one that HAN and colltool use.
enum class TunedSize { same, times_ranks, ranks_times_type };
TunedSize tuned_size(Collective collective);
// With the ranges of a tuned file restated in colltool's terms. Types are taken to have 8 bytes.
Rule with_own_sizes(Rule rule);

// For people: what a rule's message size and its communicator size count.
std::string_view size_meaning(Format format, Collective collective);
std::string_view ranks_meaning(Level level);

}  // namespace colltool::rules
