#include "scheduler/scheduler.hpp"

#include <algorithm>
#include <random>

#include "allocation.hpp"
#include "failure.hpp"
#include "scheduler/meeting.hpp"
#include "scheduler/pool.hpp"

namespace colltool::scheduler {
namespace {

// Jobs that do at once whatever they are offered.
struct Cluster : Effects {
  Cluster(const std::vector<JobSpec>& jobs, int slot_count, const std::string& policy = "gain")
      : Cluster(jobs, slot_count, find_policy(registry::process_registry(), policy)) {}
  Cluster(const std::vector<JobSpec>& jobs, int slot_count, const Policy& policy)
      : scheduler(registry::process_registry(), jobs, slot_count, policy, *this), slots(slot_count) {}

  double seconds() const override { return now; }
  void start(int) override {}
  void moved(int) override {}
  void offer(int, const Offer&) override {}
  void log(int job, const std::string& decision) override {
    lines += std::to_string(job) + ": " + decision + "\n";
  }
  bool has_logged(const std::string& text) const { return lines.find(text) != std::string::npos; }

  // One adapt call of a job.
  void adapt(int index, const Info& info = {}) {
    const Job& job = scheduler.jobs()[index];
    if (job.stage != Job::Stage::running) return;
    scheduler.connected(index);
    scheduler.requested(index, info, false);
    const bool has_offer = scheduler.asked(index);
    int held = 0;
    for (const Job& each : scheduler.jobs()) held += std::max(each.ranks, each.target());
    REQUIRE(held <= slots);
    if (!has_offer) return;
    if (job.offer->add != 0) scheduler.taken(index);
    if (job.spec.backend == Backend::pool) scheduler.counted_spares(index, job.spares - job.offer->add, 0);
    scheduler.finished_change(index, job.target(), "");
  }

  // The sizes once all have called often enough.
  std::vector<int> settle(const Info& info = {}) {
    std::vector<int> sizes(scheduler.jobs().size());
    for (int round = 0; round < 6; ++round) {
      scheduler.decide();
      for (int index = 0; index < std::ssize(sizes); ++index)
        adapt(index, info), sizes[index] = scheduler.jobs()[index].ranks;
    }
    return sizes;
  }

