#pragma once

#include "observe/report/report.hpp"

namespace colltool::reports {

inline constexpr uint64_t file_bytes_limit = 64 << 20;

// The file that `colltool run --report=FILE` writes, or that any release wrote. Throws Error, naming `path`.
observe::Report parse_report(std::string_view bytes, const std::string& path);
// Throws the Error for a fault in that file.
[[noreturn]] void refuse_report(const std::string& path, const std::string& problem);

}  // namespace colltool::reports
