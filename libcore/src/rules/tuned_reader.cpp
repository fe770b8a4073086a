// The classic format of Open MPI's tuned, with or without its version header.
#include <fmt/format.h>

#include <climits>

#include "base/text.hpp"
#include "rules/counted.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::rules {
namespace {

class TunedReader : public CountedReader {
 public:
  TunedReader(std::string_view text, Target target, Findings& findings, bool five_columns = false)
      : CountedReader(text, target, findings), five_columns_(five_columns) {}

  std::vector<Rule> read() {
    read_header();
    std::vector<Entry> blocks;
    const Number count = read_set("collectives", [&](int64_t) { blocks.push_back(read_collective()); });
    if (count.value > collective_count) {
      reject(count.place, "bad-count", "there are only 22 collectives",
             "merge the blocks of each collective");
    }
    warn_if_empty(count, "collectives");
    keep_last_of_each(blocks, "collective");
    check_trailing_data();
    return std::move(rules_);
  }

 private:
  void read_header() {
    const std::string start(scanner_.rest().substr(0, tuned_header.size() + 3));
    const size_t at = (for_colltool() ? to_lower(start) : start).find(tuned_header);
    if (at == std::string::npos) return;
    const Place place = scanner_.here();
    if (target_ == Target::ompi_4_1) {
      reject(place, "version", "releases before 4.1.8 take this header for a negative count",
             "remove the header and the fifth column, as 'rules-dump --to tuned --target ompi-4.1' does");
    }
    if (!for_colltool() && (place != Place{1, 1} || at != 0)) {
      reject(place, "version",
             "the header counts only at the file's first byte, and here is a negative count",
             "move it to the top, above any comment, and save without a byte-order mark");
    }
    if (target_ == Target::ompi_5_0) {
      findings_.note(place, "portability", "releases before 5.0.7 reject a file with this header",
                     "remove the header and the fifth column if you use those");
    }
    scanner_.skip(at + tuned_header.size());
    const Number version = expect(scanner_.size(), "the version");
    five_columns_ = version.value > 1;
    if (version.value <= 2) return;
    findings_.warning(version.place, "version",
                      fmt::format("version {} is unknown, so the file is read as version 2", version.value),
                      "write 2, unless the file is for a later Open MPI");
  }

  void warn_if_empty(const Number& count, std::string_view things) {
    if (count.value > 0) return;
    findings_.warning(count.place, "empty-set", fmt::format("there are no {} here", things),
                      "add some, or remove the block");
  }

  // tuned stops at the first entry whose size is above the call's, and takes the one before it.
  static std::vector<Range> forward_ranges(const std::vector<Entry>& entries) {
    std::vector<Range> ranges;
    uint64_t start = 0;
    for (size_t i = 1; i < entries.size(); ++i) {
      const uint64_t end = std::max({start, entries[0].key, entries[i].key});
      ranges.push_back(end > start ? Range{start, end - 1} : Range{1, 0});
      start = end;
    }
    ranges.push_back({start, unbounded});
    return ranges;
  }

  // Open MPI 6 takes a block's size for the end of its range, not the start.
  std::vector<Range> communicator_ranges(std::vector<Entry> entries) {
    if (target_ == Target::ompi_6 && entries.size() > 1) {
      findings_.warning(entries[1].place, "shifted-blocks",
                        "Open MPI 6 applies each block to the communicators below its size, not from it on",
                        "convert the file with 'rules-dump --to tuned-json'");
      entries.insert(entries.begin(), Entry{0});
      entries.pop_back();
    } else if (!entries.empty() && entries[0].key > 2) {
      findings_.warning(
          entries[0].place, "first-size",
          fmt::format("the first block also governs all communicators below {} ranks", entries[0].key),
          "if that is not meant, start with a block for size 1 and the rule '0 0 0 0'");
    }
    std::vector<Range> ranges = forward_ranges(entries);
    for (Range& range : ranges) range = range & Range{1, unbounded};
    return ranges;
  }

