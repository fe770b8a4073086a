#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace colltool {

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string_view trim(std::string_view text);
// The trimmed pieces between separators; none for an empty text.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
// "1 rank", "2 ranks".
std::string counted(uint64_t count, std::string_view noun);

// A whole decimal number and nothing else.
std::optional<int64_t> parse_integer(std::string_view text);
// "4096", "4K", "4 KiB", "1M", "2g": units are powers of 1024, and the result is below 2^63.
std::optional<uint64_t> parse_size(std::string_view text);
// The shortest exact spelling that parse_size reads: "100", "4K", "1M".
std::string format_size(uint64_t bytes);

// "; did you mean 'x'?" for the nearest candidate, or "" when none is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

// The offset of the first byte that is not UTF-8, or npos.
size_t find_invalid_utf8(std::string_view text);
// Where the character with the byte at `offset` starts.
size_t character_start(std::string_view text, size_t offset);
// The columns that printable text takes on a terminal.
size_t display_width(std::string_view text);

// For HTML and SVG text and attribute values. Control characters and invalid UTF-8 become U+FFFD.
std::string escape_xml(std::string_view text);
// For terminals: control characters and invalid UTF-8 are shown as \xNN.
std::string printable(std::string_view text);

}  // namespace colltool
