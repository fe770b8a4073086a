// Finds the nonblocking adapt call in which a job's ranks can meet. The other side is pset/appointments.hpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>

namespace colltool::scheduler {

class Meeting {
 public:
  explicit Meeting(int ranks) : ranks_(ranks) {}

  // A rank has entered this call. Gives the first call that none has passed, once all have been heard;
  // until then the rank may pass it.
  std::optional<int64_t> hear(const void* rank, int64_t call) {
    heard_.insert(rank);
    if (std::ssize(heard_) == ranks_) return std::max(passed_ + 1, call);
    passed_ = std::max(passed_, call);
    return std::nullopt;
  }

 private:
  int ranks_;
  std::set<const void*> heard_;
  int64_t passed_ = 0;
};

}  // namespace colltool::scheduler
