#include "predict/quantities.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>

#include "base/text.hpp"

namespace colltool::predict {
namespace {

using Units = std::map<std::string, double, std::less<>>;

std::optional<double> parse_with(const Units& units, std::string_view text) {
  text = trim(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  const std::string_view name = trim(text.substr(end - text.data()));
  if (name.empty() && number == 0) return 0;
  const auto unit = units.find(name);
  return unit == units.end() ? std::nullopt : std::optional(number * unit->second);
}

}  // namespace

std::optional<double> parse_seconds(std::string_view text) {
  return parse_with({{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"µs", 1e-6}, {"μs", 1e-6}, {"ns", 1e-9}}, text);
}

std::optional<double> parse_bandwidth(std::string_view text) {
  Units units;
  for (const auto& [prefix, factor] :
       Units{{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}}) {
    for (const char* bits : {"bps", "b/s", "bit/s", "bit"}) units[prefix + bits] = factor / 8;
    for (const char* bytes : {"Bps", "B/s"}) units[prefix + bytes] = factor;
  }
  return parse_with(units, text);
}

std::string format_seconds(double seconds) {
  const auto [value, unit] = seconds < 1e-3 ? std::pair(seconds * 1e6, "µs")
                             : seconds < 1  ? std::pair(seconds * 1e3, "ms")
                                            : std::pair(seconds, "s");
  return fmt::format("{:.{}f} {}", value, value < 1 ? 3 : value < 10 ? 2 : value < 100 ? 1 : 0, unit);
}

}  // namespace colltool::predict
