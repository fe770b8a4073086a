#include "pset/life.hpp"

#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "mpi/runtime.hpp"
#include "mpi/sessions.hpp"
#include "pset/link.hpp"

namespace colltool::pset {
namespace {

Standing own_standing = Standing::outside;
bool owns_mpi = false;

bool has_mpi_ended() {
  int has_ended = 0;
  mpi::host.Finalized(&has_ended);
  return has_ended != 0;
}

void end_mpi_if_owned() {
  if (std::exchange(owns_mpi, false) && !has_mpi_ended()) Link::finalize_mpi();
}

void end_mpi_at_exit() {
  static pid_t process = 0;
  if (std::exchange(process, getpid()) != 0) return;
  const auto handler = [](int, void*) {
    // The exit of a member is a fault, for which the others must not be left waiting.
    if (own_standing != Standing::away || getpid() != process) return;
    try {
      end_mpi_if_owned();
    } catch (const std::exception& error) {
      notice(error.what());
    }
  };
  on_exit(handler, nullptr);  // The core is linked so that its atexit does nothing.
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
  if (mpi::has_world_model() || mpi::is_initialized_by_session) {
    owns_mpi = mpi::claim_early_world() || owns_mpi;
    return;
  }
  mpi::start_world(MPI_THREAD_FUNNELED);
  owns_mpi = true;
}

void note_membership(std::optional<Backend> backend) {
  if (backend) own_standing = Standing::member;
}

void end_life(std::optional<Backend> backend, bool has_left) {
  if (backend == Backend::pool && has_left) {
    own_standing = Standing::away;
    return end_mpi_at_exit();
  }
  if (backend || owns_mpi) own_standing = Standing::over;
  end_mpi_if_owned();
}

}  // namespace colltool::pset
