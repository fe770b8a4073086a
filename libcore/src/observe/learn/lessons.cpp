#include "observe/learn/lessons.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/date.hpp"
#include "base/file_lock.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "edit/rules_editor.hpp"
#include "edit/yaml_writer.hpp"
#include "selection/policy.hpp"

namespace colltool::observe {
namespace {

struct NewRule {
  Collective collective;
  selection::TeamFacts team;
  edit::Span span;
};

// A rule holds for all forms and for all teams of a shape, so its choice must gain over them together.
std::vector<NewRule> new_rules(const Lessons& lessons) {
  constexpr double most_share_of_time = 0.95;
  Lessons of_all_forms;
  for (const auto& [subject, lesson] : lessons) {
    Subject blocking = subject;
    blocking.kind = CallKind{subject.kind}.collective();
    for (const auto& [name, showing] : lesson) of_all_forms[blocking][name].add(showing);
  }
  std::vector<NewRule> found;
  for (const auto& [subject, lesson] : of_all_forms) {
    const auto slowness = [](const Lesson::value_type& entry) {
      return entry.second.wins > 0 ? std::exp(entry.second.log_slowness / entry.second.teams) : 1;
    };
    const auto& best = *std::ranges::min_element(lesson, {}, slowness);
    if (slowness(best) > most_share_of_time) continue;
    found.push_back({CallKind{subject.kind}.collective(),
                     {.ranks = subject.ranks,
                      .nodes = subject.nodes,
                      .most_ranks_on_a_node = subject.ranks_per_node,
                      .oversubscribed = subject.oversubscribed},
                     {{subject.min_bytes, subject.max_bytes}, {best.first.first, best.first.second}}});
  }
  return found;
}

}  // namespace

AlgorithmName name_of_algorithm(const registry::Algorithm* algorithm) {
  return algorithm != nullptr ? AlgorithmName(algorithm->component->name, algorithm->name)
                              : AlgorithmName("native", "");
}

std::optional<TrialResult> trial_against_host(const Lessons& lessons, CallKind kind, int ranks,
                                              uint64_t bytes, const AlgorithmName& name) {
  Showing own, host;
  for (auto at = lessons.lower_bound({kind.number, ranks});
       at != lessons.end() && at->first.kind == kind.number && at->first.ranks == ranks; ++at) {
    const auto& [subject, lesson] = *at;
    const auto of_own = lesson.find(name), of_host = lesson.find(name_of_algorithm(nullptr));
    if (bytes < subject.min_bytes || bytes > subject.max_bytes || of_own == lesson.end() ||
        of_host == lesson.end())
      continue;
    own.add(of_own->second);
    host.add(of_host->second);
  }
  if (own.teams == 0 || host.teams == 0) return std::nullopt;
  return TrialResult{std::exp(host.log_slowness / host.teams - own.log_slowness / own.teams),
                     own.seconds / own.teams};
}

void save_lessons(const Lessons& lessons, const std::string& path, const registry::Registry& registry,
                  const std::string& mpi) {
  const std::vector<NewRule> added = new_rules(lessons);
  try {
    const FileLock lock(path);
    edit::RulesEditor editor(path, registry, edit::by_learning);
    if (const std::string why = selection::why_foreign(editor.origin(), mpi); !why.empty())
      throw Error(fmt::format("{}: {}; give --learn another file", printable(path), why));
    for (const NewRule& rule : added)
      editor.replace(rule.collective, rule.team, rule.span.bytes, {rule.span});
    if (!added.empty() || editor.rule_count() == 0) editor.save(utc_date(), selection::mpi_title(mpi));
  } catch (const Error& error) {
    if (added.empty()) return;
    std::string text =
        fmt::format("error: {}; here are the rules that were learned instead:\n", error.what());
    for (const NewRule& rule : added)
      text += edit::yaml_rule({.when = edit::condition_of(rule.collective, rule.team),
                               .bytes = rule.span.bytes,
                               .choice = rule.span.choice});
    notice(trim(text));
  }
}

}  // namespace colltool::observe
