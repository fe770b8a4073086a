// Every format is read into one model: a list of rules, of which the first that matches a call decides.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string_view>

#include "base/collective.hpp"
#include "rules/choice.hpp"

namespace colltool::rules {

inline constexpr uint64_t file_bytes_limit = 64 << 20;
inline constexpr uint64_t rule_limit = 2'000'000;
inline constexpr uint64_t unbounded = std::numeric_limits<uint64_t>::max();

// MPICH's trees are only recognised here. They do not fit the model, and the tools read them.
enum class Format { han, tuned, tuned_json, yaml, mpich_json };
inline constexpr std::array<std::string_view, 5> format_names = {"han", "tuned", "tuned-json", "yaml",
                                                                 "mpich-json"};
constexpr bool is_tuned(Format format) { return format == Format::tuned || format == Format::tuned_json; }

// The program whose reading of a file is wanted.
enum class Target { colltool, ompi_4_1, ompi_5_0, ompi_6, mpich_4_0, mpich_5_0 };
inline constexpr std::array<std::string_view, 6> target_names = {"colltool", "ompi-4.1",  "ompi-5.0",
                                                                 "ompi-6",   "mpich-4.0", "mpich-5.0"};
constexpr bool is_mpich(Target target) { return target == Target::mpich_4_0 || target == Target::mpich_5_0; }

inline constexpr std::array<std::string_view, 3> level_names = {"intra_node", "inter_node",
                                                                "global_communicator"};
inline constexpr std::array<Level, 3> all_levels = {Level::intra_node, Level::inter_node,
                                                    Level::global_communicator};

constexpr std::string_view name_of(Format format) { return format_names[static_cast<size_t>(format)]; }
constexpr std::string_view name_of(Target target) { return target_names[static_cast<size_t>(target)]; }
constexpr std::string_view name_of(Level level) { return level_names[static_cast<size_t>(level)]; }
using colltool::name_of;

// The position of `name` among `names`, as a number or an enumerator.
template <typename Id = int, typename Names>
std::optional<Id> find_name(const Names& names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Id>(found - names.begin());
}

template <typename Names>
std::vector<std::string> name_list(const Names& names) {
  return {names.begin(), names.end()};
}

// Both count from 1; line 0 stands for the whole file. Columns count bytes.
struct Place {
  uint32_t line = 0;
  uint32_t column = 0;

  auto operator<=>(const Place&) const = default;
};

// Both ends belong to it.
struct Range {
  uint64_t min = 0;
  uint64_t max = unbounded;

  bool empty() const { return min > max; }
  bool contains(uint64_t value) const { return min <= value && value <= max; }
  bool covers(const Range& other) const { return min <= other.min && other.max <= max; }
  Range operator&(const Range& other) const { return {std::max(min, other.min), std::min(max, other.max)}; }
  auto operator<=>(const Range&) const = default;
};

// "16", "2..16", "..8K", "4K..<64K" or "any"; sizes take units.
std::optional<Range> parse_range(std::string_view text, bool is_size);
std::string format_range(const Range& range, bool is_size);

// What a rule asks of the communicator.
struct Condition {
  Collective collective = COLLTOOL_ALLGATHER;
  Level level = Level::global_communicator;
  Range ranks;
  Range nodes;
  Range ranks_per_node;  // on the fullest node
  std::optional<bool> oversubscribed;
  std::optional<bool> equal_nodes;  // all have as many ranks

  bool covers(const Condition& other) const;
  auto operator<=>(const Condition&) const = default;
};

struct Rule {
  Condition when;
  Range bytes;
  Range total_bytes;  // bytes times ranks
  // As written: Open MPI's names are translated on selection. No component passes the decision on.
  Choice choice;
  Place place;
  Place choice_place;
  bool dead = false;     // It can never decide; the lower ends of its ranges are still as written.
  bool for_all = false;  // It names all collectives, or all but those among neighbors.

  // The message sizes that it matches on a communicator of that size.
  Range bytes_for(uint64_t ranks) const;
};

// Where the rules come from. All fields are optional.
struct Origin {
  std::string tool;
  std::string date;
  std::string processor;  // as processor_model() gives it
  std::string mpi;
  std::string note;

  bool operator==(const Origin&) const = default;
};

struct RuleFile {
  std::string path;
  Format format = Format::yaml;  // In the tuned formats, `bytes` is the message size as tuned counts it.
  Origin origin;
  std::vector<Rule> rules;
};

// Such as "AMD EPYC 7763 64-Core Processor".
std::string processor_model();

// The rule that decides for a stretch of message sizes.
struct Stretch {
  Range bytes;
  const Rule* rule;
};

// For rules that all match a communicator of that size: the deciding ones, by ascending message size.
std::vector<Stretch> deciding_rules(const std::vector<const Rule*>& rules, uint64_t ranks);

}  // namespace colltool::rules
