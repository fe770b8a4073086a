#include "edit/rules_editor.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"
#include "edit/origin.hpp"
#include "edit/yaml_writer.hpp"
#include "selection/names.hpp"
#include "selection/policy.hpp"

namespace colltool::edit {
namespace {

bool are_spelt_alike(const rules::Rule& a, const rules::Rule& b) { return yaml_rule(a) == yaml_rule(b); }

}  // namespace

rules::Condition condition_of(Collective collective, const selection::TeamFacts& team) {
  const auto exactly = [](uint64_t count) { return Range{count, count}; };
  return {collective,
          team.level,
          exactly(team.ranks),
          exactly(team.nodes),
          team.nodes > 1 ? exactly(team.most_ranks_on_a_node) : Range{},
          team.oversubscribed};
}

std::string RulesEditor::Line::comment() const {
  const size_t mark = text.find('#');
  return mark == std::string::npos || mark == 0 ? ""
                                                : text.substr(text.find_last_not_of(" \t", mark - 1) + 1);
}

bool RulesEditor::Line::is_tuned() const {
  if (rules.size() != 1) return false;
  const rules::Condition& when = rules[0].when;
  const std::string_view code = trim(std::string_view(text).substr(0, text.find('#')));
  return when.ranks.min == when.ranks.max && when.oversubscribed && !when.equal_nodes &&
         rules[0].total_bytes == Range{} && code.starts_with("- {") &&
         std::count(code.begin(), code.end(), '{') == std::count(code.begin(), code.end(), '}');
}

RulesEditor::RulesEditor(std::string path, const registry::Registry& registry, Author author)
    : path_(std::move(path)), registry_(registry), author_(author) {
  check_writable(path_);
  std::error_code ignored;
  std::string bytes;
  if (std::filesystem::is_regular_file(path_, ignored)) bytes = read_file(path_, rules::file_bytes_limit);
  if (bytes.starts_with("\xef\xbb\xbf")) byte_order_mark_ = bytes.substr(0, 3);
  has_carriage_returns_ = bytes.find('\r') != std::string::npos;
  std::string text = normalize_text(bytes, path_);
  if (trim(text).empty()) text = write_yaml({}, "Use it with: colltool run --rules FILE -- PROGRAM");

  const rules::RuleFile file = read_valid(text);
  if (file.format != rules::Format::yaml)
    refuse(printable(path_), "it is not YAML; convert it with `colltool rules-dump --to yaml`, or");
  origin_ = file.origin;
  if (!author_.measures && !origin_.processor.empty())
    refuse(printable(path_), "its rules were measured, which is better than a simulation;");
  if (const std::string why = selection::why_foreign(origin_, ""); !why.empty())
    refuse(printable(path_), why + ";");
  take_apart(text, file);
  // A layout that cannot be added to must show before the measuring.
  RulesEditor rehearsal = *this;
  rehearsal.replace(COLLTOOL_BARRIER, {.ranks = 2}, {}, {{{}, {"native"}}});
  rehearsal.checked_text("a date", "an MPI");
}

void RulesEditor::refuse(const std::string& place, const std::string& problem) const {
  throw Error(fmt::format("{}: {} give another {}; {} adds to an existing file, so this one is unchanged",
                          place, problem, author_.file_option, author_.command));
}

void RulesEditor::refuse_layout() const {
  refuse(printable(path_),
         "rules cannot be added to this layout; start each rule on a new line with '- ' and keep the tool, "
         "date, processor and mpi of `origin` to a line each, or");
}

rules::RuleFile RulesEditor::read_valid(const std::string& text) const {
  rules::Reading reading = rules::read_rules(text, path_);
  selection::check_names(reading.file, registry_, reading.findings);
  for (const rules::Diagnostic& found : reading.findings.sorted()) {
    if (found.severity == rules::Severity::error)
      refuse(rules::location(path_, found.place), found.message + "; mend it or");
  }
  return std::move(reading.file);
}

void RulesEditor::take_apart(const std::string& text, const rules::RuleFile& file) {
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    lines_.push_back({text.substr(start, end - start)});
    start = end + 1;
  }
  for (const rules::Rule& rule : file.rules) lines_.at(rule.place.line - 1).rules.push_back(rule);

  const rules::TreeNode root = rules::parse_yaml(text);
  const rules::TreeNode* key = key_in(root, "rules");
  const rules::TreeNode& list = key[1];
  list_start_ = key->place.line;
  if (list.kind != rules::TreeNode::Kind::list) return;
  std::string& first_line = lines_.at(list.place.line - 1).text;
  if (first_line.compare(list.place.column - 1, 2, "[]") == 0) {
    first_line.erase(list.place.column - 1, 2);
  } else {
    indent_.assign(list.place.column - 1, ' ');
  }
}

RulesEditor::Line RulesEditor::line_for(const rules::Rule& rule) const {
  return {indent_ + std::string(trim(yaml_rule(rule))), {rule}};
}

