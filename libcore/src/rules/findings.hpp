#pragma once

#include <map>

#include "rules/model.hpp"

namespace colltool::rules {

// An error makes the file invalid, a warning is a logical issue, and a note is for information.
enum class Severity { error, warning, note };
inline constexpr std::array<std::string_view, 3> severity_names = {"error", "warning", "note"};
constexpr std::string_view name_of(Severity severity) {
  return severity_names[static_cast<size_t>(severity)];
}

struct Diagnostic {
  Severity severity;
  Place place;
  std::string_view code;  // a literal; colltool-rules(5) lists them
  std::string message;
  std::string remedy;
};

// Thrown inside a reader when it cannot go on.
struct Unreadable {
  Diagnostic diagnostic;
};

[[noreturn]] void give_up(Place place, std::string_view code, std::string message, std::string remedy);
[[noreturn]] void refuse_more_rules(Place place);

// The diagnostics of one file. It counts all, and keeps the first hundred of each code.
class Findings {
 public:
  void add(Diagnostic diagnostic);
  void error(Place place, std::string_view code, std::string message, std::string remedy);
  void warning(Place place, std::string_view code, std::string message, std::string remedy);
  void note(Place place, std::string_view code, std::string message, std::string remedy);

  size_t count(Severity severity) const { return counts_[static_cast<size_t>(severity)]; }
  bool valid() const { return count(Severity::error) == 0; }
  // So many errors that looking for more helps nobody.
  bool hopeless() const { return count(Severity::error) >= kept_per_code; }
  size_t left_out() const { return counts_[0] + counts_[1] + counts_[2] - kept_.size(); }
  // In the order of the file.
  std::vector<Diagnostic> sorted() const;

 private:
  static constexpr size_t kept_per_code = 100;
  std::vector<Diagnostic> kept_;
  std::map<std::string_view, size_t> by_code_;
  std::array<size_t, 3> counts_{};
};

// "FILE:LINE:COLUMN"
std::string location(const std::string& path, Place place);
// A user's word for a message: in quotes, printable and of modest length.
std::string quote(std::string_view word);
// "did you mean 'x'?", or else a list of the names.
std::string suggest(std::string_view word, const std::vector<std::string>& names);

// Turns offsets into places, quickly as long as they ascend.
class PlaceFinder {
 public:
  explicit PlaceFinder(std::string_view text) : text_(text) {}
  Place at(size_t offset);

 private:
  std::string_view text_;
  size_t reached_ = 0;
  size_t line_start_ = 0;
  uint32_t line_ = 1;
};

}  // namespace colltool::rules
