// The picture of a split: each rank is a tag in the smallest box of hardware that holds its binding.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "preview/outline.hpp"
#include "topo_figure.hpp"
#include "topo_report.hpp"

namespace colltool::cli {
namespace {

using preview::Part;
using topology::Cpus;

constexpr int picture_width = 1300;
constexpr size_t max_drawn_machines = 4;
constexpr size_t max_drawn_nodes = 512;
constexpr size_t max_tags_in_a_box = 32;
constexpr size_t max_legend_entries = 24;

// Light enough for dark text. Tags also name their group, so colour is never the only sign.
Figure group_tag(int group, std::string title, std::vector<std::string> notes) {
  static constexpr std::array colours = {"#8ec7f0", "#ffbf69", "#8fdcb0", "#f3a6c8", "#f2e56b", "#bfa9ee",
                                         "#7fdbda", "#f59a87", "#c3dd7a", "#d6b89a", "#a9b8e8", "#e5a3ee"};
  if (group < 0) return {std::move(title), std::move(notes), "#ffffff", "#c62828", true};
  return {std::move(title), std::move(notes), colours[group % colours.size()], "#4a5560"};
}

std::string group_label(int group) { return group < 0 ? "no group" : fmt::format("group {}", group); }

std::string shortened(std::string text, size_t limit) {
  if (text.size() <= limit) return text;
  return text.substr(0, character_start(text, limit)) + "...";
}

std::string ranks_label(const std::vector<int>& ranks) {
  return (ranks.size() == 1 ? "rank " : "ranks ") + shortened(topology::format_cpus(ranks), 48);
}

void keep_first(size_t limit, const std::string& noun, std::vector<Figure>& figures, size_t total) {
  if (total <= limit) return;
  figures.resize(limit);
  figures.push_back({.notes = {"and " + counted(total - limit, "more " + noun)}});
}

// Moves out the items whose CPUs lie within `cpus`.
template <typename Item, typename CpusOf>
std::vector<Item> take_within(const Cpus& cpus, std::vector<Item>& items, const CpusOf& cpus_of) {
  const auto rest = std::stable_partition(
      items.begin(), items.end(), [&](const Item& item) { return !topology::contains(cpus, cpus_of(item)); });
  std::vector<Item> taken(rest, items.end());
  items.erase(rest, items.end());
  return taken;
}

class SplitPicture {
 public:
  SplitPicture(const SplitReport& report, const std::vector<topology::Offer>& offers)
      : report_(report), group_of_(report.split.group_of_ranks()), ranks_on_(report.job.nodes.size()) {
    for (size_t rank = 0; rank < group_of_.size(); ++rank)
      ranks_on_[report.job.ranks[rank].node].push_back(static_cast<int>(rank));
    for (const topology::Offer& offer : offers) {
      if (!offer.cpus.empty()) (offer.hint.starts_with("cpukind:") ? kinds_ : devices_).push_back(&offer);
    }
  }

  std::vector<Figure> machines(const Part& outline) const {
    std::vector<Figure> figures;
    for (size_t node = 0; node < std::min(ranks_on_.size(), max_drawn_machines); ++node) {
      Figure& figure = figures.emplace_back(box_of(outline, ranks_on_[node], devices_, 0));
      figure.title = "Node " + report_.job.nodes[node] + (outline.name.empty() ? "" : ": " + outline.name);
    }
    keep_first(max_drawn_machines, "node", figures, ranks_on_.size());
    return figures;
  }

  // For groups that span nodes: a box for each group, with a tag for each of its nodes.
  std::vector<Figure> network() const {
    std::map<int, std::map<int, std::vector<int>>> ranks_of;
    for (size_t node = 0; node < std::min(ranks_on_.size(), max_drawn_nodes); ++node) {
      for (int rank : ranks_on_[node]) ranks_of[group_of_[rank]][static_cast<int>(node)].push_back(rank);
    }
    std::vector<Figure> figures;
    for (const auto& [group, nodes] : ranks_of) {
      const std::string name = group < 0 ? "" : ": " + shortened(report_.split.groups[group].name, 100);
      Figure& box = figures.emplace_back(Figure{group_label(group) + name, {}, "#f4f6f8", "#9aa5b1"});
      auto& tags = box.bands.emplace_back();
      for (const auto& [node, ranks] : nodes)
        tags.push_back(group_tag(group, report_.job.nodes[node], {ranks_label(ranks)}));
    }
    if (ranks_on_.size() > max_drawn_nodes)
      figures.push_back({.notes = {"and " + counted(ranks_on_.size() - max_drawn_nodes, "more node")}});
    return figures;
  }

  std::vector<Figure> legend() const {
    std::vector<Figure> figures;
    const auto& groups = report_.split.groups;
    for (int group = 0; group < static_cast<int>(std::min(groups.size(), max_legend_entries)); ++group) {
      figures.push_back(group_tag(group, group_label(group),
                                  {shortened(groups[group].name, 60), ranks_label(groups[group].ranks)}));
    }
    keep_first(max_legend_entries, "group", figures, groups.size());
    return figures;
  }

