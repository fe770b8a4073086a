#include "rules/detect.hpp"

#include "base/text.hpp"
#include "rules/counted.hpp"
#include "rules/layout.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::rules {
namespace {

// What the first lines look like.
struct Evidence {
  std::string first_word;
  bool yaml_keys = false;
  bool tuned_header = false;
  int han_names = 0;    // a size, then one of HAN's components
  int other_names = 0;  // a size, then another word
  int pairs = 0;        // lines of two numbers
  int tuned_rules = 0;  // lines of four or five numbers
  int numeric_lines = 0;
};

Evidence gather_evidence(std::string_view text) {
  Evidence seen;
  HanRuleSpotter spotter;
  int words_left = 2000;
  for_each_line(text, [&](const std::vector<Word>& words) {
    const std::string first = to_lower(words[0].text.substr(0, 64));
    if (seen.first_word.empty() && !first.starts_with("//")) seen.first_word = first;
    seen.yaml_keys |= first.starts_with("rules:") || first.starts_with("collective:") || first == "%yaml";
    seen.tuned_header |= first.starts_with(tuned_header);
    const auto is_number = [](const Word& word) { return is_digit(word.text[0]); };
    seen.numeric_lines += is_number(words[0]) ? 1 : 0;
    if (std::all_of(words.begin(), words.end(), is_number)) {
      seen.pairs += words.size() == 2 ? 1 : 0;
      seen.tuned_rules += words.size() == 4 || words.size() == 5 ? 1 : 0;
    }
    for (size_t i = 1; i < words.size() && --words_left > 0; ++i) {
      if (!spotter.is_rule(words[i - 1].text, words[i].text)) continue;
      ++(find_name(han_components, to_lower(words[i].text)) ? seen.han_names : seen.other_names);
    }
    return --words_left > 0;
  });
  return seen;
}

// 2 for a text that the reader takes to its end, 1 if something is left over, 0 for a failure.
template <typename Reader>
int fit_of(Reader read, std::string_view text) {
  Findings ignored;
  bool tidy = false;
  try {
    read(text, Target::colltool, ignored, tidy);
  } catch (const Unreadable&) {
    return 0;
  }
  return tidy ? 2 : 1;
}

// MPICH ignores spaces in keys.
bool has_mpich_keys(std::string_view text) {
  std::string start(text.substr(0, 64 << 10));
  std::erase(start, ' ');
  return std::ranges::any_of(std::array{"\"collective=", "\"algorithm=MPI", "\"composition=MPI"},
                             [&](const char* key) { return start.find(key) != std::string::npos; });
}

}  // namespace

Format detect_format(std::string_view text) {
  const Evidence seen = gather_evidence(text);
  const auto holds = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  const bool may_be_json = seen.first_word.find_first_of("{/`\"") == 0;
  if (may_be_json && has_mpich_keys(text)) return Format::mpich_json;
  if (seen.first_word.starts_with('{')) {
    const bool has_our_keys = holds("\"version\"") || holds("version:") || holds("collective:");
    return has_our_keys && !holds("\"collectives\"") ? Format::yaml : Format::tuned_json;
  }
  const bool starts_as_yaml = seen.first_word.ends_with(':') || seen.first_word.starts_with('-') ||
                              seen.first_word.starts_with('[') || holds("version:");
  if (seen.yaml_keys || (starts_as_yaml && seen.numeric_lines == 0 && seen.han_names == 0))
    return Format::yaml;
  if (seen.tuned_header) return Format::tuned;
  if (seen.han_names > seen.tuned_rules) return Format::han;

  const int han_rules = seen.han_names + seen.other_names + seen.pairs;
  constexpr int clear_majority = 10;
  if (seen.tuned_rules > clear_majority * (han_rules + 1)) return Format::tuned;

  const int as_han = fit_of(read_han, text);
  if (as_han == 2 && seen.tuned_rules == 0) return Format::han;
  const int as_tuned = fit_of(read_tuned, text);
  if ((as_han == 2) != (as_tuned == 2)) return as_han == 2 ? Format::han : Format::tuned;
  if (han_rules != seen.tuned_rules) return han_rules > seen.tuned_rules ? Format::han : Format::tuned;
  return as_tuned > as_han || needs_version_header(text) ? Format::tuned : Format::han;
}

}  // namespace colltool::rules
