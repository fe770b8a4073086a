#include "scheduler/expression.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::scheduler {
namespace {

using Kind = Expression::Kind;

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

void check_length(std::string_view text) {
  if (text.size() > longest_expression_bytes)
    throw Error(fmt::format("it is longer than {} bytes", longest_expression_bytes));
}

void add_item(Expression& list, std::string key, Expression item) {
  for (const Expression& other : list.items) {
    if (!key.empty() && other.key == key) throw Error(fmt::format("'{}' is given twice", printable(key)));
  }
  item.key = std::move(key);
  list.items.push_back(std::move(item));
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : text_(text) { check_length(text); }

  Expression whole() {
    Expression result = value(0);
    if (skip_blanks(); at_ < text_.size()) fail("the end");
    return result;
  }

  Expression definition() {
    if (word() != "def" || word().empty()) fail("'def NAME'");
    expect('(');
    at_ = std::min(text_.size(), text_.find(')', at_));
    expect(')');
    expect(':');
    skip_docstring();
    skip_blanks();
    const size_t start = at_;
    if (word() != "return") {
      at_ = start;
      fail("'return'");
    }
    return whole();
  }

 private:
  [[noreturn]] void fail(std::string_view wanted) const {
    const std::string_view rest = text_.substr(at_, 12);
    throw Error(fmt::format("expected {} at column {}, but found {}", wanted, at_ + 1,
                            rest.empty() ? "the end" : "'" + printable(rest) + "'"));
  }

  void skip_blanks() {
    while (at_ < text_.size()) {
      if (text_[at_] == '#') {
        at_ = std::min(text_.size(), text_.find('\n', at_));
      } else if (std::isspace(static_cast<unsigned char>(text_[at_])) != 0) {
        ++at_;
      } else {
        return;
      }
    }
  }

  void skip_docstring() {
    skip_blanks();
    const std::string_view quotes = text_.substr(at_, 3);
    if (quotes != "'''" && quotes != R"(""")") return;
    const size_t end = text_.find(quotes, at_ + 3);
    if (end != std::string_view::npos) at_ = end + 3;
  }

  char peek() { return skip_blanks(), at_ < text_.size() ? text_[at_] : '\0'; }
  bool accept(char c) { return peek() == c && (++at_, true); }
  void expect(char c) {
    if (!accept(c)) fail(fmt::format("'{}'", c));
  }

  std::string word() {
    skip_blanks();
    const size_t start = at_;
    while (at_ < text_.size() && is_name_character(text_[at_])) ++at_;
    return std::string(text_.substr(start, at_ - start));
  }

  Expression value(int depth) {
    if (depth > deepest_nesting) throw Error(fmt::format("it is nested more than {} deep", deepest_nesting));
    const char first = peek();
    if (first == '\'' || first == '"') return {.kind = Kind::text, .text = quoted()};
    if (accept('{')) return items({.kind = Kind::dictionary}, '}', depth);
    if (std::string_view("+-.0123456789").find(first) != std::string_view::npos) return number();
    std::string name = word();
    if (name.empty()) fail("a number, a quoted text or a name");
    if (name == "None") return {};
    if (name == "True" || name == "False")
      return {.kind = Kind::number, .number = name == "True" ? 1.0 : 0.0};
    if (name == "functools" && accept('.')) name = word();
    if (accept('(')) return items({.kind = Kind::call, .text = name}, ')', depth);
    return {.kind = Kind::name, .text = name};
  }

  std::string quoted() {
    const char quote = peek();
    if (quote != '\'' && quote != '"') fail("a quoted key");
    const size_t start = at_ + 1;
    at_ = std::min(text_.size(), text_.find_first_of(std::string{quote, '\\', '\n'}, start));
    if (at_ == text_.size() || text_[at_] != quote) fail("the closing quote");
    return std::string(text_.substr(start, at_++ - start));
  }

  Expression number() {
    const size_t end = std::min(text_.size(), text_.find_first_not_of("+-.0123456789eE", at_));
    const std::optional<double> result = parse_real(text_.substr(at_, end - at_));
    if (!result) fail("a number");
    at_ = end;
    return {.kind = Kind::number, .number = *result};
  }

  // The name before '=', or nothing for a positional argument.
  std::string keyword() {
    const size_t start = at_;
    std::string name = word();
    if (!name.empty() && accept('=')) return name;
    at_ = start;
    return "";
  }

  Expression items(Expression list, char closing, int depth) {
    while (!accept(closing)) {
      std::string key = list.kind == Kind::dictionary ? quoted() : keyword();
      if (list.kind == Kind::dictionary) expect(':');
      add_item(list, std::move(key), value(depth + 1));
      if (!accept(',') && peek() != closing) fail(fmt::format("',' or '{}'", closing));
    }
    return list;
  }

  std::string_view text_;
  size_t at_ = 0;
};

Expression typed_value(const std::string& value, const std::string& type) {
  if (type == "string" || type == "str") return {.kind = Kind::text, .text = value};
  std::optional<double> number;
  if (type == "float") {
    number = parse_real(value);
  } else if (type == "int") {
    number = parse_integer(value);
  } else if (type == "bool") {
    const std::string word = to_lower(value);
    if (word == "true" || word == "1") number = 1;
    if (word == "false" || word == "0" || word.empty()) number = 0;
  } else {
    throw Error(fmt::format("the type '{}' is not int, float, bool or string", printable(type)));
  }
  if (!number) throw Error(fmt::format("'{}' is no {}", printable(value), type));
  return {.kind = Kind::number, .number = *number};
}

}  // namespace

std::optional<double> parse_real(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

Expression parse_expression(std::string_view text) { return ExpressionParser(text).whole(); }

Expression parse_definition(std::string_view text) {
  try {
    return ExpressionParser(text).definition();
  } catch (const Error& error) {
    throw Error(fmt::format(
        "{}; Python is never run, so the function may only return one call of a generator. Write any "
        "other generator as a plugin: see dyn_psets(3)",
        error.what()));
  }
}

Expression parse_triples(std::string_view text) {
  check_length(text);
  Expression dictionary{.kind = Kind::dictionary};
  for (const std::string& triple : split(text, ',')) {
    if (triple.empty()) continue;
    // The value may hold colons, as in "mapping:1:node:string".
    const size_t first = triple.find(':'), last = triple.rfind(':');
    if (first == last || first == 0)
      throw Error(fmt::format("'{}' is no triple; write key:value:type", printable(triple)));
    const auto piece = [&](size_t from, size_t to) {
      return std::string(trim(triple.substr(from, to - from)));
    };
    try {
      add_item(dictionary, piece(0, first),
               typed_value(piece(first + 1, last), piece(last + 1, triple.size())));
    } catch (const Error& error) {
      throw Error(fmt::format("in '{}', {}", printable(triple), error.what()));
    }
  }
  return dictionary;
}

}  // namespace colltool::scheduler
