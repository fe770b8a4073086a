#include "rules/model.hpp"

#include <sys/utsname.h>

#include <fstream>

#include "base/text.hpp"
#include "rules/range_set.hpp"

namespace colltool::rules {
namespace {

std::optional<uint64_t> parse_bound(std::string_view text, bool is_size) {
  if (is_size) return parse_size(text);
  const std::optional<int64_t> number = parse_integer(trim(text));
  if (!number || *number < 0) return std::nullopt;
  return *number;
}

}  // namespace

std::optional<Range> parse_range(std::string_view text, bool is_size) {
  text = trim(text);
  if (to_lower(text) == "any") return Range{};
  const size_t dots = text.find("..");
  const std::string_view low = text.substr(0, dots);
  const std::optional<uint64_t> min = dots == 0 ? 0 : parse_bound(low, is_size);
  if (!min) return std::nullopt;
  if (dots == std::string_view::npos) return Range{*min, *min};
  const std::string_view high = trim(text.substr(dots + 2));
  if (high.empty()) return Range{*min, unbounded};
  const bool excluded = high.starts_with('<');
  const std::optional<uint64_t> max = parse_bound(high.substr(excluded ? 1 : 0), is_size);
  if (!max || (excluded && *max == 0)) return std::nullopt;
  return Range{*min, *max - (excluded ? 1 : 0)};
}

std::string format_range(const Range& range, bool is_size) {
  const auto shown = [&](uint64_t value) { return is_size ? format_size(value) : std::to_string(value); };
  if (range == Range{}) return "any";
  if (range.min == range.max) return shown(range.min);
  std::string low = shown(range.min) + "..";
  if (range.max >= std::numeric_limits<int64_t>::max()) return low;
  return is_size && range.max % 2 == 1 ? low + "<" + shown(range.max + 1) : low + shown(range.max);
}

bool Condition::covers(const Condition& other) const {
  const Range real{1, unbounded};
  return collective == other.collective && level == other.level && ranks.covers(other.ranks & real) &&
         nodes.covers(other.nodes & real) && ranks_per_node.covers(other.ranks_per_node & real) &&
         (!oversubscribed || oversubscribed == other.oversubscribed) &&
         (!equal_nodes || equal_nodes == other.equal_nodes);
}

Range Rule::bytes_for(uint64_t ranks) const {
  const uint64_t min = total_bytes.min / ranks + (total_bytes.min % ranks != 0 ? 1 : 0);
  return bytes & Range{min, total_bytes.max == unbounded ? unbounded : total_bytes.max / ranks};
}

std::string processor_model() {
  std::ifstream lines("/proc/cpuinfo");
  std::vector<std::string> parts;
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    const size_t colon = line.find(':');
    if (colon == std::string::npos) continue;
    const std::string_view key = trim(std::string_view(line).substr(0, colon));
    std::string value(trim(std::string_view(line).substr(colon + 1)));
    if (key == "model name" || key == "cpu") return value;
    if (key == "CPU implementer" || key == "CPU part" || key == "uarch") parts.push_back(std::move(value));
  }
  utsname system{};
  uname(&system);
  parts.insert(parts.begin(), system.machine);
  return join(parts, " ");
}

std::vector<Stretch> deciding_rules(const std::vector<const Rule*>& rules, uint64_t ranks) {
  std::vector<Stretch> stretches;
  RangeSet taken;
  for (const Rule* rule : rules) {
    if (rule->dead) continue;
    const Range bytes = rule->bytes_for(ranks);
    for (const Range& part : taken.missing(bytes)) stretches.push_back({part, rule});
    taken.add(bytes);
  }
  std::sort(stretches.begin(), stretches.end(),
            [](const Stretch& a, const Stretch& b) { return a.bytes.min < b.bytes.min; });
  return stretches;
}

}  // namespace colltool::rules
