// The parts of a page that needs no other file. Arguments that are not called `html` are plain text.
#pragma once

#include "base/table.hpp"

namespace colltool::page {

// With the style sheet for all of these, and for the charts.
std::string whole_page(const std::string& title, const std::string& html);
std::string element(const char* tag, const std::string& text, const char* css_class = "");

using Cells = std::vector<std::vector<std::string>>;
// `alignment` is as for Table. The header is the first row, or else the first column.
std::string table(const Cells& cells, const std::string& alignment, bool has_header_row = true);
inline std::string table(const Table& rows) { return table(rows.rows(), rows.alignment()); }

// A chart's key to one colour.
std::string key(size_t color, const std::string& name);
std::string card(const std::string& caption, const std::string& html, bool is_wide = false);

}  // namespace colltool::page
