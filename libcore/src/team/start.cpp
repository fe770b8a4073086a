#include "team/start.hpp"

#include <fmt/format.h>

#include "reduce/kernels.hpp"

namespace colltool::team {
namespace {

[[noreturn]] void throw_mismatch(const char* what, Collective collective) {
  throw CallError(
      CallError::Kind::truncation,
      fmt::format("in {0}, {1}; `colltool run --check` names them. If the program relies on its MPI "
                  "letting this pass, run it with `--mca disable {0}`",
                  name_of(collective), what));
}

class Timekeeper final : public Observer {
  void entered(Call& /*call*/) override {}
  void starting(Call& /*call*/) override {}
  void left(Call& call) noexcept override {
    note_leaving(call, call.team->context().process().engine.clock().now());
  }
};

}  // namespace

void note_leaving(Call& call, Time now) {
  call.timing.leave(now);
  if (call.form == Form::blocking) call.timing.finish();
}

Observer& timekeeper() {
  static Timekeeper keeper;
  return keeper;
}

void throw_failure(int engine_error, Collective collective) {
  if (engine_error == engine::size_mismatch) throw_mismatch("the ranks gave different sizes", collective);
  throw CallError(CallError::Kind::transport, "", engine_error);
}

void stand_aside(Call& call) {
  call.binding = nullptr;
  call.algorithm = nullptr;
  if (call.team == nullptr || call.validity == Validity::valid || call.form == Form::persistent) return;
  const bool is_served = call.team->sit_out(call);
  if (is_served && call.validity == Validity::truncated)
    throw_mismatch("a rank's send and receive sizes differ", call.operands.call.collective);
}

bool bind_persistent(Call& call, bool may_learn) {
  COLLTOOL_INVARIANT(call.form == Form::persistent);
  call.lane = 0;
  call.algorithm = nullptr;
  if (call.host_reason != nullptr) return false;
  const colltool_call& described = call.operands.call;
  call.kept_binding = call.team->bind(described.collective, described,
                                      {true, false, call.allows_messages, is_empty(described),
                                       call.defers_reduction, reduce::is_exact(call.operands.reducer)});
  call.algorithm = call.kept_binding->algorithm;
  if (call.kept_binding->is_for_host) return false;
  // Across nodes, its ranks could agree on a change only in a blocking call, which its team never gets.
  call.is_learning =
      may_learn && call.team->membership()->facts.nodes == 1 && call.team->is_learning(described, false);
  call.starts_before_learning = Learner::calls_before_trials(call.team->is_one_of_many);
  return true;
}

const SharedBinding& rebind_persistent(Call& call) {
  const colltool_call& described = call.operands.call;
  call.kept_binding = call.team->bind_to_start(
      call, {false, false, call.allows_messages, is_empty(described), call.defers_reduction});
  call.is_learning = call.team->is_learning(described, false);
  call.starts_before_learning = 0;
  return call.kept_binding;
}

}  // namespace colltool::team
