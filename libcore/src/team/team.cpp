// The life of a team: its rules and its tags.
#include "team/team.hpp"

#include "base/hash.hpp"

namespace colltool::team {

const Team::Range Team::unselected_{UINT64_MAX};

Team::Team(Context& context, std::shared_ptr<const Membership> membership, uint64_t id, Exchange* exchange)
    : ranks_(membership->facts.ranks),
      context_(context),
      membership_(std::move(membership)),
      id_(hash_combine(id, membership_->members[0])),  // The groups of one split come with one id.
      exchange_(exchange),
      direct_(context, *membership_, id_),
      queue_(context.process().engine, membership_->node_peers, context.transport()) {
  ranges_.fill(&unselected_);
}

Team::~Team() {
  if (first_tag_ && parent_ == nullptr) context_.tags().give_back(*first_tag_);
}

bool Team::agree_on_tags() {
  if (!std::exchange(has_tried_tags_, true)) {
    first_tag_ = context_.tags().agree_on_block(id_, *exchange_);
    exact_bindings_.clear();  // Some fell back for want of tags, and other ranks may have dropped those.
  }
  return first_tag_.has_value();
}

Team::Selection& Team::selection_for(Collective collective) {
  Selection& selection = selections_[collective];
  if (!selection.ranges.empty()) return selection;
  selection.table = selection.forced ? selection.forced : context_.table(membership_->facts, collective);
  const SelectionTable& table = *selection.table;
  selection.ranges.reserve(table.size());
  for (size_t next = 1; next <= table.size(); ++next) {
    const selection::SizeRange& rules = table[next - 1];
    const uint64_t last = next < table.size() ? table[next].min_bytes - 1 : UINT64_MAX;
    const bool is_learning = learns() && std::ranges::none_of(rules.chain, &selection::Candidate::is_users);
    // A band ends at each power of two, but for tiny and huge messages, whose size hardly matters.
    for (uint64_t edge = 64; is_learning && has_message_size(collective) && edge <= 64 << 20; edge *= 2) {
      if (edge >= rules.min_bytes && edge < last)
        selection.ranges.push_back({edge, {}, &rules, {true, true}});
    }
    selection.ranges.push_back({last, {}, &rules, {is_learning, is_learning}});
  }
  ranges_[collective] = selection.ranges.data();
  return selection;
}

Team::Range& Team::range_for(const colltool_call& call) {
  Range* range = selection_for(call.collective).ranges.data();
  for (const uint64_t size = message_size(call, ranks_); size > range->max_bytes;) ++range;
  return *range;
}

void Team::forget_selection(Collective collective) {
  COLLTOOL_INVARIANT(queue_.is_idle());
  ranges_[collective] = &unselected_;
  for (uint32_t& collectives : all_for_host_) collectives &= ~(1U << collective);
  selections_[collective].ranges.clear();
  selections_[collective].latest_in_learning = nullptr;
  exact_bindings_.clear();
}

void Team::force(Collective collective, const rules::Choice* choice) {
  forget_selection(collective);
  selections_[collective].forced.reset();
  if (choice == nullptr) return;
  selections_[collective].forced = std::make_shared<const SelectionTable>(
      select(*context_.policy(), context_.process().registry, membership_->facts, collective, choice));
}

void Team::copy_forced_choice(const Team& other, Collective collective) {
  forget_selection(collective);
  selections_[collective].forced = other.selections_[collective].forced;
}

void Team::forget_rules() {
  for (Collective collective : all_collectives) forget_selection(collective);
  learner_.reset();
  awaits_blocking_call_ = false;
  for (auto& [id, team] : subteams_) team->forget_rules();
}

bool Team::sit_out(Call& call) {
  const SharedBinding& binding = bind_to_start(
      call, {.may_wait = false, .is_blocking = call.form == Form::blocking, .has_no_part = true});
  call.timing.finish();  // If it was a trial, nothing else would.
  if (binding->is_for_host) return false;
  std::erase_if(absences_, [](const Absence& absence) { return absence.is_done(); });
  Absence& absence = absences_.emplace_back();
  absence.kept_binding = binding;
  absence.binding = binding.get();
  absence.background = engine::Background::any;
  queue_.start(absence, /*waits=*/false);
  return true;
}

}  // namespace colltool::team
