#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/engine.hpp"
#include "engine/transport.hpp"
#include "node/arena.hpp"
#include "selection/selection.hpp"

namespace colltool::team {

using namespace selection;

// What a set of ranks has agreed on at set-up. Vectors are indexed by rank.
struct Placement {
  int rank = 0;
  std::vector<int> node_of;                       // any number that tells nodes apart
  std::vector<std::vector<uint64_t>> level_keys;  // by level within a node, innermost first
  std::vector<int> arena_rank_of;                 // -1 where the rank does not share this rank's arena
  std::vector<int> processes;                     // by arena rank, for single copy
  bool shared_memory = true;                      // on every node
  bool single_copy = true;                        // on every node
  bool oversubscribed = false;                    // on any node
  bool oversubscribed_here = false;
  int tags = 32768;
};

using SelectionTable = std::vector<SizeRange>;

// What all teams among one set of ranks share: transport, tag space, arena and rules.
class Context {
 public:
  Context(engine::Engine& engine, engine::Transport& transport, const registry::Registry& registry,
          Placement placement, std::shared_ptr<node::Arena> arena, std::shared_ptr<const Policy> policy);

  engine::Engine& engine() const { return engine_; }
  engine::Transport& transport() const { return transport_; }
  const registry::Registry& registry() const { return registry_; }
  const Placement& placement() const { return placement_; }
  // Null where there is no shared memory.
  node::Arena* arena() const { return arena_.get(); }
  node::Presence& own_presence();
  std::atomic<uint32_t>& node_sleepers() { return arena_ ? arena_->sleepers() : unshared_sleepers_; }

  std::shared_ptr<const Policy> policy();
  void replace_policy(std::shared_ptr<const Policy> policy);
  // Teams with equal facts share a table.
  std::shared_ptr<const SelectionTable> table(const TeamFacts& facts, Collective collective);

  // Each team that sends messages takes a block of this many tags, on which this rank receives.
  int tags_per_team() const;
  std::optional<int> take_tags();
  void return_tags(int first_tag);

 private:
  engine::Engine& engine_;
  engine::Transport& transport_;
  const registry::Registry& registry_;
  Placement placement_;
  std::shared_ptr<node::Arena> arena_;
  node::Presence unshared_presence_{};
  std::atomic<uint32_t> unshared_sleepers_{0};

  std::mutex mutex_;
  std::shared_ptr<const Policy> policy_;
  std::map<std::pair<TeamFacts, Collective>, std::shared_ptr<const SelectionTable>> tables_;
  int next_tag_ = 0;
  std::vector<int> returned_tags_;
};

}  // namespace colltool::team
