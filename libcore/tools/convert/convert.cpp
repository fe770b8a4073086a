#include "convert/convert.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "convert/writers.hpp"
#include "edit/yaml_writer.hpp"
#include "rules/logic.hpp"
#include "rules/open_mpi.hpp"
#include "selection/describe.hpp"
#include "selection/names.hpp"

namespace colltool::convert {
namespace {

// Restates single rules in the terms of another format, and keeps account of what that loses.
class Converter {
  using Choice = rules::Choice;

 public:
  Converter(Format from, Format to, Target target, const registry::Registry& registry,
            rules::Findings& losses)
      : from_(from), to_(to), target_(target), registry_(registry), losses_(losses) {}

  // The result is dead if the rule is left out.
  Rule restate(const Rule& original) {
    rule_ = original;
    if (rule_.dead) {
      if (!rule_.for_all) leave_out("it is never used");
    } else if (to_ == Format::yaml) {
      if (from_ != Format::yaml) for_yaml();
    } else if (holds_conditions()) {
      if (to_ == Format::han) {
        for_han();
      } else {
        for_tuned();
      }
    }
    return std::move(rule_);
  }

 private:
  void lose(std::string what) { losses_.warning(rule_.place, "lost", std::move(what), ""); }

  void leave_out(std::string_view why) {
    lose(fmt::format("this rule is left out: {}", why));
    rule_.dead = true;
  }

  // The rule goes on hiding later ones.
  void leave_open(std::string_view why) {
    lose(fmt::format("the choice '{}' is lost: {}", selection::describe_choice(rule_.choice), why));
    rule_.choice = {};
  }

  Choice own(const Choice& choice) const {
    return selection::translate(choice, rule_.when.collective, registry_);
  }

  void for_yaml() {
    if (is_tuned(from_)) rule_ = with_own_sizes(rule_);
    if (rule_.dead) return leave_out("with types of 8 bytes, no communicator reaches its sizes");
    if (rule_.choice.component == "self") rule_.when.ranks = rule_.when.ranks & Range{1, 1};
    if (rule_.when.ranks.empty()) return leave_out("self serves only one rank");
    const Choice choice = own(rule_.choice);
    if (!choice.algorithm.empty() &&
        selection::algorithms_of(choice, rule_.when.collective, registry_).empty()) {
      return leave_open("colltool has no such algorithm");
    }
    const auto is_kept = [&](const auto& given) {
      return std::any_of(choice.parameters.begin(), choice.parameters.end(),
                         [&](const auto& kept) { return kept.second == given.second; });
    };
    const bool is_exact =
        rule_.choice.algorithm == choice.algorithm &&
        std::all_of(rule_.choice.parameters.begin(), rule_.choice.parameters.end(), is_kept);
    if (!is_exact && !rule_.choice.algorithm.empty()) {
      lose(fmt::format("'{}' becomes the nearest choice, '{}'", selection::describe_choice(rule_.choice),
                       selection::describe_choice(choice)));
    }
    rule_.choice = choice;
  }

  bool holds_conditions() {
    const rules::Condition& when = rule_.when;
    const Range all{1, rules::unbounded};
    const bool any_nodes = when.nodes.covers(all);
    const bool any_fill = when.ranks_per_node.covers(all);
    const bool is_layout = (when.nodes.max == 1 && any_fill) || (when.ranks_per_node.max == 1 && any_nodes);
    if (when.oversubscribed || when.equal_nodes ||
        !((any_nodes && any_fill) || (to_ == Format::tuned_json && is_layout))) {
      leave_out(
          fmt::format("the {} format has no such conditions on nodes or oversubscription", name_of(to_)));
    } else if (is_tuned(to_) && when.level != rules::Level::global_communicator) {
      leave_out("tuned has no levels");
    }
    return !rule_.dead;
  }

  // The communicator size for which sizes are converted, where one side counts all ranks' blocks.
  uint64_t reference_ranks() {
    const Range& ranks = rule_.when.ranks;
    const uint64_t reference = std::min(std::max<uint64_t>(ranks.min, 2), ranks.max);
    if (ranks.max > reference)
      lose(fmt::format("the sizes of this rule are exact only for {} ranks", reference));
    return reference;
  }

  void drop_total_bytes() {
    if (rule_.total_bytes != Range{}) rule_.bytes = rule_.bytes_for(reference_ranks());
    rule_.total_bytes = {};
  }

  void for_han() {
    const Collective collective = rule_.when.collective;
    if (!han_serves(target_, collective)) {
      return leave_out(
          fmt::format("{} consults no HAN rules for {}", title_of(target_), name_of(collective)));
    }
    drop_total_bytes();
    if (!rule_.choice.parameters.empty()) lose("the parameters are lost: HAN files have none");
    rule_.choice.parameters.clear();
    if (rule_.choice.component.empty()) return;
    if (!rules::find_name(rules::han_components, rule_.choice.component))
      rule_.choice = in_han_words(rule_.choice);
    if (target_ != Target::colltool) fit_han_release();
  }

