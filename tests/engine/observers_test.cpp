// Report, check and time-out on threads, and the tolerance of verify.
#include "observe/observers.hpp"

#include <complex>

#include "engine/thread_job.hpp"
#include "engine/trial.hpp"
#include "observe/report.hpp"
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

TEST_CASE("the report counts each call once, also those of threads that have ended") {
  RacingClock clock;
  ThreadJob(3).run([&](ThreadRank& self) {
    observe::Observers observers(self.job.settings, clock);
    observers.is_reporting = true;
    for (uint64_t elements : {3, 4, 100})
      self.team.run(Trial({COLLTOOL_BCAST, elements}, self.rank, self.ranks).operands, &observers);
  });
  const observe::Report report = observe::sum_tallies(clock);
  REQUIRE(report.rows.size() == 2);
  const auto& [key, tally] = *report.rows.begin();
  CHECK(key == observe::ReportKey{"bcast", 3, 6, "shm", "eager", ""});
  CHECK(std::tuple(tally.calls, tally.bytes, tally.min_bytes, tally.max_bytes) == std::tuple(2, 84, 36, 48));
  CHECK(tally.seconds >= 6 * 3600);

  ThreadJob(5).set_up([&](int rank, team::Context& context) {
    const auto merged = observe::merge_reports(report, context);
    REQUIRE(merged.has_value() == (rank == 0));
    if (merged) CHECK(std::tuple(merged->ranks, merged->rows.begin()->second.calls) == std::tuple(5, 10));
  });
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
