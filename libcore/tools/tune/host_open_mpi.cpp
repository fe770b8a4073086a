#include <fmt/format.h>

#include <filesystem>

#include "base/text.hpp"
#include "bench/choices.hpp"
#include "convert/writers.hpp"
#include "rules/open_mpi.hpp"
#include "tune/host.hpp"

namespace colltool::tune {
namespace {

constexpr std::string_view tuned_title =
    "Written by colltool tune --host-rules, which keeps no comments when it adds to this file.";

// A rule cannot ask for the operation, and bypasses Open MPI's own test. These take operands out of order.
bool reorders_operands(Collective collective, const std::string& name) {
  switch (collective) {
    case COLLTOOL_ALLREDUCE: return name.ends_with("ring");
    case COLLTOOL_REDUCE: return name != "linear" && name != "in-order_binary" && name != "rabenseifner";
    case COLLTOOL_REDUCE_SCATTER: return name == "ring" || name == "recursive_halving";
    default: return false;
  }
}

// These go wrong where ranks describe the message by different types; sparbit also in place.
bool needs_equal_types(Collective collective, const std::string& name) {
  if (collective == COLLTOOL_ALLGATHER) return name == "sparbit";
  return collective == COLLTOOL_BCAST &&
         (name == "split_binary_tree" || name.starts_with("scatter_allgather"));
}

class OpenMpiHost final : public Host {
 public:
  explicit OpenMpiHost(int major)
      : release_(major < 5    ? rules::Target::ompi_4_1
                 : major == 5 ? rules::Target::ompi_5_0
                              : rules::Target::ompi_6) {}

  // For these three, tuned takes it from send arguments in which ranks may differ.
  bool sees_size(Collective collective) const override {
    return has_message_size(collective) && collective != COLLTOOL_GATHER && collective != COLLTOOL_SCATTER &&
           collective != COLLTOOL_ALLGATHERV &&
           rules::tuned_size(collective) != rules::TunedSize::ranks_times_type;
  }

  std::vector<Entrant> entrants(Collective collective, const selection::TeamFacts& team) const override {
    const std::vector<std::string> names = rules::tuned_algorithms(release_, collective);
    std::vector<Entrant> list;
    if (names.empty()) return list;
    const size_t count = std::min<size_t>(names.size(), control(collective, "_count").number());
    for (size_t id = 1; id < count; ++id) {
      const std::string& name = names[id];
      if (reorders_operands(collective, name) || needs_equal_types(collective, name) ||
          (name == "two_proc" && team.ranks != 2))
        continue;
      Entrant& entrant = list.emplace_back(Entrant{{"tuned", name}});
      if (name == "chain")
        entrant.parameters = {{.name = "faninout",
                               .default_value = 4,
                               .min_value = 1,
                               .max_value = std::clamp(team.ranks - 1, 4, 32)}};
      // Only in a reduction do all ranks have the same elements to cut by.
      if (name == "in-order_binary")
        entrant.parameters = {{.name = "seg_size", .max_value = 1 << 24, .is_bytes = 1}};
    }
    return list;
  }

  std::string obstacle(Collective collective, const selection::TeamFacts& team) const override {
    if (control(collective, "").number() != 0)
      return fmt::format("coll_tuned_{}_algorithm is set; unset it", name_of(collective));
    for (std::string_view rival : {"han", "hcoll", "ucc", "xhc", "acoll", "adapt", "sm"}) {
      const bool is_hierarchy = team.nodes > 1 && team.nodes < team.ranks &&
                                han_serves(release_, collective) && collective != COLLTOOL_ALLGATHERV;
      if ((rival != "han" || is_hierarchy) && outranks_tuned(rival)) {
        return fmt::format(
            "Open MPI's component {0} serves it before tuned; to go without that, set "
            "OMPI_MCA_coll_{0}_priority=0",
            rival);
      }
    }
    return "";
  }

  bench::Forcing forcing(Collective collective, const Entrant& entrant, const Choice& choice) const override {
    const Choice full = with_defaults(entrant, choice);
    const int id =
        rules::find_name(rules::tuned_algorithms(release_, collective), choice.algorithm).value_or(0);
    bench::Forcing forcing = {{{&control(collective, ""), id}}, true};
    for (const auto& [name, value] : full.parameters)
      forcing.values.emplace_back(&control(collective, name == "faninout" ? "_chain_fanout" : "_segmentsize"),
                                  value);
    return forcing;
  }

  HostFiles files(const std::string& path, const std::vector<HostChoices>& choices) const override {
    std::vector<rules::Rule> list;
    for (const HostChoices& each : choices) {
      for (const Span& span : each.spans) list.push_back(rule_for(each, span));
    }
    if (const std::optional<std::string> bytes = existing_file(path)) {
      if (!bytes->starts_with(fmt::format("# {}", tuned_title)))
        throw Error(
            fmt::format("{} is no file that tune has written for Open MPI, and would be lost; name another",
                        printable(path)));
      const rules::Reading reading = rules::read_rules(*bytes, path, {rules::Format::tuned, release_});
      require_valid(reading, "mend it, or name another file");
      list.insert(list.end(), reading.file.rules.begin(), reading.file.rules.end());
    }
    HostFiles files = {
        {{path, convert::write_tuned(list, release_, tuned_title)}},
        {{"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"},
         {"OMPI_MCA_coll_tuned_dynamic_rules_filename", std::filesystem::absolute(path).lexically_normal()}}};
    if (!list.empty())
      require_valid(rules::read_rules(files.texts[0].second, path, {rules::Format::tuned, release_}),
                    "so it is not written");
    add_inherited(files.variables, "OMPI_MCA_coll");
    add_inherited(files.variables, "OMPI_MCA_coll_*_priority");
    return files;
  }

 private:
  static const bench::Control& control(Collective collective, std::string_view ending) {
    return required_control(fmt::format("coll_tuned_{}_algorithm{}", name_of(collective), ending));
  }

  static bool outranks_tuned(std::string_view component) {
    // Starting MPI_T registers the variables of components that the job has left out, too.
    const std::string selection = required_control("coll").text();
    const bool excludes = selection.starts_with('^');
    const bool is_listed =
        rules::find_name(split(selection.substr(excludes ? 1 : 0), ','), component).has_value();
    if (!selection.empty() && is_listed == excludes) return false;
    const bench::Control* priority = bench::find_control(fmt::format("coll_{}_priority", component));
    const bench::Control* is_enabled = bench::find_control(fmt::format("coll_{}_enable", component));
    return priority != nullptr && priority->number() > required_control("coll_tuned_priority").number() &&
           (is_enabled == nullptr || is_enabled->number() != 0);
  }

  rules::Rule rule_for(const HostChoices& choices, const Span& span) const {
    const auto ranks = static_cast<uint64_t>(choices.team.ranks);
    rules::Rule rule = {.when = {.collective = choices.collective, .ranks = {ranks, ranks}},
                        .bytes = span.bytes};
    if (sees_size(choices.collective) &&
        rules::tuned_size(choices.collective) == rules::TunedSize::times_ranks)
      rule.bytes = {span.bytes.min * ranks, (span.bytes.max + 1) * ranks - 1};
    for (const Entrant& entrant : entrants(choices.collective, choices.team)) {
      if (entrant.is_algorithm_of(span.choice)) rule.choice = with_defaults(entrant, span.choice);
    }
    return rule;
  }

  rules::Target release_;
};

}  // namespace

std::unique_ptr<Host> make_open_mpi_host(int major) { return std::make_unique<OpenMpiHost>(major); }

}  // namespace colltool::tune
