// Report, check and time-out on threads, and the tolerance of verify.
#include "observe/observers.hpp"

#include <complex>

#include "engine/thread_job.hpp"
#include "engine/trial.hpp"
#include "observe/rounding.hpp"

using namespace colltool;
using namespace colltool::testing;

namespace {

// An hour passes with each look at it.
struct RacingClock : engine::Clock {
  Time now() override { return std::chrono::hours(hours++); }
  void yield() override { std::this_thread::yield(); }
  void sleep(std::atomic<uint32_t>& /*word*/, uint32_t /*seen*/, Time /*limit*/) override { yield(); }
  std::atomic<int> hours{0};
};

template <typename Number>
bool agree(reduce::KernelName kernel, std::vector<Number> operands, Number ours, Number theirs) {
  observe::to_magnitudes(kernel, std::as_writable_bytes(std::span(operands)));
  Number bound = operands[0];
  for (size_t at = 1; at < operands.size(); ++at)
    bound = kernel.operation == reduce::Operation::sum ? bound + operands[at] : bound * operands[at];
  const auto bytes = [](const Number& number) { return reinterpret_cast<const std::byte*>(&number); };
  return observe::are_close(kernel, static_cast<int>(operands.size()), bytes(ours), bytes(theirs),
                            bytes(bound));
}

}  // namespace

// Rank 4 of 6 comes last, after the others have waited 1 ms each; the call then takes 10 us.
TEST_CASE("waiting is told from the collective, across nodes with no common clock") {
  using namespace std::chrono_literals;
  for (const std::vector<int>& nodes : {std::vector{0, 0, 0, 0, 0, 0}, std::vector{0, 0, 0, 1, 1, 1}}) {
    std::vector<observe::JobSum> sums(nodes.size());
    ThreadJob(nodes).run([&](ThreadRank& self) {
      const auto courier = std::make_shared<observe::Courier>(self.context.mail(), engine::system_clock());
      observe::Recorder recorder;
      recorder.begin_job(self.context, {courier});
      team::Call call;
      self.team.describe(call, {.call = {sizeof(colltool_call), COLLTOOL_BARRIER}}, Form::blocking);
      for (int index = 0; index < 200; ++index) {
        const team::Time start = index * 1s + nodes[self.rank] * 1h;
        call.on_entry = {start + (self.rank == 4 ? 1ms : 0ms), static_cast<uint64_t>(self.rank), ""};
        recorder.count(call, start + 1010us);
      }
      recorder.end_job();
      courier->finish();
      recorder.add_to(sums[self.rank], self.rank, false, {});
    });
    observe::JobSum all = sums[0];
    for (size_t rank = 1; rank < sums.size(); ++rank)
      all.merge(observe::JobSum::deserialize(sums[rank].serialize()));
    REQUIRE(all.rows.size() == 1);
    const observe::RowSum& row = all.rows.begin()->second;
    CHECK(std::tuple(row.calls, row.min_bytes, row.max_bytes, row.unsplit_seconds) ==
          std::tuple(200, 5, 5, 0));
    CHECK(row.wait_seconds == doctest::Approx(5 * 0.2));
    CHECK(row.seconds - row.wait_seconds == doctest::Approx(6 * 0.002));
    CHECK(row.late_ranks == std::vector<std::pair<uint64_t, int>>{{200, 4}});
    CHECK(all.by_rank[4].late_seconds == doctest::Approx(0.2));
  }
}

TEST_CASE("ranks that disagree all get the error, and can go on") {
  ThreadJob job(3);
  job.settings.set("check", "1");
  job.run([&](ThreadRank& self) {
    observe::Observers observers(job.settings, engine::system_clock());
    std::optional<team::CallError::Kind> failure;
    try {
      self.team.run(Trial({COLLTOOL_BCAST, 1, self.rank == 2 ? 1 : 0}, self.rank, self.ranks).operands,
                    &observers);
    } catch (const team::CallError& error) {
      failure = error.kind;
    }
    CHECK(failure == team::CallError::Kind::root);
    const Trial trial({COLLTOOL_ALLTOALLV, 5}, self.rank, self.ranks);
    self.team.run(trial.operands, &observers);
    CHECK(trial.is_right());
    job.line_up();
  });
}

TEST_CASE("the time-out ends a job that is stuck in the host although all ranks have entered") {
  ThreadJob job(2);
  job.settings.set("timeout", "1000000");
  job.settings.set("disable", "all");
  job.run([&](ThreadRank& self) {
    struct HeldClock : RacingClock {
      Time now() override { return is_running ? RacingClock::now() : Time(); }
      std::atomic<bool> is_running{false};
    } clock;
    observe::Observers observers(job.settings, clock);
    team::Call call;
    self.team.describe(call, Trial({COLLTOOL_BARRIER}, self.rank, self.ranks).operands, Form::blocking);
    team::start(call, COLLTOOL_BARRIER, Form::blocking, &observers, [&] {
      job.line_up();
      clock.is_running = self.rank == 0;
      while (!job.office.was_aborted) std::this_thread::yield();
      return 0;
    });
  });
  CHECK(job.office.was_aborted);
}

TEST_CASE("verify allows for underflow and overflow in any order, and for no more") {
  using enum reduce::Operation;
  constexpr reduce::KernelName product_of_doubles{product, reduce::Element::float64};
  const std::vector underflows = {1e-200, 1e-200, 1e150, 1e150};
  CHECK(agree(product_of_doubles, underflows, 0.0, 1e-100));
  CHECK(agree(product_of_doubles, underflows, 1e-100, 0.0));
  CHECK(!agree(product_of_doubles, underflows, 1.0, 1e-100));
  CHECK(agree(product_of_doubles, {1e200, 1e200, 1e-300}, HUGE_VAL, 1e100));
  CHECK(!agree(product_of_doubles, {1e-5, 3e-5}, 3.001e-10, 3e-10));
  CHECK(agree({sum, reduce::Element::float64}, {1e16, 1, -1e16}, 0.0, 1.0));
  CHECK(!agree({sum, reduce::Element::float64}, {1e3, 1, -1e3}, 0.0, 1.0));
  CHECK(!agree({max, reduce::Element::float64}, {1, 2}, 1.0, 2.0));

  using Complex = std::complex<float>;
  constexpr reduce::KernelName complex_product{product, reduce::Element::complex_float};
  CHECK(agree<Complex>(complex_product, {{0, 1e-30F}, {1e-30F, 0}, {0, 1e30F}}, {0, 0}, {-1e-30F, 0}));
  CHECK(!agree<Complex>(complex_product, {{0, 2}, {3, 0}}, {0, -6}, {0, 6}));
}
