// Small charts as SVG elements for an HTML page, whose style sheet defines the classes that they use.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace colltool::page {

const char* series_color(size_t index);

// From 0 up to `highest`, in four to ten round steps.
std::vector<double> even_ticks(double highest);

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

// A table with a column for each size: the values of `reference`, and then each curve's ratios, shaded. For
// more curves than a chart can show.
std::string ratio_grid(const Curve& reference, const std::vector<Curve>& ratios);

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

std::string bar_chart(const std::string& title, const std::vector<Bar>& bars, double width = 544);

// A column for each of `values`, from 0 up. Where they are too many, a column shows the mean of some, and
// above it their largest.
std::string column_chart(const std::string& title, const std::vector<double>& values,
                         const std::string& name_of_index, size_t color,
                         const std::function<std::string(double)>& format);

}  // namespace colltool::page
