#pragma once

#include <array>
#include <ctime>
#include <string>

namespace colltool {

// Now, as in "2026-01-31T23:59:00Z".
inline std::string utc_date() {
  const std::time_t seconds = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&seconds, &parts));
  return text.data();
}

}  // namespace colltool
