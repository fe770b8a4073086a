#pragma once

#include <memory>
#include <mutex>

#include "engine/engine.hpp"
#include "node/arena.hpp"
#include "selection/selection.hpp"
#include "topology/cpus.hpp"

namespace colltool::team {

// What a rank can do. A context has an ability only if all its ranks do.
struct Abilities {
  bool threads_may_message = false;  // MPI_THREAD_MULTIPLE
  bool sees_completions = false;     // MPI's Wait and Test calls come through the preload
  bool no_fault_tolerance = true;    // no call must return because a peer has failed or revoked it
  bool progress_thread = true;
  bool uses_only_mpi = false;  // so the host MPI can take any call, which is not true of the C API's
};

// What one rank brings to each of its contexts. In tests a rank is a thread.
struct Process {
  const Settings& settings;
  const registry::Registry& registry;
  engine::Engine engine;
  Abilities abilities{};
  std::string sign_of_gpu{};    // if its buffers may be on one
  std::string why_no_thread{};  // if it must not have a progress thread
  topology::Cpus cpus{};
  std::vector<uint64_t> level_keys{};    // innermost first; they compare within a node
  std::shared_ptr<node::Arena> arena{};  // for ranks that are threads; otherwise set-up makes one

  // A malleable job makes a context at every resize, and need not read, send and decode the rules each time.
  struct KnownRules {
    std::mutex mutex;
    std::optional<std::string> own;  // as this process would share them
    uint64_t digest = 0;             // of those last agreed
    std::shared_ptr<const selection::Policy> policy;
  } rules{};
};

}  // namespace colltool::team
