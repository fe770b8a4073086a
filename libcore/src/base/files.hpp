#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace colltool {

// The file's bytes; "-" is standard input. Throws Error if it is unreadable or longer than the limit.
std::string read_file(const std::string& path, uint64_t limit_bytes);

// Text as editors save it (UTF-8 with or without a byte-order mark, or UTF-16; any line ends) as UTF-8
// with "\n". Throws Error, naming `path`, for binary data.
std::string normalize_text(std::string_view bytes, const std::string& path);

// Replaces the file in one step, so that an interruption leaves it as it was. Throws Error.
void write_file(const std::string& path, std::string_view content);

// Throws the Error that write_file would, so that long work need not be done first.
void check_writable(const std::string& path);

}  // namespace colltool
