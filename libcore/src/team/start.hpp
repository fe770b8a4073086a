// The one place where a collective starts.
#pragma once

#include "team/team.hpp"

namespace colltool::team {

// For a call with a `host_reason`. Throws CallError if it is not even for the host MPI.
void stand_aside(Call& call);
[[noreturn]] void throw_failure(int engine_error, Collective collective);

// Binds a call for all its starts. False if it is for the host MPI. With `may_learn`, a later start may be
// for the host MPI all the same, if `is_learning` says so.
bool bind_persistent(Call& call, bool may_learn = false);
const SharedBinding& rebind_persistent(Call& call);

// Delivers the result of a call that has ended with `error`. Throws CallError.
[[gnu::always_inline]] inline void conclude(Call& call, int error, Inspection* inspection) {
  if (error != 0) [[unlikely]]
    throw_failure(error, call.operands.call.collective);
  if (inspection != nullptr) [[unlikely]]
    inspection->conclude();
  if (call.packing != nullptr) [[unlikely]]
    call.packing->unpack();
}

// For an observer's `left`.
void note_leaving(Call& call, Time now);
// The observer that does only that.
Observer& timekeeper();

class Observation {
 public:
  [[gnu::always_inline]] Observation(Observer* observer, Call& call) : observer_(observer), call_(call) {}
  Observation(const Observation&) = delete;
  Observation& operator=(const Observation&) = delete;
  // Something must see the end of a call that is timed.
  [[gnu::always_inline]] void ensure_timekeeper() {
    if (observer_ == nullptr && call_.timing.is_running()) observer_ = &timekeeper();
  }
  [[gnu::always_inline]] ~Observation() {
    if (observer_ != nullptr) [[unlikely]]
      observer_->left(call_);
  }

 private:
  Observer* observer_;
  Call& call_;
};

// Starts a described call, and in the blocking form also finishes it. If it is for the host MPI, this gives
// what `hand_to_host()` does; otherwise 0. `collective` and `form` repeat the call's own, so that a caller
// who knows them lets the compiler drop the rest. Throws Error.
template <typename HandToHost>
[[gnu::always_inline]] inline int start(Call& call, Collective collective, Form form, Observer* observer,
                                        HandToHost&& hand_to_host) {
  COLLTOOL_INVARIANT(call.form == form && call.operands.call.collective == collective);
  COLLTOOL_INVARIANT(call.team != nullptr || call.host_reason != nullptr);
  Observation observation(observer, call);
  if (observer != nullptr) [[unlikely]]
    observer->entered(call);
  if (call.host_reason != nullptr) [[unlikely]] {
    stand_aside(call);
    return hand_to_host();
  }

  Team& team = *call.team;
  const bool is_blocking = form == Form::blocking;
  const Circumstances circumstances{is_blocking, is_blocking, is_blocking || call.allows_messages,
                                    is_empty(collective, call.operands.call.bytes),
                                    !is_blocking && call.defers_reduction};
  const SharedBinding* known = form != Form::persistent
                                   ? team.known_binding(collective, call.operands.call, circumstances)
                               : call.is_learning && --call.starts_before_learning < 0 ? nullptr
                                                                                       : &call.kept_binding;
  if (known == nullptr) [[unlikely]] {
    known = form == Form::persistent ? &rebind_persistent(call) : &team.bind_to_start(call, circumstances);
    observation.ensure_timekeeper();
  }
  const SharedBinding& binding = *known;
  call.binding = binding.get();
  call.algorithm = binding->algorithm;
  if (binding->is_for_host) return hand_to_host();
  if (form == Form::nonblocking) {
    call.lane = binding->takes_any_lane ? team.next_lane() : 0;
    if (!binding->suits_range) call.kept_binding = binding;  // The team may drop it at any later call.
  }

  if (call.packing != nullptr) [[unlikely]]
    call.packing->pack(binding->takes_packer);
  if (observer != nullptr) [[unlikely]]
    observer->starting(call);
  const int error = team.queue().start(call, /*waits=*/is_blocking);
  if (is_blocking) conclude(call, error, observer != nullptr ? call.inspection.get() : nullptr);
  return 0;
}

}  // namespace colltool::team
