#include "bench/trial.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "bench/choices.hpp"
#include "selection/describe.hpp"

namespace colltool::bench {

const std::vector<std::string>& driver_names() {
  static const std::vector<std::string> names = {"auto", "manual", "thread", "grequest"};
  return names;
}

Trial::Trial(Stage& stage, const Case& test, Lateness lateness)
    : stage_(stage), case_(test), lateness_(lateness), payload_(test, stage.rank(), stage.ranks()) {}

void Trial::warm_up() {
  const auto call = [&] {
    operation_->start();
    operation_->wait();
  };
  if (case_.call.collective == COLLTOOL_BARRIER) {
    stage_.line_up();
    // Hashed, since contenders that take turns would otherwise always meet the same rank.
    const auto late_rank = static_cast<int>(hash_combine(0, ++barriers_checked_) % stage_.ranks());
    if (forced_ != nullptr) forced_->apply();
    if (stage_.leaks(call, late_rank))
      fault_ = fmt::format("a rank left before rank {} had entered", late_rank);
    if (forced_ != nullptr) forced_->lift();
  }
  // A persistent request may fail only when it is used again.
  for (int calls = case_.call.form == Form::persistent ? 2 : 1; calls > 0; --calls) {
    begin_call();
    call();
    end_call();
  }
}

Served Trial::enter(const Contender& contender) {
  operation_.reset();
  Route route = Route::host;
  if (contender.is_host && !host_has(case_.call.form))
    return {.refusal = "the host MPI has no persistent collectives"};
  if (!contender.is_host) {
    if (contender.driver && !stage_.set_driver(*contender.driver))
      return {.refusal = "across nodes this driver needs --thread-multiple"};
    stage_.use_rules(contender.policy);
    stage_.force(case_.call.collective, contender.choice);
    route =
        contender.driver == COLLTOOL_DRIVER_GREQUEST ? Route::colltool_with_mpi_requests : Route::colltool;
  }
  forced_ = contender.forced;
  operation_ =
      make_operation(case_, payload_, forced_ != nullptr ? forced_->communicator() : stage_.communicator(),
                     stage_.ranks(), route);
  warm_up();

  Served served = {native_choice.component};
  if (!contender.is_host) {
    const rules::Choice last = stage_.last_choice();
    served = {last.component, last.algorithm};
  }
  contender_name_ =
      contender.is_host ? "the host MPI" : selection::describe_choice({served.component, served.algorithm});
  if (forced_ != nullptr) contender_name_ += fmt::format(" ({})", forced_->name());
  const bool host_is_wrong = !fault_.empty() && served.component == native_choice.component;
  served.refusal = stage_.first_text(host_is_wrong ? "the host MPI gives a wrong result for this call" : "");
  if (!served.refusal.empty()) {
    fault_.clear();
    return served;
  }
  agree_on({});
  if (const auto& forced = contender.choice) {
    const bool ran = served.component == forced->component &&
                     (forced->algorithm.empty() || served.algorithm == forced->algorithm);
    served.refusal =
        stage_.first_text(ran || contender.may_fall_back ? "" : why_not(first_candidate(&*forced)));
  } else if (!contender.is_host) {
    if (!choice_of_rules_) choice_of_rules_ = first_candidate(nullptr);
    const selection::Candidate& wanted = *choice_of_rules_;
    const std::string algorithm = wanted.algorithm != nullptr ? wanted.algorithm->name : "";
    if (!wanted.is_default && (served.component != wanted.component || served.algorithm != algorithm)) {
      served.passed_over =
          fmt::format("{} ({}) was not run: {}", selection::describe_choice({wanted.component, algorithm}),
                      wanted.origin, why_not(wanted));
    }
  }
  return served;
}

selection::Candidate Trial::first_candidate(const rules::Choice* forced) const {
  const auto table = selection::select(*stage_.policy(), registry::process_registry(), stage_.facts(),
                                       case_.call.collective, forced);
  return range_at(table, case_.rule_bytes()).chain.front();
}

// Selection knows what the ranks and the size rule out. What the form, the operation or the algorithm itself
// does shows only in a call.
std::string Trial::why_not(const selection::Candidate& wanted) {
  if (!wanted.refusal.empty()) return wanted.refusal;
  begin_call();
  std::string note = operation_->start_with_note();
  operation_->wait();
  end_call();
  constexpr std::string_view preamble = "the rules' first choice cannot serve: ";
  if (note.starts_with(preamble)) note.erase(0, preamble.size());
  if (note.find("MPI_THREAD_MULTIPLE") != std::string::npos)
    note += "; give --thread-multiple or --driver manual";
  return note.empty() ? contender_name_ + " served the call instead" : note;
}

double Trial::begin_call() {
  payload_.rewrite();
  const double age = stage_.line_up();
  if (stage_.rank() == lateness_.rank) sleep_for(lateness_.seconds);
  if (forced_ != nullptr) forced_->apply();
  return age;
}

void Trial::end_call() {
  if (forced_ != nullptr) forced_->lift();
  stage_.line_up();  // A rank that checked at once would take memory bandwidth from one still timed.
  if (const auto element = payload_.first_wrong_element(); element && fault_.empty()) {
    fault_ = fmt::format("{} element {} on rank {}", element_names()[static_cast<int>(case_.element)],
                         *element, stage_.rank());
  }
}

std::vector<double> Trial::agree_on(std::vector<double> times) {
  times.push_back(fault_.empty() ? 0 : 1);
  stage_.take_largest(times);
  if (times.back() != 0) {
    throw SharedError(fmt::format("wrong result from {} in {} on {} ranks: {}", contender_name_,
                                  case_.label(), stage_.ranks(), stage_.first_text(fault_)));
  }
  times.pop_back();
  return times;
}

std::vector<double> Trial::time_calls(double seconds, size_t most) {
  std::vector<double> times;
  const double deadline = stage_.line_up() + seconds;
  for (double age = 0; times.empty() || (age < deadline && times.size() < most);) {
    age = begin_call();
    const double start = now();
    operation_->start();
    operation_->wait();
    const double end = now();
    times.push_back(end - start);
    end_call();
  }
  return agree_on(std::move(times));
}

OverlappedTimes Trial::time_with(const Work& work) {
  begin_call();
  const double start = now();
  double working = 0;
  operation_->start();
  for (int piece = 0; piece < work.pieces(); ++piece) {
    if (piece > 0) operation_->test();
    const double piece_start = now();
    work.do_piece();
    working += now() - piece_start;
  }
  operation_->wait();
  const double both = now() - start;
  end_call();
  const std::vector<double> slowest = agree_on({both, working, both - working});
  return {slowest[0], slowest[1], slowest[2]};
}

double Trial::time_alone(const Work& work) {
  stage_.line_up();
  const double start = now();
  for (int piece = 0; piece < work.pieces(); ++piece) work.do_piece();
  return agree_on({now() - start})[0];
}

}  // namespace colltool::bench
