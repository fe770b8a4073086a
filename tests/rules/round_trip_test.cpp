// Writing and then reading keeps every look-up, for random rules that overlap and leave gaps.
#include <random>

#include "convert/writers.hpp"
#include "edit/yaml_writer.hpp"
#include "reading.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::rules::testing {
namespace {

constexpr std::array trip_collectives = {COLLTOOL_ALLGATHER, COLLTOOL_BCAST, COLLTOOL_BARRIER};

class RuleMaker {
 public:
  RuleMaker(Format format, Target target, unsigned seed) : format_(format), target_(target), random_(seed) {}

  RuleFile make() {
    RuleFile file;
    for (uint64_t count = 1 + below(8); count > 0; --count) file.rules.push_back(rule());
    return file;
  }

 private:
  uint64_t below(uint64_t bound) { return random_() % bound; }

  Range range(uint64_t lowest, uint64_t unit) {
    const uint64_t min = lowest + below(4) * unit;
    return {min, below(3) == 0 ? unbounded : min + below(3) * unit + below(2) * (unit - 1)};
  }

  Rule rule() {
    Rule made{{trip_collectives[below(trip_collectives.size())]}};
    made.when.ranks = range(1, 2);
    made.bytes = range(0, 512);
    if (!is_tuned(format_)) made.when.level = all_levels[below(3)];
    if (format_ == Format::yaml && below(3) == 0) made.total_bytes = range(0, 1024);
    if (format_ == Format::yaml || format_ == Format::tuned_json) {
      const uint64_t layout = below(4);
      if (layout == 0) made.when.nodes = {1, 1};
      if (layout == 1) made.when.ranks_per_node = {1, 1};
    }
    if (is_tuned(format_)) {
      const auto column = [&] { return static_cast<int64_t>(below(3)); };
      made.choice = tuned_choice(made.when.collective, static_cast<int64_t>(below(6)),
                                 {column(), column(), target_ == Target::ompi_4_1 ? 0 : column()});
    } else if (below(6) > 0) {
      made.choice.component = han_components[below(7)];
      if (made.choice.component == "han" && target_ != Target::ompi_4_1) made.choice.algorithm = "simple";
    }
    return made;
  }

  Format format_;
  Target target_;
  std::mt19937 random_;
};

std::string written(const RuleFile& file, Format format, Target target) {
  switch (format) {
    case Format::han: return convert::write_han(file.rules, target, "title");
    case Format::tuned: return convert::write_tuned(file.rules, target, "title");
    case Format::tuned_json: return convert::write_tuned_json(file.rules);
    default: return edit::write_yaml(file);
  }
}

bool same_look_ups(const RuleFile& original, const RuleFile& copy, bool fills_gaps) {
  for (const Rule& probe : original.rules) {
    const auto [collective, level] = std::pair(probe.when.collective, probe.when.level);
    for (uint64_t ranks = 2; ranks <= 13; ++ranks) {
      for (uint64_t step = 0; step < (has_message_size(collective) ? 16U : 1U); ++step) {
        const uint64_t bytes = step / 2 * 512 + step % 2 * (ranks % 2 == 0 ? 511 : 1);
        for (uint64_t nodes : {uint64_t{1}, ranks / 2, ranks}) {
          const Choice before = look_up(original, collective, ranks, bytes, level, nodes);
          const Choice after = look_up(copy, collective, ranks, bytes, level, nodes);
          const Choice filler{level == Level::global_communicator ? "han" : "tuned"};
          if (before != after && !(fills_gaps && before == Choice{} && after == filler)) return false;
        }
      }
    }
  }
  return true;
}

TEST_CASE("writing and then reading keeps every look-up") {
  for (Format format : {Format::han, Format::tuned, Format::tuned_json, Format::yaml}) {
    for (Target target : {Target::colltool, Target::ompi_4_1, Target::ompi_5_0, Target::ompi_6}) {
      for (unsigned seed = 0; seed < 80 && reads_format(target, format); ++seed) {
        const RuleFile original = RuleMaker(format, target, seed).make();
        const std::string text = written(original, format, target);
        const Reading copy = read(text, target);
        INFO(std::string(name_of(target)), " seed ", seed, "\n", text, summary(copy.findings));
        REQUIRE(copy.findings.valid());
        REQUIRE(copy.file.format == format);
        REQUIRE(same_look_ups(original, copy.file, format == Format::han && target != Target::colltool));
      }
    }
  }
}

}  // namespace
}  // namespace colltool::rules::testing
