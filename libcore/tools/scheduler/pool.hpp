#pragma once

#include <vector>

namespace colltool::scheduler {

// Where each process of a pool is, by its rank at launch.
class Pool {
 public:
  enum class Place { unused, working, away, returned, gone };

  Pool(int ranks, int processes);

  int size() const { return static_cast<int>(places_.size()); }
  Place place_of(int process) const { return places_.at(process); }
  bool is_asleep(int process) const;
  int ready() const;
  int away() const;
  // The lowest, which keeps a job on its first hosts.
  std::vector<int> next_joiners(int count) const;

  void join(int process) { places_.at(process) = Place::working; }
  // The job's rank 0 reports this, perhaps after the process has told what it does next.
  void leave(int process);
  // Throws Error unless the process has been working.
  void come_back(int process);
  void lose(int process) { places_.at(process) = Place::gone; }

 private:
  std::vector<Place> places_;
};

}  // namespace colltool::scheduler
