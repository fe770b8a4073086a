#pragma once

#include <functional>
#include <map>

#include "engine/progress_thread.hpp"
#include "team/agreement.hpp"
#include "team/learner.hpp"
#include "team/mail.hpp"
#include "team/tags.hpp"

namespace colltool::team {

inline constexpr const char* disabled_note = "the setting disable says so";
inline constexpr const char* needs_threads_for_operation =
    "a user's operation would need MPI_THREAD_MULTIPLE to run in the background";

using SelectionTable = std::vector<selection::SizeRange>;

// What all teams among one set of ranks share: transport, tags, the node's arena, rules and progress thread.
class Context : public std::enable_shared_from_this<Context> {
 public:
  // Collective through `exchange`, whose ranks are those of the transport. Throws Error.
  Context(Process& process, std::unique_ptr<engine::Transport> transport, Exchange& exchange);

  Process& process() const { return process_; }
  engine::Transport& transport() const { return *transport_; }
  Mail& mail() { return mail_; }
  int rank() const { return rank_; }
  int ranks() const { return ranks_; }
  uint64_t id() const { return configuration_.id; }
  bool are_settings_equal() const { return configuration_.are_settings_equal; }
  // Why all calls are left to the host MPI, or null. The members below need it to be null.
  const char* refusal() const {
    return configuration_.refusal != nullptr ? configuration_.refusal : conditions_.refusal;
  }

  const Conditions& conditions() const { return conditions_; }
  const Abilities& abilities() const { return conditions_.abilities; }
  const Node& node() const { return node_; }
  const plan::Layout& layout() const { return *layout_; }
  plan::Sequence stored(std::span<const int32_t> values) const {
    return plan::Sequence(values, store_for(node_));
  }
  bool spans_nodes() const { return std::ssize(node_.members) < ranks_; }
  // With no others.
  engine::NodePeers own_node_peers();
  Tags& tags() { return tags_; }
  // Whether the setting `disable` leaves these calls to the host MPI.
  bool is_disabled(Collective collective, bool is_blocking) const {
    return disabled_[is_blocking ? 1 : 0][collective];
  }
  // Only if the abilities say that there is one.
  const engine::ProgressThread& progress_thread() const { return *thread_; }

  std::shared_ptr<const selection::Policy> policy();
  void replace_policy(std::shared_ptr<const selection::Policy> policy);
  // Teams with equal facts share a table.
  std::shared_ptr<const SelectionTable> table(const selection::TeamFacts& facts, Collective collective);
  // Whether the rules may choose a planner for a team on so many nodes.
  bool may_plan(int nodes) const { return nodes > 1 || plans_on_one_node_; }
  bool has_only_default_rules() const { return has_only_default_rules_; }

  // Set before the first call, on all ranks or none, if the teams are to learn.
  std::function<std::unique_ptr<Learner>(Team&, uint64_t id)> make_learner;

 private:
  void read_disabled();
  std::string start_thread();

  Process& process_;
  std::unique_ptr<engine::Transport> transport_;
  Mail mail_{*transport_};
  int rank_;
  int ranks_;
  Configuration configuration_;
  Node node_;
  Conditions conditions_;
  std::optional<plan::Layout> layout_;
  Tags tags_;
  std::chrono::milliseconds sleep_after_;
  std::array<std::array<bool, collective_count>, 2> disabled_{};
  node::Presence unshared_presence_{};
  std::atomic<uint32_t> unshared_sleepers_{0};

  std::mutex mutex_;  // for the policy and the tables
  std::map<std::pair<selection::TeamFacts, Collective>, std::shared_ptr<const SelectionTable>> tables_;
  std::atomic<bool> plans_on_one_node_{false};
  std::atomic<bool> has_only_default_rules_{false};

  std::optional<engine::ProgressThread> thread_;
};

}  // namespace colltool::team
