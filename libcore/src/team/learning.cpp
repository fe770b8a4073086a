// Where a team's learner has its say. A kind of call that it has settled is bound as by a rule, and no longer
// comes here.
#include "base/hash.hpp"
#include "reduce/kernels.hpp"
#include "team/team.hpp"

namespace colltool::team {

bool Team::is_learning(const colltool_call& call, bool is_blocking) {
  return learns() && !context_.is_disabled(call.collective, is_blocking) &&
         range_for(call).is_learning[is_blocking ? 1 : 0];
}

// With no ranges to be found, every call comes to bind_to_start.
void Team::await_blocking_call() {
  awaits_blocking_call_ = true;
  ranges_.fill(&unselected_);
}

const SharedBinding& Team::bind_to_start(Call& call, Circumstances circumstances) {
  const colltool_call& described = call.operands.call;
  const Collective collective = described.collective;
  circumstances.is_exact = is_reduction(collective) && reduce::is_exact(call.operands.reducer);
  const bool sits_out = call.validity != Validity::valid;
  // Some ranks may not even see a disabled call, and programs leave out empty ones.
  if (!learns() || context_.is_disabled(collective, circumstances.is_blocking) ||
      (!sits_out && !is_ordinary(collective, described, circumstances)))
    return bind_exactly(described, circumstances);

  if (circumstances.is_blocking && std::exchange(awaits_blocking_call_, false)) {
    for (const Collective each : all_collectives) {
      if (!selections_[each].ranges.empty()) ranges_[each] = selections_[each].ranges.data();
    }
    learner_->use_blocking_call();
  }
  // A rank that sits out cannot know the size of its peers' call, but programs repeat themselves.
  Range*& latest = selection_for(collective).latest_in_learning;
  if (!sits_out || latest == nullptr) latest = &range_for(described);
  Range& range = *latest;
  const int form = circumstances.is_blocking ? 1 : 0;
  // The host's result would differ from ours.
  if (is_among_neighbors(collective) && call.may_differ_from_host) range.is_learning[form] = false;
  if (!range.is_learning[form]) {
    circumstances.first = range.learned[form];
    return range.bindings[form] && !sits_out ? range.bindings[form] : bind_exactly(described, circumstances);
  }

  if (!learner_)
    learner_ = context_.make_learner(*this, hash_combine(hash_combine(id_, "learner"), ++learners_made_));
  const uint64_t min_bytes =
      &range == selections_[collective].ranges.data() ? 0 : (&range - 1)->max_bytes + 1;
  const Learner::Pick pick = learner_->pick(call, {min_bytes, range.max_bytes, *range.rules});
  circumstances.first = range.learned[form] = pick.first;
  range.is_learning[form] = !pick.is_final;
  if (pick.is_final) exact_bindings_.clear();  // The winner's trial binding would keep it off the fast path.
  const SharedBinding& binding = bind_exactly(described, circumstances);
  learner_->begin(call, binding->algorithm);
  return binding;
}

}  // namespace colltool::team