// What is left of a tuned line without these sizes. A remark on a rule that is gone keeps it as a comment.
void RulesEditor::add_remains(std::vector<Line>& lines, const Line& line, const Range& removed) const {
  const size_t first = lines.size();
  rules::Rule part = line.rules[0];
  const Range whole = part.bytes;
  const auto keep = [&](const Range& sizes) {
    part.bytes = sizes;
    lines.push_back(line_for(part));
  };
  if (whole.min < removed.min) keep({whole.min, removed.min - 1});
  if (whole.max > removed.max) keep({removed.max + 1, whole.max});
  if (line.comment().empty()) return;
  if (lines.size() > first) {
    lines[first].text += line.comment();
  } else {
    lines.push_back({indent_ + "# " + std::string(trim(line.text))});
  }
}

void RulesEditor::replace(Collective collective, const selection::TeamFacts& team, const Range& bytes,
                          const Spans& spans) {
  const rules::Condition when = condition_of(collective, team);
  // Dead rules count too, since what hides them may go.
  const auto shared_sizes = [&](const rules::Rule& rule) {
    const Range sizes = rule.bytes_for(team.ranks), none = {1, 0};
    if (rule.when.collective != collective || rule.when.level != when.level) return none;
    if (!selection::matches_team(rule.when, team)) return none;
    return has_message_size(collective) ? sizes & bytes : sizes.contains(0) ? bytes : none;
  };

  std::vector<Line> lines(lines_.begin(), lines_.begin() + list_start_);
  Range contested = {rules::unbounded, 0};  // sizes where a wider rule must be kept from deciding
  // The first rule that matches decides. Among the tuned lines before any rival, order is only for the eye.
  size_t place = list_start_;
  bool is_placed = false;
  for (auto line = lines_.begin() + list_start_; line != lines_.end(); ++line) {
    const rules::Rule* tuned = line->is_tuned() ? line->rules.data() : nullptr;
    if (tuned != nullptr && when.covers(tuned->when) && !shared_sizes(*tuned).empty()) {
      if (!std::exchange(is_placed, true)) place = lines.size() + (tuned->bytes.min < bytes.min ? 1 : 0);
      add_remains(lines, *line, bytes);
      continue;
    }
    lines.push_back(*line);
    for (const rules::Rule& rule : line->rules) {
      const Range shared = shared_sizes(rule);
      if (!shared.empty())
        contested = {std::min(contested.min, shared.min), std::max(contested.max, shared.max)};
      is_placed |= tuned == nullptr || !shared.empty();
    }
    if (!is_placed && tuned != nullptr && std::tie(tuned->when, tuned->bytes) < std::tie(when, bytes))
      place = lines.size();
  }
  for (const Span& span : overlay(spans, {}, bytes)) {
    const Range sizes = span.choice.component.empty() ? span.bytes & contested : span.bytes;
    if (!sizes.empty())
      lines.insert(lines.begin() + place++, line_for({.when = when, .bytes = sizes, .choice = span.choice}));
  }
  lines_ = std::move(lines);
  join_neighbours(when);
}

void RulesEditor::join_neighbours(const rules::Condition& when) {
  const auto is_plain = [&](const Line& line) {
    return line.is_tuned() && line.rules[0].when == when && line.comment().empty();
  };
  for (size_t i = lines_.size() - 1; i > list_start_; --i) {
    if (!is_plain(lines_[i - 1]) || !is_plain(lines_[i])) continue;
    rules::Rule lower = lines_[i - 1].rules[0];
    const rules::Rule& upper = lines_[i].rules[0];
    if (lower.choice != upper.choice || upper.bytes.min == 0 || lower.bytes.max != upper.bytes.min - 1)
      continue;
    lower.bytes.max = upper.bytes.max;
    lines_[i - 1] = line_for(lower);
    lines_.erase(lines_.begin() + i);
  }
}

rules::RuleFile RulesEditor::file() const {
  rules::RuleFile file = {path_};
  for (const Line& line : lines_) {
    for (const rules::Rule& rule : line.rules) file.rules.emplace_back(rule).dead = false;
  }
  return file;
}

size_t RulesEditor::rule_count() const {
  return std::count_if(lines_.begin(), lines_.end(), [](const Line& line) { return !line.rules.empty(); });
}

std::string RulesEditor::checked_text(const std::string& date, const std::string& mpi) const {
  const rules::Origin origin = {fmt::format("colltool {} {}", author_.command, version()), date,
                                author_.measures ? printable(rules::processor_model()) : "",
                                author_.measures ? printable(mpi) : origin_.mpi, origin_.note};
  std::string text;
  for (const Line& line : lines_) text += line.text + "\n";
  try {
    text = with_origin(std::move(text), origin_, origin);
  } catch (const rules::Unreadable&) {
    refuse_layout();
  }
  const rules::Reading reading = rules::read_rules(text, path_);
  const std::vector<rules::Rule>& found = reading.file.rules;
  const std::vector<rules::Rule> meant = file().rules;
  if (!reading.findings.valid() || reading.file.origin != origin ||
      !std::equal(found.begin(), found.end(), meant.begin(), meant.end(), are_spelt_alike)) {
    refuse_layout();
  }
  return text;
}

void RulesEditor::save(const std::string& date, const std::string& mpi) const {
  const std::string text = checked_text(date, mpi);
  read_valid(text);
  std::string bytes = byte_order_mark_;
  for (char c : text) bytes.append(c == '\n' && has_carriage_returns_ ? "\r" : "").push_back(c);
  write_file(path_, bytes);
}

}  // namespace colltool::edit
