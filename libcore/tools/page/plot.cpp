#include "page/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <span>

#include "base/text.hpp"

namespace colltool::page {
namespace {

// Maps values, logarithmically, to pixels.
struct LogAxis {
  double lowest, highest, first_pixel, last_pixel;

  double operator()(double value) const {
    const double share = highest > lowest ? std::log(value / lowest) / std::log(highest / lowest) : 0.5;
    return std::lerp(first_pixel, last_pixel, share);
  }
};

// Round values from just below `lowest` to just above `highest`.
std::vector<double> round_ticks(double lowest, double highest) {
  const std::vector<double> steps =
      highest / lowest > 40 ? std::vector<double>{1} : std::vector<double>{1, 2, 5};
  std::vector<double> ticks;
  for (int exponent = -4; exponent < 12; ++exponent) {
    for (double step : steps) {
      const double tick = step * std::pow(10, exponent);
      if (tick <= lowest) ticks.clear();
      ticks.push_back(tick);
      if (tick >= highest && ticks.size() > 1) return ticks;
    }
  }
  return ticks;
}

std::string svg_start(double width, double height, const std::string& title) {
  return fmt::format(
      "<svg viewBox='0 0 {0} {1}' width='{0}' role='img' aria-label='{2}'>"
      "<text class='title' x='4' y='14'>{2}</text>",
      width, height, escape_xml(title));
}

std::string svg_text(double x, double y, const char* anchor, const std::string& text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>", x, y, anchor,
                     escape_xml(text));
}

std::string svg_line(const char* kind, double x1, double y1, double x2, double y2) {
  return fmt::format("<path class='{}' d='M{:.1f} {:.1f}L{:.1f} {:.1f}'/>", kind, x1, y1, x2, y2);
}

std::string svg_curve(const Curve& curve, const LogAxis& x, const LogAxis& y) {
  std::string path, marks;
  for (const Curve::Point& point : curve.points) {
    const double across = x(point.bytes);
    path += fmt::format("{:.1f},{:.1f} ", across, y(point.value));
    marks += svg_line("whisker", across, y(point.low), across, y(point.high));
    marks += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='2.5'><title>{}: {:.4g}</title></circle>", across,
                         y(point.value), escape_xml(curve.name), point.value);
  }
  return fmt::format("<g stroke='{0}' fill='{0}'><polyline points='{1}'/>{2}</g>", series_color(curve.color),
                     path, marks);
}

}  // namespace

// Grey for the host MPI, then Okabe and Ito's palette, which colour-blind readers can tell apart.
const char* series_color(size_t index) {
  constexpr const char* colors[] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                    "#d55e00", "#56b4e9", "#b5a800"};
  return index == 0 ? "#808080" : colors[(index - 1) % std::size(colors)];
}

std::vector<double> even_ticks(double highest) {
  if (highest <= 0) return {0};
  const double power = std::pow(10, std::floor(std::log10(highest / 4))), times = highest / 4 / power;
  const double step = power * (times >= 5 ? 5 : times >= 2 ? 2 : 1);
  std::vector<double> ticks;
  for (int tick = 0; tick * step <= highest; ++tick) ticks.push_back(tick * step);
  return ticks;
}

std::string curve_chart(const std::string& title, const std::vector<Curve>& curves, bool is_ratio) {
  constexpr double width = 270, height = 190, left = 44, right = width - 8, top = 28, bottom = height - 34;
  double lowest = is_ratio ? 1 : INFINITY, highest = is_ratio ? 1 : 0;
  std::set<double> sizes;
  for (const Curve& curve : curves) {
    for (const Curve::Point& point : curve.points) {
      lowest = std::min(lowest, point.low);
      highest = std::max(highest, point.high);
      sizes.insert(point.bytes);
    }
  }
  if (sizes.empty()) return "";
  const std::vector<double> ticks = round_ticks(lowest, highest);
  const LogAxis x = {*sizes.begin(), *sizes.rbegin(), left + 10, right - 10};
  const LogAxis y = {ticks.front(), ticks.back(), bottom, top};

  std::string svg = svg_start(width, height, title);
  for (double tick : ticks) {
    svg += svg_line(is_ratio && tick == 1 ? "mark" : "grid", left, y(tick), right, y(tick));
    svg += svg_text(left - 5, y(tick) + 4, "end", fmt::format("{:g}{}", tick, is_ratio ? "x" : ""));
  }
  double free_from = 0;
  for (double bytes : sizes) {
    const std::string label = format_size(static_cast<uint64_t>(bytes));
    const double half_width = 3.5 * label.size() + 2;
    if (bytes == 0 || x(bytes) - half_width < free_from) continue;
    svg += svg_text(x(bytes), bottom + 15, "middle", label);
    free_from = x(bytes) + half_width;
  }
  if (*sizes.rbegin() > 0) svg += svg_text((left + right) / 2, height - 4, "middle", "bytes");
  for (const Curve& curve : curves) svg += svg_curve(curve, x, y);
  return svg + "</svg>";
}

