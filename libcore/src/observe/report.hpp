// The tally of collective calls behind `colltool run --report`.
#pragma once

#include "observe/report_format.hpp"
#include "team/team.hpp"

namespace colltool::observe {

// Adds a call to this thread's tallies. It takes no lock.
void count_call(const team::Call& call, int64_t ticks);

// All calls so far, by all threads, of which none may be in a call.
Report sum_tallies(engine::Clock& clock);

// Collective: all ranks' reports merged on rank 0, and nothing on the others. Throws Error.
std::optional<Report> merge_reports(Report own, team::Context& context);
// Collective. A launcher may end the whole job when its first rank exits, and the report would be lost.
void wait_for_first_rank(team::Context& context);

// Prints the table or writes the file, as the settings say. Spawned processes get a file of their own.
void publish(const Report& report, const Settings& settings, bool is_spawned);

}  // namespace colltool::observe
