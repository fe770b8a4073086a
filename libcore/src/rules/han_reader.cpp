// The format of Open MPI's HAN, as each release reads it, and as colltool does: all of those and the
// numeric ids of HAN's specification.
#include <fmt/format.h>

#include <climits>

#include "base/text.hpp"
#include "rules/counted.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::rules {
namespace {

std::optional<int64_t> decimal_id(std::string_view word, size_t id_count) {
  if (word.starts_with('+') && word.size() > 1 && is_digit(word[1])) word.remove_prefix(1);
  const std::optional<int64_t> id = parse_integer(word);
  return id && static_cast<uint64_t>(*id) < id_count ? id : std::nullopt;
}

class HanReader : public CountedReader {
 public:
  HanReader(std::string_view text, Target target, Findings& findings)
      : CountedReader(text, target, findings) {}

  std::vector<Rule> read() {
    std::vector<Entry> blocks;
    const Number count = read_set("collectives", [&](int64_t) { blocks.push_back(read_collective()); });
    if (count.value == 0 && !for_colltool()) {
      reject(count.place, "bad-count", "the number of collectives must be 1 or more", "give how many follow");
    }
    warn_if_empty(count, "collectives");
    keep_last_of_each(blocks, "collective");
    check_trailing_data();
    return std::move(rules_);
  }

 private:
  // HAN takes the last entry whose size is not above the call's.
  void settle(const std::vector<Entry>& entries, Field field) {
    std::vector<Range> ranges(entries.size());
    std::optional<uint64_t> lowest_later;
    for (size_t i = entries.size(); i-- > 0;) {
      const uint64_t key = entries[i].key;
      const bool hidden = lowest_later && *lowest_later <= key;
      ranges[i] = hidden ? Range{1, 0} : Range{key, lowest_later ? *lowest_later - 1 : unbounded};
      if (!hidden) lowest_later = key;
    }
    apply_ranges(entries, ranges, field);
  }

  void warn_if_empty(const Number& count, std::string_view things, Severity severity = Severity::warning) {
    if (count.value > 0) return;
    findings_.add({severity, count.place, "empty-set",
                   fmt::format("there are no {} here, so parameters and defaults decide", things),
                   "add some, unless that is meant"});
  }

  std::string spelled(const Word& word) const {
    return for_colltool() ? to_lower(word.text) : std::string(word.text);
  }

  Entry read_collective() {
    const Word word = expect(scanner_.word(for_colltool()), "a collective");
    const std::string name = spelled(word);
    std::optional<int64_t> id = find_open_mpi_collective(name);
    if (!id) id = decimal_id(name, collective_count);
    if (!id) {
      reject(word.place, "unknown-collective", "unknown collective " + quote(word.text),
             is_digit(name[0]) ? "give a name, or a decimal id from 0 to 21"
                               : suggest(name, collective_names()));
    }
    collective_ = static_cast<int>(*id);
    if (!han_serves(target_, static_cast<Collective>(collective_))) {
      findings_.warning(
          word.place, "never-consulted",
          fmt::format("{} consults no HAN rules for {}", title_of(target_), open_mpi_collectives()[*id]),
          "remove this block");
    }
    const Entry entry{static_cast<uint64_t>(*id), word.place, rules_.size()};
    std::vector<Entry> levels;
    warn_if_empty(read_set("levels", [&](int64_t) { levels.push_back(read_level()); }), "levels");
    keep_last_of_each(levels, "level");
    return entry;
  }

  Number read_level_id() {
    std::optional<int64_t> id;
    Place place;
    std::string name;
    // 4.1 reads a number, of which colltool takes over the hexadecimal form.
    if (target_ == Target::ompi_4_1 || (for_colltool() && scanner_.rest().starts_with("0x"))) {
      const Number number = expect(scanner_.number(), "a level");
      place = number.place;
      name = std::to_string(number.value);
    } else {
      const Word word = expect(scanner_.word(for_colltool()), "a level");
      place = word.place;
      name = spelled(word);
      id = find_name(level_names, name);
    }
    if (!id) id = decimal_id(name, level_names.size());
    if (!id) {
      reject(place, "unknown-level", "unknown level " + quote(name),
             is_letter(name[0]) ? suggest(name, name_list(level_names))
                                : "give 0 (intra_node), 1 (inter_node) or 2 (global_communicator)");
    }
    return {*id, place};
  }

  Entry read_level() {
    const Number id = read_level_id();
    level_ = static_cast<Level>(id.value);
    const Entry entry{static_cast<uint64_t>(id.value), id.place, rules_.size()};
    std::vector<Entry> sizes;
    const auto read_one = [&](int64_t index) { sizes.push_back(read_configuration(index == 0)); };
    warn_if_empty(read_set("configurations", read_one), "configurations");
    settle(sizes, Field::ranks);
    return entry;
  }

  // Open MPI insists that sizes start at the bottom; the specification does not.
  void check_first(const Number& size, std::string_view what, int bottom) {
    if (static_cast<uint64_t>(size.value) <= 1) return;
    const std::string message =
        fmt::format("the first {} is {}, not {}", what, static_cast<uint64_t>(size.value), bottom);
    const std::string remedy = fmt::format("start with an entry for {}", bottom);
    if (!for_colltool()) reject(size.place, "first-size", message, remedy);
    findings_.warning(size.place, "first-size", message + ", so parameters and defaults decide below it",
                      remedy);
  }

