#include "scheduler/scheduler.hpp"

#include <algorithm>
#include <random>

#include "failure.hpp"
#include "scheduler/allocation.hpp"

namespace colltool::scheduler {
namespace {

// Jobs that do at once whatever they are offered.
struct Cluster : Effects {
  Cluster(const std::vector<JobSpec>& jobs, int slot_count, Policy policy = Policy::gain)
      : scheduler(registry::process_registry(), jobs, slot_count, policy, *this), slots(slot_count) {}

  void start(int) override {}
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
  Cluster cluster({malleable(3, "LinearPSetModel"), malleable(3, ""), malleable(1, "")}, 5,
                  Policy::first_fit);
  for (int job : {0, 1, 2}) cluster.scheduler.arrived(job);
  CHECK(cluster.settle() == Sizes{3, 0, 1});
  check_fails("first-fit", [&] { cluster.scheduler.commanded(0, Step{1}); });
  cluster.scheduler.ended(0);
  CHECK(cluster.settle() == Sizes{0, 3, 1});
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
