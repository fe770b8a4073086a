// A job whose ranks are threads, with the real set-up, plugins, teams and engine.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <thread>

#include "engine/mail_transport.hpp"
#include "engine/thread_exchange.hpp"
#include "team/start.hpp"

namespace colltool::testing {

class ThreadJob;
struct ThreadRank;

// What serves the call, or null for the host MPI.
inline const registry::Algorithm* start(team::Call& call, team::Observer* observer = nullptr) {
  team::start(call, call.operands.call.collective, call.form, observer, [] { return 0; });
  return call.algorithm;
}

// Of all ranks.
class ThreadTeam : private ThreadExchange, public team::Team {
 public:
  ThreadTeam(team::Context& context, ThreadExchange::Table& table, uint64_t id)
      : ThreadExchange(table, context.rank()),
        Team(context,
             std::make_shared<const team::Membership>(context, plan::Sequence::counting(context.ranks()),
                                                      rules::Level::global_communicator),
             id, this) {}
  ThreadTeam(ThreadRank& self, uint64_t id);

  void describe(team::Call& call, const colltool_operands& operands, Form form) {
    call.operands = operands;
    call.form = form;
    call.team = this;
    call.rank = rank();
    call.ranks = ranks();
  }

  const registry::Algorithm* run(const colltool_operands& operands, team::Observer* observer = nullptr) {
    team::Call call;
    describe(call, operands, Form::blocking);
    return start(call, observer);
  }
};

struct ThreadRank {
  ThreadJob& job;
  MailTransport& transport;
  team::Context& context;
  ThreadTeam& team;
  int rank;
  int ranks;
};

class ThreadJob {
 public:
  explicit ThreadJob(std::vector<int> nodes) : node_of(std::move(nodes)), gate_(std::ssize(node_of)) {
    settings.set("oversubscribed", "yes");
    settings.set("progress_binding", "none");
  }
  explicit ThreadJob(int ranks) : ThreadJob(std::vector<int>(ranks)) {}

  std::vector<int> node_of;
  Settings settings;
  int tags = 32768;
  std::function<void(int rank, team::Process&)> prepare = [](int, team::Process&) {};
  PostOffice office;

  void line_up() { gate_.arrive_and_wait(); }

  // Each team has its own, as each communicator does.
  ThreadExchange::Table& table_of(uint64_t team_id) {
    const std::scoped_lock lock(mutex_);
    return tables_.try_emplace(team_id, node_of).first->second;
  }

  // With `settings_of`, each rank may have other settings.
  void set_up(const std::function<void(int rank, team::Context&)>& body,
              const std::function<void(int rank, Settings&)>& settings_of = {}) {
    // One mapping for a node's threads, so that ThreadSanitizer sees them share it.
    std::map<int, std::shared_ptr<node::Arena>> arenas;
    for (int node : node_of) {
      if (!arenas[node])
        arenas[node] = std::make_shared<node::Arena>(node::Backing::memfd, std::ranges::count(node_of, node),
                                                     settings.number("shm_limit"));
    }
    const auto live = [&](int rank) {
      Settings own = settings;
      if (settings_of) settings_of(rank, own);
      team::Process process{.settings = own,
                            .registry = registry::process_registry(),
                            .engine = engine::Engine(engine::system_clock()),
                            .abilities = {.threads_may_message = true},
                            .arena = arenas.at(node_of[rank])};
      prepare(rank, process);
      ThreadExchange exchange(table_of(0), rank);
      team::Context context(process, std::make_unique<MailTransport>(office, rank, tags), exchange);
      body(rank, context);
    };
    std::vector<std::jthread> threads;
    threads.reserve(node_of.size());
    for (int rank = 0; rank < std::ssize(node_of); ++rank) threads.emplace_back(live, rank);
  }

  void run(const std::function<void(ThreadRank&)>& body) {
    set_up([&](int rank, team::Context& context) {
      ThreadTeam team(context, table_of(1), 1);
      ThreadRank self{*this,          static_cast<MailTransport&>(context.transport()), context, team, rank,
                      context.ranks()};
      body(self);
    });
  }

 private:
  std::barrier<> gate_;
  std::mutex mutex_;
  std::map<uint64_t, ThreadExchange::Table> tables_;
};

inline ThreadTeam::ThreadTeam(ThreadRank& self, uint64_t id)
    : ThreadTeam(self.context, self.job.table_of(id), id) {}

}  // namespace colltool::testing
