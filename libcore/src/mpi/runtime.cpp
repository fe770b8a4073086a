#include "mpi/runtime.hpp"

#include "base/floating_point.hpp"
#include "base/notice.hpp"
#include "mpi/abilities.hpp"
#include "mpi/attributes.hpp"
#include "mpi/errors.hpp"
#include "mpi/request_table.hpp"
#include "mpi/split/split.hpp"
#include "mpi/transport.hpp"
#include "node/gpus.hpp"
#include "topology/binding.hpp"

namespace colltool::mpi {

Runtime runtime;

namespace {

colltool_driver driver_named(const std::string& name) {
  return name == "manual"     ? COLLTOOL_DRIVER_MANUAL
         : name == "thread"   ? COLLTOOL_DRIVER_THREAD
         : name == "grequest" ? COLLTOOL_DRIVER_GREQUEST
                              : COLLTOOL_DRIVER_AUTO;
}

// A program may free the communicator that has it, and make others later.
std::shared_ptr<team::Context> kept_world;

std::mutex activation;

void set_reporting(bool is_possible) {
  runtime.observers->is_reporting = is_possible && runtime.observers->job.wants_report();
  runtime.observer = runtime.observers->is_needed() ? runtime.observers : nullptr;
}

void activate(MPI_Comm self, bool is_thread_multiple) {
  const Settings& settings = process_settings();
  runtime.process = new team::Process{
      .settings = settings,
      .registry = registry::process_registry(),
      .engine = engine::Engine(engine::system_clock()),
      .abilities = own_abilities(is_thread_multiple),
      .sign_of_gpu = settings.flag("host_buffers") || runtime.is_tool ? "" : node::sign_of_gpu_buffers(),
      .why_no_thread = why_no_progress_thread(),
      .cpus = topology::recorded_binding(),
      .level_keys = level_keys()};
  runtime.is_thread_multiple = runtime.process->abilities.threads_may_message;
  runtime.stages_buffers = !runtime.process->sign_of_gpu.empty();
  runtime.driver = driver_named(settings.text("progress"));
  runtime.sums_exactly = settings.flag("reproducible");
  // If MPI starts again, its report goes on.
  if (runtime.observers == nullptr)
    runtime.observers = new observe::Observers(settings, engine::system_clock());
  set_reporting(false);
  runtime.quiet_self = self;
  host.Comm_set_errhandler(runtime.quiet_self, MPI_ERRORS_RETURN);
  runtime.only_duplicates_inherit = !create_group_copies_attributes(runtime.quiet_self);
  predefined.learn();
  MPI_Request none = MPI_REQUEST_NULL;
  host.Wait(&none, &runtime.empty_status);
  runtime.is_active = true;
}

void activate_after_init() {
  const std::scoped_lock lock(activation);
  if (!has_world_model()) {
    if (runtime.is_active) return;
    throw Error(
        "colltool can be set up only between MPI_Init and MPI_Finalize, or with Sessions under `colltool "
        "run`");
  }
  if (!runtime.is_active) {
    int thread_level = 0;
    MPI_Comm self = MPI_COMM_NULL;
    host.Query_thread(&thread_level);
    check(host.Comm_split(MPI_COMM_SELF, 0, 0, &self), "MPI_Comm_split");
    activate(self, thread_level == MPI_THREAD_MULTIPLE);
  }
  shut_down_in_finalize();
}

bool is_spawned() {
  MPI_Comm parents = MPI_COMM_NULL;
  if (has_world_model()) host.Comm_get_parent(&parents);
  return parents != MPI_COMM_NULL;
}

}  // namespace

void end_observation() {
  if (!runtime.is_active) return;
  if (std::exchange(runtime.observers->is_reporting, false) && runtime.world == nullptr)
    notice_on_first_rank("warning: there is no report, since no communicator had all ranks of the job");
  code_or_exception([] {
    runtime.observers->job.end();
    return MPI_SUCCESS;
  });
}

void shut_down() {
  if (!runtime.is_active) return;
  end_observation();
  runtime.is_active = false;
  runtime.observer = nullptr;
  ++runtime.life;
  request_table.clear();
  Communicator::forget_all();
  runtime.world = nullptr;
  kept_world.reset();
  free_native_reductions();
  host.Comm_free(&runtime.quiet_self);
}

// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, and the latest first, so the program's own
// callbacks can still use colltool. This also works where MPI_Finalize bypasses the preload.
void shut_down_in_finalize() {
  static std::atomic<bool> is_arranged{false};
  if (is_arranged.exchange(true)) return;
  const auto on_delete = [](MPI_Comm, int, void*, void*) {
    shut_down();
    free_native_reductions();  // RTOp makes some where colltool is never set up
    return MPI_SUCCESS;
  };
  int keyval = 0;
  check(host.Comm_create_keyval(never_copy, on_delete, &keyval, nullptr), "MPI_Comm_create_keyval");
  host.Comm_set_attr(MPI_COMM_SELF, keyval, nullptr);
  host.Comm_free_keyval(&keyval);
}

void activate_for_sessions(MPI_Comm self, bool is_thread_multiple) {
  const WithoutTraps without_traps;
  const std::scoped_lock lock(activation);
  activate(self, is_thread_multiple);
  set_reporting(true);
}

void attach(MPI_Comm comm) {
  const WithoutTraps without_traps;
  bind_host();
  activate_after_init();
  int is_inter = 0;
  if (comm == MPI_COMM_NULL || host.Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter != 0)
    throw MpiError(MPI_ERR_COMM, "colltool can attach only to an intracommunicator");
  if (const Communicator* known = Communicator::find(comm); known != nullptr && known->has_own_context())
    return;

  // Split rather than duplicated, so that the program's attribute callbacks do not run.
  MPI_Comm private_comm = MPI_COMM_NULL;
  check(host.Comm_split(comm, 0, 0, &private_comm), "making colltool's private communicator");
  attach_with(comm, private_comm, /*is_whole_job=*/comm == MPI_COMM_WORLD);
}

void attach_with(MPI_Comm comm, MPI_Comm private_comm, bool is_whole_job) {
  const WithoutTraps without_traps;
  host.Comm_set_errhandler(private_comm, MPI_ERRORS_RETURN);
  Exchange exchange(private_comm);
  const auto context =
      std::make_shared<team::Context>(*runtime.process, std::make_unique<Transport>(private_comm), exchange);
  Communicator& communicator = Communicator::attach(comm, context);
  runtime.is_oversubscribed = context->node().oversubscribed;
  if (is_whole_job) {
    const std::shared_ptr<team::Context> earlier =
        std::exchange(kept_world, context);  // for its last letters
    runtime.world = context.get();
    set_reporting(context->are_settings_equal());
    if (context->are_settings_equal())
      runtime.observers->job.begin(*context, exchange, {mpi_version(), is_spawned()});
  }
  if (communicator.refusal() != nullptr) return;
  communicator.take_tags_early();
  const char* problem = driver_problem(communicator, runtime.driver);
  if (problem != nullptr && context->rank() == 0)
    notice(std::string("warning: the setting progress cannot be followed: ") + problem);
}

}  // namespace colltool::mpi
