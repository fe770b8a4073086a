#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace colltool {

// The file's bytes; "-" is standard input. Throws Error if it is unreadable or longer than the limit.
std::string read_file(const std::string& path, uint64_t limit_bytes);

// UTF-8, or UTF-16 with its byte-order mark, as UTF-8 with no mark and with "\n" for any line end. Names
// `path` in an Error for zero bytes, and in a notice for other bytes that are not UTF-8.
std::string normalize_text(std::string_view bytes, const std::string& path);

// Replaces the file in one step, so that an interruption leaves it as it was. Throws Error.
void write_file(const std::string& path, std::string_view content);

// Throws the Error that write_file would, so that long work need not be done first.
void check_writable(const std::string& path);

}  // namespace colltool
