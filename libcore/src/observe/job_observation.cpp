#include "observe/job_observation.hpp"

#include <fmt/format.h>

#include <bit>
#include <filesystem>
#include <thread>

#include "base/date.hpp"
#include "base/floating_point.hpp"
#include "base/hash.hpp"
#include "base/host_name.hpp"
#include "base/job_name.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "observe/learn/team_learner.hpp"
#include "observe/report/publish.hpp"

namespace colltool::observe {
namespace {

// Ends once all ranks have begun it, and gives each the range of the times that they brought.
class RollCall final : public Relay {
 public:
  RollCall(int ranks, int rank, uint64_t box, Time own)
      : Relay(plan::Sequence::counting(ranks), rank, box), ends_{own, own} {}

  Time spread() const { return ends_[1] - ends_[0]; }

 private:
  void take_in(const std::string& childs_letter) override {
    std::array<Time, 2> others{};
    childs_letter.copy(reinterpret_cast<char*>(others.data()), sizeof others);
    ends_ = {std::min(ends_[0], others[0]), std::max(ends_[1], others[1])};
  }
  std::string letter() override { return {reinterpret_cast<const char*>(ends_.data()), sizeof ends_}; }
  std::string answer() override { return letter(); }
  void receive(const std::string& answer) override { take_in(answer); }

  std::array<Time, 2> ends_;
};

}  // namespace

// The other ranks wait for the first one's answer, since a launcher may end the whole job when any rank
// exits.
class JobObservation::Summing final : public Relay {
 public:
  Summing(const JobObservation& job, uint64_t box, JobSum own)
      : Relay(plan::Sequence::counting(job.ranks_), job.rank_, box), job_(job), sum_(std::move(own)) {}

 private:
  void take_in(const std::string& childs_letter) override { sum_.merge(JobSum::deserialize(childs_letter)); }
  std::string letter() override { return sum_.serialize(); }
  std::string answer() override {
    job_.tell(sum_);
    return "";
  }
  void receive(const std::string& /*answer*/) override {}

  const JobObservation& job_;
  JobSum sum_;
};

JobObservation::JobObservation(const Settings& settings, engine::Clock& clock)
    : settings_(settings),
      clock_(clock),
      wants_report_(settings.flag("report") || !settings.text("report_file").empty()),
      started_at_(clock.now()),
      date_(utc_date()) {}

bool JobObservation::is_wanted() const {
  return wants_report_ || wants_learning() || settings_.flag("check") || settings_.flag("verify");
}

// All ranks leave a short collective at about the same time, once an earlier one has lined them up.
Time JobObservation::common_moment(team::Exchange& exchange) const {
  const std::unique_ptr<team::Exchange> node = exchange.within_node();
  for (int round = 0; round < 3; ++round) exchange.holds_everywhere(true);
  int64_t now = clock_.now().count();
  node->take_least({&now, 1});
  return Time(now);
}

void JobObservation::begin(team::Context& world, team::Exchange& exchange, JobFacts facts) {
  if (!is_wanted()) return;
  if (const team::Context* earlier = world_) collect_timesheets(*earlier);  // MPI_Init may follow a Session.
  facts_ = std::move(facts);
  rank_ = world.rank();
  ranks_ = world.ranks();
  courier_ = std::make_shared<Courier>(world.mail(), clock_);
  const bool compares_clocks =
      (wants_report_ || wants_learning()) && world.refusal() == nullptr && world.spans_nodes();
  epoch_ = compares_clocks ? std::optional(common_moment(exchange)) : std::nullopt;
  const Timekeeping timekeeping{courier_, epoch_.value_or(Time())};
  recorder.begin_job(world, timekeeping);
  if (wants_learning())
    world.make_learner = [this, timekeeping](team::Team& team, uint64_t id) {
      return make_learner(team, id, timekeeping, lessons_);
    };
  world_ = &world;
}

JobSum JobObservation::own_sum(Time until, bool is_alone, Time clock_error) {
  JobSum sum{.process_seconds = std::chrono::duration<double>(until - started_at_).count(),
             .seen = seen,
             .checked = checked,
             .verified = verified};
  if (!is_alone) sum.lessons = std::exchange(lessons_, {});
  if (!wants_report_) return sum;
  sum.hosts = {own_host_name()};
  recorder.add_to(sum, rank_, is_alone, clock_error);
  return sum;
}

Time JobObservation::call_roll(const team::Context& world, const char* name, Time own) {
  const auto roll = std::make_shared<RollCall>(ranks_, rank_, hash_combine(world.id(), name), own);
  courier_->see_through(roll);
  return roll->spread();
}

void JobObservation::collect_timesheets(const team::Context& world) {
  recorder.end_job();
  call_roll(world, "roll call");
  courier_->finish();
}

void JobObservation::end() {
  const team::Context* world = world_.exchange(nullptr);
  if (world == nullptr) return;
  const WithoutTraps without_traps;
  const Time ended_at = clock_.now();
  collect_timesheets(*world);
  Time clock_error{};
  if (epoch_ && wants_report_) {
    call_roll(*world, "lining up");
    clock_error = call_roll(*world, "clocks", clock_.now() - *epoch_);
  }
  courier_->see_through(std::make_shared<Summing>(*this, hash_combine(world->id(), "summing"),
                                                  own_sum(ended_at, /*is_alone=*/false, clock_error)));
  courier_->finish();
  courier_.reset();
}

void JobObservation::abort() {
  if (!wants_report_ || world_.exchange(nullptr) == nullptr) return;
  const WithoutTraps without_traps;
  const Time ended_at = clock_.now();
  // Often all ranks abort. The first to do so for real ends the rest, before they write too.
  std::this_thread::sleep_for(std::chrono::milliseconds(250) * std::bit_width(static_cast<unsigned>(rank_)));
  publish(report_of(own_sum(ended_at, /*is_alone=*/true, {}), rank_), settings_, facts_.is_spawned);
}

Report JobObservation::report_of(const JobSum& sum, std::optional<int> aborted_by) const {
  std::error_code ignored;
  Report report{.program = std::filesystem::read_symlink("/proc/self/exe", ignored),
                .mpi = facts_.mpi,
                .date = date_,
                .job_id = batch_job_id(),
                .ranks = ranks_,
                .aborted_by = aborted_by,
                .has_learned = wants_learning()};
  fill_report(report, sum);
  return report;
}

void JobObservation::tell(const JobSum& sum) const {
  if (const std::string& file = settings_.text("learn_file"); !file.empty() && settings_.flag("verify")) {
    notice(fmt::format("note: nothing is added to '{}', since --verify slows only colltool's algorithms",
                       printable(file)));
  } else if (!file.empty()) {
    save_lessons(sum.lessons, file, registry::process_registry(), facts_.mpi);
  }
  if (wants_report_) publish(report_of(sum, std::nullopt), settings_, facts_.is_spawned);
  if (settings_.flag("check"))
    notice(fmt::format("--check compared the arguments of {} of {}", sum.checked, counted(sum.seen, "call")));
  if (settings_.flag("verify"))
    notice(fmt::format("--verify compared the results of {} of {}", sum.verified, counted(sum.seen, "call")));
}

}  // namespace colltool::observe
