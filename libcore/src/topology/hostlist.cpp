#include "topology/hostlist.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::topology {
namespace {

constexpr size_t max_node_name_bytes = 255;
constexpr std::string_view hostlist_separators = ", \t\r\n";

class HostlistReader {
 public:
  explicit HostlistReader(std::string_view list) : list_(list) {}

  std::vector<std::string> read() {
    while ((at_ = list_.find_first_not_of(hostlist_separators, at_)) != std::string_view::npos) read_item();
    return std::move(names_);
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    const std::string shown = printable(list_.substr(0, 60)) + (list_.size() > 60 ? "..." : "");
    throw Error(fmt::format("hostlist '{}', character {}: {}", shown, at_ + 1, problem));
  }

  void check_room(uint64_t count) const {
    if (count > max_hostlist_names - names_.size())
      fail(fmt::format("it has more than the limit of {} names", max_hostlist_names));
  }

  // Each part is a list of alternatives, and the item is their product.
  void read_item() {
    std::vector<std::vector<std::string>> parts;
    uint64_t count = 1;
    size_t longest = 0;
    while (at_ < list_.size() && hostlist_separators.find(list_[at_]) == std::string_view::npos) {
      if (list_[at_] == ']') fail("this ']' has no '['");
      const auto& part = parts.emplace_back(list_[at_] == '[' ? read_brackets() : read_plain());
      check_room(count *= part.size());
      longest += std::max_element(part.begin(), part.end(), [](const auto& a, const auto& b) {
                   return a.size() < b.size();
                 })->size();
      if (longest > max_node_name_bytes)
        fail(fmt::format("a name is longer than {} bytes", max_node_name_bytes));
    }
    for (uint64_t index = 0; index < count; ++index) {
      std::string& name = names_.emplace_back();
      uint64_t stride = count;
      for (const auto& part : parts) name += part[index / (stride /= part.size()) % part.size()];
    }
  }

  std::vector<std::string> read_plain() {
    const size_t start = at_;
    at_ = std::min(list_.find_first_of("[], \t\r\n", at_), list_.size());
    return {std::string(list_.substr(start, at_ - start))};
  }

  std::vector<std::string> read_brackets() {
    const size_t close = list_.find_first_of("[]", at_ + 1);
    if (close == std::string_view::npos || list_[close] != ']') fail("this '[' has no ']'");
    std::vector<std::string> numbers;
    for (const std::string& range : split(list_.substr(at_ + 1, close - at_ - 1), ','))
      add_range(range, numbers);
    if (numbers.empty()) fail("the brackets are empty; write numbers as in n[1-3,7]");
    at_ = close + 1;
    return numbers;
  }

  // As in Slurm, the lower bound gives the width, and "1-" means "1".
  void add_range(const std::string& range, std::vector<std::string>& numbers) const {
    const size_t width = std::min(range.find('-'), range.size());
    const auto first = parse_integer(range.substr(0, width));
    const auto last = width + 1 >= range.size() ? first : parse_integer(range.substr(width + 1));
    if (!first || !last || width > 18 || range.find_first_not_of("0123456789-") != std::string::npos)
      fail(fmt::format("'{}' is no number or range; write them as in n[1-3,7]", printable(range)));
    if (*last < *first) fail(fmt::format("the range '{}' runs backwards", range));
    const uint64_t count = static_cast<uint64_t>(*last - *first) + 1;
    check_room(numbers.size() + count);
    for (uint64_t step = 0; step < count; ++step)
      numbers.push_back(fmt::format("{:0{}}", *first + step, width));
  }

  std::string_view list_;
  size_t at_ = 0;
  std::vector<std::string> names_;
};

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list) { return HostlistReader(list).read(); }

}  // namespace colltool::topology