std::string ratio_grid(const Curve& reference, const std::vector<Curve>& ratios) {
  std::map<double, double> best;  // by size
  for (const Curve& curve : ratios) {
    for (const Curve::Point& point : curve.points)
      best[point.bytes] = std::max(best[point.bytes], point.value);
  }
  std::string html = "<div class='scroll'><table class='heat'><tr><th>bytes</th>";
  for (const auto& [bytes, ratio] : best)
    html += "<th class='r'>" + format_size(static_cast<uint64_t>(bytes)) + "</th>";
  const auto add_row = [&](const Curve& curve, const auto& cell) {
    html += "</tr>\n<tr><th>" + escape_xml(curve.name) + "</th>";
    for (const auto& [bytes, ratio] : best) {
      const auto point = std::ranges::find(curve.points, bytes, &Curve::Point::bytes);
      html += point != curve.points.end() ? cell(point->value, point->value == ratio) : "<td></td>";
    }
  };
  add_row(reference, [](double value, bool) {
    return fmt::format("<td>{:.{}f}</td>", value, value < 10 ? 2 : value < 100 ? 1 : 0);
  });
  for (const Curve& curve : ratios) {
    add_row(curve, [](double ratio, bool is_best) {
      constexpr double darkest = 150, full_at = 4;
      const auto opacity =
          static_cast<int>(darkest * std::min(std::abs(std::log(ratio)) / std::log(full_at), 1.0));
      return fmt::format("<td{} style='background:{}{:02x}'>{:.2f}</td>", is_best ? " class='best'" : "",
                         series_color(ratio >= 1 ? 1 : 5), opacity, ratio);
    });
  }
  return html + "</tr></table></div>\n";
}

std::string column_chart(const std::string& title, const std::vector<double>& values,
                         const std::string& name_of_index, size_t color,
                         const std::function<std::string(double)>& format) {
  constexpr double width = 544, height = 190, left = 60, right = width - 14, top = 28, bottom = height - 34;
  constexpr size_t most_columns = 128, most_labels = 8;
  const size_t count = values.size(), in_column = (count + most_columns - 1) / most_columns;
  const double highest = std::ranges::max(values), pitch = (right - left) / static_cast<double>(count);
  const auto y = [&](double value) { return std::lerp(bottom, top, highest > 0 ? value / highest : 0); };
  std::string svg = svg_start(width, height, title);
  for (const double value : {0.0, highest / 2, highest})
    svg += svg_line("grid", left, y(value), right, y(value)) +
           svg_text(left - 5, y(value) + 4, "end", value > 0 ? format(value) : "0");
  for (size_t first = 0; first < count; first += in_column) {
    const auto part = std::span(values).subspan(first, std::min(in_column, count - first));
    const auto largest = std::ranges::max_element(part);
    const double mean = std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(part.size()),
                 room = pitch * static_cast<double>(part.size());
    const auto column = [&](double value, double opacity) {
      return fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' opacity='{}'/>",
                         left + pitch * static_cast<double>(first) + room / 10, y(value), room * 0.8,
                         bottom - y(value), opacity);
    };
    svg +=
        fmt::format("<g fill='{}'><title>{} {}: {}</title>{}{}</g>", series_color(color),
                    escape_xml(name_of_index), first + (largest - part.begin()), escape_xml(format(*largest)),
                    part.size() > 1 ? column(*largest, 0.45) : "", column(mean, 1));
  }
  for (size_t index = 0; index < count; index += std::bit_ceil((count + most_labels - 1) / most_labels))
    svg += svg_text(left + pitch * (static_cast<double>(index) + 0.5), bottom + 15, "middle",
                    std::to_string(index));
  const std::string remark =
      in_column > 1 ? fmt::format(" (a column has {}: their mean, and pale their largest)", in_column) : "";
  return svg + svg_text((left + right) / 2, height - 4, "middle", name_of_index + remark) + "</svg>";
}

std::string bar_chart(const std::string& title, const std::vector<Bar>& bars, double width) {
  const double right = width - 170;
  constexpr double top = 26, pitch = 24, thickness = 14;
  double longest = 0, left = 0;
  for (const Bar& bar : bars) {
    double length = 0;
    for (const Bar::Part& part : bar.parts) length += part.value;
    longest = std::max({longest, length, bar.mark});
    left = std::clamp(6.5 * bar.name.size() + 10, left, width / 2);
  }
  const double scale = longest > 0 ? (right - left) / longest : 0;
  std::string svg = svg_start(width, top + pitch * bars.size() + 4, title);
  double y = top;
  for (const Bar& bar : bars) {
    svg += svg_text(left - 6, y + 11, "end", bar.name);
    double x = left;
    for (const Bar::Part& part : bar.parts) {
      svg += fmt::format("<rect x='{:.1f}' y='{}' width='{:.1f}' height='{}' fill='{}'/>", x, y,
                         part.value * scale, thickness, series_color(part.color));
      x += part.value * scale;
    }
    const double mark = left + bar.mark * scale;
    if (bar.mark > 0) svg += svg_line("mark", mark, y - 3, mark, y + thickness + 3);
    svg += svg_text(right + 8, y + 11, "start", bar.note);
    y += pitch;
  }
  return svg + "</svg>";
}

}  // namespace colltool::page
