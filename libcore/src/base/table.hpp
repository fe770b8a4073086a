#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace colltool {

// Rows of text under a header, for people or as CSV.
class Table {
 public:
  // `alignment` has an 'l' or an 'r' for each column; columns beyond it are aligned left.
  explicit Table(std::vector<std::string> header, std::string_view alignment = "");
  void add(std::vector<std::string> row);

  // The header first.
  const std::vector<std::vector<std::string>>& rows() const { return rows_; }
  const std::string& alignment() const { return alignment_; }

  std::string text() const;
  // A cell that a spreadsheet would run as a formula gets a leading apostrophe.
  std::string csv() const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::string alignment_;
};

}  // namespace colltool
