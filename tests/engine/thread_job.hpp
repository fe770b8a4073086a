// A job whose ranks are threads, with the real plugins, dispatcher and engine.
#pragma once

#include <doctest/doctest.h>

#include <barrier>
#include <functional>
#include <numeric>
#include <thread>

#include "engine/mail_transport.hpp"
#include "team/team.hpp"

namespace colltool::testing {

class ThreadJob;

class ThreadTeam : public team::Team {
 public:
  ThreadTeam(team::Context& context, ThreadJob& job, uint64_t id);

 private:
  std::vector<int> exchange(int value) override;
  ThreadJob& job_;
};

struct ThreadRank {
  engine::Engine& engine;
  MailTransport& transport;
  team::Context& context;
  ThreadTeam& team;
  int rank;
  int ranks;
};

class ThreadJob {
 public:
  explicit ThreadJob(std::vector<int> nodes)
      : node_of(std::move(nodes)), values_(node_of.size()), gate_(std::ssize(node_of)) {}
  explicit ThreadJob(int ranks) : ThreadJob(std::vector<int>(ranks)) {}

  std::vector<int> node_of;
  std::vector<std::vector<uint64_t>> level_keys;
  Settings settings;
  int tags = 32768;
  uint64_t shm_limit = 64 << 20;
  PostOffice office;

  void line_up() { gate_.arrive_and_wait(); }

  std::vector<int> exchange(int rank, int value) {
    values_[rank] = value;
    line_up();
    std::vector<int> all = values_;
    line_up();
    return all;
  }

  void run(const std::function<void(ThreadRank&)>& body) {
    const registry::Registry& registry = registry::process_registry();
    const auto policy = selection::decode_policy(selection::gather_policy(settings, registry));
    const auto ranks = static_cast<int>(node_of.size());
    std::map<int, std::shared_ptr<node::Arena>> arenas;
    for (int node : node_of) {
      if (!arenas[node]) arenas[node] = std::make_shared<node::Arena>(node::Backing::memfd, ranks, shm_limit);
    }
    const auto live = [&](int rank) {
      team::Placement placement{rank, node_of, level_keys, {},   std::vector<int>(ranks, getpid()),
                                true, true,    true,       true, tags};
      for (int other = 0; other < ranks; ++other)
        placement.arena_rank_of.push_back(node_of[other] == node_of[rank] ? other : -1);
      engine::Engine engine;
      MailTransport transport(office, rank);
      team::Context context(engine, transport, registry, placement, arenas.at(node_of[rank]), policy);
      ThreadTeam team(context, *this, 1);
      ThreadRank self{engine, transport, context, team, rank, ranks};
      body(self);
    };
    std::vector<std::jthread> threads;
    threads.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) threads.emplace_back(live, rank);
  }

 private:
  std::vector<int> values_;
  std::barrier<> gate_;
};

inline ThreadTeam::ThreadTeam(team::Context& context, ThreadJob& job, uint64_t id)
    : Team(
          context,
          [&] {
            std::vector<int> all(job.node_of.size());
            std::iota(all.begin(), all.end(), 0);
            return std::make_shared<const team::Membership>(context, all, rules::Level::global_communicator);
          }(),
          id),
      job_(job) {}

inline std::vector<int> ThreadTeam::exchange(int value) {
  return job_.exchange(membership()->shape.rank, value);
}

}  // namespace colltool::testing