  Entry read_collective() {
    const Number id = read_natural("a collective's id");
    if (id.value >= collective_count) {
      reject(id.place, "unknown-collective", fmt::format("no collective has the id {}", id.value),
             "give an id from 0 to 21; colltool-rules(5) lists them");
    }
    collective_ = static_cast<int>(id.value);
    algorithm_count_ = tuned_algorithms(target_, collective_).size();
    const std::string& name = open_mpi_collectives()[collective_];
    if (algorithm_count_ == 0) {
      findings_.warning(id.place, "never-consulted", "tuned has no " + name, "remove this block");
    }
    const Entry entry{static_cast<uint64_t>(id.value), id.place, rules_.size()};
    std::vector<Entry> sizes;
    warn_if_empty(read_set("communicator sizes", [&](int64_t) { sizes.push_back(read_communicator()); }),
                  "communicator sizes for " + name);
    apply_ranges(sizes, communicator_ranges(sizes), Field::ranks);
    return entry;
  }

  Entry read_communicator() {
    const Number size = read_natural("a communicator size");
    if (size.value > INT_MAX) {
      findings_.warning(size.place, "overflow", "this size does not fit in 32 bits",
                        fmt::format("give a size from 1 to {}", INT_MAX));
    }
    const Entry entry{static_cast<uint64_t>(std::max(static_cast<int32_t>(size.value), 0)), size.place,
                      rules_.size()};
    std::vector<Entry> sizes;
    warn_if_empty(read_set("message rules", [&](int64_t index) { sizes.push_back(read_rule(index == 0)); }),
                  "message rules");
    apply_ranges(sizes, forward_ranges(sizes), Field::bytes);
    return entry;
  }

  Entry read_rule(bool is_first) {
    const Number size = read_natural("a message size");
    const Number algorithm = read_natural("an algorithm");
    std::array<int64_t, 3> columns = {read_natural("a fan-out").value, read_natural("a segment size").value,
                                      0};
    if (five_columns_ && scanner_.digit_follows_on_line()) columns[2] = read_natural("a request limit").value;
    if (is_first && size.value != 0) {
      reject(size.place, "first-size", fmt::format("the first message size is {}, not 0", size.value),
             "start the block with a rule for size 0; '0 0 0 0' leaves the choice open");
    }
    const Entry entry{static_cast<uint64_t>(size.value), size.place, rules_.size()};
    if (algorithm_count_ == 0) return entry;
    const auto collective = static_cast<Collective>(collective_);
    if (static_cast<uint64_t>(algorithm.value) >= algorithm_count_) {
      findings_.warning(algorithm.place, "unknown-algorithm",
                        fmt::format("{} has no tuned {} algorithm {}, so calls that reach this rule {}",
                                    title_of(target_), name_of(collective), algorithm.value,
                                    for_colltool() ? "fall back" : "fail with MPI_ERR_ARG"),
                        fmt::format("give an id from 0 to {}", algorithm_count_ - 1));
    }
    add_rule({.when = {collective},
              .choice = tuned_choice(collective, algorithm.value, columns),
              .place = size.place,
              .choice_place = algorithm.place});
    return entry;
  }

  bool five_columns_;
  int collective_ = 0;
  size_t algorithm_count_ = 0;
};

}  // namespace

std::vector<Rule> read_tuned(std::string_view text, Target target, Findings& findings, bool& tidy) {
  TunedReader reader(text, target, findings);
  std::vector<Rule> rules = reader.read();
  tidy = !reader.has_trailing_data();
  return rules;
}

bool needs_version_header(std::string_view text) {
  if (text.find(tuned_header) != std::string_view::npos) return false;
  Findings ignored;
  TunedReader reader(text, Target::colltool, ignored, true);
  try {
    reader.read();
  } catch (const Unreadable&) {
    return false;
  }
  return !reader.has_trailing_data();
}

}  // namespace colltool::rules
