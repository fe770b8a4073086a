// What ranks agree on when a context or a team is set up.
#include <list>

#include "engine/thread_job.hpp"
#include "engine/trial.hpp"
#include "node/processors.hpp"

using namespace colltool;
using namespace colltool::testing;

TEST_CASE("what one rank lacks, all do without") {
  ThreadJob job({0, 1, 0});
  job.prepare = [](int rank, team::Process& process) {
    process.abilities.threads_may_message = rank != 1;
    process.why_no_thread = rank == 2 ? "a test says so" : "";
  };
  job.set_up([](int rank, team::Context& context) {
    CHECK(context.refusal() == nullptr);
    CHECK(!context.abilities().threads_may_message);
    CHECK(!context.abilities().progress_thread);
    CHECK(context.layout().nodes() == 2);
    CHECK(context.node().members == (rank == 1 ? std::vector{1} : std::vector{0, 2}));
  });
}

TEST_CASE("one rank with fault tolerance, or with other settings, leaves every call to the host") {
  ThreadJob tolerant(3);
  tolerant.prepare = [](int rank, team::Process& process) {
    process.abilities.no_fault_tolerance = rank != 2;
  };
  tolerant.set_up([](int, team::Context& context) {
    CHECK(context.refusal() == std::string("the MPI has fault tolerance switched on"));
  });
  ThreadJob(3).set_up(
      [](int, team::Context& context) {
        CHECK(context.refusal() == std::string("the ranks' settings differ"));
      },
      [](int rank, Settings& settings) { settings.set("single_copy", rank == 1 ? "0" : "1"); });
}

TEST_CASE("set-up makes and opens the arena, and tells who shares a processor, beyond CPU 1024 too") {
  for (const bool shares : {false, true}) {
    ThreadJob job(2);
    job.settings.set("oversubscribed", "auto");
    job.prepare = [&](int rank, team::Process& process) {
      process.arena.reset();
      process.cpus = {rank == 0 || shares ? 808 : 9000};
    };
    job.run([&](ThreadRank& self) {
      CHECK(self.context.conditions().shared_memory);
      if (shares || !node::processor_quota()) CHECK(self.context.conditions().oversubscribed == shares);
      CHECK(self.team.membership()->node_peers.sleep_after.count() ==
            (self.context.node().oversubscribed ? 2'000'000 : 0));
      CHECK(self.team.run(Trial({COLLTOOL_BARRIER}, self.rank, self.ranks).operands) != nullptr);
    });
  }
}

TEST_CASE("teams that set up at once, and all want one block of tags, get different ones") {
  constexpr int teams = 8;
  ThreadJob job({0, 0, 1, 1});
  job.set_up([&](int rank, team::Context& context) {
    const int blocks = context.transport().mail_tag() / team::Tags::full_block;
    std::vector<int> first_tags(teams);
    {
      std::vector<std::jthread> threads;
      threads.reserve(teams);
      for (int turn = 0; turn < teams; ++turn) {
        threads.emplace_back([&, index = rank % 2 == 0 ? turn : teams - 1 - turn] {
          ThreadExchange exchange(job.table_of(10 + index), rank);
          first_tags[index] = context.tags().agree_on_block(7 + index * blocks, exchange).value_or(-1);
        });
      }
    }
    const std::vector<int> all = ThreadExchange(job.table_of(1), rank).gathered<int>(first_tags);
    for (size_t at = 0; at < all.size(); ++at) CHECK(all[at] == first_tags[at % teams]);
    std::ranges::sort(first_tags);
    CHECK(first_tags[0] >= 0);
    for (size_t at = 1; at < first_tags.size(); ++at)
      CHECK(first_tags[at] - first_tags[at - 1] >= team::Tags::full_block);
  });
}

TEST_CASE("no two live teams make their groups under one tag, however few there are") {
  constexpr int teams = 16;
  ThreadJob job({0, 0, 1, 1});
  job.tags = teams * team::Tags::full_block;
  job.settings.set("allreduce_dynamic_inter_node_module", "native");
  job.run([&](ThreadRank& self) {
    std::list<ThreadTeam> live;
    for (int index = 0; index < teams; ++index) {
      const Trial trial({COLLTOOL_ALLREDUCE, 3}, self.rank, self.ranks);
      CHECK(live.emplace_back(self, 10 + index).run(trial.operands)->component->name == std::string("hier"));
    }
    CHECK(self.team.run(Trial({COLLTOOL_ALLREDUCE, 3}, self.rank, self.ranks).operands) == nullptr);
  });
  const auto& used = job.office.group_tags;
  CHECK(used.size() == 2 * teams);  // by the two leaders
  CHECK(std::set(used.begin(), used.end()).size() == used.size());
}

TEST_CASE("a binding that fell back before set-up is not reused after it") {
  ThreadJob({0, 0, 1, 1}).run([](ThreadRank& self) {
    for (const bool is_set_up : {false, true}) {
      const Trial trial({COLLTOOL_ALLREDUCE, 3}, self.rank, self.ranks);
      team::Call call;
      self.team.describe(call, trial.operands, Form::nonblocking);
      CHECK((start(call) != nullptr) == is_set_up);
      self.team.queue().wait(call);
      self.team.agree_on_tags();
    }
  });
}
