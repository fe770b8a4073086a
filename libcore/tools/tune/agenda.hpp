// What an order asks for, and how its time is spent, whether it is for colltool's rules or the host's.
#pragma once

#include "tune/search.hpp"
#include "tune/session.hpp"
#include "tune/target.hpp"

namespace colltool::tune {

// The rest of the time goes to the closing measurement.
inline constexpr double share_for_search = 0.85;

struct Task {
  Target target;
  bench::Stage* stage = nullptr;
  uint64_t largest_size = 0;
  Problem problem;
  Solution solution;
  selection::TeamFacts team;  // that its rules are for
};

// Collective. The order's sizes are not applied yet. Throws SharedError.
std::vector<Target> ordered_targets(const Order& order, bench::Stage& world);

// Up to 4M unless the range asks for more, and within what memory allows.
uint64_t largest_size_for(const Target& target);

// Collective: gives each task its share of the seconds that are left, while the ranks outside its stage
// sleep. `until` is a time of Stage::line_up.
void share_time(bench::Stage& world, const std::vector<const Task*>& tasks, double until,
                const std::function<void(size_t index, double seconds)>& work);

template <typename AnyTask, typename Work>
void for_each_task(bench::Stage& world, std::vector<AnyTask>& tasks, double until, Work work) {
  std::vector<const Task*> list;
  list.reserve(tasks.size());
  for (const Task& task : tasks) list.push_back(&task);
  share_time(world, list, until, [&](size_t index, double seconds) { work(tasks[index], seconds); });
}

}  // namespace colltool::tune
