#include "verify/expansion.hpp"

#include <fmt/format.h>

#include "plan/assembler.hpp"
#include "plan/check/fault.hpp"

namespace colltool::verify {

using plan::Step;
using plan::StepKind;

class Expander::OfRank {
 public:
  OfRank(Expander& shared, int rank, const Program& program)
      : shared_(shared), rank_(rank), parent_(program) {}

  Program run() {
    const plan::Plan& plan = parent_.plan;
    for (const plan::Subgroup& group : plan.groups) groups_.push_back({&shared_.team_of(group)});
    for (size_t i = 0; i < plan.streams.size(); ++i) add_stream(0);
    scratch_bytes_ = plan.scratch_bytes;
    std::vector<uint32_t> firsts, lasts;
    for (current_ = 0; current_ < plan.steps.size(); ++current_) {
      Step step = plan.steps[current_];
      const bool is_collective = step.kind == StepKind::collective;
      if (is_collective) step.kind = StepKind::fence;
      firsts.push_back(add(step));
      lasts.push_back(is_collective ? add_collective(firsts.back()) : firsts.back());
    }
    for (uint32_t i = 0; i < plan.steps.size(); ++i) {
      for_successors(plan, i, [&](uint32_t next) { flat_.depend(lasts[i], firsts[next]); });
    }
    result_.plan = flat_.finish();
    return std::move(result_);
  }

 private:
  struct GroupState {
    Team* team;
    size_t turns = 0;
    uint32_t last_exit = 0;
  };

  uint32_t add(const Step& step) {
    result_.origins.push_back(parent_.origin(current_));
    return flat_.add(step);
  }

  void add_stream(uint64_t tag) {
    flat_.add_stream();
    result_.tags.push_back(tag);
  }

  const Step& current() const { return parent_.plan.steps[current_]; }
  const plan::SubgroupCall& stored_call() const { return parent_.plan.subgroup_calls[current().peer]; }

  uint64_t take_turn(GroupState& group) {
    const plan::SubgroupCall& call = stored_call();
    const auto signature =
        std::tuple(call.collective, call.root, is_irregular(call.collective) ? 0 : current().bytes,
                   call.in_place && !has_root(call.collective), call.alone);
    std::vector<Turn>& turns = group.team->turns;
    if (turns.size() == group.turns)
      turns.push_back({signature, rank_, parent_.name(current_), shared_.last_tag_ += 2});
    Turn& turn = turns[group.turns++];
    ++turn.members;
    if (turn.signature == signature) return turn.tag;
    throw Fault(
        "unmatched",
        fmt::format(
            "rank {}: {} meets rank {}'s {}; they must agree in collective, root, size, in_place and alone",
            rank_, parent_.name(current_), turn.rank, turn.step_name));
  }

  // Returns the fence that ends it.
  uint32_t add_collective(uint32_t entry) {
    GroupState& group = groups_[stored_call().group];
    if (group.turns > 0) flat_.depend(group.last_exit, entry);
    const uint64_t tag = take_turn(group);
    const colltool_call call = plan::subgroup_call(parent_.plan, current(), shared_.operation_);
    if (shared_.synchronizing_ && call.collective != COLLTOOL_BARRIER) {
      entry = splice({sizeof call, COLLTOOL_BARRIER, 0, 0, 1, 1}, entry, tag + 1);
    }
    return group.last_exit = splice(call, entry, tag);
  }

  Program plan_child(const colltool_call& call, const plan::Subgroup& group, uint64_t tag) {
    const Layout& layout = groups_[stored_call().group].team->layout;
    const selection::Candidate chosen = shared_.choose_(group, layout, call);
    if (!chosen.refusal.empty())
      throw Error(
          fmt::format("a subgroup's {} cannot be planned: {}", name_of(call.collective), chosen.refusal));
    if (chosen.algorithm->plan == nullptr) {
      const auto [run, is_new] = shared_.direct_run_of_tag_.try_emplace(tag, shared_.direct_runs_.size());
      if (is_new)
        shared_.direct_runs_.push_back({chosen.algorithm, group, message_size(call, layout.ranks())});
      return {{.steps = {{StepKind::collective, run->second}}}};
    }
    plan::Plan plan =
        plan::make_plan(chosen.algorithm->plan, layout.shape(group.rank, chosen.algorithm->needs), call,
                        chosen.parameters.data());
    if (!plan.groups.empty())
      throw Error(
          fmt::format("{} {} uses subgroups without declaring it", chosen.component, chosen.algorithm->name));
    budget_.spend(plan);
    return unroll(std::move(plan));
  }

  uint32_t splice(const colltool_call& call, uint32_t entry, uint64_t tag) {
    const plan::Subgroup& group = parent_.plan.groups[stored_call().group];
    const plan::Plan child = plan_child(call, group, tag).plan;
    const auto first_stream = static_cast<int32_t>(result_.tags.size());
    for (size_t i = 0; i < child.streams.size(); ++i) add_stream(tag);
    const auto first = static_cast<uint32_t>(flat_.plan().steps.size());
    for (Step step : child.steps) {
      for (colltool_place* place : {&step.to, &step.from, &step.right}) *place = translated(*place, child);
      if (step.stream >= 0) {
        step.stream += first_stream;
        step.peer = group.members[step.peer];
      }
      add(step);
    }
    scratch_bytes_ += child.scratch_bytes + child.segment_scratch_bytes;
    const uint32_t exit = add({StepKind::fence});
    flat_.depend(entry, exit);
    for (uint32_t i = 0; i < child.steps.size(); ++i) {
      for_successors(child, i, [&](uint32_t next) { flat_.depend(first + i, first + next); });
      if (child.steps[i].dependencies == 0) flat_.depend(entry, first + i);
      if (child.steps[i].successor_count == 0) flat_.depend(first + i, exit);
    }
    return exit;
  }

  colltool_place translated(colltool_place place, const plan::Plan& child) const {
    if (place.buffer < COLLTOOL_SCRATCH) return plan::place_in_parent(current(), place);
    const uint64_t base = scratch_bytes_ + (place.buffer == COLLTOOL_SCRATCH ? 0 : child.scratch_bytes);
    return {COLLTOOL_SCRATCH, static_cast<int64_t>(base) + place.offset};
  }

  Expander& shared_;
  int rank_;
  const Program& parent_;
  uint32_t current_ = 0;
  std::vector<GroupState> groups_;
  uint64_t scratch_bytes_ = 0;
  StepBudget budget_;
  plan::Assembler flat_;
  Program result_;
};

Expander::Team& Expander::team_of(const plan::Subgroup& group) {
  const std::tuple key(group.level, group.channel, group.members.digest());
  if (const auto known = teams_.find(key); known != teams_.end()) return known->second;
  return teams_.emplace(key, Team{layout_.restricted_to(group.members)}).first->second;
}

Program Expander::expand(int rank, const Program& program) { return OfRank(*this, rank, program).run(); }

void Expander::check_attendance() const {
  for (const auto& [key, team] : teams_) {
    for (const Turn& turn : team.turns) {
      if (turn.members == static_cast<size_t>(team.layout.ranks())) continue;
      throw Fault("unmatched", fmt::format("rank {}: only {} of the {} members take part in {}", turn.rank,
                                           turn.members, team.layout.ranks(), turn.step_name));
    }
  }
}

}  // namespace colltool::verify
