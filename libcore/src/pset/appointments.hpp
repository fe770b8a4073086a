// dyn_pset_adapt_nb may wait for no other rank, yet all must make a change in the same call. So when pset-run
// has news, each rank tells it of its calls; once it has heard from all, it names the first that none has
// passed. Only there do the ranks meet.
#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "pset/link.hpp"

namespace colltool::pset {

class Appointments {
 public:
  // `epoch` counts the job's attempts at a change. What was arranged before the latest no longer holds.
  explicit Appointments(int epoch = 0) : epoch_(epoch) {}
  int epoch() const { return epoch_; }

  void hear(const Message& message);
  // At the start of a nonblocking call. The answer, if one is awaited, depends on pset-run alone.
  void begin_call(Link& link);
  bool awaits_answer() const { return awaits_answer_; }
  // Whether the ranks meet in this call.
  bool take_due() { return due_.erase(calls_) != 0; }

 private:
  int epoch_;
  int64_t calls_ = 0;
  std::optional<std::string> open_meeting_;
  bool awaits_answer_ = false;
  std::set<int64_t> due_;
};

}  // namespace colltool::pset
