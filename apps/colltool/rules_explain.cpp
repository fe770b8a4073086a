#include "rules_explain.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/table.hpp"
#include "base/text.hpp"
#include "rules/logic.hpp"
#include "rules/open_mpi.hpp"
#include "rules_report.hpp"
#include "selection/describe.hpp"
#include "selection/names.hpp"

namespace colltool::cli {
namespace {

// One entry in the chain of fallbacks.
struct Fallback {
  rules::Choice choice;
  std::string origin;
  int line = 0;
  std::string refusal;
  std::string proviso;  // a precondition that only the call itself can meet
};

Fallback fallback_of(const selection::Candidate& candidate) {
  Fallback entry{
      {candidate.component}, candidate.origin, candidate.is_default ? 0 : candidate.line, candidate.refusal};
  const registry::Algorithm* algorithm = candidate.algorithm;
  if (algorithm == nullptr) return entry;
  entry.choice = selection::with_all_parameters(*algorithm, candidate.parameters);
  std::vector<std::string> provisos;
  if ((algorithm->needs & COLLTOOL_NEEDS_COMMUTATIVE) != 0) provisos.emplace_back("the operation commutes");
  if ((algorithm->needs & COLLTOOL_NEEDS_EXACT) != 0 && is_reduction(algorithm->collective))
    provisos.emplace_back("the operation never rounds");
  if ((algorithm->needs & COLLTOOL_NEEDS_SINGLE_COPY) != 0) provisos.emplace_back("single copy is permitted");
  if (algorithm->max_element_bytes != 0 && is_reduction(algorithm->collective)) {
    provisos.push_back(
        fmt::format("an element has at most {} bytes", format_size(algorithm->max_element_bytes)));
  }
  entry.proviso = join(provisos, " and ");
  return entry;
}

const rules::Rule* winning_rule(const rules::RuleFile& file, const ExplainedCall& call) {
  for (const rules::Rule& written : file.rules) {
    if (written.when.collective != call.collective || written.when.level != call.team.level) continue;
    const rules::Rule rule = is_tuned(file.format) ? with_own_sizes(written) : written;
    if (!rule.dead && selection::matches_team(rule.when, call.team) &&
        rule.bytes_for(call.team.ranks).contains(call.bytes)) {
      return &written;
    }
  }
  return nullptr;
}

nlohmann::ordered_json fallback_as_json(const Fallback& entry) {
  nlohmann::ordered_json object = choice_as_json(entry.choice);
  object.update({{"line", line_as_json(entry.line)}, {"origin", entry.origin}, {"refusal", entry.refusal}});
  return object;
}

void print_explanation_as_json(const ExplainedCall& call, rules::Format format, const rules::Rule* rule,
                               const std::vector<Fallback>& chain) {
  nlohmann::ordered_json document = {{"version", 1}};
  document.update(fallback_as_json(chain.front()));
  document["rule"] = nullptr;
  if (rule != nullptr) {
    document["rule"] = choice_as_json(rule->choice);
    document["rule"]["line"] = rule->place.line;
  }
  document["message_size"] = size_meaning(format, call.collective);
  document["configuration_size"] = ranks_meaning(call.team.level);
  for (const Fallback& entry : chain) document["chain"].push_back(fallback_as_json(entry));
  print_rules_json(document);
}

void print_explanation(const ExplainedCall& call, const rules::RuleFile* file,
                       const std::vector<Fallback>& chain, bool as_json) {
  const rules::Rule* rule = file != nullptr ? winning_rule(*file, call) : nullptr;
  const rules::Format format = file != nullptr ? file->format : rules::Format::yaml;
  if (as_json) return print_explanation_as_json(call, format, rule, chain);

  const selection::TeamFacts& team = call.team;
  fmt::print("{} at level {}, on {} with up to {} on each\n", name_of(call.collective), name_of(team.level),
             counted(team.nodes, "node"), team.most_ranks_on_a_node);
  fmt::print("Configuration size: {} ({})\n", team.ranks, ranks_meaning(team.level));
  const std::string_view meaning = size_meaning(rules::Format::yaml, call.collective);
  fmt::print("Message size:       {} bytes ({})\n", call.bytes, meaning);
  if (size_meaning(format, call.collective) != meaning) {
    const rules::TunedSize size = rules::tuned_size(call.collective);
    const double factor = size == rules::TunedSize::same ? 1 : team.ranks;
    fmt::print("  as tuned counts:  {:.0f} bytes, {}\n",
               factor * static_cast<double>(size == rules::TunedSize::ranks_times_type ? 8 : call.bytes),
               size_meaning(format, call.collective));
  }
  if (rule != nullptr) {
    const std::string further = selection::further_conditions(*rule);
    fmt::print("Winning rule:       {}:{}: ranks {}, bytes {}{}: {}\n", printable(file->path),
               rule->place.line, format_range(rule->when.ranks, false), format_range(rule->bytes, true),
               further.empty() ? "" : ", " + further, selection::describe_choice(rule->choice));
  } else if (file != nullptr) {
    fmt::print("Winning rule:       none in {}\n", printable(file->path));
  }
  Table table({"choice", "from", "outcome"});
  bool settled = false;
  for (const Fallback& entry : chain) {
    std::string outcome = settled ? "fallback" : "runs";
    if (!entry.proviso.empty()) outcome += " if " + entry.proviso;
    settled |= entry.refusal.empty();
    table.add({selection::describe_choice(entry.choice), printable(entry.origin),
               entry.refusal.empty() ? outcome : "skipped: " + printable(entry.refusal)});
  }
  fmt::print("\n{}", table.text());
}

}  // namespace

void explain_policy(const selection::Policy& policy, const ExplainedCall& call, bool as_json) {
  std::vector<Fallback> chain;
  for (const selection::SizeRange& range :
       select(policy, registry::process_registry(), call.team, call.collective)) {
    if (range.min_bytes > call.bytes) break;
    chain.clear();
    for (const selection::Candidate& candidate : range.chain) chain.push_back(fallback_of(candidate));
  }
  const selection::Policy::Layer& top = policy.layers().front();
  print_explanation(call, top.source == selection::Policy::Source::user_file ? &top.file : nullptr, chain,
                    as_json);
}

void explain_for_open_mpi(const rules::RuleFile& file, rules::Target target, const ExplainedCall& call,
                          bool as_json) {
  const std::string_view collective = name_of(call.collective);
  const rules::Rule* rule = winning_rule(file, call);
  const bool is_han = file.format == rules::Format::han;
  std::vector<Fallback> chain;
  if (rule != nullptr && !rule->choice.component.empty()) {
    const int line = static_cast<int>(rule->place.line);
    chain.push_back({rule->choice, fmt::format("{}:{}", file.path, line), line});
    if (is_han) {
      chain[0].refusal = why_han_skips(file, *rule, target, call.team.nodes);
    } else if (target != rules::Target::ompi_4_1) {
      chain[0].proviso = fmt::format("coll_tuned_{}_algorithm is not set", collective);
    }
  }
  if (!is_han) {
    chain.push_back({{"tuned"}, fmt::format("coll_tuned_{}_algorithm, or the built-in choice", collective)});
  } else {
    const std::string parameter =
        fmt::format("coll_han_{}_dynamic_{}_module", collective, name_of(call.team.level));
    if (chain.empty()) chain.push_back({{}, "the parameter " + parameter});
    chain.push_back({{}, "the component that would serve without HAN"});
  }
  print_explanation(call, &file, chain, as_json);
}

}  // namespace colltool::cli
