#pragma once

#include <array>
#include <memory>
#include <utility>

#include "base/invariant.hpp"
#include "engine/clock.hpp"

namespace colltool::team {

using Time = engine::Clock::Time;

// Has a line for each of some calls.
class Timesheet {
 public:
  // `absent` is how long the program was elsewhere between the call's start and its end. Any thread may call
  // this.
  virtual void finish(int line, Time left, Time absent) = 0;

 protected:
  ~Timesheet() = default;
};

// The time that a program spends in one call, which it may leave and come back to.
class Timing {
 public:
  bool is_running() const { return lines_[0].sheet != nullptr; }
  void write_to(std::shared_ptr<Timesheet> sheet, int line) {
    COLLTOOL_INVARIANT(!lines_[1].sheet);
    lines_[is_running() ? 1 : 0] = {std::move(sheet), line};
  }
  // For a call that does the work of another.
  void take_over(Timing& other) {
    for (Line& line : std::exchange(other.lines_, {})) {
      if (line.sheet) write_to(std::move(line.sheet), line.index);
    }
    left_ = std::max(left_, other.left_);
  }

  void leave(Time now) { left_ = now; }
  void come_back(Time now) { absent_ += now - left_; }
  // The call has ended when it was last left.
  void finish() {
    for (const Line& line : std::exchange(lines_, {})) {
      if (line.sheet) line.sheet->finish(line.index, left_, absent_);
    }
    absent_ = {};
  }

 private:
  struct Line {
    std::shared_ptr<Timesheet> sheet;
    int index = 0;
  };

  std::array<Line, 2> lines_;  // the report's, and a trial's
  Time left_{}, absent_{};
};

}  // namespace colltool::team
