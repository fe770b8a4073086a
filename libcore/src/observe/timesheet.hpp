// When each rank of a team entered and left some of its calls, and what follows from all their times
// together.
#pragma once

#include "node/futex.hpp"
#include "observe/call_kind.hpp"
#include "observe/relay.hpp"
#include "team/membership.hpp"

namespace colltool::observe {

using team::Time;

// What all timesheets of a job need.
struct Timekeeping {
  std::weak_ptr<Courier> courier;
  Time epoch{};  // the same moment on all nodes, by this one's clock
};

// One rank's part in a call.
struct Stay {
  Time arrived{}, left{};  // since the epoch
  Time spent{};            // inside the call, or in waiting or testing for it
  uint64_t bytes = 0;
  CallKind kind;
  bool ends_for_all = false;     // so that the ranks' times can be lined up with no common clock
  bool rests_on_clocks = false;  // of several nodes
  bool has_ended = false;
};

// A call as all ranks saw it.
struct Moment {
  Time last_arrival, last_exit, longest_stay;
  uint64_t bytes;  // the most
  int32_t last_rank;
  CallKind kind;  // negative if the ranks' calls differ, or one has not ended

  bool is_known() const { return kind.number >= 0; }
  // What the call added to the run, once all ranks were there.
  Time cost() const { return most_cost({}); }
  Time most_cost(Time clock_error) const {
    return std::clamp(last_exit - last_arrival + clock_error, Time(), longest_stay);
  }
  // The part of a stay before the last rank came.
  Time waiting_in(const Stay& stay) const {
    return stay.spent - std::clamp(stay.left - last_arrival, Time(), stay.spent);
  }
};

// The message size; where not all ranks know one, the largest block that this rank sends or receives.
uint64_t largest_block(const team::Call& call);

// All ranks of a team add the same calls in the same order.
class SharedTimesheet : public team::Timesheet,
                        public Relay,
                        public std::enable_shared_from_this<SharedTimesheet> {
 public:
  SharedTimesheet(Timekeeping timekeeping, const team::Membership& members, uint64_t box,
                  size_t expected_lines);

  // Gives its line.
  int add(const team::Call& call, Time arrived, uint64_t bytes);
  void finish(int line, Time left, Time absent) override;
  // No line follows. The sheet is handed in once all have ended, or with `at_once` as they are.
  void close(bool at_once = false);
  std::vector<Stay> stays() const;

 protected:
  static std::vector<Moment> moments_in(const std::string& letter);
  std::string letter() override;

  int rank_;
  std::vector<Moment> moments_;  // of the ranks heard so far

 private:
  void hand_in(std::unique_lock<node::SpinLock>& lock);
  void begin() override;
  void take_in(const std::string& childs_letter) override;

  Timekeeping timekeeping_;
  bool spans_nodes_;
  mutable node::SpinLock lock_;
  std::vector<Stay> stays_;
  int open_lines_ = 0;
  bool is_closed_ = false, is_handed_in_ = false;
};

}  // namespace colltool::observe
