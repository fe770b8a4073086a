#pragma once

#include <memory>
#include <vector>

#include "engine/binding.hpp"
#include "selection/selection.hpp"

namespace colltool::team {

using SharedBinding = std::shared_ptr<const engine::Binding>;

// What a binding may depend on besides the call's description. It is equal on all ranks.
struct Circumstances {
  bool may_wait = true;  // for peers, in order to set something up
  bool is_blocking = true;
  bool allows_messages = true;
  bool has_no_part = false;  // the call is empty, or this rank's is invalid
  bool defers_reduction = false;
  bool is_exact = false;                        // the reduction never rounds
  const selection::Candidate* first = nullptr;  // learning's pick

  bool operator==(const Circumstances&) const = default;
};

// A team's most recently used bindings among those that suit only one exact call, as plans do.
class BindingCache {
 public:
  static constexpr size_t capacity = 32;

  // Null if there is none. Both results last until the next change.
  const SharedBinding* find(const colltool_call& call, Circumstances circumstances, int ranks);
  const SharedBinding& add(const colltool_call& call, Circumstances circumstances, int ranks,
                           SharedBinding binding);
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    colltool_call call;
    Circumstances circumstances;
    uint64_t last_use;
    std::vector<colltool_block> send_blocks, recv_blocks;
    plan::Neighbors neighbors;
    SharedBinding binding;
  };

  std::vector<Entry> entries_;
  size_t latest_ = 0;
  uint64_t uses_ = 0;
};

}  // namespace colltool::team
