// The one place where a collective starts.
#pragma once

#include "team/team.hpp"

namespace colltool::team {

// For a call with a `host_reason`. Throws CallError if it is not even for the host MPI.
void stand_aside(Call& call);
[[noreturn]] void throw_failure(int engine_error, Collective collective);

// Binds a call once and for good. False if it is for the host MPI.
bool bind_persistent(Call& call);

// Delivers the result of a call that has ended with `error`. Throws CallError.
[[gnu::always_inline]] inline void conclude(Call& call, int error, Inspection* inspection) {
  if (error != 0) [[unlikely]]
    throw_failure(error, call.operands.call.collective);
  if (inspection != nullptr) [[unlikely]]
    inspection->conclude();
  if (call.packing != nullptr) [[unlikely]]
    call.packing->unpack();
}

class Observation {
 public:
  [[gnu::always_inline]] Observation(Observer* observer, Call& call) : observer_(observer), call_(call) {}
  Observation(const Observation&) = delete;
  Observation& operator=(const Observation&) = delete;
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
  const Observation observation(observer, call);
  if (observer != nullptr) [[unlikely]]
    observer->entered(call);
  if (call.host_reason != nullptr) [[unlikely]] {
    stand_aside(call);
    return hand_to_host();
  }

  Team& team = *call.team;
  const bool is_blocking = form == Form::blocking;
  const SharedBinding& binding =
      form == Form::persistent ? call.kept_binding
                               : team.bind(collective, call.operands.call,
                                           {is_blocking, is_blocking, is_blocking || call.allows_messages,
                                            is_empty(collective, call.operands.call.bytes),
                                            !is_blocking && call.defers_reduction});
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
