#include "scheduler/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/control/channel.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::scheduler {
namespace {

// Keeps a job as it is among changes of equal worth, and makes the smaller of two such changes win.
constexpr double cost_of_moving_a_process = 1e-5;

// Calls `read` with the key's value, if there is one.
bool with_key(const Info& info, const std::string& key, const std::function<void(const std::string&)>& read) {
  const auto entry = info.find(key);
  if (entry == info.end()) return false;
  try {
    read(entry->second);
  } catch (const Error& error) {
    throw Error(fmt::format("info key '{}': {}", key, error.what()));
  }
  return true;
}

int process_count(std::optional<double> value, std::string_view spelling) {
  if (!value || *value < 0 || *value > most_processes || *value != std::floor(*value))
    throw Error(fmt::format("{} is no whole number from 0 to {}", printable(spelling), most_processes));
  return static_cast<int>(*value);
}

const std::string& attribute_of(const JobSpec& job, const std::string& name) {
  const auto found = job.attributes.find(std::string(trim(name)));
  if (found != job.attributes.end()) return found->second;
  throw Error(
      fmt::format("the job has no attribute '{}'; give it under 'attributes' in a job file, see pset-jobs(5)",
                  printable(name)));
}

void refuse_other_inputs(const Info& info) {
  for (const auto& [key, value] : info) {
    if (key.starts_with("input_pset_model") && !key.ends_with("_0"))
      throw Error(
          fmt::format("info key '{}': a job has one input set, so end the key with _0", printable(key)));
  }
}

}  // namespace

std::vector<std::string> unknown_key_warnings(const Info& info) {
  static const std::vector<std::string> known = {"model",
                                                 "model_params",
                                                 "input_pset_model_0",
                                                 "input_pset_models_0",
                                                 "input_pset_model_params_0",
                                                 "input_pset_model_monitoring_0",
                                                 "monitoring_data",
                                                 "output_space_generator",
                                                 "output_space_generator_def",
                                                 "generator_key",
                                                 "mpi_num_procs_add",
                                                 "mpi_num_procs_sub",
                                                 "mpi_num_procs_min",
                                                 "mpi_num_procs_max",
                                                 "mpi_num_procs_pref",
                                                 "priority"};
  std::vector<std::string> warnings;
  for (const auto& [key, value] : info) {
    if (std::ranges::find(known, key) != known.end()) continue;
    const std::string hint = did_you_mean(key, known);
    warnings.push_back(fmt::format("info key '{}' is unknown, and ignored{}", printable(key),
                                   hint.empty() ? "; see dyn_psets(3) for the keys" : hint));
  }
  return warnings;
}

Request::Request(const registry::Registry& registry, const JobSpec& job, const Info& info,
                 const std::optional<Model>& inherited)
    : scaling_(inherited
                   ? *inherited
                   : Model(registry, ModelKind::scaling, job.model.empty() ? "AmdahlPsetModel" : job.model)),
      next_scaling_(scaling_),
      operation_(registry, ModelKind::operation, "DefaultReplaceModel"),
      generator_(registry,
                 parse_expression(job.generator.empty() ? "output_space_generator_replace" : job.generator)),
      priority_(job.priority),
      is_active_(!job.model.empty() || !job.generator.empty()) {
  refuse_other_inputs(info);
  read_models(registry, job, info);
  read_counts(info);
  for (const char* key : {"monitoring_data", "input_pset_model_monitoring_0"})
    with_key(info, key, [&](const std::string& value) { read_sample(parse_triples(value)); });
  with_key(info, "priority", [&](const std::string& value) {
    priority_ = parse_real(trim(value)).value_or(0);
    if (priority_ <= 0 || priority_ > 1000)
      throw Error(fmt::format("'{}' is no number above 0 and up to 1000", printable(value)));
  });
}

