// The part of Team that resolves a plan's subgroup steps to child runs.
#include <algorithm>
#include <numeric>

#include "base/hash.hpp"
#include "plan/footprint.hpp"
#include "team/team.hpp"

namespace colltool::team {

Team& Team::subteam(const plan::Subgroup& group) {
  uint64_t id = hash_combine(hash_combine(id_, group.level), group.channel);
  for (int32_t member : group.members.values()) id = hash_combine(id, member);
  std::unique_ptr<Team>& team = subteams_[id];
  if (team) return *team;

  std::vector<int> members;
  std::vector<int> first_tags;
  for (int32_t member : group.members.values()) {
    members.push_back(membership_->members[member]);
    first_tags.push_back(addresses_.first_tags[member]);
  }
  const auto level = group.level == COLLTOOL_INTRA_NODE ? rules::Level::intra_node : rules::Level::inter_node;
  team = std::make_unique<Team>(context_,
                                std::make_shared<const Membership>(context_, std::move(members), level), id);
  team->parent_ = this;
  team->addresses_.first_tags = std::move(first_tags);
  team->has_tried_tags_ = true;
  // Groups in one lane use the same tags; the builder has made sure that no second rank is in both.
  team->lane_ = engine::Queue::lane_count + 2 * group.channel + group.level;
  return *team;
}

const char* Team::try_native_group(Occasion occasion, engine::Method& method) {
  if (!has_tried_native_group_ && occasion.may_communicate) {
    has_tried_native_group_ = true;
    native_group_ = context_.transport().make_group(membership_->members, id_);
  }
  if (!native_group_) return "the level has no communicator of its own";
  method.native = native_group_.get();
  method.may_block = occasion.is_blocking;
  return nullptr;
}

// Children are decided afresh for each call: what a rank has cached is its own affair, and must not
// change a choice.
void Team::decide_children(const colltool_call& call, Occasion occasion, engine::Method& method) {
  const plan::Plan& plan = *method.plan;
  method.children.resize(2 * plan.subgroup_calls.size());
  thread_local std::vector<Team*> teams;

  thread_local std::vector<size_t> order;
  teams.clear();

  for (const plan::Subgroup& group : plan.groups) teams.push_back(&subteam(group));

  // Making a group's communicator waits for its members, so all ranks take the groups in one order.
  order.resize(teams.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [](size_t a, size_t b) { return teams[a]->id_ < teams[b]->id_; });
  for (size_t group : order) {
    for (const plan::Step& step : plan.steps) {
      if (step.kind != plan::StepKind::collective) continue;
      const plan::SubgroupCall& step_call = plan.subgroup_calls[step.peer];
      if (static_cast<size_t>(step_call.group) != group) continue;
      const uint64_t whole_bytes = plan.bytes_in_segment(step, 0);
      const uint64_t last_bytes =
          plan.segments > 1 && step.bytes > whole_bytes ? step.bytes % whole_bytes : 0;
      const Occasion child_occasion{occasion.may_communicate, occasion.is_blocking && step_call.alone, true};
      const auto decide_piece = [&](uint64_t bytes, engine::Method& child) {
        colltool_call piece = plan::subgroup_call(plan, step, call);
        piece.bytes = bytes;
        teams[group]->decide(piece, child_occasion, child);
      };
      if (whole_bytes != 0 || step_call.collective == COLLTOOL_BARRIER ||
          is_irregular(step_call.collective)) {
        decide_piece(whole_bytes, method.children[2 * step.peer]);
      } else {
        method.children[2 * step.peer] = {};
      }
      if (last_bytes != 0) decide_piece(last_bytes, method.children[2 * step.peer + 1]);
    }
  }
}

}  // namespace colltool::team
