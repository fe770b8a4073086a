#include "mpi/blocking.hpp"

#include "mpi/admission.hpp"
#include "mpi/diagnosis/diagnosis.hpp"

namespace colltool::mpi {
namespace {

// Nothing if the call is for the host MPI.
std::optional<int> try_to_serve(const Arguments& a, Outcome& outcome) {
  Communicator* communicator = admit(a, Form::blocking, outcome);
  if (communicator == nullptr) return std::nullopt;
  if (is_checked(communicator))
    RollCall::hold(*communicator, signature_of(a, Form::blocking, communicator->team().membership()->shape));
  if (outcome.native_reason != nullptr) {
    open_shortcut(*communicator, a.collective, /*is_always_native=*/true);
    return std::nullopt;
  }
  const colltool_shape& shape = communicator->team().membership()->shape;
  open_shortcut(*communicator, a.collective, /*is_always_native=*/false);
  colltool_operands operands;
  Call& call = communicator->workspace().call;
  outcome.native_reason = call.describe(a, shape, operands);
  if (outcome.native_reason != nullptr) return std::nullopt;
  outcome.bytes = message_size(operands.call, shape.ranks);
  const std::optional<int> code = run_blocking(*communicator, operands, &call, outcome.decision);
  call.clear();
  return code;
}

}  // namespace

void open_shortcut(Communicator& communicator, Collective collective, bool is_always_native) {
  if (runtime.is_reporting || runtime.is_diagnosing) return;
  if (is_irregular(collective))
    communicator.quick_blocks.resize(2 * static_cast<size_t>(communicator.shape.ranks));
  (is_always_native ? communicator.native_blocking : communicator.quick_blocking) |= 1U << collective;
}

std::optional<int> run_blocking(Communicator& communicator, colltool_operands& operands, Call* call,
                                team::Decision& decision) {
  team::Team& team = communicator.team();
  engine::Method& method = communicator.workspace().method;
  team.queue().drain();  // All ranks started those runs before this call, so they can finish.
  decision = team.decide(operands.call, {}, method);
  communicator.last_algorithm = decision.algorithm;
  if (decision.algorithm == nullptr) return std::nullopt;
  if (is_empty(operands.call)) return MPI_SUCCESS;
  if (call != nullptr) call->pack(operands);
  std::optional<SecondOpinion> opinion;
  if (runtime.is_verifying) {
    opinion.emplace(communicator, operands, *decision.algorithm);
    for (engine::Waiter waiter = communicator.make_waiter(); !opinion->is_ready();) waiter.pause();
  }
  const int error = team.queue().execute(method, operands);
  if (error != 0) return raise(communicator.handle(), code_of_run(error));
  if (opinion) opinion->compare();
  if (call != nullptr) call->unpack();
  return MPI_SUCCESS;
}

int serve_blocking_in_full(const Arguments& arguments, NativeCall native) noexcept {
  return guarded(arguments.comm, [&] {
    ReportedCall reported(arguments, Form::blocking);
    const std::optional<int> code = try_to_serve(arguments, reported.outcome);
    return code ? *code : native();
  });
}

}  // namespace colltool::mpi
