#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <string>

#include "base/error.hpp"

namespace colltool::scheduler {

// Checks that `action` throws an Error whose text holds `part`.
inline void check_fails(const std::string& part, const std::function<void()>& action) {
  std::string text = "(no error)";
  try {
    action();
  } catch (const Error& error) {
    text = error.what();
  }
  CHECK_MESSAGE(text.find(part) != std::string::npos, "'", text, "' lacks '", part, "'");
}

}  // namespace colltool::scheduler
