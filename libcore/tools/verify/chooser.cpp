#include "verify/chooser.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "selection/policy.hpp"

namespace colltool::verify {

Chooser::Chooser(const registry::Registry& registry, rules::Choice choice)
    : registry_(registry), choice_(std::move(choice)) {}

selection::Candidate Chooser::choose(const Layout& layout, rules::Level level, const colltool_call& call) {
  static const selection::Policy no_rules{std::vector<selection::Policy::Layer>()};
  const selection::TeamFacts facts{level, layout.ranks(), layout.nodes(), layout.most_ranks_on_a_node()};
  std::vector<selection::SizeRange>& table = tables_[{call.collective, facts}];
  if (table.empty()) table = selection::select(no_rules, registry_, facts, call.collective, &choice_);
  const uint64_t bytes = message_size(call, layout.ranks());
  const auto range =
      std::find_if(table.rbegin(), table.rend(), [&](const auto& each) { return each.min_bytes <= bytes; });

  std::string refusal;
  for (const selection::Candidate& candidate : range->chain) {
    if (candidate.is_default) break;  // what dispatch would fall back on
    if (!candidate.refusal.empty()) return candidate;
    if (candidate.algorithm == nullptr) break;
    const char* why = candidate.algorithm->plan == nullptr
                          ? "it is a direct algorithm, which has no plan"
                          : selection::call_refusal(*candidate.algorithm, call, true);
    if (why == nullptr) return candidate;
    refusal = fmt::format("{} {}: {}", candidate.component, candidate.algorithm->name, why);
  }
  return {.refusal = refusal.empty() ? fmt::format("{} has no plans", choice_.component) : refusal};
}

}  // namespace colltool::verify
