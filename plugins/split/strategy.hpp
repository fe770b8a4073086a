// What the bundled split plugins share.
#pragma once

#include <colltool/plugin.h>

#include <charconv>
#include <colltool/plugin/split.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace colltool::split {

using plugin::split_callback;
using plugin::SplitQuery;
using plugin::SplitReply;

// Decimal digits and nothing else.
inline std::optional<uint64_t> whole_number(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

inline std::optional<std::string_view> after(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  return text.substr(prefix.size());
}

inline std::string launch_with(const std::string& mpiexec_binding, const std::string& srun_binding) {
  return "launch with mpiexec --bind-to " + mpiexec_binding + " or srun --cpu-bind=" + srun_binding;
}

template <const colltool_split_strategy& strategy>
const colltool_plugin* plugin_of(const char* name) {
  static const colltool_split_strategy* const strategies[] = {&strategy, nullptr};
  static const colltool_plugin plugin = {.size = sizeof(colltool_plugin),
                                         .abi = COLLTOOL_PLUGIN_ABI,
                                         .name = name,
                                         .version = COLLTOOL_VERSION,
                                         .split_strategies = strategies};
  return &plugin;
}

}  // namespace colltool::split
