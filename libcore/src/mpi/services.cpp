#include "mpi/services.hpp"

#include "mpi/errors.hpp"
#include "mpi/request.hpp"

namespace colltool::mpi {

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
  if (communicator.call.ranks != communicator.context().ranks()) {
    throw MpiError(MPI_ERR_COMM,
                   "rules change for all ranks at once; give MPI_COMM_WORLD or an attached communicator");
  }
  communicator.context().replace_policy(selection::decode_policy(Exchange(comm).broadcast_text(gathered)));
  for (Communicator* sharer : Communicator::with_teams_in(communicator.context())) {
    sharer->team().queue().drain();
    sharer->team().forget_rules();
  }
  communicator.team().agree_on_tags();
}

std::shared_ptr<const selection::Policy> policy_of(MPI_Comm comm) {
  const Communicator* communicator = Communicator::find(comm);
  if (communicator != nullptr && communicator->refusal() == nullptr) return communicator->context().policy();
  if (runtime.world == nullptr) throw Error("colltool is not set up; call colltool_init first");
  return runtime.world->policy();
}

colltool_request make_plan_request(MPI_Comm comm, plan::Plan plan,
                                   std::vector<std::shared_ptr<const colltool_reducer>> reducers) {
  Communicator& communicator = Communicator::served(comm);
  if (communicator.context().conditions().gpu_buffers) {
    throw MpiError(
        MPI_ERR_UNSUPPORTED_OPERATION,
        "a schedule touches its buffers, which here may be on a GPU; if none is, set host_buffers=1");
  }
  const bool thread_may_call_mpi = communicator.context().abilities().threads_may_message;
  if (communicator.driver == COLLTOOL_DRIVER_THREAD && !thread_may_call_mpi) {
    throw MpiError(MPI_ERR_UNSUPPORTED_OPERATION,
                   "a schedule sends messages, so the progress thread needs MPI_THREAD_MULTIPLE for it");
  }
  Request::Owner request = Request::make(Form::persistent, &communicator);
  request->communicator = communicator.shared_from_this();
  request->persistence->team = communicator.make_independent_team();
  Call& call = request->call;
  call.describe({});
  call.team = request->persistence->team.get();
  call.kept_binding = call.team->bind_plan(std::move(plan), std::move(reducers));
  call.lane = 0;
  const bool has_thread =
      communicator.driver != COLLTOOL_DRIVER_MANUAL && communicator.context().abilities().progress_thread;
  call.background = has_thread && thread_may_call_mpi ? engine::Background::any : engine::Background::none;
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
  reducer->hold();
  return reducer;
}

}  // namespace colltool::mpi
