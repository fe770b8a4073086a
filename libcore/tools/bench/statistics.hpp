#pragma once

#include <cstddef>
#include <vector>

namespace colltool::bench {

struct Summary {
  double median = 0;
  double lower_quartile = 0;
  double upper_quartile = 0;
  size_t samples = 0;

  // Half the distance between the quartiles, as a share of the median.
  double spread() const { return median > 0 ? (upper_quartile - lower_quartile) / 2 / median : 0; }
};

// All of these give 0 for no values.
Summary summarize(std::vector<double> values);
double median(std::vector<double> values);
double geometric_mean(const std::vector<double>& values);

}  // namespace colltool::bench
