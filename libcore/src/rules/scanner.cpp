#include "rules/scanner.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/text.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::rules {

void Scanner::skip_comment() { next_ = std::min(text_.find('\n', next_), text_.size()); }

std::string_view Scanner::rest() {
  while (is_space(at(next_)) || at(next_) == '#') {
    if (at(next_) == '#') skip_comment();
    if (!at_end()) ++next_;
  }
  return text_.substr(next_);
}

void Scanner::report_dropped(size_t start, size_t end) {
  start = std::max(start, reported_until_);
  if (start >= end) return;
  const std::string_view dropped = text_.substr(start, end - start);
  const std::string lowered = to_lower(dropped.substr(0, 32));
  std::optional<int> id = find_name(open_mpi_collectives(), lowered);
  if (!id) id = find_name(level_names, lowered);
  std::string remedy = id ? fmt::format("only a number is read here; for {} write {}", lowered, *id)
                          : "remove it, or put '#' before it";
  if (dropped == "\xef\xbb\xbf") remedy = "it is a byte-order mark; save the file without one";
  const bool feeds_digits = is_digit(at(end)) || is_digit(at(end + (at(end) == '-' ? 1 : 0)));
  findings_.warning(places_.at(start), "dropped-text",
                    fmt::format("{} is dropped{}", quote(dropped),
                                feeds_digits ? ", and the digits after it count as a number" : ""),
                    std::move(remedy));
}

bool Scanner::find_number() {
  size_t start = 0;  // of the dropped text on this line
  size_t end = 0;
  for (; !at_end(); ++next_) {
    const char c = text_[next_];
    const bool is_sign = c == '+' || c == '-';
    if (is_digit(c) || (is_sign && is_digit(at(next_ + 1)))) break;
    if (c == '#') skip_comment();
    if (at(next_) == '\n') report_dropped(start, std::exchange(end, 0));
    if (c == '#' || is_space(c)) continue;
    if (end == 0) start = next_;
    // scanf has eaten a sign by the time it fails, so a second sign is the character dropped.
    if (is_sign && (at(next_ + 1) == '+' || at(next_ + 1) == '-')) ++next_;
    end = next_ + 1;
  }
  next_ = std::min(next_, text_.size());
  report_dropped(start, end);
  return !at_end();
}

Number Scanner::read_digits(bool is_size) {
  const size_t start = next_;
  const bool negative = at(start) == '-';
  const size_t digits = start + (is_digit(at(start)) ? 0 : 1);
  int base = is_size || at(digits) != '0' ? 10 : 8;
  next_ = digits;
  if (base == 8 && (at(digits + 1) | 0x20) == 'x') {
    base = 16;
    next_ += 2;
  }
  uint64_t magnitude = 0;
  const auto [end, error] =
      std::from_chars(text_.data() + next_, text_.data() + text_.size(), magnitude, base);
  last_end_ = next_ = end - text_.data();
  const bool overflows = error == std::errc::result_out_of_range;
  constexpr auto largest = std::numeric_limits<int64_t>::max();
  auto value = static_cast<int64_t>(negative ? -magnitude : magnitude);
  if (is_size && overflows) value = -1;
  if (!is_size && (overflows || magnitude > largest)) value = negative ? -largest : largest;
  const Number number{value, places_.at(start)};
  if (base != 16) report_traps(start, digits, number, is_size);
  return number;
}

void Scanner::report_traps(size_t start, size_t digits, const Number& number, bool is_size) {
  size_t end = next_;
  if (at(digits) == '0' && is_digit(at(digits + 1)) && start >= reported_until_) {
    while (is_digit(at(end))) ++end;
    reported_until_ = end;
    const std::string reading = is_size       ? "is decimal here, but would be octal in the other fields"
                                : end > next_ ? "is no octal number, so it is read as two numbers"
                                              : fmt::format("is octal, and means {}", number.value);
    findings_.warning(number.place, "leading-zero", quote(text_.substr(start, end - start)) + " " + reading,
                      "remove the leading zero");
    return;
  }
  while (end < next_ + 4 && is_letter(at(end))) ++end;
  if (end == next_) return;
  const std::string_view written = text_.substr(start, end - start);
  if (const std::optional<uint64_t> meant = parse_size(written)) {
    reported_until_ = end;
    findings_.warning(number.place, "unit-suffix",
                      fmt::format("this format has no units: {} is read as {}", quote(written), number.value),
                      fmt::format("write {}", *meant));
  }
}

std::optional<Number> Scanner::number() {
  if (!find_number()) return std::nullopt;
  return read_digits(false);
}

std::optional<Number> Scanner::size() {
  if (!find_number()) return std::nullopt;
  return read_digits(true);
}

std::optional<Word> Scanner::word(bool relaxed) {
  if (rest().empty()) return std::nullopt;
  const size_t start = next_;
  const size_t longest = relaxed ? 256 : 32;
  const auto ends_word = [&](char c) {
    return is_space(c) || (relaxed && (c == '#' || c == '@' || c == '['));
  };
  ++next_;
  while (!at_end() && next_ - start < longest && !ends_word(text_[next_])) ++next_;
  last_end_ = next_;
  return Word{text_.substr(start, next_ - start), places_.at(start)};
}

bool Scanner::take(char expected) {
  for (char c = at(next_); c == ' ' || c == '\t' || c == '\n' || c == '#'; c = at(next_)) {
    c == '#' ? skip_comment() : static_cast<void>(++next_);
  }
  if (at(next_) != expected) return false;
  skip(1);
  return true;
}

bool Scanner::digit_follows_on_line() const { return is_digit(at(text_.find_first_not_of(" \t", next_))); }

}  // namespace colltool::rules
