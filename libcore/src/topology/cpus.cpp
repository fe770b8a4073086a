#include "topology/cpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "base/error.hpp"
#include "base/text.hpp"
#include "topology/bitmap.hpp"

namespace colltool::topology {

std::string format_cpus(const Cpus& cpus) {
  char* printed = nullptr;
  if (hwloc_bitmap_list_asprintf(&printed, to_bitmap(cpus).get()) < 0) throw std::bad_alloc();
  const std::unique_ptr<char, void (*)(void*)> text(printed, std::free);
  return text.get();
}

// hwloc's own reader takes "010" for 8 and "4-" for no end, and names no fault.
Cpus parse_cpus(std::string_view text) {
  const Bitmap cpus = to_bitmap({});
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
    hwloc_bitmap_set_range(cpus.get(), static_cast<unsigned>(*first), static_cast<int>(*last));
  }
  if (hwloc_bitmap_iszero(cpus.get()) != 0) throw Error("the CPU list is empty; write a list such as 0,4-7");
  return to_cpus(cpus.get());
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
