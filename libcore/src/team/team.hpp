#pragma once

#include <array>
#include <list>
#include <map>

#include "engine/queue.hpp"
#include "team/binding_cache.hpp"
#include "team/call.hpp"
#include "team/direct_services.hpp"

namespace colltool::team {

// Our state for one communicator, or for a subgroup of it. All ranks make the same calls in the same order.
class Team {
 public:
  // `id` is equal on all members, and differs from that of any other team that has one of them. `exchange`
  // is among the members, and null for a subgroup.
  Team(Context& context, std::shared_ptr<const Membership> membership, uint64_t id, Exchange* exchange);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  const char* name = nullptr;   // for messages, if users know it by one
  bool is_one_of_many = false;  // in a program that keeps making communicators or persistent requests
  std::shared_ptr<void> notes;  // an observer's

  Context& context() const { return context_; }
  const std::shared_ptr<const Membership>& membership() const { return membership_; }
  uint64_t id() const { return id_; }
  Exchange& exchange() const { return *exchange_; }
  engine::Queue& queue() { return queue_; }

  // The binding that is known to suit all such calls, or null. `collective` is the call's.
  [[gnu::always_inline]] const SharedBinding* known_binding(Collective collective, const colltool_call& call,
                                                            Circumstances circumstances) const {
    const Range* range = ranges_[collective];
    const uint64_t size = is_irregular(collective) ? message_size(call, ranks_) : call.bytes;
    while (size > range->max_bytes) ++range;
    const SharedBinding& shared = range->bindings[circumstances.is_blocking ? 1 : 0];
    return shared && is_ordinary(collective, call, circumstances) ? &shared : nullptr;
  }
  // Chooses how to run the call and sets up what that needs, unless an earlier call has. The result lasts
  // until the next binding. Throws Error if a planner fails.
  const SharedBinding& bind(Collective collective, const colltool_call& call, Circumstances circumstances) {
    const SharedBinding* known = known_binding(collective, call, circumstances);
    return known != nullptr ? *known : bind_exactly(call, circumstances);
  }
  // The same for a call that starts next, and so counts for learning.
  const SharedBinding& bind_to_start(Call& call, Circumstances circumstances);
  // Whether learning may yet change how this call is bound.
  bool is_learning(const colltool_call& call, bool is_blocking);
  // Has the learner's `use_blocking_call` called in the next one.
  void await_blocking_call();

  // Whether it is known that the host MPI gets every such call, which then needs no description.
  bool leaves_all_to_host(Collective collective, bool is_blocking) const {
    return (all_for_host_[is_blocking ? 1 : 0] >> collective & 1) != 0;
  }

  // The lane for the next nonblocking operation that may take any.
  int next_lane() { return static_cast<int>(nonblocking_plans_++ % engine::Queue::lane_count); }
  // Keeps this rank in step with peers that run a call in which it can have no part. It never waits. False if
  // they leave the call to the host MPI.
  bool sit_out(Call& call);
  // Collective: the binding of a user's schedule. Throws Error.
  SharedBinding bind_plan(plan::Plan plan, std::vector<std::shared_ptr<const colltool_reducer>> reducers);

  // For an idle team. A forced choice goes before all rules.
  void force(Collective collective, const rules::Choice* choice);
  void copy_forced_choice(const Team& other, Collective collective);
  void forget_rules();

  // Collective, and may wait, the first time. False on all ranks if no tags are free on all of them.
  bool agree_on_tags();

 private:
  // A range of sizes for which the rules give one chain of candidates; or, in a team that learns, a band of
  // it.
  struct Range {
    uint64_t max_bytes;
    // Nonblocking and blocking. Set once one binding is known to suit every ordinary call in the range.
    std::array<SharedBinding, 2> bindings;
    const selection::SizeRange* rules = nullptr;
    std::array<bool, 2> is_learning{};
    std::array<const selection::Candidate*, 2> learned{};
  };
  struct Selection {
    std::vector<Range> ranges;
    std::shared_ptr<const SelectionTable> table;
    std::shared_ptr<const SelectionTable> forced;
    Range* latest_in_learning = nullptr;
  };
  struct Absence : engine::Operation {
    SharedBinding kept_binding;
  };

  static constexpr uint64_t largest_ordinary_element_bytes = 1024;
  static bool is_ordinary(Collective collective, const colltool_call& call, Circumstances circumstances) {
    return !circumstances.has_no_part &&
           (!is_reduction(collective) || (call.commutative != 0 && !circumstances.defers_reduction &&
                                          call.element_bytes <= largest_ordinary_element_bytes));
  }

  bool learns() const { return context_.make_learner && parent_ == nullptr && ranks_ > 1; }
  Selection& selection_for(Collective collective);
  Range& range_for(const colltool_call& call);
  void forget_selection(Collective collective);
  const SharedBinding& bind_exactly(const colltool_call& call, Circumstances circumstances);
  // Each fills in the binding and returns null, or says why the candidate cannot serve.
  const char* try_candidate(const selection::Candidate& candidate, const colltool_call& call,
                            Circumstances circumstances, engine::Binding& binding);
  const char* try_direct(const selection::Candidate& candidate, Circumstances circumstances,
                         engine::Binding& binding);
  const char* try_planner(const selection::Candidate& candidate, const colltool_call& call,
                          Circumstances circumstances, engine::Binding& binding);
  const char* try_host_group(Circumstances circumstances, engine::Binding& binding);
  void address_messages(engine::Binding& binding) const;
  Team& subteam(const plan::Subgroup& group);
  void bind_children(const colltool_call& call, Circumstances circumstances, engine::Binding& binding);

  static const Range unselected_;
  std::array<const Range*, collective_count> ranges_;  // the first of each selection
  int ranks_;
  std::array<uint32_t, 2> all_for_host_{};  // nonblocking and blocking: a bit for each collective
  Context& context_;
  std::shared_ptr<const Membership> membership_;
  uint64_t id_;
  Exchange* exchange_;
  DirectServices direct_;
  std::array<Selection, collective_count> selections_;
  BindingCache exact_bindings_;
  std::unique_ptr<Learner> learner_;
  uint64_t learners_made_ = 0;
  bool awaits_blocking_call_ = false;

  std::optional<int> first_tag_;  // of its block, or for a subteam its one tag
  bool has_tried_tags_ = false;
  uint64_t nonblocking_plans_ = 0;

  Team* parent_ = nullptr;
  std::map<uint64_t, std::unique_ptr<Team>> subteams_;
  std::unique_ptr<engine::HostGroup> host_group_;
  bool has_tried_host_group_ = false;

  std::list<Absence> absences_;
  engine::Queue queue_;  // last, so that no other thread is left in it when the rest goes
};

}  // namespace colltool::team
