// The sizes of jobs over time, and their picture.
#pragma once

#include <string>
#include <vector>

namespace colltool::scheduler {

struct Timeline {
  // It holds until the job's next mark. A job that neither waits nor has ranks has ended.
  struct Mark {
    double seconds = 0;
    int ranks = 0;
    bool is_waiting = false;
  };
  struct Lane {
    std::string name;
    std::vector<Mark> marks;
  };

  std::string policy;
  int slots = 0;
  std::vector<Lane> jobs;
};

// A document with a lane for each job, under one for their sum.
std::string draw_as_svg(const Timeline& timeline);

}  // namespace colltool::scheduler
