#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/settings.hpp"

namespace colltool::cli {

std::string styled(std::string_view text, Style style, std::FILE* stream) {
  const char* no_color = std::getenv("NO_COLOR");
  if ((no_color != nullptr && no_color[0] != '\0') || isatty(fileno(stream)) == 0) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", static_cast<int>(style), text);
}

ProgressBar::ProgressBar(bool wanted)
    : enabled_(wanted && (isatty(STDERR_FILENO) != 0 || process_settings().flag("progress_bar"))) {}

void ProgressBar::show(double fraction_done, std::string_view label) {
  constexpr int width = 24;
  const auto now = std::chrono::steady_clock::now();
  if (!enabled_ || (drawn_ && now - last_drawn_ < std::chrono::milliseconds(100))) return;
  fraction_done = std::clamp(fraction_done, 0.0, 1.0);
  const std::string filled(static_cast<size_t>(fraction_done * width), '#');
  fmt::print(stderr, "\r[{:.<{}}] {:3.0f}% {}\033[K", filled, width, fraction_done * 100,
             label.substr(0, 46));
  drawn_ = true;
  last_drawn_ = now;
}

void ProgressBar::erase() {
  if (drawn_) fmt::print(stderr, "\r\033[K");
  drawn_ = false;
}

}  // namespace colltool::cli
