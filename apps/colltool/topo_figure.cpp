#include "topo_figure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace colltool::cli {
namespace {

constexpr int figure_padding = 6;
constexpr int figure_gap = 5;
constexpr int note_size = 11;

// SVG cannot measure text, so these are the widest averages of the usual sans-serif faces.
constexpr double letter_width(int size, bool is_bold) { return size * (is_bold ? 0.66 : 0.59); }

struct FigureLine {
  std::string text;
  int size;
  bool is_bold;
};

struct LaidOutFigure {
  const Figure* figure;
  int x = 0, y = 0, width = 0, height = 0;  // x and y within the parent
  std::vector<FigureLine> lines = {};
  std::vector<LaidOutFigure> children = {};
};

// Breaks after a blank or a comma where it can, and never within a character.
void add_wrapped(std::string_view text, int size, bool is_bold, int room, LaidOutFigure& box) {
  const auto letters = static_cast<size_t>(std::max(8.0, room / letter_width(size, is_bold)));
  while (!text.empty()) {
    size_t length = text.size();
    if (length > letters) {
      const size_t gap = text.find_last_of(" ,", letters - 1);
      length = gap != std::string_view::npos && gap > 0 ? gap + 1
                                                        : std::max<size_t>(character_start(text, letters), 1);
    }
    box.lines.push_back({std::string(text.substr(0, length)), size, is_bold});
    box.width = std::max(box.width, static_cast<int>((length + 0.5) * letter_width(size, is_bold)));
    box.height += size + 3;
    text.remove_prefix(length);
  }
}

// As many columns as fit, then as few as still need no more rows; a divisor of the count is tidier yet.
int column_count(int count, int fitting) {
  for (int columns = std::min(count, fitting); columns * 3 >= std::min(count, fitting) * 2; --columns) {
    if (count % columns == 0) return columns;
  }
  const int rows = (count + fitting - 1) / fitting;
  return (count + rows - 1) / rows;
}

LaidOutFigure lay_out_figure(const Figure& figure, int max_width) {
  const int room = max_width - 2 * figure_padding;
  LaidOutFigure box{.figure = &figure, .height = figure_padding};
  add_wrapped(figure.title, figure.title_size, true, room, box);
  for (const std::string& note : figure.notes) add_wrapped(note, note_size, false, room, box);
  for (const std::vector<Figure>& band : figure.bands) {
    if (band.empty()) continue;
    const size_t first = box.children.size();
    int cell = 0;
    for (const Figure& child : band)
      cell = std::max(cell, box.children.emplace_back(lay_out_figure(child, room)).width);
    const int count = static_cast<int>(band.size());
    const int columns = column_count(count, std::max(1, (room + figure_gap) / (cell + figure_gap)));
    for (int start = 0; start < count; start += columns) {
      const auto row = box.children.begin() + first + start;
      const int length = std::min(columns, count - start);
      int tallest = 0;
      for (int column = 0; column < length; ++column) tallest = std::max(tallest, row[column].height);
      for (int column = 0; column < length; ++column) {
        row[column].x = figure_padding + column * (cell + figure_gap);
        row[column].y = box.height + figure_gap;
        row[column].width = cell;
        row[column].height = tallest;
      }
      box.height += figure_gap + tallest;
    }
    box.width = std::max(box.width, columns * (cell + figure_gap) - figure_gap);
  }
  box.width += 2 * figure_padding;
  box.height += figure_padding;
  return box;
}

void draw_figure(const LaidOutFigure& box, int x, int y, std::string& svg) {
  const Figure& figure = *box.figure;
  svg += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="4" fill="{}" stroke="{}"{}/>)", x, y,
                     box.width, box.height, figure.fill, figure.stroke,
                     figure.is_dashed ? R"( stroke-dasharray="4 2")" : "");
  int baseline = y + figure_padding - 3;
  for (const FigureLine& line : box.lines) {
    svg += fmt::format(R"(<text x="{}" y="{}" font-size="{}"{}>{}</text>)", x + figure_padding,
                       baseline += line.size + 3, line.size, line.is_bold ? R"( font-weight="bold")" : "",
                       escape_xml(line.text));
  }
  svg += '\n';
  for (const LaidOutFigure& child : box.children) draw_figure(child, x + child.x, y + child.y, svg);
}

}  // namespace

std::string figure_as_svg(const Figure& page, int max_width) {
  const LaidOutFigure box = lay_out_figure(page, max_width);
  std::string svg =
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                  R"(font-family="Helvetica, Arial, sans-serif" fill="#1b1f24"><title>{2}</title>)"
                  "\n",
                  box.width, box.height, escape_xml(page.title));
  draw_figure(box, 0, 0, svg);
  return svg + "</svg>\n";
}

}  // namespace colltool::cli
