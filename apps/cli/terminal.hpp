#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>

namespace colltool::cli {

enum class Style { bold = 1, red = 31, green = 32, yellow = 33, magenta = 35, cyan = 36 };

// The text in that style if `stream` is a terminal and NO_COLOR is not set; otherwise unchanged.
std::string styled(std::string_view text, Style style, std::FILE* stream);

// A one-line bar on standard error, drawn only on a terminal and erased at the end.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted = true);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void show(double fraction_done, std::string_view label);
  void erase();

 private:
  bool enabled_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point last_drawn_;
};

}  // namespace colltool::cli
