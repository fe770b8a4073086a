// Runs that are outstanding, in the background, short of resources, or failing.
#include <list>

#include "engine/progress_thread.hpp"
#include "engine/thread_job.hpp"
#include "engine/trial.hpp"

using namespace colltool;
using namespace colltool::testing;

namespace {

struct PendingTrial {
  PendingTrial(ThreadRank& self, team::Team& on, const TrialShape& shape)
      : trial(shape, self.rank, self.ranks), team(on) {
    run.operands = trial.operands;
    run.suits_background = true;
    CHECK(team.decide(run.operands.call, {false, false, true}, run.method).algorithm != nullptr);
    team.queue().submit(run);
  }

  void finish() {
    team.queue().wait(run);
    CHECK(run.error == 0);
    CHECK(trial.is_right());
  }

  Trial trial;
  team::Team& team;
  engine::Run run;
};

TrialShape random_shape(uint64_t seed, int ranks) {
  const uint64_t dice = hash_combine(7, seed);
  const uint64_t sizes[] = {1, 3, 20, 90, 1500};
  return {static_cast<Collective>(dice % collective_count),
          sizes[(dice >> 8) % 5],
          static_cast<int>((dice >> 16) % ranks),
          (dice >> 24 & 1) != 0,
          (dice >> 25 & 1) != 0,
          seed};
}

void force_everywhere(team::Team& team, const char* component) {
  const rules::Choice choice{component};
  team.agree_on_tags();
  for (Collective collective : all_collectives) team.force(collective, &choice);
}

int run_to_end(ThreadRank& self, team::Team& team, const TrialShape& shape) {
  const Trial trial(shape, self.rank, self.ranks);
  engine::Method method;
  CHECK(team.decide(trial.operands.call, {}, method).algorithm != nullptr);
  const int error = team.queue().execute(method, trial.operands);
  if (error == 0) CHECK(trial.is_right());
  return error;
}

}  // namespace

TEST_CASE("a long mix of collectives shares one ring, with ranks running ahead of each other") {
  for (int ranks : {2, 4}) {
    ThreadJob(ranks).run([](ThreadRank& self) {
      for (uint64_t seed = 0; seed < 1500; ++seed)
        CHECK(run_to_end(self, self.team, random_shape(seed, self.ranks)) == 0);
      for (uint64_t seed = 0; seed < 300; ++seed) {  // The root fills every slot while the last rank is away.
        if (seed == 0 && self.rank == self.ranks - 1)
          std::this_thread::sleep_for(std::chrono::milliseconds(20));
        CHECK(run_to_end(self, self.team,
                         {COLLTOOL_BCAST, seed % 7 == 0 ? 100U : 1U, 0, false, true, seed}) == 0);
      }
    });
  }
}

TEST_CASE(
    "outstanding runs on two teams finish in any order, with or without a progress thread, on few tags") {
  for (const bool has_thread : {false, true}) {
    for (const int tags : {2, 32768}) {
      ThreadJob job(3);
      job.tags = tags;
      job.run([&](ThreadRank& self) {
        ThreadTeam other(self.context, job, 2);
        force_everywhere(other, "p2p");
        self.team.agree_on_tags();
        std::optional<engine::ProgressThread> thread;
        if (has_thread) thread.emplace(self.engine, self.team.membership()->neighbours, [] {});
        std::list<PendingTrial> pending;
        for (uint64_t seed = 0; seed < 200; ++seed) {
          pending.emplace_back(self, seed % 3 == 0 ? other : self.team, random_shape(seed, self.ranks));
          if (thread) thread->wake();
        }
        if (self.rank == 1) pending.reverse();
        for (PendingTrial& trial : pending) trial.finish();
      });
      CHECK(job.office.highest_tag < tags);
    }
  }
}

TEST_CASE("a stalled peer rouses the progress thread of a rank that is busy elsewhere") {
  ThreadJob job(3);
  job.run([&](ThreadRank& self) {
    const engine::ProgressThread thread(self.engine, self.team.membership()->neighbours, [] {});
    while (self.context.own_presence().is_parked == 0) std::this_thread::yield();
    for (int busy_rank = 0; busy_rank < self.ranks; ++busy_rank) {
      if (self.rank != busy_rank) job.line_up();  // so that the busy rank cannot finish at its start
      PendingTrial pending(self, self.team, {COLLTOOL_ALLREDUCE, 60'000});
      if (self.rank == busy_rank) job.line_up();
      if (self.rank != busy_rank) pending.finish();
      job.line_up();
      pending.finish();
    }
  });
}

TEST_CASE("when shared memory runs out, all ranks fall back alike, and freed memory serves again") {
  ThreadJob job(3);
  job.shm_limit = 1 << 20;
  job.run([&](ThreadRank& self) {
    const Trial trial({COLLTOOL_BCAST, 200}, self.rank, self.ranks);
    const auto is_served = [&](team::Team& team) {
      engine::Method method;
      return team.decide(trial.operands.call, {}, method).algorithm != nullptr;
    };
    {
      ThreadTeam first(self.context, job, 2);
      CHECK(is_served(first));
      job.line_up();
      ThreadTeam second(self.context, job, 3);
      CHECK(!is_served(second));
      job.line_up();
    }
    job.line_up();
    ThreadTeam third(self.context, job, 4);
    CHECK(run_to_end(self, third, {COLLTOOL_BCAST, 200}) == 0);
  });
}

TEST_CASE("sizes that do not match are an error, not garbage") {
  ThreadJob(2).run([](ThreadRank& self) {
    const int error = run_to_end(self, self.team, {COLLTOOL_BCAST, self.rank == 0 ? 1U : 10U});
    CHECK(error == (self.rank == 0 ? 0 : engine::direct_algorithm_failed));
  });
}

TEST_CASE("a transport that fails in any stage of a hierarchical allreduce gives that rank its error") {
  for (const int failing_rank : {0, 3}) {
    int failures = 0;
    for (bool has_failed = true; has_failed; failures += has_failed ? 1 : 0) {
      ThreadJob job({0, 0, 1, 1});
      job.settings.set("reduce_dynamic_intra_node_module", "p2p");
      job.settings.set("bcast_dynamic_intra_node_module", "p2p");
      job.run([&](ThreadRank& self) {
        if (self.rank == failing_rank) self.transport.calls_until_failure = failures;
        const Trial trial({COLLTOOL_ALLREDUCE, 5}, self.rank, self.ranks);
        engine::Method method;
        CHECK(self.team.decide(trial.operands.call, {}, method).algorithm->component->name ==
              std::string("hier"));
        try {
          const int error = self.team.queue().execute(method, trial.operands);
          if (self.rank == failing_rank) CHECK(error == (job.office.has_failed ? injected_error : 0));
        } catch (const PeerFailed&) {
          CHECK(self.rank != failing_rank);
        }
        job.line_up();
      });
      has_failed = job.office.has_failed;
    }
    // A post and a test for each message: two within the node, and for a leader two more between nodes.
    CHECK(failures == (failing_rank == 0 ? 8 : 4));
  }
}
