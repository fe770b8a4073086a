// Open MPI's token readers. Which one applies depends on the field, so the grammar must drive them.
#pragma once

#include "rules/findings.hpp"

namespace colltool::rules {

struct Number {
  int64_t value;  // A size has all 64 bits here.
  Place place;
};

struct Word {
  std::string_view text;
  Place place;
};

// The readers of numbers drop whatever cannot start one; the scanner warns of that and of other traps.
class Scanner {
 public:
  Scanner(std::string_view text, Findings& findings) : text_(text), places_(text), findings_(findings) {}

  // Like scanf's %li.
  std::optional<Number> number();
  // Like scanf's %zu.
  std::optional<Number> size();
  // Like scanf's %32s. A `relaxed` word may be longer, and ends before '#', '@' and '['.
  std::optional<Word> word(bool relaxed);
  // Takes `expected` if it comes next, after blanks and comments; a carriage return is in the way.
  bool take(char expected);
  bool digit_follows_on_line() const;

  // Skips white space and comments, and returns all that follows them.
  std::string_view rest();
  void skip(size_t bytes) { last_end_ = next_ += bytes; }
  bool at_end() const { return next_ >= text_.size(); }
  Place here() { return places_.at(next_); }
  Place after_last_token() { return places_.at(last_end_); }

 private:
  char at(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  void skip_comment();
  bool find_number();
  void report_dropped(size_t start, size_t end);
  Number read_digits(bool is_size);
  void report_traps(size_t start, size_t digits, const Number& number, bool is_size);

  std::string_view text_;
  PlaceFinder places_;
  Findings& findings_;
  size_t next_ = 0;
  size_t last_end_ = 0;
  size_t reported_until_ = 0;
};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace colltool::rules
