// Small charts as SVG elements for an HTML page, whose style sheet defines the classes that they use.
#pragma once

#include <string>
#include <vector>

namespace colltool::bench {

const char* series_color(size_t index);

struct Curve {
  struct Point {
    double bytes, value;
    double low, high;  // of the whisker
  };
  std::string name;
  size_t color;
  std::vector<Point> points;  // ascending
};

// Both axes are logarithmic. With `is_ratio`, the line at 1 is drawn too.
std::string curve_chart(const std::string& title, const std::vector<Curve>& curves, bool is_ratio);

struct Bar {
  struct Part {
    double value;
    size_t color;
  };
  std::string name;
  std::vector<Part> parts;  // end to end
  double mark;              // a tick across the bar
  std::string note;
};

std::string bar_chart(const std::string& title, const std::vector<Bar>& bars);

}  // namespace colltool::bench
