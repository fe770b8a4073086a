// What HAN files and classic tuned files share: nested sets that each start with a count.
#pragma once

#include <span>

#include "rules/scanner.hpp"

namespace colltool::rules {

class CountedReader {
 public:
  // Whether the text went on after the last counted rule.
  bool has_trailing_data() const { return has_trailing_data_; }

 protected:
  CountedReader(std::string_view text, Target target, Findings& findings)
      : scanner_(text, findings), target_(target), findings_(findings) {
    constexpr size_t shortest_usual_rule = 8;
    rules_.reserve(std::min<size_t>(text.size() / shortest_usual_rule, rule_limit));
  }

  // Reads a count of `things`, and calls `read_one` that many times with the index. Returns the count.
  template <typename ReadOne>
  Number read_set(std::string_view things, ReadOne read_one) {
    const Number count = open_set(things);
    for (int64_t index = 0; index < count.value; ++index) {
      open_.back().done = index;
      read_one(index);
    }
    open_.pop_back();
    return count;
  }

  template <typename Token>
  Token expect(const std::optional<Token>& token, std::string_view what) {
    if (!token) end_too_early(what);
    return *token;
  }
  // A number that is 0 or more.
  Number read_natural(std::string_view what);
  // Throws Unreadable, adding which count led the reader here.
  [[noreturn]] void reject(Place place, std::string_view code, std::string message, std::string remedy);

  void add_rule(Rule rule);
  void check_trailing_data();

  // One entry of a set: its key as written, and the rules that were read inside it.
  struct Entry {
    uint64_t key;
    Place place;
    size_t first_rule;
  };
  // Gives the rules of each entry its range; an empty range makes them dead. Explains disorder.
  enum class Field { ranks, bytes };
  void apply_ranges(const std::vector<Entry>& entries, const std::vector<Range>& ranges, Field field);
  // Of entries with equal keys, the last replaces the others.
  void keep_last_of_each(const std::vector<Entry>& entries, std::string_view what);

  bool for_colltool() const { return target_ == Target::colltool; }

  Scanner scanner_;
  Target target_;
  Findings& findings_;
  std::vector<Rule> rules_;

 private:
  struct OpenSet {
    std::string_view things;
    Number count;
    int64_t done = 0;
  };
  Number open_set(std::string_view things);
  [[noreturn]] void end_too_early(std::string_view what);
  std::span<Rule> rules_of(const std::vector<Entry>& entries, size_t index);

  std::vector<OpenSet> open_;
  bool has_trailing_data_ = false;
};

// These throw Unreadable. `tidy` tells whether the rules ended where the text does.
std::vector<Rule> read_han(std::string_view text, Target target, Findings& findings, bool& tidy);
std::vector<Rule> read_tuned(std::string_view text, Target target, Findings& findings, bool& tidy);

// Whether a tuned file without the header would be right with it.
bool needs_version_header(std::string_view text);

inline constexpr std::string_view tuned_header = "rule-file-version-";

}  // namespace colltool::rules
