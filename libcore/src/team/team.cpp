#include "team/team.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace colltool::team {

Team::Team(Context& context, std::shared_ptr<const Membership> membership, uint64_t id)
    : context_(context),
      membership_(std::move(membership)),
      id_(hash_combine(id, membership_->members[0])),  // The groups of one split come with one id.
      direct_(context, *membership_, id_),
      addresses_{&context.transport(), &membership_->members, {}, membership_->shape.rank},
      queue_(context.engine(), membership_->neighbours, context.transport()) {}

Team::~Team() {
  if (own_tags_) context_.return_tags(*own_tags_);
}

std::vector<int> Team::exchange(int /*value*/) { throw Error("a subteam takes its tags from its parent"); }

bool Team::agree_on_tags() {
  if (!std::exchange(has_tried_tags_, true)) {
    own_tags_ = context_.take_tags();
    std::vector<int> first_tags = exchange(own_tags_.value_or(-1));
    if (std::find(first_tags.begin(), first_tags.end(), -1) == first_tags.end()) {
      addresses_.first_tags = std::move(first_tags);
    } else if (own_tags_) {
      context_.return_tags(*std::exchange(own_tags_, std::nullopt));
    }
  }
  return !addresses_.first_tags.empty();
}

Team::Selection& Team::selection_for(Collective collective) {
  Selection& selection = selections_[collective];
  if (selection.routes.empty()) {
    selection.table = selection.forced ? selection.forced : context_.table(membership_->facts, collective);
    selection.routes.reserve(selection.table->size());
    for (const SizeRange& range : *selection.table) selection.routes.push_back({range.min_bytes});
  }
  return selection;
}

void Team::force(Collective collective, const rules::Choice* choice) {
  plans_.clear();
  selections_[collective] = {};
  if (choice == nullptr) return;
  selections_[collective].forced = std::make_shared<const SelectionTable>(
      select(*context_.policy(), context_.registry(), membership_->facts, collective, choice));
}

void Team::forget_rules() {
  plans_.clear();
  for (Selection& selection : selections_) selection.routes.clear();
  for (auto& [id, team] : subteams_) team->forget_rules();
}

Decision Team::decide(const colltool_call& call, Occasion occasion, engine::Method& method) {
  Selection& selection = selection_for(call.collective);
  const size_t index =
      route(call.collective, message_size(call, membership_->shape.ranks)) - selection.routes.data();
  Route& shortcut = selection.routes[index];
  method.kernel = nullptr;
  method.plan.reset();
  method.native = nullptr;
  method.lane = 0;

  Decision decision;
  bool holds_for_range = true;  // Nothing so far has depended on this call or occasion.
  for (const Candidate& candidate : (*selection.table)[index].chain) {
    const char* refusal = candidate.refusal.empty() ? nullptr : candidate.refusal.c_str();
    if (refusal == nullptr && candidate.algorithm == nullptr) {
      refusal = parent_ != nullptr ? try_native_group(occasion, method) : nullptr;
    } else if (refusal == nullptr) {
      refusal = call_refusal(*candidate.algorithm, call);
      const bool plans = candidate.algorithm->plan != nullptr;
      const uint64_t element_limit = candidate.algorithm->max_element_bytes;
      holds_for_range &= refusal == nullptr && !plans &&
                         (element_limit == 0 || element_limit >= Route::largest_element_bytes);
      if (refusal == nullptr)
        refusal = plans ? try_planner(candidate, call, occasion, method) : try_direct(candidate, method);
    }
    if (refusal != nullptr) {
      if (decision.fallback_reason == nullptr) decision.fallback_reason = refusal;
      continue;
    }
    decision.algorithm = candidate.algorithm;
    decision.origin = candidate.origin.c_str();
    if (holds_for_range) {
      shortcut = {shortcut.min_bytes,
                  method.kernel,
                  method.state,
                  method.parameters,
                  candidate.algorithm == nullptr,
                  decision};
    }
    return decision;
  }
  throw Error(std::string("no component can serve one level of a hierarchical collective: ") +
              decision.fallback_reason);
}

const char* Team::try_direct(const Candidate& candidate, engine::Method& method) {
  const auto paused = (parent_ != nullptr ? parent_->queue_ : queue_).pause();
  const DirectHost::Prepared prepared = direct_.prepare(*candidate.algorithm);
  if (prepared.refusal != nullptr) return prepared.refusal;
  method.kernel = &candidate.algorithm->kernel;
  method.state = prepared.state;
  method.parameters = candidate.parameters.data();
  return nullptr;
}

const char* Team::try_planner(const Candidate& candidate, const colltool_call& call, Occasion occasion,
                              engine::Method& method) {
  const bool uses_subgroups = (candidate.algorithm->needs & COLLTOOL_USES_SUBGROUPS) != 0;
  const bool has_lanes = context_.tags_per_team() > engine::Queue::lane_count;
  if (!occasion.allows_messages)
    return "its messages would need MPI_THREAD_MULTIPLE to move in the background";
  if (!has_tried_tags_ && !occasion.may_communicate)
    return "no blocking call has set the communicator up yet";
  if (!agree_on_tags() || (uses_subgroups && !has_lanes)) return "no message tags are left";
  if (uses_subgroups && parent_ != nullptr) return "it cannot serve a level";
  if (is_empty(call)) return nullptr;

  method.plan = plans_.find_or_make(candidate, membership_->shape, call);
  method.addresses = &addresses_;
  method.lane = lane_;
  if (uses_subgroups) {
    decide_children(call, occasion, method);
  } else if (!method.plan->groups.empty()) {
    throw Error(std::string(candidate.algorithm->name) +
                " has subgroup steps without declaring COLLTOOL_USES_SUBGROUPS");
  } else if (parent_ == nullptr && !occasion.is_blocking && has_lanes) {
    method.lane = static_cast<int>(nonblocking_plans_++ % engine::Queue::lane_count);
  }
  return nullptr;
}

}  // namespace colltool::team