  Choice in_han_words(const Choice& choice) const {
    const Collective collective = rule_.when.collective;
    const char* shared_memory = target_ == Target::ompi_6 ? "xhc" : "sm";
    std::vector<Choice> spellings = {{"han"}, {shared_memory}, {"tuned"}, {"basic"}, {"adapt"}};
    for (const std::string& name : han_algorithms(target_, collective)) spellings.push_back({"han", name});
    const Choice meant = own(choice);
    for (const Choice& spelling : spellings) {
      if (own(spelling) == meant) return spelling;
    }
    if (target_ == Target::colltool) return choice;
    for (const Choice& spelling : spellings) {
      if (own(spelling).component == meant.component) return {spelling.component, choice.algorithm};
    }
    return choice;
  }

  void fit_han_release() {
    Choice& choice = rule_.choice;
    if (!rules::find_name(rules::han_components, choice.component))
      return leave_open("HAN has no such component");
    if (choice.component == (target_ == Target::ompi_6 ? "sm" : "xhc")) {
      choice.component = target_ == Target::ompi_6 ? "xhc" : "sm";
      lose(fmt::format("the shared-memory component of {} is {}", title_of(target_), choice.component));
    }
    const bool can_name = choice.component == "han" && target_ != Target::ompi_4_1 &&
                          rules::find_name(han_algorithms(target_, rule_.when.collective), choice.algorithm);
    if (choice.algorithm.empty() || can_name) return;
    lose(fmt::format("the algorithm {} is lost: {} cannot name it in a HAN file",
                     rules::quote(choice.algorithm), title_of(target_)));
    choice.algorithm.clear();
  }

  void for_tuned() {
    const std::vector<std::string> names = tuned_algorithms(target_, rule_.when.collective);
    if (names.empty()) return leave_out(fmt::format("tuned has no {}", name_of(rule_.when.collective)));
    if (!is_tuned(from_)) in_tuned_sizes();
    if (rule_.dead || rule_.choice.component.empty()) return;
    if (!is_tuned(from_)) in_tuned_words(names);
    if (!rule_.choice.component.empty() && !rules::find_name(names, rule_.choice.algorithm)) {
      return leave_open(fmt::format("tuned has no such algorithm in {}", title_of(target_)));
    }
    const auto is_limit = [](const auto& parameter) { return parameter.first == "reqs"; };
    if (target_ == Target::ompi_4_1 && std::erase_if(rule_.choice.parameters, is_limit) != 0) {
      lose("the request limit is lost: Open MPI 4.1 has no column for it");
    }
  }

  void in_tuned_sizes() {
    const Collective collective = rule_.when.collective;
    if (is_irregular(collective) && has_message_size(collective) &&
        (rule_.bytes != Range{} || rule_.total_bytes != Range{})) {
      lose("the sizes of this rule are exact only where all blocks are equally large");
    }
    const rules::TunedSize size = rules::tuned_size(collective);
    if (size == rules::TunedSize::same) return drop_total_bytes();
    if (size == rules::TunedSize::ranks_times_type) {
      if (rule_.bytes != Range{} || rule_.total_bytes != Range{})
        leave_out("tuned ignores the count of a scan");
      return;
    }
    Range total = std::exchange(rule_.total_bytes, {});
    if (rule_.bytes != Range{}) {
      const uint64_t ranks = reference_ranks();
      const uint64_t largest = std::numeric_limits<int64_t>::max() / ranks;
      total =
          total & Range{std::min(rule_.bytes.min, largest) * ranks,
                        rule_.bytes.max >= largest ? rules::unbounded : (rule_.bytes.max + 1) * ranks - 1};
    }
    rule_.bytes = total;
  }

  // The algorithm of tuned that colltool would selection::translate back to this choice, or most nearly so.
  void in_tuned_words(const std::vector<std::string>& names) {
    const Collective collective = rule_.when.collective;
    const Choice meant = own(rule_.choice);
    if (meant == Choice{"p2p"}) return leave_open("in tuned, the built-in choice takes its place");
    const auto algorithms = selection::algorithms_of(meant, collective, registry_);
    std::optional<Choice> nearest;
    int best = -1;
    if (meant.component != "p2p" || algorithms.size() != 1) return leave_open("tuned has nothing like it");
    const Choice full =
        selection::with_all_parameters(*algorithms[0], selection::parameter_values(*algorithms[0], meant));
    for (size_t id = 1; id < names.size(); ++id) {
      const int64_t radix =
          rules::takes_fan_out(collective, names[id]) ? rules::parameter_of(full, "radix") : 0;
      const int64_t segment = names[id] == "ring" ? 0 : rules::parameter_of(full, "segment");
      const int64_t requests = names[id] == "pairwise" ? 0 : rules::parameter_of(meant, "window");
      const Choice spelling =
          rules::tuned_choice(collective, static_cast<int64_t>(id), {radix, segment, requests});
      const Choice back = own(spelling);
      if (back.algorithm != meant.algorithm) continue;
      const bool is_exact = selection::parameter_values(*algorithms[0], back) ==
                            selection::parameter_values(*algorithms[0], meant);
      const int fit = (is_exact ? 2 : 0) + (names[id] == meant.algorithm ? 1 : 0);
      if (fit > best && names[id] != "two_proc") std::tie(best, nearest) = std::pair(fit, spelling);
    }
    if (!nearest) return leave_open("tuned has nothing like it");
    if (best < 2) {
      lose(fmt::format("'{}' becomes the nearest choice, '{}'", selection::describe_choice(meant),
                       selection::describe_choice(*nearest)));
    }
    rule_.choice = *nearest;
  }

