// Operations that are outstanding, in the background, short of resources, or failing.
#include <cmath>
#include <list>

#include "engine/thread_job.hpp"
#include "engine/trial.hpp"
#include "reduce/kernels.hpp"

using namespace colltool;
using namespace colltool::testing;

namespace {

struct PendingTrial {
  PendingTrial(ThreadTeam& on, const TrialShape& shape,
               engine::Background background = engine::Background::any)
      : trial(shape, on.membership()->rank, on.membership()->facts.ranks) {
    on.describe(call, trial.operands, Form::nonblocking);
    call.background = background;
    CHECK(start(call) != nullptr);
  }

  void finish() {
    call.team->queue().wait(call);
    CHECK(call.error() == 0);
    CHECK(trial.is_right());
  }

  Trial trial;
  team::Call call;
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

void run_to_end(ThreadTeam& team, const TrialShape& shape) {
  const Trial trial(shape, team.membership()->rank, team.membership()->facts.ranks);
  CHECK(team.run(trial.operands) != nullptr);
  CHECK(trial.is_right());
}

bool fails_with_truncation(ThreadTeam& team, const TrialShape& shape) try {
  run_to_end(team, shape);
  return false;
} catch (const team::CallError& error) {
  return error.kind == team::CallError::Kind::truncation;
}

}  // namespace

TEST_CASE("a long mix of collectives shares one ring, with ranks running ahead of each other") {
  for (int ranks : {2, 4}) {
    ThreadJob(ranks).run([](ThreadRank& self) {
      for (uint64_t seed = 0; seed < 1500; ++seed) run_to_end(self.team, random_shape(seed, self.ranks));
      for (uint64_t seed = 0; seed < 300; ++seed) {  // The root fills every slot while the last rank is away.
        if (seed == 0 && self.rank == self.ranks - 1)
          std::this_thread::sleep_for(std::chrono::milliseconds(20));
        run_to_end(self.team, {COLLTOOL_BCAST, seed % 7 == 0 ? 100U : 1U, 0, false, true, seed});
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
        ThreadTeam other(self, 2);
        force_everywhere(other, "p2p");
        self.team.agree_on_tags();
        std::list<PendingTrial> pending;
        for (uint64_t seed = 0; seed < 200; ++seed) {
          pending.emplace_back(seed % 3 == 0 ? other : self.team, random_shape(seed, self.ranks),
                               has_thread ? engine::Background::any : engine::Background::none);
          if (has_thread) self.context.progress_thread().wake();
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
    while (self.team.membership()->node_peers.self->is_parked == 0) std::this_thread::yield();
    for (int busy_rank = 0; busy_rank < self.ranks; ++busy_rank) {
      if (self.rank != busy_rank) job.line_up();  // so that the busy rank cannot finish at its start
      PendingTrial pending(self.team, {COLLTOOL_ALLREDUCE, 60'000});
      if (self.rank == busy_rank) job.line_up();
      if (self.rank != busy_rank) pending.finish();
      job.line_up();
      pending.finish();
    }
  });
}

TEST_CASE("when shared memory runs out, all ranks fall back alike, and freed memory serves again") {
  ThreadJob job(3);
  job.settings.set("shm_limit", "1M");
  job.run([&](ThreadRank& self) {
    const Trial trial({COLLTOOL_BCAST, 200}, self.rank, self.ranks);
    const auto is_served = [&](ThreadTeam& team) { return team.run(trial.operands) != nullptr; };
    {
      ThreadTeam first(self, 2);
      CHECK(is_served(first));
      job.line_up();
      ThreadTeam second(self, 3);
      CHECK(!is_served(second));
      job.line_up();
    }
    job.line_up();
    ThreadTeam third(self, 4);
    run_to_end(third, {COLLTOOL_BCAST, 200});
  });
}

TEST_CASE("a receiver with too little room gets an error, and all ranks stay in step") {
  for (const char* component : {"shm", "p2p", "hier"}) {
    ThreadJob job(component[0] == 'h' ? std::vector{0, 0, 1, 1} : std::vector{0, 0, 0, 0});
    job.run([&](ThreadRank& self) {
      const rules::Choice choice{component};
      self.team.force(COLLTOOL_BCAST, &choice);
      const bool is_short = self.rank == 3;
      CHECK(fails_with_truncation(self.team, {COLLTOOL_BCAST, is_short ? 90U : 100U}) == is_short);
      run_to_end(self.team, {COLLTOOL_BCAST, 100, 3});
      run_to_end(self.team, {COLLTOOL_ALLREDUCE, 10});
    });
  }
}

TEST_CASE("a rank whose own arguments are invalid keeps step, also behind pending calls") {
  ThreadJob job(3);
  job.run([&](ThreadRank& self) {
    if (self.rank != 0) job.line_up();
    PendingTrial pending(self.team, {COLLTOOL_ALLREDUCE, 5});
    if (self.rank == 0) {
      team::Call invalid;
      self.team.describe(invalid, {.call = {sizeof(colltool_call), COLLTOOL_GATHER}}, Form::nonblocking);
      invalid.host_reason = "invalid";
      invalid.validity = team::Validity::left_to_host;
      CHECK(start(invalid) == nullptr);
      job.line_up();
    } else {
      run_to_end(self.team, {COLLTOOL_GATHER, 60'000});
    }
    pending.finish();
    run_to_end(self.team, {COLLTOOL_GATHER, 7, 1});
  });
}

TEST_CASE("another thread rounds as the one that started the call, and never traps") {
  ThreadJob job(2);
  job.run([&](ThreadRank& self) {
    for (const int rounding : {FE_UPWARD, FE_TONEAREST}) {
      std::vector<double> values(100'000, self.rank == 0 ? 1 : 1e-30);
      team::Call call;
      self.team.describe(call,
                         {nullptr,
                          values.data(),
                          reduce::find_kernel(reduce::Operation::sum, reduce::Element::float64),
                          {sizeof(colltool_call), COLLTOOL_ALLREDUCE, 0, 1, 1, sizeof(double),
                           values.size() * sizeof(double)}},
                         Form::nonblocking);
      call.background = engine::Background::any;
      if (self.rank == 1) job.line_up();
      std::fesetround(rounding);
      if (self.rank == 0) feenableexcept(FE_INEXACT);
      start(call);
      if (self.rank == 1) self.team.queue().wait(call);
      if (self.rank == 0) job.line_up();
      while (!call.is_done()) self.context.progress_thread().wake();
      std::fesetenv(FE_DFL_ENV);
      CHECK(std::ranges::count(values, rounding == FE_UPWARD ? std::nextafter(1.0, 2.0) : 1.0) ==
            std::ssize(values));
    }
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
        try {
          CHECK(self.team.run(trial.operands)->component->name == std::string("hier"));
          if (self.rank == failing_rank) CHECK(!job.office.has_failed);
        } catch (const team::CallError& error) {
          CHECK(self.rank == failing_rank);
          CHECK(error.code == injected_error);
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
