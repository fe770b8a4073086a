// Times and rates as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace colltool::predict {

// Such as "1us", "200 ns" or "0". Others need a unit.
std::optional<double> parse_seconds(std::string_view text);
// In bytes a second, from such as "100Gbps", "200 Gb/s" or "12.5GB/s". Prefixes are powers of 1000.
std::optional<double> parse_bandwidth(std::string_view text);

// Three digits and a unit, such as "12.3 µs".
std::string format_seconds(double seconds);

}  // namespace colltool::predict
