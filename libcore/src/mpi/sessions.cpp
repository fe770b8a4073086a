#include "mpi/sessions.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <set>

#include "base/hash.hpp"
#include "base/notice.hpp"
#include "base/settings.hpp"
#include "mpi/communicator.hpp"
#include "mpi/group.hpp"
#include "mpi/transport.hpp"

namespace colltool::mpi {
namespace {

struct Sessions {
  std::mutex mutex;
  std::set<SessionHandle> programs;
  std::optional<SessionHandle> own;
  bool has_finalized = false;  // MPICH does not say so while a Session is open.
  bool is_making_world = false;
  std::atomic<bool> has_early_world = false;
  void (*finalize_early_world)() = nullptr;
};

Sessions& sessions() {
  static Sessions all;
  return all;
}

bool grants_thread_multiple(MPI_Info info) {
  // The second is MPICH 4.0's name.
  return std::ranges::any_of(std::array{"thread_level", "mpi_thread_support_level"}, [&](const char* key) {
    std::array<char, 32> value{};
    int found = 0;
    host.Info_get(info, key, value.size() - 1, value.data(), &found);
    return found != 0 && std::string_view(value.data()) == "MPI_THREAD_MULTIPLE";
  });
}

MPI_Comm make_communicator(const Group& group, const std::string& tag) {
  MPI_Comm made = MPI_COMM_NULL;
  check(host.Comm_create_from_group(group.handle, tag.c_str(), MPI_INFO_NULL, MPI_ERRORS_RETURN, &made),
        "making colltool's private communicator");
  return made;
}

void read_pset(const char* name, Group& group) {
  check(host.Group_from_session_pset(*sessions().own, name, &group.handle), "MPI_Group_from_session_pset");
}

// Needs the lock. False if the preload has seen no Session start.
bool open_own_session() {
  Sessions& all = sessions();
  if (all.programs.empty()) return false;
  if (all.own && runtime.is_active) return true;
  MPI_Info info = MPI_INFO_NULL;
  check(host.Session_get_info(*all.programs.begin(), &info), "MPI_Session_get_info");
  const bool is_thread_multiple = grants_thread_multiple(info);
  SessionHandle opened{};
  const int code = all.own ? MPI_SUCCESS : host.Session_init(info, MPI_ERRORS_RETURN, &opened);
  host.Info_free(&info);
  check(code, "opening colltool's own Session");
  if (!all.own) all.own = opened;
  if (runtime.is_active) return true;
  Group self;
  read_pset("mpi://SELF", self);
  activate_for_sessions(make_communicator(self, fmt::format("colltool-{:x}", node::random_word())),
                        is_thread_multiple);
  return true;
}

// Without the lock, since the host may call back.
void close_own_session_if_unused() {
  Sessions& all = sessions();
  std::unique_lock lock(all.mutex);
  const bool has_world = !all.has_finalized && has_world_model();
  if (!all.own || !all.programs.empty() || (has_world && runtime.is_active)) return;
  SessionHandle own = *std::exchange(all.own, std::nullopt);
  lock.unlock();
  shut_down();
  host.Session_finalize(&own);
}

void end_early_world() {
  Sessions& all = sessions();
  std::unique_lock lock(all.mutex);
  const auto finalize = all.has_early_world && !all.has_finalized ? all.finalize_early_world : nullptr;
  lock.unlock();
  if (finalize != nullptr) finalize();
}

// What each member of a new communicator has.
struct Standing {
  bool is_able;    // to serve it
  uint64_t world;  // the id of the whole job's context, or 0
  bool may_become_world;
};

// Threads that make communicators at once may finish in different orders on different ranks.
Standing common_standing(const Standing& own, MPI_Comm comm) {
  const auto world = static_cast<int64_t>(own.world);
  std::array<int64_t, 4> least = {own.is_able ? 1 : 0, world, ~world, own.may_become_world ? 1 : 0};
  Exchange(comm).take_least(least);
  return {least[0] != 0 && least[1] == ~least[2], own.world, least[3] != 0};
}

}  // namespace

void note_session_start(SessionHandle session) {
  const std::scoped_lock lock(sessions().mutex);
  sessions().programs.insert(session);
}

void note_session_end(SessionHandle session) {
  if (const std::scoped_lock lock(sessions().mutex); sessions().programs.erase(session) == 0) return;
  close_own_session_if_unused();
}

void note_finalize() {
  if (const std::scoped_lock lock(sessions().mutex); std::exchange(sessions().has_finalized, true)) return;
  close_own_session_if_unused();
}

void end_open_sessions() {
  std::unique_lock lock(sessions().mutex);
  const std::set<SessionHandle> open = sessions().programs;
  lock.unlock();
  for (const SessionHandle session : open) {
    SessionHandle ending = session;
    host.Session_finalize(&ending);
    note_session_end(session);
  }
}

void start_world(int thread_level) {
  const auto init = reinterpret_cast<decltype(host.Init_thread)>(dlsym(RTLD_DEFAULT, "MPI_Init_thread"));
  int provided = 0;
  check((init != nullptr ? init : host.Init_thread)(nullptr, nullptr, thread_level, &provided),
        "MPI_Init_thread");
}

// Not by process_settings(), which would then miss what the program sets before MPI_Init.
bool is_spawned_by_job() { return Settings::from_environment().flag("pset_spawned"); }

void start_world_if_spawned() {
  static std::once_flag once;
  std::call_once(once, [] {
    int is_started = 0;
    if (!is_spawned_by_job() || host.Initialized(&is_started) != MPI_SUCCESS || is_started != 0) return;
    try {
      start_world(
          MPI_THREAD_MULTIPLE);  // The first start sets the level, whatever the program asks for later.
      sessions().has_early_world = true;
      run_at_exit(end_early_world);  // Now, so that it follows the program's later handlers.
    } catch (const std::exception& error) {
      notice(error.what());
    }
  });
}

bool claim_early_world() { return sessions().has_early_world.exchange(false); }

void end_early_world_at_exit(void (*finalize)()) {
  const std::scoped_lock lock(sessions().mutex);
  sessions().finalize_early_world = finalize;
}

void run_at_exit(void (*handler)()) {
  on_exit([](int, void* given) { reinterpret_cast<void (*)()>(given)(); }, reinterpret_cast<void*>(handler));
  std::at_quick_exit(handler);
}

void set_up_from_group(MPI_Comm comm, const char* tag) {
  Sessions& all = sessions();
  std::unique_lock lock(all.mutex);
  const team::Context* world = runtime.world;
  const bool is_able = world != nullptr || open_own_session();
  Group job;
  if (world != nullptr) {
    host.Comm_group(static_cast<const Transport&>(world->transport()).comm(), &job.handle);
  } else if (is_able) {
    read_pset("mpi://WORLD", job);
  }
  // Every member sees an outsider if any does. Outsiders may not have colltool, so nothing can be agreed.
  const auto ranks = is_able ? Group(comm).ranks_in(job) : std::nullopt;
  if (is_able && !ranks)
    return static_cast<void>(Communicator::refuse(comm, "the communicator reaches outside the job"));
  const bool claims_world = world == nullptr && is_able && std::ssize(*ranks) == job.size() &&
                            !std::exchange(all.is_making_world, true);
  lock.unlock();

  const Standing common =
      common_standing({is_able, world != nullptr ? world->id() | 1 : 0, claims_world}, comm);
  if (!common.is_able) {
    if (runtime.is_active) Communicator::refuse(comm, "its ranks started or ended MPI at different times");
  } else if (world != nullptr) {
    Communicator::admit(comm, /*may_wait=*/true);
    Communicator::prepare_new(comm);
  } else {
    Group members;
    host.Group_incl(job.handle, static_cast<int>(ranks->size()), ranks->data(), &members.handle);
    attach_with(comm, make_communicator(members, fmt::format("colltool-{:x}", hash_combine(0, tag))),
                common.may_become_world);
  }
  lock.lock();
  if (claims_world) all.is_making_world = false;
}

}  // namespace colltool::mpi