  std::vector<Figure> refusals() const {
    std::vector<Figure> figures;
    for (const auto& [refusal, ranks] : report_.split.null) {
      if (figures.size() == max_legend_entries) break;
      figures.push_back(group_tag(
          -1, "no group (MPI_COMM_NULL): " + ranks_label(ranks),
          {"Reason: " + refusal.reason, refusal.remedy.empty() ? "" : "Remedy: " + refusal.remedy}));
    }
    keep_first(max_legend_entries, "reason", figures, report_.split.null.size());
    return figures;
  }

 private:
  using Offers = std::vector<const topology::Offer*>;

  const Cpus& binding_of(int rank) const { return report_.job.bindings[report_.job.ranks[rank].binding]; }

  Figure box_of(const Part& part, std::vector<int> ranks, Offers devices, size_t depth) const {
    static constexpr std::array shades = {"#f4f6f8", "#e3e8ed", "#f4f6f8", "#e9edf1"};
    const bool is_core = part.children.empty();
    Figure box{part.name, {}, is_core ? "#ffffff" : shades[depth % shades.size()], "#9aa5b1"};
    if (is_core) box.notes = core_notes(part.cpus);
    box.bands.resize(2);  // for the devices and ranks that no inner box takes
    for (const Part& child : part.children) {
      auto its_ranks =
          take_within(child.cpus, ranks, [&](int rank) -> const Cpus& { return binding_of(rank); });
      auto its_devices =
          take_within(child.cpus, devices, [](const auto* offer) -> const Cpus& { return offer->cpus; });
      // Lone cores get a band apart from clusters, whose width they would otherwise take.
      if (&child == part.children.data() || child.children.empty() != (&child - 1)->children.empty())
        box.bands.emplace_back();
      box.bands.back().push_back(box_of(child, std::move(its_ranks), std::move(its_devices), depth + 1));
    }
    box.bands[0] = device_tags(devices);
    box.bands[1] = rank_tags(ranks, is_core ? part.cpus : Cpus());
    return box;
  }

  std::vector<std::string> core_notes(const Cpus& cpus) const {
    std::vector<std::string> notes = {cpus_label(cpus)};
    for (const topology::Offer* kind : kinds_) {
      if (topology::contains(kind->cpus, cpus)) notes.push_back(kind->hint.substr(kind->hint.find(':') + 1));
    }
    return notes;
  }

  // "GPU 0000:04:00.0, cuda0" is shown as "GPU" over the names, to keep the tag narrow.
  static std::vector<Figure> device_tags(const Offers& devices) {
    std::vector<Figure> tags;
    for (const topology::Offer* device : devices) {
      std::vector<std::string> pieces = split(shortened(device->meaning, 100), ',');
      if (pieces.size() > 2) pieces = {pieces[0], join({pieces.begin() + 1, pieces.end()}, ", ")};
      tags.push_back({device->hint, pieces, "#cfd6dd", "#4a5560"});
    }
    return tags;
  }

  std::vector<Figure> rank_tags(const std::vector<int>& ranks, const Cpus& cpus_shown) const {
    std::vector<Figure> tags;
    for (size_t i = 0; i < std::min(ranks.size(), max_tags_in_a_box); ++i) {
      const int group = group_of_[ranks[i]];
      Figure& tag =
          tags.emplace_back(group_tag(group, fmt::format("rank {}", ranks[i]), {group_label(group)}));
      if (binding_of(ranks[i]) != cpus_shown)
        tag.notes.push_back(shortened(cpus_label(binding_of(ranks[i])), 40));
    }
    keep_first(max_tags_in_a_box, "rank", tags, ranks.size());
    return tags;
  }

  const SplitReport& report_;
  std::vector<int> group_of_;
  std::vector<std::vector<int>> ranks_on_;
  Offers devices_;
  Offers kinds_;
};

}  // namespace

std::string split_as_svg(const SplitReport& report, const topology::Machine& machine,
                         const std::vector<topology::Offer>& offers) {
  const SplitPicture picture(report, offers);
  Figure page{.title = "Split by " + report.headline(), .fill = "#ffffff", .title_size = 17};
  page.notes = {report.source.empty() ? "A real split, drawn on the machine of rank 0."
                                      : "A preview of " + report.source + ".",
                "Ranks of one group share a new communicator, and a colour here."};
  if (report.spans_nodes) {
    page.bands = {picture.refusals(), picture.network()};
  } else {
    page.notes.emplace_back(
        "Each rank sits in the smallest box that holds the CPUs (hardware threads) it is bound to.");
    page.notes.emplace_back("Any grey tags are devices, in the box of the CPUs that are close to them.");
    page.bands = {picture.legend(), picture.refusals(), picture.machines(preview::outline(machine))};
  }
  return figure_as_svg(page, picture_width);
}

}  // namespace colltool::cli
