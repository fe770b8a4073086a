// The small part of Python's syntax in which models and generators are written. Nothing is executed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace colltool::scheduler {

inline constexpr size_t longest_expression_bytes = 4096;
inline constexpr int deepest_nesting = 8;

struct Expression {
  enum class Kind { none, number, text, name, call, dictionary };
  Kind kind = Kind::none;
  double number = 0;              // True and False are 1 and 0
  std::string text;               // a text, a name, or the name that is called
  std::vector<Expression> items;  // arguments, or a dictionary's values
  std::string key;                // of this item; empty for a positional argument
};

// These throw Error, which names the column.
Expression parse_expression(std::string_view text);
// The call in "def NAME(...): return CALL".
Expression parse_definition(std::string_view text);
// "key:value:type,..." as a dictionary.
Expression parse_triples(std::string_view text);

// A finite number and nothing else.
std::optional<double> parse_real(std::string_view text);

}  // namespace colltool::scheduler