void Request::read_models(const registry::Registry& registry, const JobSpec& job, const Info& info) {
  const auto read = [&](const char* key, const std::function<void(const std::string&)>& action) {
    is_active_ |= with_key(info, key, action);
  };
  for (const char* key : {"input_pset_models_0", "input_pset_model_0"})
    read(key, [&](const std::string& value) { scaling_ = Model(registry, ModelKind::scaling, value); });
  read("input_pset_model_params_0",
       [&](const std::string& value) { scaling_.set_all(parse_triples(value)); });
  read("model", [&](const std::string& value) { operation_ = Model(registry, ModelKind::operation, value); });
  read("model_params", [&](const std::string& value) {
    // The original's policies read bounds from here, whatever the operation model.
    Expression values = parse_triples(value);
    std::erase_if(values.items, [&](const Expression& item) {
      if (operation_.has_parameter(item.key)) return false;
      const std::map<std::string, int*> bounds = {
          {"min", &min_ranks_}, {"max", &max_ranks_}, {"pref", &preferred_ranks_}};
      if (!bounds.contains(item.key)) return item.key == "mapping";
      *bounds.at(item.key) =
          process_count(item.kind == Expression::Kind::number ? item.number : -1, item.key);
      return true;
    });
    operation_.set_all(values);
  });

  const auto use_generator = [&](Generator generator) {
    next_scaling_ = generator.next_scaling.value_or(scaling_);
    next_scaling_.set_all(generator.next_parameters);
    generator_ = std::move(generator);
  };
  // The most direct way wins, and the others are then not even looked up.
  const bool has_generator = with_key(info, "output_space_generator",
                                      [&](const std::string& value) {
                                        use_generator({registry, parse_expression(value)});
                                      }) ||
                             with_key(info, "output_space_generator_def",
                                      [&](const std::string& value) {
                                        use_generator({registry, parse_definition(value)});
                                      }) ||
                             with_key(info, "generator_key", [&](const std::string& value) {
                               use_generator({registry, parse_expression(attribute_of(job, value))});
                             });
  if (!has_generator) use_generator(generator_);
  is_active_ |= has_generator;
}

void Request::read_counts(const Info& info) {
  const std::pair<const char*, int*> counts[] = {{"mpi_num_procs_add", &demand_.add},
                                                 {"mpi_num_procs_sub", &demand_.remove},
                                                 {"mpi_num_procs_min", &min_ranks_},
                                                 {"mpi_num_procs_max", &max_ranks_},
                                                 {"mpi_num_procs_pref", &preferred_ranks_}};
  for (const auto& count : counts) {
    with_key(info, count.first, [&](const std::string& value) {
      *count.second = process_count(parse_real(trim(value)), "'" + value + "'");
    });
    is_active_ |= *count.second != 0;
  }
  if (max_ranks_ != 0 && min_ranks_ > max_ranks_)
    throw Error(
        fmt::format("info key 'mpi_num_procs_min': {} is above the maximum, {}", min_ranks_, max_ranks_));
}

void Request::read_sample(const Expression& triples) {
  std::map<std::string, double> numbers;
  for (const Expression& item : triples.items) numbers[item.key] = item.number;
  if (!numbers.contains("p") || !numbers.contains("iteration_time")) return;
  if (numbers["p"] < 1 || numbers["iteration_time"] <= 0)
    throw Error("p and iteration_time must be positive numbers");
  reported_.push_back({numbers["iteration_time"], process_count(numbers["p"], "p"), 1});
}

double Request::speedup(const Model& model, const Situation& situation, int ranks) const {
  if (preferred_ranks_ != 0) return preferred_ranks_ - std::abs(ranks - preferred_ranks_);
  return model.speedup(situation, ranks);
}

std::vector<Option> Request::options(const Situation& situation) const {
  std::vector<Option> options;
  if (!is_active_) return options;
  const int now = situation.ranks;
  const auto distance_from_bounds = [&](int64_t ranks) {
    return std::max({int64_t{0}, min_ranks_ - ranks, max_ranks_ != 0 ? ranks - max_ranks_ : 0});
  };
  const double before = speedup(scaling_, situation, now);
  for (const Change change : has_demand() ? std::vector{demand_} : generator_.model.generate(situation)) {
    if (change.add < 0 || change.add > most_processes || change.remove < 0 || change.remove >= now) continue;
    const int next = now + change.add - change.remove;
    if (change == Change{} || distance_from_bounds(next) != 0) continue;
    const double after = speedup(next_scaling_, situation, next);
    Worth worth{.gain = priority_ * operation_.gain(situation, change, before, after)};
    if (!std::isfinite(worth.gain)) continue;
    if (has_demand()) worth.gain = std::max(worth.gain, 1.0);
    if ((has_demand() && next <= now) || distance_from_bounds(now) != 0) worth.duty = COLLTOOL_DUTY_PROGRAM;
    worth.gain -= cost_of_moving_a_process * (change.add + change.remove);
    options.push_back({change, worth, before, after});
  }
  return options;
}

std::string Request::reason_for(const Option& option) const {
  if (has_demand()) return "the program asks for it";
  if (option.worth.duty != 0) return "the program's bounds ask for it";
  if (preferred_ranks_ != 0) return fmt::format("the program prefers size {}", preferred_ranks_);
  return fmt::format("speedup {:.4g} -> {:.4g} by {}", option.speedup_before, option.speedup_after,
                     next_scaling_.name());
}

}  // namespace colltool::scheduler
