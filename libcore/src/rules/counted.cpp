#include "rules/counted.hpp"

#include <fmt/format.h>

namespace colltool::rules {

Number CountedReader::open_set(std::string_view things) {
  const std::optional<Number> count = scanner_.number();
  if (!count) end_too_early(fmt::format("the number of {}", things));
  if (count->value < 0) {
    reject(count->place, "bad-count", fmt::format("the number of {} cannot be {}", things, count->value),
           "give how many follow");
  }
  if (static_cast<uint64_t>(count->value) > rule_limit) {
    reject(count->place, "limit",
           fmt::format("{} {} are more than the limit of {}", count->value, things, rule_limit),
           "give how many follow");
  }
  open_.push_back({things, *count});
  return *count;
}

void CountedReader::end_too_early(std::string_view what) {
  const Place place = scanner_.after_last_token();
  if (open_.empty()) {
    give_up(place, "empty", "the file holds no rules", "start it with the number of collectives");
  }
  const OpenSet& set = open_.back();
  give_up(place, "cut-short", fmt::format("the file is cut short: it ends where {} should follow", what),
          fmt::format("line {} announces {} {}, of which {} complete; add the rest, or lower that count",
                      set.count.place.line, set.count.value, set.things,
                      set.done == 1 ? "1 is" : fmt::format("{} are", set.done)));
}

void CountedReader::reject(Place place, std::string_view code, std::string message, std::string remedy) {
  if (!open_.empty()) {
    const OpenSet& set = open_.back();
    message += fmt::format(" (in entry {} of the {} {} that line {} announces)", set.done + 1,
                           set.count.value, set.things, set.count.place.line);
  }
  give_up(place, code, std::move(message), std::move(remedy));
}

Number CountedReader::read_natural(std::string_view what) {
  const Number number = expect(scanner_.number(), what);
  if (number.value < 0) {
    reject(number.place, "bad-value", fmt::format("{} cannot be {}", what, number.value), "give 0 or more");
  }
  return number;
}

void CountedReader::add_rule(Rule rule) {
  if (rules_.size() == rule_limit) refuse_more_rules(rule.place);
  rules_.push_back(std::move(rule));
}

void CountedReader::check_trailing_data() {
  has_trailing_data_ = !scanner_.rest().empty();
  if (!has_trailing_data_) return;
  findings_.warning(scanner_.here(), "trailing-data",
                    "the counted rules end before this, so the rest is ignored",
                    "raise the count that is too small, or remove the rest");
}

std::span<Rule> CountedReader::rules_of(const std::vector<Entry>& entries, size_t index) {
  const size_t end = index + 1 < entries.size() ? entries[index + 1].first_rule : rules_.size();
  return std::span(rules_).subspan(entries[index].first_rule, end - entries[index].first_rule);
}

void CountedReader::apply_ranges(const std::vector<Entry>& entries, const std::vector<Range>& ranges,
                                 Field field) {
  const char* what = field == Field::bytes ? "message size" : "communicator size";
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    const bool dead = ranges[i].empty();
    for (Rule& rule : rules_of(entries, i)) {
      (field == Field::bytes ? rule.bytes : rule.when.ranks) = dead ? Range{entry.key, unbounded} : ranges[i];
      rule.dead |= dead;
    }
    if (dead) {
      findings_.warning(entry.place, "dead-rule",
                        fmt::format("the entry for {} {} is never used", what, entry.key),
                        "give the entries distinct sizes in increasing order, or remove this one");
    }
    if (i == 0 || entry.key > entries[i - 1].key) continue;
    const Entry& before = entries[i - 1];
    if (entry.key == before.key) {
      findings_.warning(entry.place, "repeated",
                        fmt::format("{} {} is also on line {}", what, entry.key, before.place.line),
                        "remove one");
    } else {
      findings_.warning(
          entry.place, "unsorted",
          fmt::format("{} {} comes after {} on line {}", what, entry.key, before.key, before.place.line),
          "sort the entries by increasing size");
    }
  }
}

void CountedReader::keep_last_of_each(const std::vector<Entry>& entries, std::string_view what) {
  std::map<uint64_t, size_t> latest;
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto [known, is_new] = latest.emplace(entries[i].key, i);
    if (is_new) continue;
    const size_t earlier = std::exchange(known->second, i);
    for (Rule& rule : rules_of(entries, earlier)) rule.dead = true;
    findings_.warning(entries[i].place, "repeated",
                      fmt::format("this {} is also on line {}, whose rules are never used", what,
                                  entries[earlier].place.line),
                      "merge the two blocks");
  }
}

}  // namespace colltool::rules
