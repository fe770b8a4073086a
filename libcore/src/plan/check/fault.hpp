#pragma once

#include <string>

#include "base/error.hpp"

namespace colltool::plan {

// What is wrong with a set of plans. The codes are listed in colltool-plan(1).
struct Fault : Error {
  Fault(const char* its_code, const std::string& text) : Error(text), code(its_code) {}
  const char* code;
};

// The plans may well be right, but verifying them would take too much memory.
struct TooLarge : Error {
  using Error::Error;
};

}  // namespace colltool::plan
