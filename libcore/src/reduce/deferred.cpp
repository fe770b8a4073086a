#include "reduce/deferred.hpp"

#include <algorithm>

namespace colltool::reduce {

DeferredReducer::DeferredReducer() {
  apply = [](const colltool_reducer* base, void* to, const void* left, const void* right, size_t bytes) {
    auto& self = *static_cast<DeferredReducer*>(const_cast<colltool_reducer*>(base));
    self.steps_.push_back({self.take(left, bytes), self.take(right, bytes), bytes, to});
  };
}

void DeferredReducer::begin(size_t operand_bytes) {
  steps_.clear();
  copies_.clear();
  copies_.reserve(operand_bytes);
}

size_t DeferredReducer::take(const void* operand, size_t bytes) {
  const auto earlier =
      std::find_if(steps_.rbegin(), steps_.rend(), [&](const Step& step) { return step.to == operand; });
  if (earlier != steps_.rend()) {
    earlier->to = nullptr;
    return earlier->right;
  }
  const auto* first = static_cast<const std::byte*>(operand);
  copies_.insert(copies_.end(), first, first + bytes);
  return copies_.size() - bytes;
}

void DeferredReducer::finish(const colltool_reducer& reducer) {
  constexpr size_t most_kept_bytes = 256 << 10;
  for (const Step& step : steps_) {
    std::byte* right = &copies_[step.right];
    reducer.apply(&reducer, step.to != nullptr ? step.to : right, &copies_[step.left], right, step.bytes);
  }
  if (copies_.capacity() > most_kept_bytes) copies_ = std::vector<std::byte>();
}

}  // namespace colltool::reduce
