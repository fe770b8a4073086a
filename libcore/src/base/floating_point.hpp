#pragma once

#include <cfenv>

namespace colltool {

// While one lives, this thread's arithmetic does not trap; afterwards its flags and modes are as they were.
class WithoutTraps {
 public:
  WithoutTraps() { std::feholdexcept(&saved_); }
  // Also takes on another rounding and flushing mode.
  explicit WithoutTraps(const femode_t* mode) : WithoutTraps() {
    fesetmode(mode);
    fedisableexcept(FE_ALL_EXCEPT);
  }
  WithoutTraps(const WithoutTraps&) = delete;
  WithoutTraps& operator=(const WithoutTraps&) = delete;
  ~WithoutTraps() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
};

}  // namespace colltool
