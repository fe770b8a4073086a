#pragma once

#include <array>
#include <map>
#include <memory>

#include "engine/queue.hpp"
#include "team/direct_host.hpp"
#include "team/plan_cache.hpp"

namespace colltool::team {

// The circumstances of a call, equal on all ranks.
struct Occasion {
  bool may_communicate = true;  // set-up may wait for peers
  bool is_blocking = true;
  bool allows_messages = true;  // false if nothing would drive them
};

struct Decision {
  const registry::Algorithm* algorithm = nullptr;  // null: the host MPI
  const char* fallback_reason = nullptr;           // why the rules' first choice does not serve, if so
  const char* origin = "";                         // of the rule
};

// Our state for one communicator, or for a subgroup of it. All ranks make the same calls in the same order.
class Team {
 public:
  // A range of sizes, with what the next call there may skip straight to.
  struct Route {
    // It holds for commutative operations on elements up to this size.
    static constexpr uint64_t largest_element_bytes = 1024;

    uint64_t min_bytes;
    const colltool_direct* kernel;  // set once the range's choice is a prepared direct algorithm
    void* state;
    const int64_t* parameters;
    bool is_native;  // set once it is known to be the host MPI
    Decision decision;
  };

  // `id` is equal on all members, and differs from that of any other team that has one of them.
  Team(Context& context, std::shared_ptr<const Membership> membership, uint64_t id);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  virtual ~Team();

  const std::shared_ptr<const Membership>& membership() const { return membership_; }
  engine::Queue& queue() { return queue_; }

  // Null before the collective's first decision.
  const Route* route(Collective collective, uint64_t bytes) const {
    const std::vector<Route>& routes = selections_[collective].routes;
    if (routes.empty()) return nullptr;
    const Route* found = routes.data();
    for (const Route* last = &routes.back(); found != last && found[1].min_bytes <= bytes;) ++found;
    return found;
  }

  // Chooses the algorithm, sets up what it needs, and fills in `method`. Throws Error if a planner fails.
  Decision decide(const colltool_call& call, Occasion occasion, engine::Method& method);

  // For an idle team. A forced choice goes before all rules.
  void force(Collective collective, const rules::Choice* choice);
  void forget_rules();
  void copy_forced_choice(const Team& other, Collective collective) {
    selections_[collective].forced = other.selections_[collective].forced;
  }

  // Collective, and may wait, the first time. False on all ranks if one of them has no tags left.
  bool agree_on_tags();
  const engine::Addresses& addresses() const { return addresses_; }

 protected:
  // Gives every rank the value of each.
  virtual std::vector<int> exchange(int value);

 private:
  struct Selection {
    std::vector<Route> routes;
    std::shared_ptr<const SelectionTable> table;
    std::shared_ptr<const SelectionTable> forced;
  };

  Selection& selection_for(Collective collective);
  const char* try_direct(const Candidate& candidate, engine::Method& method);
  const char* try_planner(const Candidate& candidate, const colltool_call& call, Occasion occasion,
                          engine::Method& method);
  const char* try_native_group(Occasion occasion, engine::Method& method);
  Team& subteam(const plan::Subgroup& group);
  void decide_children(const colltool_call& call, Occasion occasion, engine::Method& method);

  std::array<Selection, collective_count> selections_;
  Context& context_;
  std::shared_ptr<const Membership> membership_;
  uint64_t id_;
  DirectHost direct_;
  PlanCache plans_;

  engine::Addresses addresses_;
  std::optional<int> own_tags_;
  bool has_tried_tags_ = false;
  uint64_t nonblocking_plans_ = 0;

  Team* parent_ = nullptr;
  int lane_ = 0;  // of a subteam
  std::map<uint64_t, std::unique_ptr<Team>> subteams_;
  std::unique_ptr<engine::NativeGroup> native_group_;
  bool has_tried_native_group_ = false;

  engine::Queue queue_;  // last, so that no other thread is left in it when the rest goes
};

}  // namespace colltool::team
