#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <limits>
#include <numeric>

namespace colltool {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

constexpr std::string_view size_units = "kmgt";

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// The length of the character that starts `text`, or 0 for a control character or invalid UTF-8.
size_t visible_character_bytes(std::string_view text) {
  const char* next = text.data();
  const auto code = Utf8::decode(next, text.data() + text.size());
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool is_character = boost::locale::utf::is_valid_codepoint(code) && code != 0xfffe && code != 0xffff;
  return is_character && !is_control ? next - text.data() : 0;
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return result;
}

std::string_view trim(std::string_view text) {
  return boost::trim_copy_if(text, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  if (trim(text).empty()) return pieces;
  boost::split(pieces, text, [=](char c) { return c == separator; });
  for (std::string& piece : pieces) piece = trim(piece);
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  text = trim(text);
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<int64_t> number = parse_integer(text.substr(0, digits));
  if (!number) return std::nullopt;
  const std::string unit = to_lower(trim(text.substr(digits)));
  if (unit.empty() || unit == "b") return *number;
  const size_t power = size_units.find(unit[0]);
  const std::string_view rest = std::string_view(unit).substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return std::nullopt;
  const size_t shift = 10 * (power + 1);
  if (*number > std::numeric_limits<int64_t>::max() >> shift) return std::nullopt;
  return static_cast<uint64_t>(*number) << shift;
}

std::string format_size(uint64_t bytes) {
  size_t power = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && power < size_units.size(); ++power) bytes /= 1024;
  return std::to_string(bytes) + (power == 0 ? "" : to_upper(size_units.substr(power - 1, 1)));
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr size_t longest_word = 100;
  if (word.size() > longest_word) return "";
  const std::string lowered = to_lower(word);
  size_t bound = std::max<size_t>(word.size() / 3, word.size() > 3 ? 2 : 1) + 1;
  const std::string* nearest = nullptr;
  for (const std::string& candidate : candidates) {
    const size_t distance = edit_distance(lowered, to_lower(candidate));
    if (distance >= bound) continue;
    bound = distance;
    nearest = &candidate;
  }
  return nearest != nullptr ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

size_t find_invalid_utf8(std::string_view text) {
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    const size_t offset = next - text.data();
    if (!boost::locale::utf::is_valid_codepoint(Utf8::decode(next, end))) return offset;
  }
  return std::string_view::npos;
}

size_t character_start(std::string_view text, size_t offset) {
  while (offset > 0 && offset < text.size() && Utf8::is_trail(text[offset])) --offset;
  return offset;
}

// fmt tells a width only by the padding that it adds, and no text has more columns than bytes.
size_t display_width(std::string_view text) {
  const size_t padding = fmt::formatted_size("{:<{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

std::string escape_xml(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = text[0] == '\n' || text[0] == '\t' ? 1 : visible_character_bytes(text);
    switch (text[0]) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case '\'': result += "&#39;"; break;
      default: result += length == 0 ? "\xef\xbf\xbd" : text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = visible_character_bytes(text);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    result += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

}  // namespace colltool
