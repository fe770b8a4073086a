#include "rules/layout.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "rules/counted.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::rules {
namespace {

// Between two rules stand two fields, a key and a count, for each set that opens there. So the length of
// that run tells how many sets have ended.
class CountJudge {
 public:
  explicit CountJudge(Format format) : is_han_(format == Format::han) {
    things_ = {"collectives", "levels", "configurations", "message rules"};
    if (!is_han_) things_ = {"collectives", "communicator sizes", "message rules"};
  }

  bool add_line(const std::vector<Word>& words) {
    if (is_han_) {
      add_han_line(words);
    } else if (words.size() == 4 || words.size() == 5) {
      add_rule(words[0].place);
    } else if (!words[0].text.starts_with(tuned_header)) {
      run_.insert(run_.end(), words.begin(), words.end());
    }
    constexpr size_t longest_run = 200;
    return fits_ = fits_ && run_.size() <= longest_run;
  }

  WrongCounts verdict() {
    at_end_ = true;
    close_sets(open_.size());
    return fits_ ? std::move(wrong_) : WrongCounts();
  }

 private:
  struct Set {
    Word count;
    int64_t entries;
  };

  void add_han_line(const std::vector<Word>& words) {
    const bool is_pair = words.size() == 2 && is_digit(words[0].text[0]) && is_digit(words[1].text[0]);
    const bool expects_first_rule = open_.empty() && run_.size() == 2 * things_.size() - 1;
    if (expects_first_rule) counts_stand_alone_ = run_.back().place.line != run_[run_.size() - 2].place.line;
    if (is_pair && counts_stand_alone_) return add_rule(words[0].place);
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string_view text = words[i].text;
      if (in_list_ || text.starts_with('[')) {
        in_list_ = !text.ends_with(']');
      } else if (text.starts_with('@')) {
        i += text.size() == 1 ? 1 : 0;
      } else if (i + 1 < words.size() && spotter_.is_rule(text, words[i + 1].text)) {
        add_rule(words[i++].place);
      } else {
        run_.push_back(words[i]);
      }
    }
  }

  // Whether the run starts with a block for one more communicator size that has no rules at all.
  bool starts_with_empty_block() const {
    if (open_.empty() || run_.size() < 4) return false;
    const auto value = [](const Word& word) { return parse_integer(word.text).value_or(-1); };
    const Set& sizes = open_[open_.size() - 2];
    const int64_t missing = value(sizes.count) - sizes.entries;
    const bool ascends =
        value(run_[0]) > value(last_size_) && (missing == 1 || value(run_[2]) > value(run_[0]));
    return missing > 0 && (value(run_[1]) == 0 || (ascends && run_.size() >= (missing == 1 ? 6U : 4U)));
  }

  void add_entry(Place place) {
    Set& set = open_.back();
    if (set.entries++ == parse_integer(set.count.text))
      wrong_.first_uncounted = std::min(wrong_.first_uncounted, place);
  }

  // Ends as many sets as the first `length` fields of the run open, and opens those. With no fields, the
  // innermost set goes on with an entry at `place`.
  void take_from_run(size_t length, Place place) {
    const bool is_first = open_.empty();
    if (!is_first) {
      close_sets(length / 2);
      add_entry(length == 0 ? place : run_[0].place);
    }
    for (size_t i = is_first ? 0 : 1; i < length; i += 2) open_.push_back({run_[i], 1});
    if (length > 0) last_size_ = run_[length - 2];
    run_.erase(run_.begin(), run_.begin() + static_cast<ptrdiff_t>(length));
  }

  void add_rule(Place place) {
    for (;;) {
      const size_t longest = 2 * things_.size() - (open_.empty() ? 1 : 2);
      fits_ &= run_.size() % 2 == longest % 2 && (!open_.empty() || run_.size() >= longest);
      if (!fits_) return;
      const size_t length = starts_with_empty_block() ? 2 : std::min(run_.size(), longest);
      take_from_run(length, place);
      if (run_.empty()) return;
      open_.back().entries = 0;  // The block that has just begun ends with no rule.
      fits_ &= length == 2 || parse_integer(run_[0].text) > parse_integer(last_size_.text);
    }
  }

  void close_sets(size_t count) {
    for (; count > 0; --count) {
      judge(open_.back(), things_[open_.size() - 1]);
      open_.pop_back();
    }
  }

  void judge(const Set& set, std::string_view things) {
    const std::optional<int64_t> stated = parse_integer(set.count.text);
    if (!stated || *stated == set.entries) return;
    const bool may_be_cut = at_end_ && *stated > set.entries;
    if (may_be_cut && !run_.empty()) return;  // The next entry has begun.
    if (*stated > set.entries) wrong_.first_uncounted = {};
    wrong_.diagnostics.push_back(
        {Severity::warning, set.count.place, "wrong-count",
         fmt::format("this count of {} is probably wrong: it says {}, but {} follow{}", things, *stated,
                     set.entries, set.entries == 1 ? "s" : ""),
         fmt::format("write {}{}", set.entries, may_be_cut ? ", unless the file is cut short" : "")});
  }

  bool is_han_;
  HanRuleSpotter spotter_;
  std::vector<std::string_view> things_;
  std::vector<Word> run_;
  Word last_size_;  // the latest communicator size
  std::vector<Set> open_;
  WrongCounts wrong_;
  bool fits_ = true;
  bool in_list_ = false;
  bool counts_stand_alone_ = false;  // If so, a line of two numbers is a rule with a numeric component.
  bool at_end_ = false;
};

}  // namespace

void for_each_line(std::string_view text, const std::function<bool(const std::vector<Word>&)>& visit) {
  constexpr size_t most_words = 100'000;
  std::vector<Word> words;
  for (uint32_t number = 1; !text.empty(); ++number) {
    const size_t length = std::min(text.find('\n'), text.size());
    const std::string_view line = text.substr(0, std::min(text.substr(0, length).find('#'), length));
    text.remove_prefix(std::min(length + 1, text.size()));
    words.clear();
    for (size_t i = 0; i < line.size(); ++i) {
      const size_t start = i;
      while (i < line.size() && !is_space(line[i])) ++i;
      if (i > start)
        words.push_back({line.substr(start, i - start), {number, static_cast<uint32_t>(start + 1)}});
      if (words.size() < most_words) continue;
      if (!visit(words)) return;
      words.clear();
    }
    if (!words.empty() && !visit(words)) return;
  }
}

bool HanRuleSpotter::is_rule(std::string_view size, std::string_view component) {
  if (!is_digit(size[0]) || !is_letter(component[0])) return false;
  if (const auto known = is_component_.find(component); known != is_component_.end()) return known->second;
  constexpr size_t most_names = 1000;  // Beyond that, the text is no rules file.
  if (is_component_.size() == most_names) return false;
  const std::string name = to_lower(component);
  return is_component_[component] =
             find_name(han_components, name) || (did_you_mean(name, open_mpi_collectives()).empty() &&
                                                 did_you_mean(name, name_list(level_names)).empty());
}

WrongCounts find_wrong_counts(std::string_view text, Format format) {
  CountJudge judge(format);
  for_each_line(text, [&](const std::vector<Word>& words) { return judge.add_line(words); });
  return judge.verdict();
}

}  // namespace colltool::rules
