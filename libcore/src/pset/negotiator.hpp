#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "pset/link.hpp"

namespace colltool::pset {

// A nonblocking call asks only for a step of --resize, and takes no answer that needs waiting for.
enum class Asking { no, at_once, patiently };

struct Decision {
  bool is_info_bad = false;
  int add = 0;
  std::vector<int> joiners;  // pool: their ranks at launch
  std::vector<int> leavers;
  bool is_put_off = false;  // the step of --resize is left for the next call

  bool changes_anything() const { return add != 0 || !leavers.empty(); }
};

// Rank 0's side of the talk with the scheduler. Every process has one, since rank 0 may leave.
class Negotiator {
 public:
  // Keys and values in turn.
  void set_info(Message info);
  // Submits the info unless the scheduler has it. `withdraws_offer` takes back what it granted so far.
  void submit(Link& link, bool withdraws_offer = false);
  // At the start of an adapt call.
  void begin_call(Link& link, Asking asking);
  void hear(const Message& message);
  bool awaits_answer() const { return has_asked_ && !offer_; }
  // What the scheduler has said so far.
  Decision take_decision(Link& link);
  // The program's own work starts again.
  void resume() { resumed_ = Clock::now(); }

 private:
  using Clock = std::chrono::steady_clock;
  void report_times(Link& link);

  Message info_;
  bool is_submitted_ = false;
  bool is_info_bad_ = false;
  bool has_asked_ = false;
  bool is_put_off_ = false;
  std::optional<Decision> offer_;
  int updates_ = 0;
  Clock::time_point resumed_;
  Clock::duration worked_{};
  int iterations_ = 0;
};

}  // namespace colltool::pset
