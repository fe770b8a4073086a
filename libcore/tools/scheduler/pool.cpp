#include "scheduler/pool.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace colltool::scheduler {

Pool::Pool(int ranks, int processes) : places_(ranks, Place::working) {
  places_.resize(processes, Place::unused);
}

bool Pool::is_asleep(int process) const {
  return place_of(process) == Place::unused || place_of(process) == Place::returned;
}

int Pool::ready() const {
  return static_cast<int>(std::ranges::count(places_, Place::unused) +
                          std::ranges::count(places_, Place::returned));
}

int Pool::away() const { return static_cast<int>(std::ranges::count(places_, Place::away)); }

std::vector<int> Pool::next_joiners(int count) const {
  std::vector<int> joiners;
  for (int process = 0; process < size() && std::ssize(joiners) < count; ++process) {
    if (is_asleep(process)) joiners.push_back(process);
  }
  return joiners;
}

void Pool::leave(int process) {
  if (process >= size()) throw Error("the pool has no such process");
  if (places_[process] == Place::working) places_[process] = Place::away;
}

void Pool::come_back(int process) {
  if (process < 0 || (place_of(process) != Place::working && place_of(process) != Place::away))
    throw Error("only a process that has left can return");
  places_[process] = Place::returned;
}

}  // namespace colltool::scheduler
