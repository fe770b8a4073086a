#pragma once

#include <stdexcept>

namespace colltool {

// Bad input or a failed operation. The text names the place and the remedy; tools exit with status 1.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A wrong command line; tools exit with status 2.
struct UsageError : Error {
  using Error::Error;
};

}  // namespace colltool
