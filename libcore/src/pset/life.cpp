#include "pset/life.hpp"

#include <unistd.h>

#include <mutex>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/settings.hpp"
#include "mpi/runtime.hpp"
#include "mpi/sessions.hpp"

namespace colltool::pset {
namespace {

Standing own_standing = Standing::outside;
bool owns_mpi = false;
pid_t finished_process = 0;  // tells it from its forks

bool has_mpi_ended() {
  int has_ended = 0;
  mpi::host.Finalized(&has_ended);
  return has_ended != 0;
}

void finalize_in_exit() {
  // The exit of a member is a fault, for which the others must not be left waiting.
  if (own_standing == Standing::member || getpid() != finished_process) return;
  try {
    if (!has_mpi_ended()) Link::finalize_mpi();
  } catch (const std::exception& error) {
    notice(error.what());
  }
}

void end_mpi_at_exit() {
  static std::once_flag once;
  std::call_once(once, mpi::run_at_exit, [] {
    if (owns_mpi) finalize_in_exit();
  });
}

}  // namespace

Standing standing() { return own_standing; }

void begin_life() {
  mpi::load_host();  // The linker may drop MPI from a program that calls only this interface.
  if (own_standing == Standing::member)
    throw Error("under pset-run a process has one state at a time; call dyn_pset_finalize first");
  if (has_mpi_ended()) throw Error("MPI has been finalized, and cannot start again");
  if (mpi::is_initialized_by_session && !mpi::runtime.is_active)
    throw Error(
        "this MPI allows no MPI_Init after a Session has started; call MPI_Init before MPI_Session_init");
  if (mpi::has_world_model() || mpi::is_initialized_by_session) return;
  mpi::start_world(MPI_THREAD_FUNNELED);
  owns_mpi = true;
}

void note_membership(const Link* link) {
  if (link != nullptr) own_standing = Standing::member;
}

void end_life(Link* link, bool has_left) {
  finished_process = getpid();
  mpi::end_early_world_at_exit(finalize_in_exit);
  const bool may_return =
      link != nullptr && link->backend == Backend::pool && process_settings().flag("pset_return");
  if (link != nullptr || owns_mpi) own_standing = may_return && has_left ? Standing::away : Standing::over;
  if (!owns_mpi || has_mpi_ended()) return;
  if (may_return && (has_left || !link->await_leavers())) {
    link->send({"postponed"});
    return end_mpi_at_exit();
  }
  owns_mpi = false;
  Link::finalize_mpi();
}

}  // namespace colltool::pset
