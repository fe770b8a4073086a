#include <fmt/format.h>

#include "rules/logic.hpp"
#include "rules/range_set.hpp"

namespace colltool::rules {
namespace {

// The sizes that earlier rules have taken, for each condition.
class TakenSizes {
 public:
  // Adds the rule, and tells whether earlier rules hide all of it.
  bool hides(const Rule& rule) {
    std::vector<Group*>& peers = peers_[{rule.when.collective, rule.when.level}];
    const auto [entry, is_new] = groups_.try_emplace(rule.when);
    Group& group = entry->second;
    if (is_new) {
      group.when = &entry->first;
      group.covering.push_back(&group);
      if (peers.size() < compared_limit) peers.push_back(&group);
    }
    for (; group.compared < peers.size(); ++group.compared) {
      Group* peer = peers[group.compared];
      if (peer != &group && peer->when->covers(rule.when)) group.covering.push_back(peer);
    }
    const Range bytes = has_message_size(rule.when.collective) ? rule.bytes : Range{0, 0};
    const bool hidden =
        all_taken(group, &Group::bytes, bytes) || all_taken(group, &Group::totals, rule.total_bytes);
    if (rule.total_bytes == Range{}) group.bytes.add(bytes);
    if (rule.bytes == Range{}) group.totals.add(rule.total_bytes);
    return hidden;
  }

 private:
  // Comparing every pair of conditions would take too long in a huge file.
  static constexpr size_t compared_limit = 1000;

  struct Group {
    const Condition* when = nullptr;
    RangeSet bytes;
    RangeSet totals;
    std::vector<const Group*> covering;
    size_t compared = 0;
  };

  static bool all_taken(const Group& group, RangeSet Group::*sizes, const Range& range) {
    std::vector<Range> open = {range};
    for (const Group* other : group.covering) {
      std::vector<Range> still_open;
      for (const Range& part : open) {
        for (const Range& rest : (other->*sizes).missing(part)) still_open.push_back(rest);
      }
      open = std::move(still_open);
    }
    return open.empty();
  }

  std::map<Condition, Group> groups_;
  std::map<std::pair<Collective, Level>, std::vector<Group*>> peers_;
};

bool matches_nothing(const Rule& rule) {
  const Condition& when = rule.when;
  const Range ranks =
      when.ranks & Range{std::max<uint64_t>({1, when.nodes.min, when.ranks_per_node.min}), unbounded};
  return ranks.empty() || rule.bytes.empty() || (when.level == Level::intra_node && when.nodes.min > 1);
}

}  // namespace

void find_dead_rules(RuleFile& file, Findings& findings) {
  const bool may_overlap = file.format == Format::yaml || file.format == Format::tuned_json;
  TakenSizes taken;
  size_t alive = 0;  // among the copies of one `collective: all`
  for (size_t i = 0; i < file.rules.size(); ++i) {
    Rule& rule = file.rules[i];
    if (rule.dead) continue;
    const std::string_view name = name_of(rule.when.collective);
    const char* remedy = "correct its ranges, or remove it";
    std::string why;
    if (matches_nothing(rule)) {
      why = "no call can meet its conditions";
    } else if (!has_message_size(rule.when.collective) && (rule.bytes.min > 0 || rule.total_bytes.min > 0)) {
      why = fmt::format("the message size of {} is always 0", name);
    } else if (may_overlap && taken.hides(rule)) {
      why = rule.for_all ? "earlier rules take all its calls"
                         : fmt::format("earlier rules take all its {} calls", name);
      remedy = "the first rule that matches decides, so put the narrower one first";
    }
    rule.dead = !why.empty();
    alive += rule.dead ? 0 : 1;
    const bool is_last_copy = i + 1 == file.rules.size() || file.rules[i + 1].place != rule.place;
    if (rule.dead && (!rule.for_all || (is_last_copy && alive == 0))) {
      findings.warning(rule.place, "dead-rule", "this rule is never used: " + why, remedy);
    }
    if (is_last_copy) alive = 0;
  }
}

}  // namespace colltool::rules
