#include "rules/findings.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace colltool::rules {

void give_up(Place place, std::string_view code, std::string message, std::string remedy) {
  throw Unreadable{{Severity::error, place, code, std::move(message), std::move(remedy)}};
}

void refuse_more_rules(Place place) {
  give_up(place, "limit", fmt::format("the file has more than the limit of {} rules", rule_limit),
          "merge rules that make the same choice");
}

void Findings::add(Diagnostic diagnostic) {
  // A rule for several collectives would otherwise report one fault several times.
  constexpr size_t recent = 8;
  for (size_t i = kept_.size() - std::min(recent, kept_.size()); i < kept_.size(); ++i) {
    if (kept_[i].place == diagnostic.place && kept_[i].message == diagnostic.message) return;
  }
  const bool is_first = counts_[static_cast<size_t>(diagnostic.severity)]++ == 0;
  if (++by_code_[diagnostic.code] <= kept_per_code || is_first) kept_.push_back(std::move(diagnostic));
}

void Findings::error(Place place, std::string_view code, std::string message, std::string remedy) {
  add({Severity::error, place, code, std::move(message), std::move(remedy)});
}

void Findings::warning(Place place, std::string_view code, std::string message, std::string remedy) {
  add({Severity::warning, place, code, std::move(message), std::move(remedy)});
}

void Findings::note(Place place, std::string_view code, std::string message, std::string remedy) {
  add({Severity::note, place, code, std::move(message), std::move(remedy)});
}

std::vector<Diagnostic> Findings::sorted() const {
  std::vector<Diagnostic> list = kept_;
  std::stable_sort(list.begin(), list.end(),
                   [](const Diagnostic& a, const Diagnostic& b) { return a.place < b.place; });
  return list;
}

std::string location(const std::string& path, Place place) {
  return fmt::format("{}:{}:{}", printable(path), std::max(place.line, 1U), std::max(place.column, 1U));
}

std::string quote(std::string_view word) {
  constexpr size_t longest = 48;
  return "'" + printable(word.substr(0, longest)) + (word.size() > longest ? "...'" : "'");
}

std::string suggest(std::string_view word, const std::vector<std::string>& names) {
  const std::string hint = did_you_mean(word, names);
  if (!hint.empty()) return hint.substr(hint.find("did"));
  return names.empty() ? "remove it: there are none" : "write one of: " + join(names, ", ");
}

Place PlaceFinder::at(size_t offset) {
  offset = std::min(offset, text_.size());
  if (offset < line_start_) *this = PlaceFinder(text_);
  for (; reached_ < offset; ++reached_) {
    if (text_[reached_] != '\n') continue;
    ++line_;
    line_start_ = reached_ + 1;
  }
  return {line_, static_cast<uint32_t>(offset - line_start_ + 1)};
}

}  // namespace colltool::rules
