#pragma once

#include <cstdio>
#include <cstdlib>

namespace colltool {

[[noreturn]] inline void fail_invariant(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "colltool: %s:%d: this should hold, but does not: %s\n", file, line, condition);
  std::abort();
}

}  // namespace colltool

// Checked in debug and sanitizer builds. Unlike assert, it is compiled in all, so it cannot rot.
#if defined(NDEBUG) && !defined(COLLTOOL_SANITIZED)
#define COLLTOOL_INVARIANT(condition) static_cast<void>(sizeof(!(condition)))
#else
#define COLLTOOL_INVARIANT(condition) \
  ((condition) ? static_cast<void>(0) : ::colltool::fail_invariant(#condition, __FILE__, __LINE__))
#endif
