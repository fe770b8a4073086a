#pragma once

#include "observe/argument_check.hpp"
#include "observe/job_observation.hpp"
#include "observe/watchdog.hpp"

namespace colltool::observe {

// Report, check, verify and time-out, as the settings ask for them.
class Observers final : public team::Observer {
 public:
  Observers(const Settings& settings, engine::Clock& clock);

  // Whether any call need be shown to this.
  bool is_needed() const { return is_reporting || needs_teams(); }
  bool needs_teams() const { return is_checking_ || is_verifying_; }
  bool is_reporting = false;
  JobObservation job;

  // For the making of a persistent call, whose starts may come in any order and are not compared.
  void making_persistent(team::Call& call);

  void entered(team::Call& call) override;
  void starting(team::Call& call) override;
  void left(team::Call& call) noexcept override;

 private:
  class Checks;
  Checks& checks_of(team::Call& call);
  void check_arguments(team::Call& call);
  void count_call(team::Call& call, Time now);

  engine::Clock& clock_;
  std::chrono::seconds time_limit_;
  bool is_checking_;
  bool is_verifying_;
  ArgumentCheck::Desk desk_;
  std::optional<Watchdog> watchdog_;
};

}  // namespace colltool::observe
