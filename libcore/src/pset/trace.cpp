#include "pset/trace.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstring>

#include "base/notice.hpp"
#include "base/text.hpp"

namespace colltool::pset {
namespace {

std::FILE* trace_file = nullptr;
int trace_level = 0;

}  // namespace

void set_trace(const char* file, int level) {
  if (trace_file != nullptr) std::fclose(trace_file);
  trace_level = level;
  trace_file = file != nullptr ? std::fopen(file, "ae") : nullptr;
  if (file != nullptr && trace_file == nullptr) {
    notice(fmt::format("dyn_pset_set_output: cannot open '{}' ({}), so the trace goes to standard error",
                       printable(file), std::strerror(errno)));
  }
}

bool is_traced(Verbosity verbosity) { return trace_level >= static_cast<int>(verbosity); }

void trace(Verbosity verbosity, std::string_view line) {
  if (!is_traced(verbosity)) return;
  std::FILE* stream = trace_file != nullptr ? trace_file : stderr;
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  std::fprintf(stream, "%.6f dyn_psets[%d]: %s\n", now.count(), getpid(), printable(line).c_str());
  std::fflush(stream);
}

}  // namespace colltool::pset
