// A rules file that measurements are added to. Its text is edited in place, so comments and layout survive.
#pragma once

#include "edit/spans.hpp"
#include "selection/selection.hpp"

namespace colltool::edit {

// Who adds to the file, for its origin and for messages.
struct Author {
  const char* command;
  const char* file_option;
  bool measures = true;  // Rules that were measured hold only for that processor and MPI.
};
inline constexpr Author by_tune = {"tune", "-o"}, by_learning = {"run --learn", "file"},
                        by_simulation = {"predict", "-o", false};

// The condition that matches just teams like this one.
rules::Condition condition_of(Collective collective, const selection::TeamFacts& team);

// Where others may add to the same file, hold a FileLock from before it is read until it is saved.
class RulesEditor {
 public:
  // Reads the file if it exists. Throws Error if it could not be added to or written.
  RulesEditor(std::string path, const registry::Registry& registry, Author author = by_tune);

  const rules::Origin& origin() const { return origin_; }

  // For teams like this one and within `bytes`, makes `spans` the only choices, and leaves the other sizes to
  // the defaults. Other rules keep their effect everywhere else.
  void replace(Collective collective, const selection::TeamFacts& team, const Range& bytes,
               const Spans& spans);
  // The rules as they stand now.
  rules::RuleFile file() const;
  // As a person would count them: a rule for several collectives is one.
  size_t rule_count() const;

  // Writes the file in one step, and only if the new text reads back as intended. Throws Error.
  void save(const std::string& date, const std::string& mpi) const;

 private:
  struct Line {
    std::string text;
    std::vector<rules::Rule> rules;  // those that start here

    // The whole of one rule for one kind of team, as this writes it. No other line is ever changed.
    bool is_tuned() const;
    std::string comment() const;
  };

  rules::RuleFile read_valid(const std::string& text) const;
  void take_apart(const std::string& text, const rules::RuleFile& file);
  Line line_for(const rules::Rule& rule) const;
  void add_remains(std::vector<Line>& lines, const Line& line, const Range& removed) const;
  void join_neighbours(const rules::Condition& when);
  std::string checked_text(const std::string& date, const std::string& mpi) const;
  // `problem` leads up to the advice to name another file.
  [[noreturn]] void refuse(const std::string& place, const std::string& problem) const;
  [[noreturn]] void refuse_layout() const;

  std::string path_;
  const registry::Registry& registry_;
  Author author_;
  rules::Origin origin_;
  std::vector<Line> lines_;
  size_t list_start_ = 0;  // the line after "rules:"
  std::string indent_ = "  ";
  std::string byte_order_mark_;
  bool has_carriage_returns_ = false;
};

}  // namespace colltool::edit
