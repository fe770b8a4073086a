#include "scheduler/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "page/plot.hpp"

namespace colltool::scheduler {
namespace {

using Mark = Timeline::Mark;

constexpr double picture_width = 900, plot_left = 20, plot_width = 850;
constexpr double heading_height = 44, label_height = 28, axis_height = 48;
constexpr std::array lane_colours = {"#7fb2e5", "#f2b36b", "#86cfa8", "#e59ab8", "#b5a3e0", "#d9cf6e"};

// A stretch of time at one size, or of waiting.
struct Stretch : Mark {
  double end = 0;
};

std::vector<Stretch> stretches_of(const std::vector<Mark>& marks) {
  std::vector<Stretch> stretches;
  for (size_t at = 0; at + 1 < marks.size(); ++at) {
    const Mark& mark = marks[at];
    const bool goes_on =
        at > 0 && marks[at - 1].ranks == mark.ranks && marks[at - 1].is_waiting == mark.is_waiting;
    if (mark.ranks == 0 && !mark.is_waiting) continue;
    if (!goes_on) stretches.push_back({mark});
    stretches.back().end = marks[at + 1].seconds;
  }
  return stretches;
}

std::vector<Mark> sum_of(const std::vector<Timeline::Lane>& jobs) {
  std::map<double, int> steps;
  for (const Timeline::Lane& job : jobs) {
    int before = 0;
    for (const Mark& mark : job.marks) steps[mark.seconds] += mark.ranks - std::exchange(before, mark.ranks);
  }
  std::vector<Mark> marks;
  marks.reserve(steps.size());
  int ranks = 0;
  for (const auto& [seconds, step] : steps) marks.push_back({seconds, ranks += step});
  return marks;
}

std::string seconds_text(double seconds) {
  return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : seconds < 100 ? 1 : 0);
}

std::string summary_of(const std::vector<Stretch>& stretches) {
  double waited = 0, ran = 0;
  int least = 0, most = 0;
  for (const Stretch& stretch : stretches) {
    (stretch.is_waiting ? waited : ran) += stretch.end - stretch.seconds;
    if (stretch.is_waiting) continue;
    least = least == 0 ? stretch.ranks : std::min(least, stretch.ranks);
    most = std::max(most, stretch.ranks);
  }
  if (most == 0) return "never started";
  return fmt::format("{}{} for {}{}", least == most ? "" : fmt::format("{} to ", least),
                     counted(most, "rank"), seconds_text(ran),
                     waited < 0.005 ? "" : ", after waiting " + seconds_text(waited));
}

class Picture {
 public:
  Picture(double seconds, int slots)
      : seconds_(seconds), rank_height_(std::min(18.0, 144.0 / slots)), bottom_(heading_height) {}

  // The lane has room for at least `ranks`.
  void add_lane(const std::string& name, const std::string& summary, const std::vector<Stretch>& stretches,
                int ranks, const char* colour) {
    for (const Stretch& stretch : stretches) ranks = std::max(ranks, stretch.ranks);
    lanes_ += fmt::format(R"(<g class="lane"><text x="{}" y="{:.1f}"><tspan font-weight="bold">{}</tspan>)"
                          R"(<tspan dx="10" fill="#555">{}</tspan></text>)"
                          "\n",
                          plot_left, bottom_ + label_height - 7, escape_xml(name), summary);
    bottom_ += label_height + std::max(ranks * rank_height_, 10.0);
    for (const Stretch& stretch : stretches) add_stretch(stretch, colour);
    lanes_ += level(bottom_, R"(stroke="#999")") + "</g>\n";
  }

  // In the latest lane.
  void add_limit(int ranks) {
    lanes_ += level(bottom_ - ranks * rank_height_, R"(stroke="#999" stroke-dasharray="2 3")");
  }

  std::string document(const std::string& heading) const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1:.0f}" viewBox="0 0 {0} {1:.0f}" )"
        R"(font-family="sans-serif" font-size="13" data-version="1">)"
        "\n"
        R"(<title>{2}</title><rect width="100%" height="100%" fill="white"/>)"
        "\n"
        R"(<text x="{3}" y="28" font-size="16">{2}</text>)"
        "\n{4}{5}</svg>\n",
        picture_width, bottom_ + axis_height, escape_xml(heading), plot_left, time_axis(), lanes_);
  }

