#include "tune/output.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"
#include "rules/reader.hpp"
#include "rules/yaml.hpp"

namespace colltool::tune {
namespace {

std::string as_tuned_yaml(const rules::RuleFile& file) {
  const rules::Origin& origin = file.origin;
  return rules::write_yaml(file, fmt::format("Measured by {} on {} over {}, {}.\n"
                                             "Use it with: colltool run --rules FILE -- PROGRAM",
                                             origin.tool, origin.processor, origin.mpi, origin.date));
}

bool may_both_match(const rules::Condition& a, const rules::Condition& b) {
  return a.collective == b.collective && a.level == b.level && !(a.ranks & b.ranks).empty() &&
         !(a.nodes & b.nodes).empty() && !(a.ranks_per_node & b.ranks_per_node).empty() &&
         (!a.oversubscribed || !b.oversubscribed || a.oversubscribed == b.oversubscribed);
}

rules::RuleFile read_to_merge(const std::string& bytes, const std::string& path) {
  const auto refuse = [&](const std::string& place, const std::string& problem) {
    throw Error(
        fmt::format("{}: {}; tune adds to an existing file, so this one is unchanged", place, problem));
  };
  rules::Reading reading = rules::read_rules(bytes, path);
  for (const rules::Diagnostic& diagnostic : reading.findings.sorted()) {
    if (diagnostic.severity == rules::Severity::error)
      refuse(rules::location(path, diagnostic.place), diagnostic.message + "; mend it or give another -o");
  }
  if (reading.file.format != rules::Format::yaml)
    refuse(printable(path),
           "it is not YAML; convert it with `colltool rules-dump --to yaml` or give another -o");
  const std::string& processor = reading.file.origin.processor;
  if (!processor.empty() && processor != rules::processor_model())
    refuse(printable(path),
           fmt::format("its rules are for another processor, {}; give another -o", printable(processor)));
  return std::move(reading.file);
}

}  // namespace

rules::Condition condition_of(Collective collective, const dispatch::TeamFacts& team) {
  const auto exactly = [](uint64_t count) { return Range{count, count}; };
  return {collective,
          rules::Level::global_communicator,
          exactly(team.ranks),
          exactly(team.nodes),
          team.nodes > 1 ? exactly(team.most_ranks_on_a_node) : Range{},
          team.oversubscribed};
}

Output::Output(std::string path) {
  check_writable(path);
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored)) {
    const std::string bytes = read_file(path, rules::file_bytes_limit);
    if (!trim(bytes).empty()) {
      file_ = read_to_merge(bytes, path);
      if (bytes != as_tuned_yaml(file_)) edited_original_ = bytes;
    }
  }
  had_rules_ = !file_.rules.empty();
  file_.path = std::move(path);
}

void Output::replace(const rules::Condition& when, const Range& bytes, const Spans& spans) {
  std::vector<rules::Rule> others;
  Range contested = {rules::unbounded, 0};  // sizes where a wider rule must be kept from deciding
  for (const rules::Rule& rule : file_.rules) {
    const Range shared = rule.bytes_for(when.ranks.min) & bytes;
    if (rule.dead) continue;
    if (!may_both_match(rule.when, when) || shared.empty()) {
      others.push_back(rule);
    } else if (when.covers(rule.when)) {
      const auto keep = [&](const Range& part) { others.emplace_back(rule).bytes = part; };
      if (rule.bytes.min < bytes.min) keep({rule.bytes.min, bytes.min - 1});
      if (rule.bytes.max > bytes.max) keep({bytes.max + 1, rule.bytes.max});
    } else {
      others.push_back(rule);
      contested = {std::min(contested.min, shared.min), std::max(contested.max, shared.max)};
    }
  }
  std::vector<rules::Rule> added;
  for (const Span& span : overlay(spans, {}, bytes)) {
    const Range sizes = span.choice.component.empty() ? span.bytes & contested : span.bytes;
    if (!sizes.empty()) added.push_back({.when = when, .bytes = sizes, .choice = span.choice});
  }
  // The first rule that matches decides, so order matters only among those that may match the same call.
  const auto place = std::find_if(others.begin(), others.end(), [&](const rules::Rule& rule) {
    return may_both_match(rule.when, when) && rule.bytes.max >= bytes.min;
  });
  others.insert(place, added.begin(), added.end());
  std::stable_sort(others.begin(), others.end(), [](const rules::Rule& a, const rules::Rule& b) {
    return a.when.collective < b.when.collective;
  });
  file_.rules = std::move(others);
}

std::string Output::save(const std::string& date, const std::string& mpi) {
  std::string copy;
  if (!edited_original_.empty()) {
    std::error_code ignored;
    copy = file_.path + ".bak";
    for (int number = 2; std::filesystem::exists(copy, ignored); ++number)
      copy = fmt::format("{}.bak{}", file_.path, number);
    write_file(copy, edited_original_);
  }
  file_.origin = {fmt::format("colltool tune {}", version()), date, rules::processor_model(), mpi,
                  file_.origin.note};
  write_file(file_.path, as_tuned_yaml(file_));
  return copy;
}

}  // namespace colltool::tune
