// How a team binds a plan's subgroup steps.
#include <algorithm>

#include "base/hash.hpp"
#include "plan/footprint.hpp"
#include "team/team.hpp"

namespace colltool::team {

Team& Team::subteam(const plan::Subgroup& group) {
  const uint64_t id =
      hash_combine(hash_combine(hash_combine(id_, group.level), group.channel), group.members.digest());
  std::unique_ptr<Team>& team = subteams_[id];
  if (team) return *team;

  std::vector<int32_t> members = group.members.values();
  for (int32_t& member : members) member = membership_->members[member];
  const auto level = group.level == COLLTOOL_INTRA_NODE ? rules::Level::intra_node : rules::Level::inter_node;
  team = std::make_unique<Team>(
      context_, std::make_shared<const Membership>(context_, context_.stored(members), level), id, nullptr);
  team->parent_ = this;
  team->has_tried_tags_ = true;
  // Groups in one lane use the same tag; the builder has made sure that no second rank is in both.
  const int lane = Tags::first_subgroup_lane + 2 * group.channel + group.level;
  COLLTOOL_INVARIANT(lane < Tags::group_making_tag);
  team->first_tag_ = *first_tag_ + lane;
  return *team;
}

const char* Team::try_host_group(Circumstances circumstances, engine::Binding& binding) {
  if (circumstances.may_wait && !std::exchange(has_tried_host_group_, true)) {
    // No other team has this tag on any member, and this one makes its groups one at a time.
    host_group_ = context_.transport().make_group(membership_->members.values(),
                                                  *parent_->first_tag_ + Tags::group_making_tag);
    // Some fell back for want of the group, and other ranks may have dropped those.
    exact_bindings_.clear();
    parent_->exact_bindings_.clear();
  }
  if (!host_group_) return "the level has no communicator of its own";
  binding.host_group = host_group_.get();
  binding.transport = &context_.transport();
  binding.may_block = circumstances.is_blocking;
  return nullptr;
}

void Team::bind_children(const colltool_call& call, Circumstances circumstances, engine::Binding& binding) {
  const plan::Plan& plan = *binding.plan;
  std::vector<std::pair<Team*, const plan::Step*>> steps;
  for (const plan::Step& step : plan.steps) {
    if (step.kind == plan::StepKind::collective)
      steps.emplace_back(&subteam(plan.groups[plan.subgroup_calls[step.peer].group]), &step);
  }
  // Making a group's communicator waits for its members, so all ranks take the groups in one order.
  std::ranges::sort(steps, {}, [](const auto& entry) { return std::pair(entry.first->id_, entry.second); });

  binding.children.resize(2 * plan.subgroup_calls.size());
  for (const auto& [team, step] : steps) {
    const Circumstances of_child{
        .may_wait = circumstances.may_wait,
        .is_blocking = circumstances.is_blocking && plan.subgroup_calls[step->peer].alone,
        .is_exact = circumstances.is_exact};
    colltool_call piece = plan::subgroup_call(plan, *step, call);
    piece.bytes = plan.bytes_in_segment(*step, 0);
    binding.children[2 * step->peer] = team->bind(piece.collective, piece, of_child);
    piece.bytes = plan.segments > 1 && step->bytes > piece.bytes ? step->bytes % piece.bytes : 0;
    if (piece.bytes != 0)
      binding.children[2 * step->peer + 1] = team->bind(piece.collective, piece, of_child);
  }
}

}  // namespace colltool::team
