// The generators: which changes of size a job can make.
#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

#include "models.hpp"

namespace colltool::pset_models {
namespace {

constexpr double most_processes = 2147483647;
const char* const add_words[] = {"DOUBLE", "DOUBLE_REVERSE", nullptr};
// The original shrink generator spells halving with the words for doubling.
const char* const sub_words[] = {"HALF", "HALF_REVERSE", "DOUBLE", "DOUBLE_REVERSE", nullptr};
const char* const any_word[] = {"*", nullptr};

constexpr size_t record = sizeof(colltool_pset_parameter);
enum Keyword { num_min, num_max, num_delta_add, num_delta_sub, power_of_two, factor, mapping, task };
const colltool_pset_parameter keywords[] = {
    {record, "num_min", "Smallest new size", 1, 0, most_processes, 1},
    {record, "num_max", "Largest new size; -1 for no limit", -1, -1, most_processes, 1},
    {record, "num_delta_add", "Processes to add; -1 for any", -1, -1, most_processes, 1, add_words},
    {record, "num_delta_sub", "Processes to remove; -1 for any", -1, -1, most_processes, 1, sub_words},
    {record, "power_of_two", "Whether the new size must be a power of two", 0, 0, 1, 1},
    {record, "factor", "The new size over the present one; -1 for any", -1, -1, most_processes, 0},
    {record, "mapping", "No effect: the launcher places processes", 0, 0, 0, 1, any_word},
    {record, "task", "No effect: the job stays the same", 0, 0, 0, 1, any_word}};
const colltool_pset_parameter* const keyword_list[] = {
    &keywords[num_min],       &keywords[num_max],      &keywords[num_delta_add],
    &keywords[num_delta_sub], &keywords[power_of_two], &keywords[factor],
    &keywords[mapping],       &keywords[task],         nullptr};

class Generator {
 public:
  explicit Generator(const colltool_pset_query& query)
      : values_(query.values),
        now_(query.ranks),
        lowest_(values_[num_min].number),
        highest_(values_[num_max].number < 0 ? query.max_ranks : values_[num_max].number),
        reachable_(std::min<double>(highest_, query.max_ranks)) {}

  void run(bool may_add, bool may_remove, colltool_pset_offer offer, void* sink) const {
    const double add = may_add ? count_to_add() : 0;
    const double remove = may_remove ? count_to_remove() : 0;
    const auto consider = [&](double added, double removed) {
      if (allows(added, removed)) offer(sink, static_cast<int32_t>(added), static_cast<int32_t>(removed));
    };
    if (add > 0 || remove > 0) return consider(std::max(add, 0.0), std::max(remove, 0.0));
    for (int count = 1; add == -1 && now_ + count <= reachable_; ++count) consider(count, 0);
    for (int count = 1; remove == -1 && count < now_; ++count) consider(0, count);
  }

 private:
  // A word whose count is not positive matches nothing, as a fraction does.
  static double or_impossible(double count) { return count > 0 ? count : 0.5; }

  double count_to_add() const {
    const colltool_pset_value& value = values_[num_delta_add];
    if (value.word == nullptr) return value.number;
    if (!std::string_view(value.word).ends_with("REVERSE")) return now_;
    return or_impossible(std::min(highest_, highest_ - now_ + lowest_) / 2);
  }

  double count_to_remove() const {
    const colltool_pset_value& value = values_[num_delta_sub];
    if (value.word == nullptr) return value.number;
    if (!std::string_view(value.word).ends_with("REVERSE")) return now_ / 2;
    return or_impossible(highest_ - (now_ - lowest_));
  }

  bool allows(double add, double remove) const {
    const double next = now_ + add - remove;
    if (add != std::floor(add) || remove != std::floor(remove)) return false;
    if (remove >= now_ || next < lowest_ || next > highest_) return false;
    if (values_[factor].number >= 0 && std::abs(next - now_ * values_[factor].number) > 1e-6) return false;
    return values_[power_of_two].number == 0 || std::has_single_bit(static_cast<uint64_t>(next));
  }

  const colltool_pset_value* values_;
  double now_, lowest_, highest_, reachable_;
};

template <bool may_add, bool may_remove>
constexpr colltool_pset_model generator(const char* name, const char* summary) {
  return {.size = sizeof(colltool_pset_model),
          .name = name,
          .summary = summary,
          .parameters = keyword_list,
          .generate = [](const colltool_pset_query* query, colltool_pset_offer offer, void* sink) {
            Generator(*query).run(may_add, may_remove, offer, sink);
          }};
}

}  // namespace

const colltool_pset_model replace_generator =
    generator<true, true>("output_space_generator_replace", "Generator: add processes, remove them, or both");
const colltool_pset_model grow_generator =
    generator<true, false>("output_space_generator_grow", "Generator: add processes");
const colltool_pset_model shrink_generator =
    generator<false, true>("output_space_generator_shrink", "Generator: remove processes");

}  // namespace colltool::pset_models
