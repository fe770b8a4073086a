#include "scheduler/job.hpp"

#include <fmt/format.h>

#include <set>

#include "base/control/channel.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::scheduler {

Step parse_step(std::string_view text) {
  const std::vector<std::string> pieces = split(text, ':');
  try {
    return {integer_at(pieces, 0, 1, most_processes), ranks_from(pieces, 1)};
  } catch (const Error&) {
    throw Error(fmt::format("'{}' is no size from 1 to {}; write SIZE, or SIZE:RANK to remove that rank",
                            printable(text), most_processes));
  }
}

std::vector<int> leavers_of(const Step& step, int ranks) {
  std::set<int> leavers(step.leavers.begin(), step.leavers.end());
  if (!leavers.empty() && *leavers.rbegin() >= ranks)
    throw Error(fmt::format("a job of size {} has no rank {}", ranks, *leavers.rbegin()));
  if (std::ssize(leavers) == ranks) throw Error("at least one rank must stay, to pass the data on");
  for (int rank = ranks - 1; ranks - std::ssize(leavers) > step.ranks; --rank) leavers.insert(rank);
  return {leavers.begin(), leavers.end()};
}

}  // namespace colltool::scheduler
