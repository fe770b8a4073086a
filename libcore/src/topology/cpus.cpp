#include "topology/cpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::topology {

std::string format_cpus(const Cpus& cpus) {
  std::string text;
  for (size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += (first == 0 ? "" : ",") + std::to_string(cpus[first]);
    if (last > first) text += "-" + std::to_string(cpus[last]);
  }
  return text;
}

Cpus parse_cpus(std::string_view text) {
  Cpus cpus;
  for (const std::string& item : split(text, ',')) {
    const size_t dash = item.find('-');
    const auto first = parse_integer(trim(item.substr(0, dash)));
    const auto last = dash == std::string::npos ? first : parse_integer(trim(item.substr(dash + 1)));
    if (!first || !last)
      throw Error(fmt::format("'{}' is no CPU number or range; write a list such as 0,4-7", printable(item)));
    if (*last < *first)
      throw Error(fmt::format("the range '{}' runs backwards; put the lower CPU first", item));
    if (*last > max_cpu_number)
      throw Error(fmt::format("CPU {} is above the limit of {}", *last, max_cpu_number));
    Cpus range(*last - *first + 1);
    std::iota(range.begin(), range.end(), static_cast<int>(*first));
    cpus = united(cpus, range);
  }
  if (cpus.empty()) throw Error("the CPU list is empty; write a list such as 0,4-7");
  return cpus;
}

bool contains(const Cpus& outer, const Cpus& inner) {
  return std::includes(outer.begin(), outer.end(), inner.begin(), inner.end());
}

bool overlap(const Cpus& one, const Cpus& other) {
  return std::any_of(one.begin(), one.end(),
                     [&](int cpu) { return std::binary_search(other.begin(), other.end(), cpu); });
}

Cpus united(const Cpus& one, const Cpus& other) {
  Cpus both;
  std::set_union(one.begin(), one.end(), other.begin(), other.end(), std::back_inserter(both));
  return both;
}

}  // namespace colltool::topology
