#include "predict/timeline.hpp"

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "page/plot.hpp"
#include "predict/quantities.hpp"

namespace colltool::predict {
namespace {

constexpr double picture_width = 1000, plot_left = 130, plot_width = 830, plot_top = 84, row_height = 14;
constexpr int most_rows = 64;
constexpr size_t most_lines = 4000;

struct Style {
  StepKind kind;
  const char *name, *colour;
};
constexpr std::array<Style, 5> styles = {{{StepKind::send, "send", "#0072b2"},
                                          {StepKind::recv, "receive", "#56b4e9"},
                                          {StepKind::reduce, "reduce", "#d55e00"},
                                          {StepKind::copy, "copy", "#e69f00"},
                                          {StepKind::collective, "shared memory", "#009e73"}}};

// The first ranks of the first nodes, which have the leaders and most messages among them.
std::map<int, int> rows_of_ranks(const Seating& seating) {
  constexpr int least_per_node = 4;
  const int per_node = std::min(seating.ranks_per_node, std::max(least_per_node, most_rows / seating.nodes));
  std::map<int, int> rows;
  for (int row = 0; row < std::min(most_rows / per_node, seating.nodes) * per_node; ++row)
    rows[row / per_node * seating.ranks_per_node + row % per_node] = row;
  rows.erase(rows.lower_bound(seating.ranks()), rows.end());
  return rows;
}

class Picture {
 public:
  Picture(const Workload& workload, const std::vector<Span>& spans, const Seating& seating)
      : tasks_(workload.tasks), spans_(spans), seating_(seating), rows_(rows_of_ranks(seating)) {
    for (const Span& span : spans) seconds_ = std::max(seconds_, span.end);
  }

  std::string svg(const std::string& title) {
    const std::string plot = labels() + axis() + messages() + work();
    std::string facts =
        fmt::format("{} on {} of {}, simulated", format_seconds(seconds_), counted(seating_.nodes, "node"),
                    counted(seating_.ranks_per_node, "rank"));
    if (std::ssize(rows_) < seating_.ranks()) facts += fmt::format("; {} ranks are shown", rows_.size());
    if (line_stride_ > 1) facts += fmt::format("; one message in {} has a line", line_stride_);
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" )"
        R"(font-family="sans-serif" font-size="11"><title>{2}</title><rect width="100%" height="100%" fill="#fff"/>)"
        "\n"
        R"(<text x="16" y="24" font-size="15" font-weight="bold">{2}</text><text x="16" y="44" font-size="12">{3}</text>)"
        "\n{4}{5}</svg>\n",
        picture_width, bottom() + 36, escape_xml(title), facts, key(), plot);
  }

 private:
  double x_of(double seconds) const { return plot_left + plot_width * seconds / std::max(seconds_, 1e-12); }
  static double y_of(int row) { return plot_top + row_height * (row + 0.5); }
  double bottom() const { return plot_top + row_height * static_cast<double>(rows_.size()); }

  static std::string key() {
    std::string svg;
    for (double x = plot_left; const Style& style : styles) {
      svg += fmt::format(
          R"(<rect x="{}" y="58" width="12" height="12" fill="{}"/><text x="{}" y="68">{}</text>)", x,
          style.colour, x + 16, style.name);
      x += 80;
    }
    return svg +
           R"(<path d="M580 70l24 -12" stroke="#555"/><text x="608" y="68">message, from its send to its receive</text>)"
           "\n";
  }

  std::string labels() const {
    std::string svg;
    for (const auto& [rank, row] : rows_) {
      const int node = seating_.node_of(rank);
      if (node % 2 == 1)
        svg += fmt::format(R"(<rect y="{}" width="100%" height="{}" fill="#f2f2f2"/>)",
                           y_of(row) - row_height / 2, row_height);
      if (rank % seating_.ranks_per_node == 0)
        svg += fmt::format(R"(<text x="8" y="{}" fill="#555">node {}</text>)", y_of(row) + 4, node);
      svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="end">rank {}</text>)"
                         "\n",
                         plot_left - 6, y_of(row) + 4, rank);
    }
    return svg;
  }

  std::string axis() const {
    std::string svg;
    for (const double tick : page::even_ticks(seconds_)) {
      svg += fmt::format(
          R"(<path d="M{0:.1f} {1}V{2}" stroke="#ddd"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)"
          "\n",
          x_of(tick), plot_top, bottom() + 4, bottom() + 18, tick == 0 ? "0" : format_seconds(tick));
    }
    return svg;
  }

  std::string messages() {
    std::vector<uint32_t> sends;
    for (uint32_t id = 0; id < tasks_.size(); ++id) {
      const Workload::Task& task = tasks_[id];
      if (task.kind == StepKind::send && rows_.contains(task.rank) &&
          rows_.contains(tasks_[task.partner].rank))
        sends.push_back(id);
    }
    line_stride_ = (sends.size() + most_lines - 1) / most_lines;
    std::string path;
    for (size_t at = 0; at < sends.size(); at += line_stride_) {
      const uint32_t send = sends[at], receive = tasks_[send].partner;
      path += fmt::format("M{:.1f} {}L{:.1f} {}", x_of(spans_[send].end), y_of(rows_.at(tasks_[send].rank)),
                          x_of(spans_[receive].start), y_of(rows_.at(tasks_[receive].rank)));
    }
    return fmt::format(R"(<path d="{}" fill="none" stroke="#555" stroke-width="0.6" stroke-opacity="0.5"/>)"
                       "\n",
                       path);
  }

  // Bars that touch on the screen are one, so the picture's size is bounded.
  std::string work() const {
    std::string svg;
    for (const Style& style : styles) {
      std::map<int, std::map<double, double>> bars;
      for (uint32_t id = 0; id < tasks_.size(); ++id) {
        if (tasks_[id].kind != style.kind || !rows_.contains(tasks_[id].rank)) continue;
        const double left = x_of(spans_[id].start);
        double& right = bars[rows_.at(tasks_[id].rank)][left];
        right = std::max({right, x_of(spans_[id].end), left + 1});
      }
      std::string path;
      for (const auto& [row, of_row] : bars) {
        for (auto bar = of_row.begin(); bar != of_row.end();) {
          auto [left, right] = *bar;
          for (; bar != of_row.end() && bar->first <= right; ++bar) right = std::max(right, bar->second);
          path += fmt::format("M{:.1f} {}H{:.1f}", left, y_of(row), right);
        }
      }
      svg += fmt::format(R"(<path d="{}" stroke="{}" stroke-width="{}"><title>{}</title></path>)"
                         "\n",
                         path, style.colour, row_height - 4, style.name);
    }
    return svg;
  }

  const std::vector<Workload::Task>& tasks_;
  const std::vector<Span>& spans_;
  const Seating& seating_;
  std::map<int, int> rows_;
  double seconds_ = 0;
  size_t line_stride_ = 1;
};

}  // namespace

std::string timeline_svg(const std::string& title, const Workload& workload, const std::vector<Span>& spans,
                         const Seating& seating) {
  return Picture(workload, spans, seating).svg(title);
}

}  // namespace colltool::predict
