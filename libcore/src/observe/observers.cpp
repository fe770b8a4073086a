#include "observe/observers.hpp"

#include <fmt/format.h>

#include "base/notice.hpp"
#include "observe/report/call_sites.hpp"
#include "observe/result_check.hpp"
#include "team/start.hpp"

namespace colltool::observe {

namespace {

// MPI-IO may be built on collectives, whose time is part of its own.
thread_local bool is_in_file_function = false;

}  // namespace

class Observers::Checks final : public team::Inspection {
 public:
  Checks(Observers& observers, const team::Call& call) : observers_(observers), call_(call) {}

  bool is_over() override { return (!arguments || arguments->is_over()) && (!result || result->is_ready()); }
  void conclude() override {
    if (result) result->compare();
  }
  void begin_waiting() override {
    if (!observers_.watchdog_ || watch_) return;
    const std::chrono::seconds grace(
        call_.rank == 0 ? 0 : 2);  // Rank 0 knows more, so it speaks first if it can.
    watch_.emplace(*observers_.watchdog_, observers_.time_limit_ + grace, [this] { end_job(); });
  }

  std::optional<ArgumentCheck> arguments;
  std::optional<ResultCheck> result;

 private:
  void end_job() {
    const std::string missing =
        arguments ? arguments->missing_ranks() : "ranks that have not started it or do not let it progress";
    give_last_notice(fmt::format("{} on {} has waited {} s {}", CallKind::of(call_).name(),
                                 name_of_team(*call_.team), observers_.time_limit_.count(),
                                 missing.empty() ? "although all ranks have entered it" : "for " + missing));
    observers_.job.abort();
    call_.team->context().transport().abort_job();
  }

  Observers& observers_;
  const team::Call& call_;
  std::optional<Watchdog::Watch> watch_;  // last, since the watchdog reads the rest
};

Observers::Observers(const Settings& settings, engine::Clock& clock)
    : job(settings, clock),
      clock_(clock),
      time_limit_(std::min<int64_t>(settings.number("timeout"), INT32_MAX)),
      is_checking_(settings.flag("check") || time_limit_.count() != 0),
      is_verifying_(settings.flag("verify")) {
  try {
    if (time_limit_.count() != 0) watchdog_.emplace(clock);
  } catch (const Error& error) {
    notice(std::string("warning: the setting timeout has no effect here: ") + error.what());
  }
}

Observers::Checks& Observers::checks_of(team::Call& call) {
  if (!call.inspection) call.inspection = std::make_unique<Checks>(*this, call);
  return static_cast<Checks&>(*call.inspection);
}

void Observers::check_arguments(team::Call& call) {
  Checks& checks = checks_of(call);
  checks.arguments.emplace(desk_, call);
  if (call.form == Form::nonblocking) return;
  checks.begin_waiting();
  checks.arguments->wait();
}

void Observers::making_persistent(team::Call& call) {
  if (is_reporting) call.on_entry.site = latest_site();
  if (is_checking_ && call.team != nullptr) check_arguments(call);
  call.inspection.reset();
}

void Observers::entered(team::Call& call) {
  call.binding = nullptr;
  call.algorithm = nullptr;
  if (is_reporting) {
    call.on_entry.bytes = largest_block(call);
    call.on_entry.note = call.note != nullptr ? call.note : call.host_reason;
    if (call.form != Form::persistent) call.on_entry.site = latest_site();
    if (call.file_function >= 0) is_in_file_function = true;
    call.on_entry.time = clock_.now();
  }
  if (needs_teams() && call.rank == 0) ++job.seen;
  if (!is_checking_ || call.team == nullptr) return;
  if (call.form != Form::persistent) {
    if (call.rank == 0) ++job.checked;
    check_arguments(call);
  } else if (watchdog_) {
    checks_of(call);
  }
}

void Observers::starting(team::Call& call) {
  const colltool_operands& operands = call.operands;
  if (!is_verifying_ || is_empty(operands.call) || call.form == Form::persistent) return;
  if (is_among_neighbors(operands.call.collective) && call.may_differ_from_host) return;
  // A user's operation cannot run in two threads at once.
  const bool is_users = is_reduction(operands.call.collective) && !reduce::identify(operands.reducer);
  if (call.form == Form::nonblocking && is_users) return;
  if (call.rank == 0) ++job.verified;
  ResultCheck& result = checks_of(call).result.emplace(call);
  if (call.form != Form::blocking) return;
  for (engine::Waiter waiter = call.team->queue().waiter(); !result.is_ready();) waiter.pause();
}

void Observers::count_call(team::Call& call, Time now) try {
  if (call.file_function >= 0) is_in_file_function = false;
  if (!is_in_file_function) job.recorder.count(call, now);
} catch (const std::exception& error) {
  std::fprintf(stderr, "colltool: warning: calls are missing from the report: %s\n", error.what());
}

void Observers::left(team::Call& call) noexcept {
  if (is_reporting || call.timing.is_running()) {
    const Time now = clock_.now();
    if (is_reporting) count_call(call, now);
    team::note_leaving(call, now);
  }
  if (call.form == Form::blocking) call.inspection.reset();
}

}  // namespace colltool::observe
