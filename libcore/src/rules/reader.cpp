#include "rules/reader.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "rules/counted.hpp"
#include "rules/detect.hpp"
#include "rules/layout.hpp"
#include "rules/logic.hpp"
#include "rules/open_mpi.hpp"
#include "rules/tuned_json.hpp"
#include "rules/yaml.hpp"

namespace colltool::rules {
namespace {

// Once a count is wrong, what the reader makes of the fields after it would only mislead.
void blame_layout(std::string_view text, Format format, Target target, Findings& findings) {
  auto [causes, first_uncounted] = find_wrong_counts(text, format);
  const std::vector<Diagnostic> symptoms = findings.sorted();
  // Open MPI obeys shifted fields if they happen to parse. colltool only lets a count cut the file's end off.
  const auto stops_there = [place = first_uncounted](const Diagnostic& found) {
    return found.code == "trailing-data" && found.place == place;
  };
  bool fails = !findings.valid() ||
               (target == Target::colltool && std::none_of(symptoms.begin(), symptoms.end(), stops_there));
  if (format == Format::tuned && needs_version_header(text)) {
    causes = {{Severity::warning,
               {1, 1},
               "extra-column",
               "rules have a fifth column, which without the header shifts all later fields",
               fmt::format("make '{}2' the first line, or remove that column", tuned_header)}};
    fails = !findings.valid();
  }
  if (causes.empty()) return;
  Findings focused;
  for (Diagnostic& cause : causes) {
    if (fails) cause.severity = Severity::error;
    focused.add(std::move(cause));
  }
  for (const Diagnostic& found : symptoms) {
    if (!fails || found.severity == Severity::error || found.code == "dropped-text") focused.add(found);
  }
  findings = std::move(focused);
}

void refuse_format(Format format, Target target) {
  if (reads_format(target, format)) return;
  if (format == Format::mpich_json) {
    give_up({}, "wrong-format",
            fmt::format("this is an MPICH JSON tuning file, which {} does not obey", title_of(target)),
            target == Target::colltool ? "give it to MPICH in MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE; it "
                                         "then steers the component native"
                                       : "check it with '--target mpich-4.0' or '--target mpich-5.0'");
  }
  if (is_mpich(target)) {
    give_up({}, "wrong-format", "MPICH reads only its own JSON selection files",
            "'colltool tune --host-rules' writes one; if this is one, give '--format mpich-json'");
  }
  const bool is_json = format == Format::tuned_json;
  give_up({}, "wrong-format", is_json ? "only Open MPI 6 reads JSON rules" : "only colltool reads YAML rules",
          fmt::format("convert them with 'rules-dump --to {} --target {}'", is_json ? "tuned" : "han",
                      name_of(target)));
}

// All targets parse JSON alike, and that is most of the work, so it is done once for a file.
using ParsedJson = std::optional<TreeNode>;

// Reads the rules, with no checks beyond the reader's own. Returns whether they end where the text does.
bool parse_rules(const std::string& text, ParsedJson& json, Target target, RuleFile& file,
                 Findings& findings) {
  bool tidy = false;
  try {
    refuse_format(file.format, target);
    switch (file.format) {
      case Format::han: file.rules = read_han(text, target, findings, tidy); return tidy;
      case Format::tuned: file.rules = read_tuned(text, target, findings, tidy); return tidy;
      case Format::tuned_json:
        if (!json) json = parse_json(text);
        file.rules = read_tuned_json(*json, target, findings);
        return true;
      case Format::yaml: file = read_yaml(text, findings); return true;
      case Format::mpich_json: break;
    }
  } catch (Unreadable& failure) {
    findings.add(std::move(failure.diagnostic));
  }
  return false;
}

bool is_utf16(std::string_view bytes) { return bytes.find('\0') != std::string_view::npos; }

// Open MPI takes the bytes as they are.
bool parse_as_release(const std::string& bytes, ParsedJson& json, Target target, RuleFile& file,
                      Findings& findings) {
  if (is_utf16(bytes)) {
    findings.error({}, "encoding", "the file is UTF-16, which Open MPI cannot read", "save it as UTF-8");
    return true;
  }
  if (bytes.find('\r') != std::string::npos && bytes.find('\n') == std::string::npos) {
    findings.warning({}, "encoding",
                     "lines end in a bare carriage return, so a comment runs to the end of the file",
                     "save it with Unix line ends");
  }
  return parse_rules(bytes, json, target, file, findings);
}

// How a release's reading departs from colltool's, if it does.
std::optional<Diagnostic> departure(const std::string& bytes, ParsedJson& json, const RuleFile& ours,
                                    Target target) {
  RuleFile theirs{.format = ours.format};
  Findings findings;
  parse_as_release(bytes, json, target, theirs, findings);
  const std::string remedy = fmt::format(
      "'--target {}' shows more, and 'rules-dump --to' can rewrite the file for it", name_of(target));
  for (const Diagnostic& found : findings.sorted()) {
    if (found.severity != Severity::error) continue;
    return Diagnostic{Severity::note, found.place, "portability", "would reject this file: " + found.message,
                      found.remedy};
  }
  for (size_t i = 0; i < ours.rules.size(); ++i) {
    const Rule& own = ours.rules[i];
    const Rule* other = i < theirs.rules.size() ? &theirs.rules[i] : nullptr;
    const char* how =
        other == nullptr || other->place.line != own.place.line ? "misread the file from here on"
        : other->choice != own.choice                           ? "drop or misread this algorithm"
        : other->when != own.when || other->dead != own.dead    ? "apply this rule to other communicators"
        : other->bytes != own.bytes                             ? "apply this rule to other sizes"
                                                                : nullptr;
    if (how != nullptr)
      return Diagnostic{Severity::note, own.place, "portability", std::string("would ") + how, remedy};
  }
  return std::nullopt;
}

void compare_releases(const std::string& bytes, ParsedJson& json, const RuleFile& ours, Findings& findings) {
  std::vector<std::pair<std::string, Diagnostic>> notes;  // with the releases that share each
  for (Target target : {Target::ompi_4_1, Target::ompi_5_0, Target::ompi_6}) {
    std::optional<Diagnostic> note = departure(bytes, json, ours, target);
    if (!note) continue;
    const std::string_view title = title_of(target);
    if (!notes.empty() && notes.back().second.place == note->place &&
        notes.back().second.message == note->message) {
      std::string& releases = notes.back().first;
      if (const size_t at = releases.find(" and"); at != std::string::npos) releases.replace(at, 4, ",");
      releases.append(" and").append(title.substr(title.rfind(' ')));
    } else {
      notes.emplace_back(title, std::move(*note));
    }
  }
  for (auto& [releases, note] : notes) {
    note.message = releases + " " + note.message;
    findings.add(std::move(note));
  }
}

// What copying from a web page or a terminal leaves behind is hard to see, so a failure names it, in the
// place of the errors that it has caused.
void blame_pasting(std::string_view text, Findings& findings) {
  constexpr std::pair<std::string_view, const char*> residues[] = {{"```", "a Markdown code fence"},
                                                                   {"\x1b[", "a terminal's colour code"},
                                                                   {"\xc2\xa0", "a no-break space"}};
  std::array<bool, std::size(residues)> named{};
  Findings causes;
  for_each_line(text, [&](const std::vector<Word>& words) {
    for (const Word& word : words) {
      for (size_t i = 0; i < named.size(); ++i) {
        if (named[i] || word.text.find(residues[i].first) == std::string_view::npos) continue;
        named[i] = true;
        causes.error(word.place, "encoding", fmt::format("this holds {}", residues[i].second),
                     "remove all of these; the rules must be plain text");
      }
    }
    return true;
  });
  if (!causes.valid()) findings = std::move(causes);
}

Reading unreadable(const std::string& path, const Error& failure) {
  Reading reading{{path}};
  const bool is_quoted = path.starts_with('"') || path.starts_with('\'');
  reading.findings.error(
      {}, "unreadable", failure.what(),
      is_quoted ? "remove the quotes, which count as part of the path" : "give a text file of rules");
  return reading;
}

}  // namespace

Reading read_rules(const std::string& bytes, const std::string& path, const ReadOptions& options) {
  Reading reading;
  auto& [file, findings, text] = reading;
  try {
    text = normalize_text(bytes, path);
  } catch (const Error& failure) {
    return unreadable(path, failure);
  }
  file.format = options.format ? *options.format : detect_format(text);
  if (is_mpich(options.target) && trim(text).empty()) file.format = Format::mpich_json;
  bool tidy = true;
  ParsedJson json;
  const bool is_open_mpi = options.target != Target::colltool && !is_mpich(options.target);
  if (file.format == Format::mpich_json && options.read_mpich && !is_open_mpi) {
    options.read_mpich(bytes, reading);
  } else if (!is_open_mpi) {
    tidy = parse_rules(text, json, options.target, file, findings);
  } else {
    tidy = parse_as_release(bytes, json, options.target, file, findings);
  }
  file.path = path;
  if (!tidy && !is_mpich(options.target) && (file.format == Format::han || file.format == Format::tuned))
    blame_layout(text, file.format, options.target, findings);
  if (!findings.valid()) {
    blame_pasting(text, findings);
    file.rules.clear();
    return reading;
  }
  if (file.format == Format::mpich_json) return reading;
  if (options.compare_releases && options.target == Target::colltool && file.format != Format::yaml) {
    compare_releases(bytes, json, file, findings);
  }
  find_dead_rules(file, findings);
  check_open_mpi_use(file, options.target, findings);
  return reading;
}

Reading read_rules_file(const std::string& path, const ReadOptions& options) {
  try {
    return read_rules(read_file(path, file_bytes_limit), path, options);
  } catch (const Error& failure) {
    return unreadable(path, failure);
  }
}

}  // namespace colltool::rules
