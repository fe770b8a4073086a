// How a team binds a call: it takes the first of the rules' candidates that can serve.
#include <fmt/format.h>

#include "base/floating_point.hpp"
#include "base/notice.hpp"
#include "team/team.hpp"

namespace colltool::team {

using selection::Candidate;

namespace {

// Whether the candidate's fate, and the binding that it gives, is the same for every ordinary call.
bool treats_ordinary_calls_alike(const Candidate& candidate, uint64_t largest_element_bytes) {
  const registry::Algorithm* algorithm = candidate.algorithm;
  if (algorithm == nullptr || !candidate.refusal.empty()) return true;
  return algorithm->plan == nullptr && (algorithm->needs & COLLTOOL_NEEDS_EXACT) == 0 &&
         (algorithm->max_element_bytes == 0 || algorithm->max_element_bytes >= largest_element_bytes);
}

bool has_only_the_host(const SelectionTable& table) {
  return std::ranges::all_of(table, [](const selection::SizeRange& range) {
    return std::ranges::find(range.chain, "", &Candidate::refusal)->algorithm == nullptr;
  });
}

const char* note_on(const Candidate& chosen, const char* first_refusal) {
  if (first_refusal != nullptr)
    return interned(std::string("the rules' first choice cannot serve: ") + first_refusal);
  if (chosen.algorithm != nullptr) return "";
  return interned("chosen by " + (chosen.origin.empty() ? "default" : chosen.origin));
}

}  // namespace

const SharedBinding& Team::bind_exactly(const colltool_call& call, Circumstances circumstances) {
  if (const SharedBinding* known = exact_bindings_.find(call, circumstances, ranks_)) return *known;
  // Set-up may wait inside the host MPI. All ranks started the pending operations before this call.
  if (circumstances.may_wait) queue_.drain();

  Range& range = range_for(call);
  const int form = circumstances.is_blocking ? 1 : 0;
  SharedBinding& for_range = range.bindings[form];
  const bool is_disabled =
      parent_ == nullptr && context_.is_disabled(call.collective, circumstances.is_blocking);
  if (parent_ == nullptr &&
      (is_disabled || (!learns() && has_only_the_host(*selections_[call.collective].table))))
    all_for_host_[form] |= 1U << call.collective;
  if (is_disabled && for_range) return for_range;
  const auto binding = std::make_shared<engine::Binding>();
  if (is_disabled) {
    binding->is_for_host = true;
    binding->note = disabled_note;
    return for_range = binding;
  }

  const char* first_refusal = nullptr;
  bool suits_range = is_ordinary(call.collective, call, circumstances) && !range.is_learning[form];
  const auto refusal_of = [&](const Candidate& candidate) {
    suits_range &= treats_ordinary_calls_alike(candidate, largest_ordinary_element_bytes);
    return try_candidate(candidate, call, circumstances, *binding);
  };
  const auto take = [&](const Candidate& candidate) -> const SharedBinding& {
    binding->algorithm = candidate.algorithm;
    if (parent_ == nullptr) binding->note = note_on(candidate, first_refusal);
    binding->suits_range = suits_range;
    return suits_range ? for_range = binding : exact_bindings_.add(call, circumstances, ranks_, binding);
  };
  if (circumstances.first != nullptr && refusal_of(*circumstances.first) == nullptr)
    return take(*circumstances.first);
  for (const Candidate& candidate : range.rules->chain) {
    const char* refusal = refusal_of(candidate);
    if (refusal == nullptr) return take(candidate);
    if (first_refusal == nullptr) first_refusal = refusal;
  }
  throw Error(
      fmt::format("no component can serve one level of a hierarchical collective: {}", first_refusal));
}

const char* Team::try_candidate(const Candidate& candidate, const colltool_call& call,
                                Circumstances circumstances, engine::Binding& binding) {
  if (!candidate.refusal.empty()) return candidate.refusal.c_str();
  if (candidate.algorithm == nullptr) {
    binding.is_for_host = parent_ == nullptr;
    if (binding.is_for_host) return nullptr;
    return is_among_neighbors(call.collective) ? "a level's communicator has no topology"
                                               : try_host_group(circumstances, binding);
  }
  if (const char* refusal = selection::call_refusal(*candidate.algorithm, call, circumstances.is_exact))
    return refusal;
  if (circumstances.defers_reduction && (candidate.algorithm->needs & COLLTOOL_REDUCES_FOR_ITSELF) == 0)
    return needs_threads_for_operation;
  const WithoutTraps without_traps;  // A plugin's estimates are not the program's arithmetic.
  return candidate.algorithm->plan != nullptr ? try_planner(candidate, call, circumstances, binding)
                                              : try_direct(candidate, circumstances, binding);
}

const char* Team::try_direct(const Candidate& candidate, Circumstances circumstances,
                             engine::Binding& binding) {
  const auto paused = (parent_ != nullptr ? parent_->queue_ : queue_).pause();
  const DirectServices::Prepared prepared = direct_.prepare(*candidate.algorithm);
  if (prepared.refusal != nullptr) return prepared.refusal;
  const colltool_direct& kernel = candidate.algorithm->kernel;
  binding.state = prepared.state;
  if (circumstances.has_no_part) {
    binding.sit_out = kernel.sit_out;
  } else {
    binding.start = kernel.start;
    binding.advance = kernel.advance;
    binding.takes_packer = (candidate.algorithm->needs & COLLTOOL_TAKES_PACKER) != 0;
    binding.parameters = candidate.parameters;
  }
  return nullptr;
}

const char* Team::try_planner(const Candidate& candidate, const colltool_call& call,
                              Circumstances circumstances, engine::Binding& binding) {
  const registry::Algorithm& algorithm = *candidate.algorithm;
  const bool uses_subgroups = (algorithm.needs & COLLTOOL_USES_SUBGROUPS) != 0;
  const bool has_lanes = context_.tags().has_full_blocks();
  COLLTOOL_INVARIANT(!uses_subgroups || parent_ == nullptr);
  if (!circumstances.allows_messages)
    return "its messages would need MPI_THREAD_MULTIPLE to move in the background";
  if (circumstances.has_no_part) return nullptr;
  if (!has_tried_tags_ && !circumstances.may_wait) return "no blocking call has set the communicator up yet";
  if (!agree_on_tags() || (uses_subgroups && !has_lanes)) return "no message tags are left";

  binding.plan =
      plan::make_plan(algorithm.plan, membership_->layout().shape(membership_->rank, algorithm.needs), call,
                      candidate.parameters.data());
  address_messages(binding);
  if (uses_subgroups) {
    bind_children(call, circumstances, binding);
  } else if (!binding.plan->groups.empty()) {
    throw Error(std::string(algorithm.name) +
                " has subgroup steps without declaring COLLTOOL_USES_SUBGROUPS");
  }
  binding.takes_any_lane = !uses_subgroups && parent_ == nullptr && has_lanes;
  return nullptr;
}

void Team::address_messages(engine::Binding& binding) const {
  binding.transport = &context_.transport();
  binding.peers = membership_->members;
  binding.first_tag = *first_tag_;
}

SharedBinding Team::bind_plan(plan::Plan plan,
                              std::vector<std::shared_ptr<const colltool_reducer>> reducers) {
  if (!agree_on_tags()) throw Error("no message tags are left for another schedule; free some");
  const auto binding = std::make_shared<engine::Binding>();
  binding->plan = std::move(plan);
  binding->reducers = std::move(reducers);
  address_messages(*binding);
  return binding;
}

}  // namespace colltool::team
