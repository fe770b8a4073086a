// The ranks that measure together, and how they keep in step. It uses only the host MPI for that, so the
// conditions are the same for every contender. All functions but the accessors are collective.
// They are defined in ranks/, once for each ABI.
#pragma once

#include <colltool/api/driver.h>

#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "bench/clock.hpp"
#include "selection/selection.hpp"

namespace colltool::plan {
class Layout;
struct Subgroup;
}  // namespace colltool::plan

namespace colltool::bench {

// An error that all ranks of a stage throw alike.
struct SharedError : Error {
  using Error::Error;
};

class Stage {
 public:
  // A new communicator of the job's lowest `ranks`. On the others, has_this_rank() is false.
  explicit Stage(int ranks);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  struct Communicator;
  const Communicator& communicator() const { return *communicator_; }
  bool has_this_rank() const { return communicator_ != nullptr; }
  int rank() const { return rank_; }
  int ranks() const { return facts_.ranks; }
  const selection::TeamFacts& facts() const { return facts_; }
  const plan::Layout& layout() const;
  // Of a group that has this rank, as dispatch would see it.
  selection::TeamFacts facts_of(const plan::Subgroup& group) const;
  bool is_thread_multiple() const;
  // The rules in effect, and what served the latest call.
  std::shared_ptr<const selection::Policy> policy() const { return policy_; }
  rules::Choice last_choice() const;
  // Whether line_up() releases the ranks by a common clock, which is tighter than leaving a barrier.
  bool starts_by_clock() const { return facts_.nodes == 1 && !facts_.oversubscribed; }

  // Lets all ranks go on at the same moment. Gives the stage's age in seconds, equal on all of them.
  double line_up();
  // Replaces each value by its maximum over the ranks.
  void take_largest(std::vector<double>& values);
  // The text of the lowest rank that has one, or "".
  std::string first_text(const std::string& own);
  // The same for plain values.
  template <typename Value>
  std::vector<Value> first_list(const std::vector<Value>& own) {
    static_assert(std::is_trivially_copyable_v<Value>);
    const std::string bytes = first_text(
        own.empty() ? ""
                    : std::string(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(Value)));
    std::vector<Value> list(bytes.size() / sizeof(Value));
    if (!list.empty()) std::memcpy(static_cast<void*>(list.data()), bytes.data(), bytes.size());
    return list;
  }
  // Runs `task` on rank 0 and shares its result, or its Error as a SharedError.
  std::string from_first_rank(const std::function<std::string()>& task);
  // A barrier at which early ranks sleep.
  void rest();
  // Runs `barrier` on all ranks, with one of them late. True on that one if another left before it entered.
  bool leaks(const std::function<void()>& barrier, int late_rank);

  // These do nothing if the rules, choice or driver are in force already. set_driver says whether it can be.
  // Null stands for the job's own rules. Stages share theirs, so each sets them before its calls.
  void use_rules(const std::shared_ptr<const selection::Policy>& policy);
  void force(Collective collective, const std::optional<rules::Choice>& choice);
  bool set_driver(colltool_driver driver);

 private:
  void take_largest(double* values, int count);

  std::unique_ptr<Communicator> communicator_;
  int rank_ = 0;
  selection::TeamFacts facts_;
  std::shared_ptr<const selection::Policy> jobs_policy_, policy_;
  double birth_ = now();
  double start_margin_ = 0;
  std::array<std::optional<rules::Choice>, collective_count> forced_;
  std::optional<colltool_driver> driver_;
};

// Starts MPI and colltool, runs `body` on a stage of all ranks, and gives the exit status. Rank 0 alone
// passes a SharedError on; any other error ends the job, since the other ranks cannot know of it.
int run_on_all_ranks(bool thread_multiple, const std::function<int(Stage&)>& body);

}  // namespace colltool::bench
