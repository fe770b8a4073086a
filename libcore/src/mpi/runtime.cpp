#include "mpi/runtime.hpp"

#include "base/floating_point.hpp"
#include "base/notice.hpp"
#include "mpi/abilities.hpp"
#include "mpi/errors.hpp"
#include "mpi/request_table.hpp"
#include "mpi/split/split.hpp"
#include "mpi/transport.hpp"
#include "observe/report.hpp"
#include "topology/binding.hpp"

namespace colltool::mpi {

Runtime runtime;

namespace {

struct ReportStart {
  engine::Clock::Time time{};
  bool is_spawned = false;
} report_start;

colltool_driver driver_named(const std::string& name) {
  return name == "manual"     ? COLLTOOL_DRIVER_MANUAL
         : name == "thread"   ? COLLTOOL_DRIVER_THREAD
         : name == "grequest" ? COLLTOOL_DRIVER_GREQUEST
                              : COLLTOOL_DRIVER_AUTO;
}

// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, and the latest first, so the program's own
// callbacks can still use colltool. This also works where MPI_Finalize bypasses the preload.
int shut_down(MPI_Comm /*self*/, int /*keyval*/, void* /*value*/, void* /*extra*/) {
  finish_report();
  runtime.is_active = false;
  runtime.observer = nullptr;
  request_table.clear();
  Communicator::forget_all();
  runtime.world = nullptr;
  free_native_reductions();
  host.Comm_free(&runtime.quiet_self);
  return MPI_SUCCESS;
}

void activate() {
  int is_initialized = 0;
  int is_finalized = 0;
  host.Initialized(&is_initialized);
  host.Finalized(&is_finalized);
  if (is_initialized == 0 || is_finalized != 0)
    throw Error("colltool can be set up only between MPI_Init and MPI_Finalize");
  const Settings& settings = process_settings();
  runtime.process = new team::Process{.settings = settings,
                                      .registry = registry::process_registry(),
                                      .engine = engine::Engine(engine::system_clock()),
                                      .abilities = own_abilities(settings),
                                      .why_no_thread = why_no_progress_thread(),
                                      .cpus = topology::recorded_binding(),
                                      .level_keys = level_keys()};
  runtime.is_thread_multiple = runtime.process->abilities.threads_may_message;
  runtime.driver = driver_named(settings.text("progress"));
  runtime.observers = new observe::Observers(settings, engine::system_clock());
  if (runtime.observers->is_needed()) runtime.observer = runtime.observers;
  check(host.Comm_split(MPI_COMM_SELF, 0, 0, &runtime.quiet_self), "MPI_Comm_split");
  host.Comm_set_errhandler(runtime.quiet_self, MPI_ERRORS_RETURN);
  runtime.only_duplicates_inherit = !create_group_copies_attributes(runtime.quiet_self);
  predefined.learn();
  MPI_Request none = MPI_REQUEST_NULL;
  host.Wait(&none, &runtime.empty_status);

  int keyval = 0;
  const auto never_copy = [](MPI_Comm, int, void*, void*, void*, int* flag) {
    *flag = 0;
    return MPI_SUCCESS;
  };
  check(host.Comm_create_keyval(never_copy, shut_down, &keyval, nullptr), "MPI_Comm_create_keyval");
  host.Comm_set_attr(MPI_COMM_SELF, keyval, nullptr);
  host.Comm_free_keyval(&keyval);
  runtime.is_active = true;
}

std::shared_ptr<team::Context> make_context(MPI_Comm comm) {
  // Split rather than duplicated, so that the program's attribute callbacks do not run.
  MPI_Comm private_comm = MPI_COMM_NULL;
  check(host.Comm_split(comm, 0, 0, &private_comm), "making colltool's private communicator");
  host.Comm_set_errhandler(private_comm, MPI_ERRORS_RETURN);
  Exchange exchange(private_comm);
  return std::make_shared<team::Context>(*runtime.process, std::make_unique<Transport>(private_comm),
                                         exchange);
}

void begin_report() {
  const Settings& settings = runtime.process->settings;
  if (!runtime.world->are_settings_equal() ||
      (!settings.flag("report") && settings.text("report_file").empty()))
    return;
  MPI_Comm parents = MPI_COMM_NULL;
  host.Comm_get_parent(&parents);
  report_start = {engine::system_clock().now(), parents != MPI_COMM_NULL};
  runtime.observers->is_reporting = true;
  runtime.observer = runtime.observers;
}

}  // namespace

void finish_report() {
  if (!runtime.is_active || !std::exchange(runtime.observers->is_reporting, false)) return;
  const WithoutTraps without_traps;
  code_or_exception([] {
    observe::Report own = observe::take_tallies(engine::system_clock());
    own.mpi = mpi_version();
    own.process_seconds =
        std::chrono::duration<double>(engine::system_clock().now() - report_start.time).count();
    if (const auto report = merge_reports(std::move(own), *runtime.world))
      publish(*report, runtime.process->settings, report_start.is_spawned);
    observe::wait_for_first_rank(*runtime.world);
    return MPI_SUCCESS;
  });
}

void attach(MPI_Comm comm) {
  const WithoutTraps without_traps;
  bind_host();
  static std::mutex activation;
  if (const std::scoped_lock lock(activation); !runtime.is_active) activate();
  int is_inter = 0;
  if (comm == MPI_COMM_NULL || host.Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter != 0)
    throw MpiError(MPI_ERR_COMM, "colltool can attach only to an intracommunicator");
  if (const Communicator* known = Communicator::find(comm); known != nullptr && known->has_own_context())
    return;

  const std::shared_ptr<team::Context> context = make_context(comm);
  Communicator& communicator = Communicator::attach(comm, context);
  runtime.is_oversubscribed = context->node().oversubscribed;
  if (comm == MPI_COMM_WORLD) {
    runtime.world = context.get();
    begin_report();
  }
  if (communicator.refusal() != nullptr) return;
  communicator.take_tags_early();
  const char* problem = driver_problem(communicator, runtime.driver);
  if (problem != nullptr && context->rank() == 0)
    notice(std::string("warning: the setting progress cannot be followed: ") + problem);
}

}  // namespace colltool::mpi
