#include "team/start.hpp"

#include <fmt/format.h>

namespace colltool::team {
namespace {

[[noreturn]] void throw_mismatch(const char* what, Collective collective) {
  throw CallError(
      CallError::Kind::truncation,
      fmt::format("in {0}, {1}; `colltool run --check` names them. If the program relies on its MPI "
                  "letting this pass, run it with `--mca disable {0}`",
                  name_of(collective), what));
}

}  // namespace

void throw_failure(int engine_error, Collective collective) {
  if (engine_error == engine::size_mismatch) throw_mismatch("the ranks gave different sizes", collective);
  throw CallError(CallError::Kind::transport, "", engine_error);
}

void stand_aside(Call& call) {
  call.binding = nullptr;
  call.algorithm = nullptr;
  if (call.team == nullptr || call.validity == Validity::valid || call.form == Form::persistent) return;
  const bool is_served = call.team->sit_out(call.operands.call, call.form == Form::blocking);
  if (is_served && call.validity == Validity::truncated)
    throw_mismatch("a rank's send and receive sizes differ", call.operands.call.collective);
}

bool bind_persistent(Call& call) {
  COLLTOOL_INVARIANT(call.form == Form::persistent);
  call.lane = 0;
  call.algorithm = nullptr;
  if (call.host_reason != nullptr) return false;
  const colltool_call& described = call.operands.call;
  call.kept_binding =
      call.team->bind(described.collective, described,
                      {true, false, call.allows_messages, is_empty(described), call.defers_reduction});
  call.algorithm = call.kept_binding->algorithm;
  return !call.kept_binding->is_for_host;
}

}  // namespace colltool::team