  Format from_;
  Format to_;
  Target target_;
  const registry::Registry& registry_;
  rules::Findings& losses_;
  Rule rule_;
};

void refuse_meaningless(rules::Format from, rules::Format to, rules::Target target) {
  using enum rules::Format;
  if (from == mpich_json || to == mpich_json || is_mpich(target)) {
    throw Error(
        "MPICH's files name its own algorithms, so no other format converts from or to them; "
        "'colltool tune --host-rules' writes one");
  }
  if ((from == han && is_tuned(to)) || (is_tuned(from) && to == han)) {
    throw Error(
        "HAN files choose components and tuned files choose algorithms, so neither can stand for the other; "
        "'--to yaml' holds both");
  }
  if (!reads_format(target, to)) {
    throw Error(fmt::format("{} does not read the format {}; give '--to han' or '--to tuned'",
                            title_of(target), name_of(to)));
  }
}

// Open MPI's HAN files cannot leave a size open, so there the writer puts the default component.
void report_filled_gaps(const std::vector<rules::Rule>& list, rules::Findings& losses) {
  std::map<std::pair<Collective, rules::Level>, std::vector<const rules::Rule*>> groups;
  for (const rules::Rule& rule : list) groups[{rule.when.collective, rule.when.level}].push_back(&rule);
  const auto is_gap = [](const rules::Stretch& part) { return part.rule == nullptr && part.bytes.max > 0; };
  const auto has_gap = [&](const Band& band) {
    return band.stretches.empty() || std::any_of(band.stretches.begin(), band.stretches.end(), is_gap);
  };
  for (const auto& [key, members] : groups) {
    const std::vector<Band> bands = bands_of(members);
    if (std::none_of(bands.begin(), bands.end(), has_gap)) continue;
    losses.warning(members.front()->place, "lost",
                   fmt::format("the {} calls that no rule decides get HAN's default component, whatever the "
                               "parameters say",
                               name_of(key.first)),
                   "");
  }
}

}  // namespace

Conversion to_format(const rules::RuleFile& file, rules::Format to, rules::Target target,
                     const registry::Registry& registry) {
  refuse_meaningless(file.format, to, target);
  Conversion result;
  Converter converter(file.format, to, target, registry, result.losses);
  rules::RuleFile restated{.format = to, .origin = file.origin};
  for (const rules::Rule& original : file.rules) {
    rules::Rule rule = converter.restate(original);
    if (!rule.dead) restated.rules.push_back(std::move(rule));
  }
  const auto chooses = [](const rules::Rule& rule) { return !rule.choice.component.empty(); };
  const bool keeps_nothing = std::none_of(restated.rules.begin(), restated.rules.end(), chooses);
  if (keeps_nothing && std::any_of(file.rules.begin(), file.rules.end(),
                                   [&](const rules::Rule& rule) { return !rule.dead && chooses(rule); })) {
    const rules::Diagnostic first = result.losses.sorted().front();
    throw Error(fmt::format("the format {} can hold none of these rules (line {}: {}); keep them as they are",
                            name_of(to), first.place.line, first.message));
  }
  if (to != rules::Format::yaml && restated.rules.empty()) {
    throw Error(fmt::format("there is no rule to write in the format {}; go without a file", name_of(to)));
  }
  if (to == rules::Format::han && target != rules::Target::colltool) {
    report_filled_gaps(restated.rules, result.losses);
  }
  // A rule that colltool obeys safely may be passed over by the release, or give wrong results there.
  if (target != rules::Target::colltool) check_open_mpi_use(restated, target, result.losses);
  if (to != rules::Format::yaml && file.origin != rules::Origin{}) {
    result.losses.warning({}, "lost", "the origin is lost: only YAML rules have one", "");
  }
  const std::string title =
      fmt::format("Converted by colltool from {}, for {}.", printable(file.path), title_of(target));
  switch (to) {
    case rules::Format::han: result.text = write_han(restated.rules, target, title); break;
    case rules::Format::tuned: result.text = write_tuned(restated.rules, target, title); break;
    case rules::Format::tuned_json: result.text = write_tuned_json(restated.rules); break;
    case rules::Format::yaml: result.text = edit::write_yaml(restated, title); break;
    case rules::Format::mpich_json: break;
  }
  return result;
}

}  // namespace colltool::convert
