#include "mpi/runtime.hpp"

#include "base/notice.hpp"
#include "mpi/communicator.hpp"
#include "mpi/errors.hpp"
#include "mpi/report.hpp"
#include "mpi/request.hpp"
#include "topology/binding.hpp"

namespace colltool::mpi {

Runtime runtime;

namespace {

void read_settings(const Settings& settings) {
  for (const std::string& word : settings.words("disable")) {
    if (word == "all") runtime.disabled_blocking = ~0U;
    if (word == "all" || word == "nonblocking") runtime.disabled_nonblocking = ~0U;
    if (const auto collective = find_collective(word)) runtime.disabled_blocking |= 1U << *collective;
    if (const auto collective = find_collective(word[0] == 'i' ? word.substr(1) : word))
      runtime.disabled_nonblocking |= 1U << *collective;
  }
  const std::string& driver = settings.text("progress");
  runtime.driver = driver == "manual"     ? COLLTOOL_DRIVER_MANUAL
                   : driver == "thread"   ? COLLTOOL_DRIVER_THREAD
                   : driver == "grequest" ? COLLTOOL_DRIVER_GREQUEST
                                          : COLLTOOL_DRIVER_AUTO;
  runtime.is_checking = settings.flag("check") || settings.number("timeout") != 0;
  runtime.is_verifying = settings.flag("verify");
  runtime.is_diagnosing = runtime.is_checking || runtime.is_verifying;
}

// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, and the latest first, so the program's own
// callbacks can still use colltool. This also works where MPI_Finalize bypasses the preload.
int shut_down(MPI_Comm /*self*/, int /*keyval*/, void* /*value*/, void* /*extra*/) {
  try {
    if (runtime.is_reporting) publish_report(runtime.world->transport());
  } catch (...) {
    code_of_exception();
  }
  runtime.is_active = runtime.is_reporting = false;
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
  topology::record_binding();
  read_settings(process_settings());
  int thread_level = 0;
  host.Query_thread(&thread_level);
  runtime.is_thread_multiple = thread_level == MPI_THREAD_MULTIPLE;
  int* highest_tag = nullptr;
  int found = 0;
  host.Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &highest_tag, &found);
  runtime.tag_count = (found != 0 ? *highest_tag : 32767) - Transport::reserved_tag_count;
  check(host.Comm_split(MPI_COMM_SELF, 0, 0, &runtime.quiet_self), "MPI_Comm_split");
  host.Comm_set_errhandler(runtime.quiet_self, MPI_ERRORS_RETURN);
  predefined.learn();
  runtime.engine = new engine::Engine;  // Never freed: a program may exit with its progress thread running.

  int keyval = 0;
  const auto never_copy = [](MPI_Comm, int, void*, void*, void*, int* flag) {
    return *flag = 0, MPI_SUCCESS;
  };
  check(host.Comm_create_keyval(never_copy, shut_down, &keyval, nullptr), "MPI_Comm_create_keyval");
  host.Comm_set_attr(MPI_COMM_SELF, keyval, nullptr);
  host.Comm_free_keyval(&keyval);
  runtime.is_active = true;
}

}  // namespace

void attach(MPI_Comm comm) {
  bind_host();
  static std::mutex activation;
  if (const std::scoped_lock lock(activation); !runtime.is_active) activate();
  int is_inter = 0;
  if (comm == MPI_COMM_NULL || host.Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter != 0) {
    throw MpiError(MPI_ERR_COMM, "colltool can attach only to an intracommunicator");
  }
  if (const Communicator* known = Communicator::find(comm); known != nullptr && known->founded_context())
    return;

  const auto context = std::make_shared<Context>(comm);
  Communicator& communicator = Communicator::found_context(comm, context);
  runtime.is_oversubscribed = context->agreement().placement.oversubscribed_here;
  if (comm == MPI_COMM_WORLD) {
    const Settings& settings = process_settings();
    runtime.world = context.get();
    runtime.is_reporting = context->agreement().are_settings_equal &&
                           (settings.flag("report") || !settings.text("report_file").empty());
    if (runtime.is_reporting) begin_report();
  }
  if (communicator.refusal() != nullptr) return;
  if (context->wants_early_tags(communicator.team().membership()->facts)) communicator.team().agree_on_tags();
  const char* problem = driver_problem(communicator, runtime.driver);
  if (problem != nullptr && context->agreement().placement.rank == 0)
    notice(std::string("warning: the setting progress cannot be followed: ") + problem);
}

}  // namespace colltool::mpi
