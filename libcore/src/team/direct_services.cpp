#include "team/direct_services.hpp"

#include <algorithm>
#include <new>

#include "base/hash.hpp"
#include "base/notice.hpp"
#include "node/peer_copy.hpp"
#include "reduce/kernels.hpp"

namespace colltool::team {

DirectServices::DirectServices(Context& context, const Membership& membership, uint64_t team_id)
    : colltool_team{sizeof(colltool_team), membership.facts.ranks, membership.rank,
                    membership.facts.oversubscribed},
      context_(context),
      membership_(membership),
      team_id_(team_id) {
  memory = [](const colltool_team* team, const char* name, size_t bytes, size_t zeroed_bytes, void** bases) {
    return from(team).map_region(name, bytes, zeroed_bytes, bases);
  };
  read_peer = [](const colltool_team* team, int32_t peer, void* to, uint64_t address, size_t bytes) {
    return node::read_process(from(team).process_of(peer), to, address, bytes);
  };
  write_peer = [](const colltool_team* team, int32_t peer, uint64_t address, const void* source,
                  size_t bytes) {
    return node::write_process(from(team).process_of(peer), address, source, bytes);
  };
  copy_streaming = reduce::copy_streaming;
  levels = static_cast<int32_t>(membership.levels.group_of.size());
  group_of = membership.levels.group_of.data();
}

DirectServices::~DirectServices() {
  for (const auto& [component, state] : states_) {
    if (component->detach != nullptr) component->detach(state);
  }
  for (node::Arena::Region* region : regions_) context_.node().arena->release(region, context_.node().rank);
}

int DirectServices::map_region(const char* name, size_t bytes, size_t zeroed_bytes, void** bases) {
  COLLTOOL_INVARIANT(context_.node().arena && membership_.facts.nodes == 1);
  const uint64_t key = hash_combine(hash_combine(team_id_, preparing_->name), name);
  node::Arena::Region* region =
      context_.node().arena->acquire(key, membership_.node_ranks, rank, bytes, zeroed_bytes != 0, bases);
  if (region != nullptr) {
    regions_.push_back(region);
    return 0;
  }
  if (rank == 0) {
    notice(
        "shared memory is used up, so some collectives take a slower way; free some communicators, "
        "raise the setting shm_limit or ulimit -v, or make room in /dev/shm");
  }
  return 1;
}

DirectServices::Prepared DirectServices::prepare(const registry::Algorithm& algorithm) {
  for (const Prepared& known : prepared_) {
    if (known.algorithm == &algorithm) return known;
  }
  preparing_ = algorithm.component;
  auto attached = std::find_if(states_.begin(), states_.end(),
                               [&](const auto& entry) { return entry.first == preparing_; });
  if (attached == states_.end()) {
    void* state = preparing_->attach(this);
    if (state == nullptr)
      throw std::bad_alloc();  // A local failure: falling back alone would hang the others.
    attached = states_.insert(attached, {preparing_, state});
  }
  const char* refusal =
      algorithm.kernel.prepare != nullptr ? algorithm.kernel.prepare(attached->second) : nullptr;
  return prepared_.emplace_back(Prepared{&algorithm, attached->second, refusal});
}

}  // namespace colltool::team
