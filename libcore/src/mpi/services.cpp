#include "mpi/services.hpp"

#include "mpi/admission.hpp"
#include "mpi/blocking.hpp"
#include "mpi/request.hpp"

namespace colltool::mpi {
namespace {

int allreduce_raw_natively(Arguments a, const RawReduction& reduction, Request* request) {
  std::optional<NativeReduction> for_this_call;
  const NativeReduction& native =
      (request != nullptr ? request->native_reduction : for_this_call)
          .emplace(reduction.reducer, reduction.element_bytes, reduction.commutative);
  a.op = native.op;
  a.send.type = a.recv.type = native.type;
  ConvertedArrays none;
  if (request == nullptr) return call_native(a, Form::blocking, none, nullptr);
  request->is_active = true;
  return call_native(a, Form::nonblocking, none, &request->native);
}

int allreduce_raw_in_full(colltool_operands& operands, uint64_t count, const RawReduction& reduction,
                          MPI_Comm comm, colltool_request* result) {
  bind_host();
  const Arguments a =
      arguments_of<COLLTOOL_ALLREDUCE>(static_cast<const void*>(MPI_IN_PLACE), operands.recv,
                                       static_cast<MPI_Count>(count), MPI_Datatype{}, MPI_Op{}, comm);
  const Form form = result == nullptr ? Form::blocking : Form::nonblocking;
  ReportedCall reported(a, form);
  Outcome& outcome = reported.outcome;
  outcome.bytes = operands.call.bytes;
  Communicator* communicator = admit(a, form, outcome);
  const auto signature = [&] {
    return signature_of(operands.call, form, communicator->team().membership()->shape);
  };
  if (form == Form::blocking) {
    if (is_checked(communicator)) RollCall::hold(*communicator, signature());
    const auto code = outcome.native_reason == nullptr
                          ? run_blocking(*communicator, operands, nullptr, outcome.decision)
                          : std::nullopt;
    if (code) open_shortcut(*communicator, COLLTOOL_ALLREDUCE, /*is_always_native=*/false);
    return code ? *code : allreduce_raw_natively(a, reduction, nullptr);
  }
  Request::Owner request = Request::make();
  request->run.operands = operands;
  if (is_checked(communicator))
    request->diagnose(*communicator).roll_call.emplace(*communicator, signature());
  if (outcome.native_reason != nullptr ||
      !try_to_start(*request, *communicator, /*must_progress=*/false, outcome)) {
    if (const int code = allreduce_raw_natively(a, reduction, request.get())) return code;
  }
  *result = request.release();
  return MPI_SUCCESS;
}

}  // namespace

int allreduce_raw(void* elements, uint64_t count, const RawReduction& reduction, MPI_Comm comm,
                  colltool_request* request) {
  colltool_operands operands{nullptr,
                             elements,
                             reduction.reducer,
                             {sizeof(colltool_call), COLLTOOL_ALLREDUCE, 0, 1, reduction.commutative,
                              reduction.element_bytes, count * reduction.element_bytes}};
  Communicator* communicator = request == nullptr ? Communicator::cached(comm) : nullptr;
  if (communicator != nullptr && (communicator->quick_blocking >> COLLTOOL_ALLREDUCE & 1) != 0 &&
      count != 0 && reduction.commutative &&
      reduction.element_bytes <= team::Team::Route::largest_element_bytes) {
    if (const int code = follow_route(*communicator, COLLTOOL_ALLREDUCE, operands.call.bytes, operands);
        code >= 0)
      return code;
  }
  return guarded(comm, [&] { return allreduce_raw_in_full(operands, count, reduction, comm, request); });
}

selection::TeamFacts facts_of(MPI_Comm comm) { return Communicator::served(comm).team().membership()->facts; }

bool allows_driver(MPI_Comm comm, colltool_driver driver) {
  return driver_problem(Communicator::served(comm), driver) == nullptr;
}

void force_choice(MPI_Comm comm, Collective collective, const rules::Choice* choice) {
  team::Team& team = Communicator::served(comm).team();
  team.queue().drain();
  team.agree_on_tags();
  team.force(collective, choice);
}

void replace_policy(MPI_Comm comm, const std::string& gathered) {
  Communicator& communicator = Communicator::served(comm);
  if (communicator.team().membership()->members.size() !=
      communicator.context().agreement().placement.node_of.size()) {
    throw MpiError(MPI_ERR_COMM,
                   "rules change for all ranks at once; give MPI_COMM_WORLD or an attached communicator");
  }
  communicator.context().replace_policy(selection::decode_policy(broadcast_text(gathered, comm)));
  for (Communicator* sharer : Communicator::with_teams_in(communicator.context())) {
    sharer->team().queue().drain();
    sharer->team().forget_rules();
  }
  communicator.team().agree_on_tags();
}

std::shared_ptr<const selection::Policy> policy_of(MPI_Comm comm) {
  const Communicator* communicator = Communicator::find(comm);
  if (communicator != nullptr && communicator->refusal() == nullptr)
    return communicator->context().dispatch().policy();
  if (runtime.world == nullptr) throw Error("colltool is not set up; call colltool_init first");
  return runtime.world->dispatch().policy();
}

colltool_request make_plan_request(MPI_Comm comm, plan::Plan plan,
                                   std::vector<std::shared_ptr<const colltool_reducer>> reducers) {
  Communicator& communicator = Communicator::served(comm);
  const bool thread_may_call_mpi = communicator.context().agreement().has_thread_multiple;
  if (communicator.driver == COLLTOOL_DRIVER_THREAD && !thread_may_call_mpi) {
    throw MpiError(MPI_ERR_UNSUPPORTED_OPERATION,
                   "a schedule sends messages, so the progress thread needs MPI_THREAD_MULTIPLE for it");
  }
  Request::Owner request = Request::make();
  request->is_persistent = true;
  request->communicator = communicator.shared_from_this();
  request->persistence = std::make_unique<Request::Persistence>();
  request->persistence->reducers = std::move(reducers);
  request->persistence->team = communicator.make_independent_team();
  request->team = request->persistence->team.get();
  if (!request->team->agree_on_tags())
    throw Error("no message tags are left for another schedule; free some");
  request->run.method = {.plan = std::make_shared<const plan::Plan>(std::move(plan)),
                         .addresses = &request->team->addresses(),
                         .reducers = request->persistence->reducers};
  request->run.operands = {};
  request->run.suits_background = thread_may_call_mpi && communicator.driver != COLLTOOL_DRIVER_MANUAL;
  return request.release();
}

std::shared_ptr<const colltool_reducer> reducer_for(MPI_Op op, MPI_Datatype type) {
  if (!runtime.is_active) throw Error("colltool is not set up; call colltool_init first");
  const TypeInfo* known = inspect_type(type);
  if (known == nullptr) throw MpiError(MPI_ERR_TYPE, "the datatype is null or not committed");
  const TypeInfo& info = *known;
  if (const colltool_reducer* kernel = predefined.kernel(op, info)) return {std::shared_ptr<void>(), kernel};
  if (function_of(op) == nullptr) {
    throw MpiError(
        MPI_ERR_OP,
        "the operation must be a predefined one that suits the datatype, or come from colltool_op_create");
  }
  auto reducer = std::make_shared<UserReducer>();
  reducer->bind(op, info);
  reducer->hold_type();
  return reducer;
}

}  // namespace colltool::mpi
