#include "rules_explain.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "bench/choices.hpp"
#include "rules/logic.hpp"
#include "rules/open_mpi.hpp"
#include "rules_report.hpp"
#include "selection/describe.hpp"
#include "selection/names.hpp"
#include "verify/level_steps.hpp"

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

struct ExplainedStep {
  ExplainedCall call;
  uint64_t times;
  std::vector<Fallback> chain;
};

// None if they could not be found.
using ExplainedSteps = std::optional<std::vector<ExplainedStep>>;

Fallback fallback_of(const selection::Candidate& candidate, const ExplainedCall& call) {
  Fallback entry{
      {candidate.component}, candidate.origin, candidate.is_default ? 0 : candidate.line, candidate.refusal};
  const registry::Algorithm* algorithm = candidate.algorithm;
  if (algorithm == nullptr) {
    if (call.team.level == rules::Level::global_communicator || !entry.refusal.empty()) return entry;
    if (is_among_neighbors(call.collective)) {
      entry.refusal = "a level's communicator has no topology";
    } else {
      entry.proviso = "the group has a communicator";
    }
    return entry;
  }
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

std::vector<selection::Candidate> candidates_for(const selection::Policy& policy, const ExplainedCall& call) {
  return bench::range_at(select(policy, registry::process_registry(), call.team, call.collective), call.bytes)
      .chain;
}

std::vector<Fallback> fallbacks_of(const std::vector<selection::Candidate>& candidates,
                                   const ExplainedCall& call) {
  std::vector<Fallback> chain;
  chain.reserve(candidates.size());
  for (const selection::Candidate& candidate : candidates) chain.push_back(fallback_of(candidate, call));
  return chain;
}

std::vector<int> node_sizes_of(const ExplainedCall& call) {
  const selection::TeamFacts& team = call.team;
  std::vector<int> sizes = {team.most_ranks_on_a_node};
  if (call.fills_nodes) return sizes;
  const int rest = team.ranks - sizes[0], others = team.nodes - 1;
  for (int node = 0; node < others; ++node) sizes.push_back(rest / others + (node < rest % others ? 1 : 0));
  return sizes;
}

// Throws Error.
std::vector<ExplainedStep> follow(const selection::Policy& policy, const ExplainedCall& call,
                                  const selection::Candidate& chosen) {
  constexpr int most_ranks = 1 << 20;
  constexpr uint64_t most_bytes = uint64_t{1} << 40;
  const Collective collective = call.collective;
  const uint64_t bytes = collective == COLLTOOL_BARRIER ? 0
                         : has_message_size(collective) ? call.bytes
                                                        : call.block_bytes;
  if (call.team.ranks > most_ranks || bytes > most_bytes)
    throw Error(
        fmt::format("they are planned for up to {} ranks and {} bytes", most_ranks, format_size(most_bytes)));
  const verify::Problem problem = {
      .collective = collective,
      .ranks = call.team.ranks,
      .bytes = bytes,
      .element_bytes = is_reduction(collective) ? std::gcd(bytes, sizeof(double)) : 1,
      .placement = {node_sizes_of(call)}};
  std::vector<ExplainedStep> steps;
  for (const verify::CountedStep& step : verify::distinct_steps(chosen, problem, call.team)) {
    const ExplainedCall own = {step.collective, step.team, step.bytes};
    steps.push_back({own, step.times, fallbacks_of(candidates_for(policy, own), own)});
  }
  return steps;
}

const rules::Rule* winning_rule(const rules::RuleFile* file, const ExplainedCall& call) {
  if (file == nullptr) return nullptr;
  for (const rules::Rule& written : file->rules) {
    if (written.when.collective != call.collective || written.when.level != call.team.level) continue;
    const rules::Rule rule = is_tuned(file->format) ? with_own_sizes(written) : written;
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

nlohmann::ordered_json rule_as_json(const rules::Rule* rule) {
  if (rule == nullptr) return nullptr;
  nlohmann::ordered_json object = choice_as_json(rule->choice);
  object["line"] = rule->place.line;
  return object;
}

nlohmann::ordered_json step_as_json(const ExplainedStep& step, const rules::RuleFile* file) {
  const selection::TeamFacts& team = step.call.team;
  nlohmann::ordered_json object = {{"level", name_of(team.level)},
                                   {"collective", name_of(step.call.collective)},
                                   {"ranks", team.ranks},
                                   {"nodes", team.nodes},
                                   {"ranks_per_node", team.most_ranks_on_a_node},
                                   {"bytes", step.call.bytes},
                                   {"times", step.times}};
  object.update(
      fallback_as_json(*std::ranges::find(step.chain.begin(), step.chain.end() - 1, "", &Fallback::refusal)));
  object["rule"] = rule_as_json(winning_rule(file, step.call));
  for (const Fallback& entry : step.chain) object["chain"].push_back(fallback_as_json(entry));
  return object;
}

void print_explanation_as_json(const ExplainedCall& call, rules::Format format, const rules::RuleFile* file,
                               const std::vector<Fallback>& chain, const ExplainedSteps& steps) {
  nlohmann::ordered_json document = {{"version", 1}};
  document.update(fallback_as_json(chain.front()));
  document["rule"] = rule_as_json(winning_rule(file, call));
  document["message_size"] = size_meaning(format, call.collective);
  document["configuration_size"] = ranks_meaning(call.team.level);
  for (const Fallback& entry : chain) document["chain"].push_back(fallback_as_json(entry));
  document["levels"] = nullptr;
  if (steps) {
    document["levels"] = nlohmann::ordered_json::array();
    for (const ExplainedStep& step : *steps) document["levels"].push_back(step_as_json(step, file));
  }
  print_rules_json(document);
}

// The choice, its origin and its outcome, for each entry.
std::vector<std::vector<std::string>> chain_rows(const std::vector<Fallback>& chain) {
  std::vector<std::vector<std::string>> rows;
  bool settled = false;
  for (const Fallback& entry : chain) {
    std::string outcome = settled ? "fallback" : "runs";
    if (!entry.proviso.empty()) outcome += " if " + entry.proviso;
    settled |= entry.refusal.empty();
    rows.push_back({selection::describe_choice(entry.choice), printable(entry.origin),
                    entry.refusal.empty() ? outcome : "skipped: " + printable(entry.refusal)});
  }
  return rows;
}

// Each chain only up to the choice that runs, and one more if that has a proviso.
void print_steps(const std::vector<ExplainedStep>& steps) {
  Table table({"level", "step", "ranks", "nodes", "bytes", "times", "choice", "from", "outcome"}, "llrrrr");
  for (const auto& [call, times, chain] : steps) {
    std::vector<std::string> start = {std::string(name_of(call.team.level)),
                                      std::string(name_of(call.collective)),
                                      std::to_string(call.team.ranks),
                                      std::to_string(call.team.nodes),
                                      format_size(call.bytes),
                                      std::to_string(times)};
    const std::vector<std::vector<std::string>> rows = chain_rows(chain);
    for (size_t i = 0, runnable = 0; i < rows.size(); ++i) {
      std::vector<std::string> row = std::exchange(start, std::vector<std::string>(start.size()));
      row.insert(row.end(), rows[i].begin(), rows[i].end());
      table.add(std::move(row));
      if (chain[i].refusal.empty() && (chain[i].proviso.empty() || ++runnable == 2)) break;
    }
  }
  fmt::print("\nIts steps on the levels, with ranks placed in blocks:\n{}", table.text());
}

void print_explanation(const ExplainedCall& call, const rules::RuleFile* file,
                       const std::vector<Fallback>& chain, const ExplainedSteps& steps, bool as_json) {
  const rules::Format format = file != nullptr ? file->format : rules::Format::yaml;
  if (as_json) return print_explanation_as_json(call, format, file, chain, steps);

  const rules::Rule* rule = winning_rule(file, call);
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
  for (std::vector<std::string>& row : chain_rows(chain)) table.add(std::move(row));
  fmt::print("\n{}", table.text());
  if (steps && !steps->empty()) print_steps(*steps);
}

}  // namespace

void explain_policy(const selection::Policy& policy, const ExplainedCall& call, bool as_json) {
  const selection::SizeRange range = {call.bytes, candidates_for(policy, call)};
  const selection::Candidate& chosen = bench::serving(range);
  ExplainedSteps steps;
  try {
    steps =
        verify::has_levels(chosen.algorithm) ? follow(policy, call, chosen) : std::vector<ExplainedStep>();
  } catch (const Error& error) {
    notice(fmt::format("the steps on the levels are not shown: {}", printable(error.what())));
  }
  const selection::Policy::Layer& top = policy.layers().front();
  print_explanation(call, top.source == selection::Policy::Source::user_file ? &top.file : nullptr,
                    fallbacks_of(range.chain, call), steps, as_json);
}

void explain_for_open_mpi(const rules::RuleFile& file, rules::Target target, const ExplainedCall& call,
                          bool as_json) {
  const std::string_view collective = name_of(call.collective);
  const rules::Rule* rule = winning_rule(&file, call);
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
  print_explanation(call, &file, chain, std::vector<ExplainedStep>(), as_json);
}

}  // namespace colltool::cli
