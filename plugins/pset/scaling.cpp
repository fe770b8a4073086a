// Scaling models. Amdahl's law takes an iteration on n processes to last t_s + t_p / n.
#include <algorithm>
#include <span>

#include "models.hpp"

namespace colltool::pset_models {
namespace {

struct Law {
  double serial;
  double parallel;

  double speedup(int32_t ranks) const {
    const double seconds = serial + parallel / ranks;
    return seconds > 0 ? (serial + parallel) / seconds : 1;
  }
};

// Least squares of n * seconds against n: the slope is t_s and the intercept t_p. A negative t_p stands
// for a job that gets slower as it grows. With fewer than two sizes, the parameters stand.
Law fit(const colltool_pset_query& query, bool use_measured) {
  double count = 0, sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
  for (const colltool_pset_sample& sample : std::span(query.samples, query.sample_count)) {
    if (sample.is_reported == 0 && !use_measured) continue;
    const double x = sample.ranks, y = x * sample.seconds;
    count += 1, sum_x += x, sum_y += y, sum_xx += x * x, sum_xy += x * y;
  }
  const double spread = count * sum_xx - sum_x * sum_x;
  if (spread <= 0) return {query.values[0].number, query.values[1].number};
  const double slope = std::max(0.0, (count * sum_xy - sum_x * sum_y) / spread);
  // The line must leave a positive time for one process.
  return {slope, std::max((sum_y - slope * sum_x) / count, -0.99 * slope)};
}

constexpr colltool_pset_parameter real(const char* name, const char* summary, double usual, double lowest) {
  return {sizeof(colltool_pset_parameter), name, summary, usual, lowest, 1e15};
}

constexpr auto serial_time = real("t_s", "Time of the serial part", 1, 0);
constexpr auto parallel_time = real("t_p", "Time of the parallel part on one process", 100, 0);
constexpr auto line_slope = real("a", "Speedup for each process", 1, -1e15);
constexpr auto line_offset = real("b", "Speedup added to that", 0, -1e15);
constexpr auto fixed_speedup = real("speedup", "Speedup at every size", 1, -1e15);
const colltool_pset_parameter* const law_parameters[] = {&serial_time, &parallel_time, nullptr};
const colltool_pset_parameter* const line_parameters[] = {&line_slope, &line_offset, nullptr};
const colltool_pset_parameter* const constant_parameters[] = {&fixed_speedup, nullptr};

}  // namespace

const colltool_pset_model amdahl = {
    sizeof(colltool_pset_model), "AmdahlPsetModel", "Scaling model: (t_s + t_p) / (t_s + t_p / n)",
    law_parameters,
    [](const colltool_pset_query* query, int32_t ranks) { return fit(*query, false).speedup(ranks); }};

const colltool_pset_model inverse_amdahl = {
    sizeof(colltool_pset_model), "InverseAmdahlPsetModel",
    "Scaling model: the inverse of Amdahl's, which favours shrinking", law_parameters,
    [](const colltool_pset_query* query, int32_t ranks) { return 1 / fit(*query, false).speedup(ranks); }};

const colltool_pset_model fitted = {
    sizeof(colltool_pset_model), "FittedPsetModel",
    "Scaling model: Amdahl's, fitted to the times between adapt calls", law_parameters,
    [](const colltool_pset_query* query, int32_t ranks) { return fit(*query, true).speedup(ranks); }};

const colltool_pset_model linear = {sizeof(colltool_pset_model), "LinearPSetModel",
                                    "Scaling model: a * n + b", line_parameters,
                                    [](const colltool_pset_query* query, int32_t ranks) {
                                      return query->values[0].number * ranks + query->values[1].number;
                                    }};

const colltool_pset_model constant = {
    sizeof(colltool_pset_model), "ConstantPsetModel", "Scaling model: one speedup at every size",
    constant_parameters, [](const colltool_pset_query* query, int32_t) { return query->values[0].number; }};

const colltool_pset_model null_model = {sizeof(colltool_pset_model), "MCANullPSetModel",
                                        "Scaling model: zero at every size", nullptr,
                                        [](const colltool_pset_query*, int32_t) { return 0.0; }};

}  // namespace colltool::pset_models
