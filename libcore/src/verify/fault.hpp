#pragma once

#include <string>

#include "base/error.hpp"

namespace colltool::verify {

// What is wrong with a set of plans. The codes are listed in colltool-plan(1).
struct Fault : Error {
  Fault(const char* its_code, const std::string& text) : Error(text), code(its_code) {}
  const char* code;
};

}  // namespace colltool::verify