  Entry read_configuration(bool is_first) {
    const Number size = expect(scanner_.number(), "a configuration size");
    if (size.value < 1 || (size.value > INT_MAX && for_colltool())) {
      reject(size.place, "bad-value", fmt::format("a configuration size cannot be {}", size.value),
             fmt::format("give a size from 1 to {}", INT_MAX));
    }
    if (is_first) check_first(size, "configuration size", 1);
    const auto stored = static_cast<int32_t>(size.value);
    if (stored != size.value) {
      findings_.warning(size.place, "overflow", fmt::format("this size is stored in 32 bits, as {}", stored),
                        fmt::format("give a size from 1 to {}", INT_MAX));
    }
    const Entry entry{static_cast<uint64_t>(std::max(stored, 0)), size.place, rules_.size()};
    std::vector<Entry> sizes;
    const Number count =
        read_set("message rules", [&](int64_t index) { sizes.push_back(read_rule(index == 0)); });
    warn_if_empty(count, "message rules", for_colltool() ? Severity::note : Severity::warning);
    settle(sizes, Field::bytes);
    return entry;
  }

  Entry read_rule(bool is_first) {
    const Number size = expect(scanner_.size(), "a message size");
    if (size.value < 0) {
      const char* remedy = "give a size from 0 to 2^63 - 1";
      if (for_colltool())
        reject(size.place, "bad-value", "this message size is negative or too large", remedy);
      findings_.warning(size.place, "overflow",
                        fmt::format("this size is read as {}", static_cast<uint64_t>(size.value)), remedy);
    }
    if (is_first) check_first(size, "message size", 0);
    const Word word = expect(scanner_.word(for_colltool()), "a component");
    Rule rule{.place = size.place, .choice_place = word.place};
    rule.choice.component = component_of(word, size);
    const bool takes_algorithm =
        for_colltool() || (target_ != Target::ompi_4_1 && rule.choice.component == "han");
    if (takes_algorithm && scanner_.take('@')) rule.choice.algorithm = read_algorithm(rule.choice.component);
    skip_segment_lengths();
    const Entry entry{static_cast<uint64_t>(size.value), size.place, rules_.size()};
    rule.when.collective = static_cast<Collective>(collective_);
    rule.when.level = level_;
    add_rule(std::move(rule));
    return entry;
  }

  std::string component_of(const Word& word, const Number& size) {
    std::string name = spelled(word);
    const std::optional<int> known = find_name(han_components, name);
    if (known && (name != "xhc" || target_ == Target::ompi_6 || for_colltool())) return name;
    if (const auto id = decimal_id(name, han_components.size())) {
      if (for_colltool()) return std::string(han_components[*id]);
      reject(word.place, "numeric-component", "a component must be a name, not the number " + name,
             fmt::format("write '{}'", han_components[*id]));
    }
    if (const auto meant = parse_size(std::to_string(size.value) + name); meant && is_letter(name[0])) {
      reject(size.place, "unit-suffix",
             fmt::format("this format has no units, so {} is taken for the component", quote(word.text)),
             fmt::format("write {}", *meant));
    }
    if (name == "default" && for_colltool()) return "";
    if (for_colltool() && is_letter(name[0])) return name;  // It may be a plugin's.
    std::vector<std::string> names = name_list(han_components);
    if (target_ == Target::ompi_4_1 || target_ == Target::ompi_5_0) names.pop_back();
    const bool is_glued = name.find_first_of("#@[") != std::string::npos && is_letter(name[0]);
    reject(word.place, "unknown-component", "unknown component " + quote(word.text),
           is_glued ? "put a space after the component's name" : suggest(name, names));
  }

  std::string read_algorithm(const std::string& component) {
    const Word word = expect(scanner_.word(for_colltool()), "an algorithm");
    std::string name = spelled(word);
    if (name == "default") return "";
    const std::vector<std::string> names = open_mpi_algorithms(target_, component, collective_);
    if (!for_colltool() && names.size() == 1) {
      reject(word.place, "crash",
             fmt::format("{} crashes in MPI_Init, since HAN has no {} algorithms", title_of(target_),
                         open_mpi_collectives()[collective_]),
             "remove the '@' and the name after it");
    }
    if (const auto id = decimal_id(name, names.size())) return *id == 0 ? "" : names[*id];
    if (for_colltool() || find_name(names, name)) return name;
    reject(word.place, "unknown-algorithm",
           fmt::format("han has no {} algorithm {}", open_mpi_collectives()[collective_], quote(word.text)),
           suggest(name, names));
  }

  void skip_segment_lengths() {
    if (!scanner_.take('[')) return;
    findings_.warning(scanner_.after_last_token(), "ignored", "segment lengths in a HAN file have no effect",
                      "remove the list; YAML rules can set the parameter 'segment'");
    while (!scanner_.take(']') && !scanner_.at_end()) {
      scanner_.take(',');
      expect(scanner_.number(), "a segment length");
    }
  }

  int collective_ = 0;
  Level level_ = Level::intra_node;
};

}  // namespace

std::vector<Rule> read_han(std::string_view text, Target target, Findings& findings, bool& tidy) {
  HanReader reader(text, target, findings);
  std::vector<Rule> rules = reader.read();
  tidy = !reader.has_trailing_data();
  return rules;
}

}  // namespace colltool::rules
