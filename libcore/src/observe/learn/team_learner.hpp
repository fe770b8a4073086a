// What `colltool run --learn` does.
#pragma once

#include "observe/learn/lessons.hpp"
#include "observe/timesheet.hpp"
#include "team/team.hpp"

namespace colltool::observe {

// `id` is equal on all ranks of the team.
std::unique_ptr<team::Learner> make_learner(team::Team& team, uint64_t id, Timekeeping timekeeping,
                                            Lessons& lessons);

}  // namespace colltool::observe
