#include "base/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"

namespace colltool {
namespace {

std::string csv_cell(std::string text) {
  char* number_end = nullptr;
  std::strtod(text.c_str(), &number_end);
  if (*number_end != '\0' && text.find_first_of("=+-@\t\r") == 0) text.insert(text.begin(), '\'');
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

Table::Table(std::vector<std::string> header, std::string_view alignment) : alignment_(alignment) {
  alignment_.resize(header.size(), 'l');
  rows_.push_back(std::move(header));
}

void Table::add(std::vector<std::string> row) {
  row.resize(alignment_.size());
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  std::vector<size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      line += alignment_[i] == 'r' ? fmt::format("{:>{}}  ", cell, widths[i])
                                   : fmt::format("{:<{}}  ", cell, widths[i]);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

std::string Table::csv() const {
  std::string text;
  for (std::vector<std::string> row : rows_) {
    std::transform(row.begin(), row.end(), row.begin(), csv_cell);
    text.append(join(row, ",")).append("\n");
  }
  return text;
}

}  // namespace colltool
