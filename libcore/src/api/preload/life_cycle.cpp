// The start and end of MPI, and the making of communicators.
#include "api/preload/entries.hpp"
#include "base/floating_point.hpp"
#include "base/notice.hpp"
#include "base/thread.hpp"
#include "mpi/communicator.hpp"
#include "mpi/errors.hpp"
#include "mpi/sessions.hpp"
#include "mpi/split/split.hpp"
#include "topology/binding.hpp"

namespace colltool::preload {
namespace {

using namespace mpi;

// MPICH 4.0 takes 128 KiB of stack to make a communicator or to reduce integers. Set-up does both, where the
// program might do neither.
bool have_all_stack_for_set_up() {
  const WithoutTraps without_traps;
  double short_ranks = stack_bytes_left() < 192 << 10 ? 1 : 0;
  check(host.Allreduce(MPI_IN_PLACE, &short_ranks, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD), "MPI_Allreduce");
  int rank = 0;
  host.Comm_rank(MPI_COMM_WORLD, &rank);
  if (short_ranks > 0 && rank == 0)
    notice(
        "warning: the program runs without colltool: a rank's stack is too small; raise it to 256 KiB "
        "(ulimit -s)");
  return short_ranks == 0;
}

template <Host& Following, auto Next, typename... Given>
int intercept_init(Given... given) {
  if (claim_early_world()) {
    if constexpr (sizeof...(Given) == 4) host.Query_thread(last_of(given...));  // MPI_Init_thread
    return MPI_SUCCESS;
  }
  const int code = topology::record_binding_across([&] { return (Following.*Next)(given...); });
  int is_initialized = 0;  // Not so after a serial stub that was linked ahead of the MPI.
  if (code == MPI_SUCCESS) host.Initialized(&is_initialized);
  if (is_initialized == 0) return code;
  is_initialized_by_session = false;
  return guarded(MPI_COMM_WORLD, [] {
    if (have_all_stack_for_set_up()) attach(MPI_COMM_WORLD);
    return MPI_SUCCESS;
  });
}

// While a Session is open, MPICH puts off the rest of MPI_Finalize, and with it our attribute's callback.
template <Host& Following>
int intercept_finalize() {
  const int code = Following.Finalize();
  end_observation();
  note_finalize();
  return code;
}

int intercept_abort(MPI_Comm comm, int code) {
  if (runtime.is_active && runtime.observers->is_reporting) {
    exit_after(std::chrono::seconds(30));  // A signal's handler may have called this, in the midst of malloc.
    code_or_exception([] { return runtime.observers->job.abort(), MPI_SUCCESS; });
  }
  return next.Abort(comm, code);
}

template <Host& Following>
int intercept_session_init(MPI_Info info, MPI_Errhandler handler, SessionHandle* session) {
  start_world_if_spawned();
  const bool had_world = has_world_model();
  const int code =
      topology::record_binding_across([&] { return Following.Session_init(info, handler, session); });
  if (!had_world && has_world_model()) is_initialized_by_session = true;
  if (code == MPI_SUCCESS) note_session_start(*session);
  return code;
}

template <Host& Following>
int intercept_session_finalize(SessionHandle* session) {
  const SessionHandle ending = session != nullptr ? *session : SessionHandle{};
  const int code = Following.Session_finalize(session);
  if (code == MPI_SUCCESS) note_session_end(ending);
  return code;
}

int intercept_create_from_group(MPI_Group group, const char* tag, MPI_Info info, MPI_Errhandler handler,
                                MPI_Comm* made) {
  const int code = next.Comm_create_from_group(group, tag, info, handler, made);
  if (code != MPI_SUCCESS || *made == MPI_COMM_NULL) return code;
  return guarded(*made, [&] {
    set_up_from_group(*made, tag != nullptr ? tag : "");
    return MPI_SUCCESS;
  });
}

int note_made(int code, MPI_Comm parent, const MPI_Comm* made) {
  // A constructor may fail on some ranks only, and all must count the parent's children alike.
  const MPI_Comm child = code == MPI_SUCCESS ? *made : MPI_COMM_NULL;
  return guarded(parent, [&] {
    Communicator::note_child(parent, child);
    Communicator::prepare_new(child);
    return code;
  });
}

template <auto Next, typename... Given>
int intercept_constructor(MPI_Comm parent, Given... given) {
  return note_made((next.*Next)(parent, given...), parent, last_of(given...));
}

// Our attribute's callback makes the child.
template <auto Next, typename... Given>
int intercept_idup(MPI_Comm parent, Given... given) {
  const Communicator::Duplicating duplicating(parent);
  return (next.*Next)(parent, given...);
}

template <auto Next, typename... Given>
int intercept_dup(MPI_Comm parent, Given... given) {
  if (const int code = intercept_idup<Next>(parent, given...)) return code;
  return guarded(parent, [&] {
    Communicator::prepare_new(*last_of(given...));
    return MPI_SUCCESS;
  });
}

int intercept_split_type(MPI_Comm parent, int type, int key, MPI_Info info, MPI_Comm* made) {
  if (!runtime.is_active) return next.Comm_split_type(parent, type, key, info, made);
  return note_made(comm_split_type(parent, type, key, info, made, next.Comm_split_type), parent, made);
}

template <auto Next>
int intercept_comm_free(MPI_Comm* comm) {
  if (comm == nullptr) return (next.*Next)(comm);
  const Communicator::Freeing freeing(*comm);
  return (next.*Next)(comm);
}

template <Host& Following>
int intercept_op_free(MPI_Op* op) {
  return free_operation(op, Following.Op_free);
}

}  // namespace

void add_life_cycle(Entries& entries) {
  entries.add("Init", next.Init, intercept_init<next, &Host::Init>);
  entries.add("Init_thread", next.Init_thread, intercept_init<next, &Host::Init_thread>);
  entries.add("PMPI_Init", next_pmpi.Init, intercept_init<next_pmpi, &Host::Init>);
  entries.add("PMPI_Init_thread", next_pmpi.Init_thread, intercept_init<next_pmpi, &Host::Init_thread>);
  entries.add("Finalize", next.Finalize, intercept_finalize<next>);
  entries.add("PMPI_Finalize", next_pmpi.Finalize, intercept_finalize<next_pmpi>);
  entries.add("Abort", next.Abort, intercept_abort);
  entries.add("Session_init", next.Session_init, intercept_session_init<next>);
  entries.add("PMPI_Session_init", next_pmpi.Session_init, intercept_session_init<next_pmpi>);
  entries.add("Session_finalize", next.Session_finalize, intercept_session_finalize<next>);
  entries.add("PMPI_Session_finalize", next_pmpi.Session_finalize, intercept_session_finalize<next_pmpi>);
  entries.add("Comm_create_from_group", next.Comm_create_from_group, intercept_create_from_group);
  entries.add("Comm_split_type", next.Comm_split_type, intercept_split_type);
  entries.add("Comm_free", next.Comm_free, intercept_comm_free<&Host::Comm_free>);
  entries.add("Comm_disconnect", next.Comm_disconnect, intercept_comm_free<&Host::Comm_disconnect>);
  entries.add("Op_free", next.Op_free, intercept_op_free<next>);
  entries.add("PMPI_Op_free", next_pmpi.Op_free, intercept_op_free<next_pmpi>);
  entries.add("Comm_dup", next.Comm_dup, intercept_dup<&Host::Comm_dup>);
  entries.add("Comm_dup_with_info", next.Comm_dup_with_info, intercept_dup<&Host::Comm_dup_with_info>);
  entries.add("Comm_idup", next.Comm_idup, intercept_idup<&Host::Comm_idup>);
  entries.add("Comm_idup_with_info", next.Comm_idup_with_info, intercept_idup<&Host::Comm_idup_with_info>);
#define COLLTOOL_ADD_CONSTRUCTOR(name) entries.add(#name, next.name, intercept_constructor<&Host::name>)
  COLLTOOL_ADD_CONSTRUCTOR(Comm_split);
  COLLTOOL_ADD_CONSTRUCTOR(Comm_create);
  COLLTOOL_ADD_CONSTRUCTOR(Cart_create);
  COLLTOOL_ADD_CONSTRUCTOR(Cart_sub);
  COLLTOOL_ADD_CONSTRUCTOR(Graph_create);
  COLLTOOL_ADD_CONSTRUCTOR(Dist_graph_create);
  COLLTOOL_ADD_CONSTRUCTOR(Dist_graph_create_adjacent);
}

}  // namespace colltool::preload
