// The rules file that tune adds to.
#pragma once

#include "tune/spans.hpp"

namespace colltool::tune {

// The condition that matches just teams like this one.
rules::Condition condition_of(Collective collective, const dispatch::TeamFacts& team);

class Output {
 public:
  // Reads the file if it exists. Throws Error if it could not be added to or written.
  explicit Output(std::string path);

  bool had_rules() const { return had_rules_; }
  // Within `when` and `bytes`, makes `spans` the only choices, and leaves the other sizes to the defaults.
  // Other rules keep their effect everywhere else.
  void replace(const rules::Condition& when, const Range& bytes, const Spans& spans);
  const std::vector<rules::Rule>& rule_list() const { return file_.rules; }

  // Writes the file in one step. If that would lose someone's comments or layout, it first makes a copy,
  // and returns its path.
  std::string save(const std::string& date, const std::string& mpi);

 private:
  rules::RuleFile file_;
  std::string edited_original_;
  bool had_rules_ = false;
};

}  // namespace colltool::tune