 private:
  double x_of(double seconds) const { return plot_left + plot_width * seconds / seconds_; }

  static std::string level(double y, const char* style) {
    return fmt::format(R"(<path d="M{} {:.1f}h{}" {}/>)"
                       "\n",
                       plot_left, y, plot_width, style);
  }

  void add_stretch(const Stretch& stretch, const char* colour) {
    const double x = x_of(stretch.seconds), width = x_of(stretch.end) - x;
    const std::string tip = fmt::format("<title>{} from {:.3f} s to {:.3f} s</title>",
                                        stretch.is_waiting ? "waits" : counted(stretch.ranks, "rank"),
                                        stretch.seconds, stretch.end);
    if (stretch.is_waiting) {
      lanes_ += fmt::format(R"(<path d="M{:.2f} {:.1f}h{:.2f}" stroke="#555" stroke-width="3" )"
                            R"(stroke-dasharray="4 4">{}</path>)"
                            "\n",
                            x, bottom_ - 5, width, tip);
      return;
    }
    const double height = std::max(stretch.ranks * rank_height_, 1.0);
    lanes_ += fmt::format(R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}" )"
                          R"(shape-rendering="crispEdges">{}</rect>)"
                          "\n",
                          x, bottom_ - height, width, height, colour, tip);
    const std::string number = std::to_string(stretch.ranks);
    if (height < 14 || width < 6 + 9.0 * static_cast<double>(number.size())) return;
    lanes_ +=
        fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle" pointer-events="none">{}</text>)"
                    "\n",
                    x + width / 2, bottom_ - height / 2 + 4.5, number);
  }

  std::string time_axis() const {
    std::string axis;
    for (const double tick : page::even_ticks(seconds_)) {
      axis += fmt::format(R"(<path d="M{0:.1f} {1}V{2:.1f}" stroke="#e6e6e6"/>)"
                          R"(<text x="{0:.1f}" y="{3:.1f}" text-anchor="middle">{4:.8g}</text>)"
                          "\n",
                          x_of(tick), heading_height + label_height, bottom_ + 5, bottom_ + 19, tick);
    }
    return axis + fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="middle" fill="#555">)"
                              "seconds; a bar's height is the ranks, and dashes are waiting</text>\n",
                              plot_left + plot_width / 2, bottom_ + 39);
  }

  double seconds_, rank_height_, bottom_;
  std::string lanes_;
};

}  // namespace

std::string draw_as_svg(const Timeline& timeline) {
  const std::vector<Mark> sum = sum_of(timeline.jobs);
  const double seconds = std::max(sum.empty() ? 0 : sum.back().seconds, 0.001);
  Picture picture(seconds, timeline.slots);
  if (timeline.jobs.size() > 1) {
    const std::vector<Stretch> stretches = stretches_of(sum);
    double used = 0;
    for (const Stretch& stretch : stretches) used += stretch.ranks * (stretch.end - stretch.seconds);
    picture.add_lane("All jobs",
                     fmt::format("{:.0f}% of the slots in use", 100 * used / seconds / timeline.slots),
                     stretches, timeline.slots, "#c4c4c4");
    picture.add_limit(timeline.slots);
  }
  for (size_t at = 0; at < timeline.jobs.size(); ++at) {
    const std::vector<Stretch> stretches = stretches_of(timeline.jobs[at].marks);
    picture.add_lane(timeline.jobs[at].name, summary_of(stretches), stretches, 0,
                     lane_colours[at % lane_colours.size()]);
  }
  return picture.document(fmt::format("{} on {} in {}, policy {}", counted(timeline.jobs.size(), "job"),
                                      counted(timeline.slots, "slot"), seconds_text(seconds),
                                      timeline.policy));
}

}  // namespace colltool::scheduler
