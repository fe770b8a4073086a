#pragma once

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <colltool/rtop/library.hpp>
#include <cstring>
#include <random>
#include <vector>

#include "rtop/batch.hpp"
#include "rtop/library/kernels.hpp"

namespace colltool::rtop::testing {

using detail::Packing;
using Values = std::vector<double>;

// All NaNs are alike, and the two zeros are not.
inline bool identical(double one, double other) {
  return std::bit_cast<uint64_t>(one) == std::bit_cast<uint64_t>(other) ||
         (std::isnan(one) && std::isnan(other));
}

template <class Body>
void on_each_instruction_set(const Body& body) {
  for (int set = 0; set <= int(reduce::best_instruction_set()); ++set) {
    instruction_set() = reduce::InstructionSet{set};
    CAPTURE(set);
    body();
  }
}

// An operator from the registry, with one reduction object.
struct Named {
  explicit Named(const char* name, const Values& values = {}, const std::vector<Index>& indexes = {}) {
    REQUIRE(RTOp_Server_construct_op(name, values.size(), values.data(), indexes.size(), indexes.data(), 0,
                                     nullptr, &op) == 0);
    REQUIRE(RTOp_reduct_obj_create(&op, &object) == 0);
  }
  Named(const Named&) = delete;
  ~Named() {
    RTOp_reduct_obj_free(&op, &object);
    RTOp_free_op(&op);
  }

  // The first value and the first index, or zeros.
  Located result() const {
    int counts[3];
    double values[1] = {};
    Index indexes[68] = {};
    REQUIRE(RTOp_get_reduct_type_num_entries(&op, &counts[0], &counts[1], &counts[2]) == 0);
    REQUIRE(RTOp_extract_reduct_obj_state(&op, object, counts[0], values, counts[1], indexes, 0, nullptr) ==
            0);
    return {values[0], indexes[0]};
  }

  RTOp_RTOp op{};
  RTOp_ReductTarget object = nullptr;
};

// Merges the messages of pretended ranks in a random tree that keeps their order, and gives all the result.
inline void allreduce(std::vector<Batch>& ranks, std::mt19937_64& random) {
  std::vector<Batch*> open;
  open.reserve(ranks.size());
  for (Batch& rank : ranks) open.push_back(&rank);
  const size_t bytes = ranks[0].message().size();
  if (bytes == 0) return;
  while (open.size() > 1) {
    const size_t left = random() % (open.size() - 1);
    const size_t kept = random() % 2;
    Batch& host = *open[left + kept];
    host.apply(&host, host.message().data(), open[left]->message().data(), open[left + 1]->message().data(),
               bytes);
    open.erase(open.begin() + left + 1 - kept);
  }
  for (Batch& rank : ranks) std::memmove(rank.message().data(), open[0]->message().data(), bytes);
}

// A copy of part of a vector, with a random stride and NaNs in the gaps.
struct Strided {
  Strided(const Values& whole, Index begin, Index end, std::mt19937_64& random) {
    const ptrdiff_t stride = std::array{1, 1, 1, -1, 2, -3}[random() % 6];
    storage.assign((end - begin) * std::abs(stride) + 1, NAN);
    view = {begin, end - begin, stride > 0 ? &storage.front() : &storage.back(), stride};
    for (Index k = 0; k < view.sub_dim; ++k) view.values[k * stride] = whole[begin + k];
  }
  Values storage;
  RTOp_MutableSubVector view;
};

// Applies an operator on one to six pretended ranks, some of them empty. `target` is null for a reduction.
inline void apply_partitioned(const RTOp_RTOp& op, void* object, const std::vector<Values>& inputs,
                              Values* target, std::mt19937_64& random) {
  const auto size = Index(target != nullptr ? target->size() : inputs[0].size());
  std::vector<Batch> ranks(1 + random() % 6);
  Index begin = 0;
  for (Batch& rank : ranks) {
    const Index end = &rank == &ranks.back() ? size
                      : random() % 4 == 0    ? begin
                                             : begin + Index(random() % (size - begin + 1));
    std::vector<Strided> parts;
    parts.reserve(inputs.size());
    std::vector<RTOp_SubVector> views;
    views.reserve(inputs.size());
    for (const Values& input : inputs)
      views.push_back(Input(parts.emplace_back(input, begin, end, random).view));
    const Strided z(target != nullptr ? *target : inputs[0], begin, end, random);
    const colltool_rtop_step step{&op, int(views.size()), views.data(), target != nullptr, &z.view, object};
    REQUIRE(rank.run({&step, 1}) == 0);
    for (Index k = 0; target != nullptr && k < z.view.sub_dim; ++k)
      (*target)[begin + k] = z.view.values[k * z.view.values_stride];
    begin = end;
  }
  allreduce(ranks, random);
  REQUIRE(ranks[random() % ranks.size()].deliver() == 0);
}

}  // namespace colltool::rtop::testing