  Scheduler scheduler;
  int slots;
  double now = 0;
  std::string lines;
};

JobSpec malleable(int ranks, const std::string& model, const std::string& generator = "") {
  return {.ranks = ranks, .max_ranks = 8, .model = model, .generator = generator, .backend = Backend::spawn};
}

using Sizes = std::vector<int>;

TEST_CASE("slots go to the job that gains most, and come back") {
  Cluster cluster({malleable(2, "AmdahlPsetModel(t_s=1, t_p=1)"), malleable(2, "AmdahlPsetModel(t_s=0)")}, 8);
  cluster.scheduler.arrived(0);
  CHECK(cluster.settle() == Sizes{8, 0});
  cluster.scheduler.arrived(1);
  CHECK(cluster.settle() == Sizes{1, 7});
  CHECK(cluster.has_logged("0: 8 -> 6: another job gains more"));
  cluster.scheduler.ended(1);
  CHECK(cluster.settle() == Sizes{8, 0});
}

TEST_CASE("a doubling takes slots from several jobs") {
  JobSpec doubling = malleable(2, "LinearPSetModel", "output_space_generator_grow(num_delta_add='DOUBLE')");
  doubling.priority = 2;
  Cluster cluster({malleable(2, "LinearPSetModel"), malleable(2, "LinearPSetModel"), doubling}, 6);
  for (int job : {0, 1, 2}) cluster.scheduler.arrived(job);
  CHECK(cluster.settle() == Sizes{1, 1, 4});
}

TEST_CASE("first fit skips what does not fit, and never resizes") {
  Cluster cluster({malleable(3, "LinearPSetModel"), malleable(3, ""), malleable(1, "")}, 5, "first-fit");
  for (int job : {0, 1, 2}) cluster.scheduler.arrived(job);
  CHECK(cluster.settle() == Sizes{3, 0, 1});
  check_fails("first-fit", [&] { cluster.scheduler.commanded(0, Step{1}); });
  cluster.scheduler.ended(0);
  CHECK(cluster.settle() == Sizes{0, 3, 1});
}

JobSpec rigid(const char* name, int ranks, double estimate) {
  return {.name = name, .ranks = ranks, .min_ranks = ranks, .max_ranks = ranks, .estimate_seconds = estimate};
}

TEST_CASE("backfilling fills the gap before the first waiting job, and the slots that it leaves") {
  Cluster cluster({rigid("a", 4, 100), rigid("wide", 7, 50), rigid("long", 2, 500), rigid("thin", 1, 0),
                   rigid("thin too", 1, 0), rigid("short", 1, 100), rigid("late", 1, 60)},
                  8, "backfill");
  for (int job = 0; job < 6; ++job) cluster.scheduler.arrived(job);
  CHECK(cluster.settle() == Sizes{4, 0, 0, 1, 0, 1, 0});
  CHECK(cluster.has_logged("2: waits: it would delay wide"));
  CHECK(cluster.has_logged("4: waits: it has no estimate, and so might delay wide"));
  cluster.now = 41;
  cluster.scheduler.arrived(6);
  CHECK(cluster.settle()[6] == 0);
  cluster.now = 100;
  for (int job : {0, 5}) cluster.scheduler.ended(job);
  CHECK(cluster.settle() == Sizes{0, 7, 0, 1, 0, 0, 0});
}

TEST_CASE("with true estimates, backfilling never delays the first waiting job") {
  std::mt19937 random(3);
  int backfilled = 0;
  for (int round = 0; round < 100; ++round) {
    std::vector<JobSpec> specs;
    while (specs.size() < 8)
      specs.push_back(rigid("", 1 + static_cast<int>(random() % 6), static_cast<double>(1 + random() % 9)));
    const auto starts = [&](int arriving) {
      Cluster cluster(specs, 6, "backfill");
      for (int job = 0; job < arriving; ++job) cluster.scheduler.arrived(job);
      const std::vector<Job>& jobs = cluster.scheduler.jobs();
      for (int second = 0; second < 80; cluster.now = ++second) {
        for (int job = 0; job < arriving; ++job) {
          if (jobs[job].ranks != 0 && jobs[job].start_seconds + specs[job].estimate_seconds <= second)
            cluster.scheduler.ended(job);
        }
        cluster.scheduler.decide();
      }
      std::vector<double> seconds(arriving);
      for (int job = 0; job < arriving; ++job) seconds[job] = jobs[job].start_seconds;
      return seconds;
    };
    const std::vector<double> all = starts(8);
    const auto first = std::ranges::find_if(all, [](double start) { return start > 0; });
    REQUIRE(*first == starts(static_cast<int>(first - all.begin()) + 1).back());
    backfilled += static_cast<int>(std::count(first, all.end(), 0.0));
  }
  CHECK(backfilled > 20);
}

TEST_CASE("a policy cannot give away more slots than there are, or start a job twice") {
  const Policy greedy{{.size = sizeof(colltool_policy),
                       .name = "greedy",
                       .resizes = 1,
                       .decide = [](colltool_policy_round* round) {
                         for (size_t at = 0; at < 2 * round->waiting_count; ++at)
                           round->start(round, round->waiting[at / 2], nullptr);
                         for (size_t at = 0; at < round->running_count; ++at) {
                           for (size_t change = 20; change-- > 0;) {
                             const colltool_policy_job* job = round->running[at];
                             if (change >= job->change_count || job->changes[change].gain > 0)
                               round->resize(round, job, change, nullptr);
                           }
                         }
                       }}};
  Cluster cluster({malleable(2, "LinearPSetModel"), malleable(2, ""), malleable(4, "")}, 7, greedy);
  for (int job : {0, 1, 2}) cluster.scheduler.arrived(job);
  CHECK(cluster.settle() == Sizes{5, 2, 0});
}

TEST_CASE("a command waits for processes that may return, and lapses if they do not") {
  Cluster cluster({{.ranks = 1, .max_ranks = 4}}, 4);
  cluster.scheduler.arrived(0);
  cluster.settle();
  cluster.scheduler.counted_spares(0, 0, 2);
  check_fails("too few spares", [&] { cluster.scheduler.commanded(0, Step{4}); });
  cluster.scheduler.commanded(0, Step{2});
  CHECK(cluster.settle() == Sizes{1});
  CHECK(cluster.has_logged("1 -> 2 waits: processes that have left"));
  cluster.scheduler.counted_spares(0, 1, 1);
  CHECK(cluster.settle() == Sizes{2});
  cluster.scheduler.counted_spares(0, 0, 1);
  cluster.scheduler.commanded(0, Step{3});
  cluster.scheduler.counted_spares(0, 0, 0);
  CHECK(cluster.settle() == Sizes{2});
  CHECK(cluster.has_logged("2 -> 3 refused: too few spares"));
}

TEST_CASE("a command that lapses leaves the job as free or as held as it was") {
  for (const bool is_held : {false, true}) {
    Cluster cluster({{.ranks = 2, .max_ranks = 4}}, 4);
    cluster.scheduler.arrived(0);
    cluster.settle();
    if (is_held) cluster.scheduler.commanded(0, Step{2});
    cluster.settle();
    cluster.scheduler.counted_spares(0, 0, 1);
    cluster.scheduler.commanded(0, Step{3});
    const Info shrinking = {{"mpi_num_procs_sub", "1"}};
    CHECK(cluster.settle(shrinking) == Sizes{2});
    cluster.scheduler.counted_spares(0, 0, 0);
    CHECK(cluster.settle(shrinking) == Sizes{is_held ? 2 : 1});
  }
}

TEST_CASE("a process may return before the job reports that it has left") {
  Pool pool(3, 4);
  pool.come_back(1);
  for (int process : {1, 2}) pool.leave(process);
  CHECK(pool.ready() == 2);
  CHECK(pool.away() == 1);
  CHECK(pool.next_joiners(2) == Sizes{1, 3});
  check_fails("only a process that has left", [&] { pool.come_back(3); });
}

TEST_CASE("ranks meet in the first call that none has passed") {
  const int ranks[2] = {};
  Meeting meeting(2);
  CHECK_FALSE(meeting.hear(&ranks[0], 7));
  CHECK_FALSE(meeting.hear(&ranks[0], 8));
  CHECK(Meeting(meeting).hear(&ranks[1], 2) == 9);
  CHECK(Meeting(meeting).hear(&ranks[1], 8) == 9);
  CHECK(meeting.hear(&ranks[1], 30) == 30);
}

TEST_CASE("a command holds the size until the job is given back") {
  Cluster cluster({malleable(2, "LinearPSetModel")}, 8);
  cluster.scheduler.arrived(0);
  cluster.settle();
  cluster.scheduler.commanded(0, Step{3});
  CHECK(cluster.settle() == Sizes{3});
  check_fails("largest size is 8", [&] { cluster.scheduler.commanded(0, Step{9}); });
  cluster.scheduler.commanded(0, std::nullopt);
  CHECK(cluster.settle() == Sizes{8});
}

TEST_CASE("no gain keeps a job from starting, or a command from being obeyed") {
  Cluster cluster({malleable(2, "LinearPSetModel(a=1e12)"), malleable(2, "")}, 8);
  cluster.scheduler.arrived(0);
  CHECK(cluster.settle() == Sizes{8, 0});
  cluster.scheduler.arrived(1);
  CHECK(cluster.settle() == Sizes{6, 2});
  cluster.scheduler.commanded(1, Step{5});
  CHECK(cluster.settle() == Sizes{3, 5});
  CHECK(cluster.settle({{"mpi_num_procs_max", "2"}}) == Sizes{2, 5});
  CHECK(cluster.has_logged("3 -> 2: the program's bounds ask for it"));
}

TEST_CASE("a demand repeats until the spares run out") {
  Cluster cluster({{.ranks = 1, .max_ranks = 8, .spares = 5}}, 8);
  cluster.scheduler.arrived(0);
  CHECK(cluster.settle({{"mpi_num_procs_add", "2"}}) == Sizes{5});
  CHECK(cluster.has_logged("stays at 5: too few spares: 2 needed, 1 left"));
  CHECK(cluster.settle({{"mpi_num_procs_sub", "3"}}) == Sizes{2});
}

TEST_CASE("measured times turn a job back that got slower") {
  Cluster cluster({malleable(2, "FittedPsetModel")}, 8);
  cluster.scheduler.arrived(0);
  cluster.scheduler.decide();
  cluster.scheduler.timed(0, 10, 10);
  CHECK(cluster.settle() == Sizes{8});
  cluster.scheduler.timed(0, 12, 10);
  CHECK(cluster.settle() == Sizes{1});
}

TEST_CASE("a failed change is not tried again") {
  Cluster cluster({malleable(2, "LinearPSetModel")}, 8);
  cluster.scheduler.arrived(0);
  cluster.scheduler.decide();
  cluster.scheduler.connected(0);
  cluster.scheduler.requested(0, {}, false);
  REQUIRE(cluster.scheduler.asked(0));
  cluster.scheduler.finished_change(0, 2, "no room");
  CHECK(cluster.settle() == Sizes{2});
  CHECK(cluster.has_logged("2 -> 8 failed, so it stays at 2: no room"));
  check_fails("no such change", [&] { cluster.scheduler.finished_change(0, 8, ""); });
}

TEST_CASE("the allocation is as good as any") {
  using pset_policies::Bid;
  std::mt19937 random(2);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::vector<Bid>> bids(3, {{2, {}}});
    for (std::vector<Bid>& job : bids) {
      while (job.size() < 4)
        job.push_back({static_cast<int>(random() % 7), {0, static_cast<double>(random() % 9) - 3}});
    }
    const auto worth = [&](int a, int b, int c) {
      const Bid &x = bids[0][a], &y = bids[1][b], &z = bids[2][c];
      return x.slots + y.slots + z.slots <= 8 ? (x.worth + y.worth + z.worth).gain : -100;
    };
    double best = 0;
    for (int all = 0; all < 64; ++all) best = std::max(best, worth(all % 4, all / 4 % 4, all / 16));
    const std::vector<int> chosen = allocate(bids, 8);
    REQUIRE(worth(chosen[0], chosen[1], chosen[2]) == best);
  }
}

}  // namespace
}  // namespace colltool::scheduler
