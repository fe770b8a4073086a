#pragma once

#include <colltool/plugin/call.h>

#include <span>
#include <vector>

namespace colltool::plan {

// A colltool_neighbors that owns its lists.
class Neighbors {
 public:
  Neighbors() = default;
  Neighbors(std::vector<int32_t> targets, std::vector<int32_t> sources)
      : targets_(std::move(targets)),
        sources_(std::move(sources)),
        view_{sizeof view_, static_cast<int32_t>(targets_.size()), static_cast<int32_t>(sources_.size()),
              targets_.data(), sources_.data()} {}
  explicit Neighbors(const colltool_neighbors& other)
      : Neighbors({other.targets, other.targets + other.target_count},
                  {other.sources, other.sources + other.source_count}) {}
  Neighbors(const Neighbors& other) : Neighbors(other.view_) {}
  Neighbors(Neighbors&&) = default;
  Neighbors& operator=(const Neighbors& other) { return *this = Neighbors(other); }
  Neighbors& operator=(Neighbors&&) = default;

  const colltool_neighbors* get() const { return &view_; }
  std::span<const int32_t> targets() const { return targets_; }
  std::span<const int32_t> sources() const { return sources_; }

 private:
  std::vector<int32_t> targets_, sources_;
  colltool_neighbors view_{sizeof view_};
};

// What the lists are sorted by.
constexpr int32_t distance_around(int32_t from, int32_t to, int32_t ranks) {
  return to - from + (to < from ? ranks : 0);
}

}  // namespace colltool::plan
