#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "engine/progress_thread.hpp"
#include "mpi/transport.hpp"
#include "team/context.hpp"

namespace colltool::mpi {

// What the ranks of a communicator found out together.
struct Agreement {
  uint64_t id = 0;
  std::string refusal;  // why all calls are left to the host MPI, or ""
  bool are_settings_equal = true;
  bool has_thread_multiple = true;
  bool has_polled_requests = true;  // MPICH's extended generalized requests
  team::Placement placement;
  std::shared_ptr<node::Arena> arena;
  std::shared_ptr<const selection::Policy> policy;
  std::vector<int> own_processors, node_processors;
  int node_rank = 0;
};

// Collective over `comm`, a private communicator. Throws Error.
Agreement agree(MPI_Comm comm);

// Rank 0's text on all ranks.
std::string broadcast_text(std::string text, MPI_Comm comm);

// A dispatch context on MPI, with its private communicator and its progress thread.
class Context {
 public:
  // Collective over `comm`. Throws Error.
  explicit Context(MPI_Comm comm);

  MPI_Comm private_comm() const { return transport_.comm(); }
  const Transport& transport() const { return transport_; }
  const Agreement& agreement() const { return agreement_; }
  team::Context& dispatch() { return dispatch_; }

  // The context ranks of `comm`'s members, or nothing if one of them is outside.
  std::optional<std::vector<int>> ranks_of(MPI_Comm comm) const;
  // Whether a team with these facts should get its tags when made, for the sake of nonblocking calls.
  bool wants_early_tags(const selection::TeamFacts& facts) const {
    return facts.nodes > 1 || plans_on_one_node_;
  }
  bool may_want_early_tags() const {
    return agreement_.has_thread_multiple && (spans_nodes_ || plans_on_one_node_);
  }

  // Starts the thread at the first call. Throws std::system_error.
  engine::ProgressThread& progress_thread();

  void replace_policy(const std::shared_ptr<const selection::Policy>& policy);

 private:
  Transport transport_;
  Agreement agreement_;
  team::Context dispatch_;
  bool spans_nodes_;
  bool plans_on_one_node_;

  std::once_flag thread_started_;
  std::optional<engine::ProgressThread> thread_;
};

}  // namespace colltool::mpi
