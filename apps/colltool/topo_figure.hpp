// Nested, labelled boxes that lay themselves out as SVG.
#pragma once

#include <string>
#include <vector>

namespace colltool::cli {

// All texts are plain; they are wrapped and escaped when drawn.
struct Figure {
  std::string title = {};
  std::vector<std::string> notes = {};
  std::string fill = "none";
  std::string stroke = "none";
  bool is_dashed = false;
  int title_size = 12;
  // Shown one band below the other; the figures of a band share one width and flow into rows.
  std::vector<std::vector<Figure>> bands = {};
};

std::string figure_as_svg(const Figure& page, int max_width);

}  // namespace colltool::cli
