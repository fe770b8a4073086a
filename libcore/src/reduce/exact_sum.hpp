// A floating-point sum over ranks, as collectives whose results depend on no order. These carriers either
// bring the ranks' terms together or add accumulators, whichever moves fewer bytes.
#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "base/collective.hpp"
#include "reduce/exact_kernels.hpp"

namespace colltool::reduce {

// It can be reused, and keeps its memory.
class ExactSum {
 public:
  // For the sums that follow. They are reductions of any kind, in packed bytes.
  void set_up(const ExactKernels& kernels, int rank, int ranks);

  // A sum by one carrier. `describe` gives that and touches no data, `load` comes before it runs, and
  // `finish` after.
  const colltool_operands& describe(const colltool_operands& sum);
  void load();
  void finish();

  // The same by as many carriers as keep the memory small and the work shared. `carry` runs one to its end;
  // the first result other than 0 ends the sum, and is returned.
  template <typename Carry>
  int run(const colltool_operands& sum, Carry carry) {
    for (uint64_t done = 0; done == 0 || done < sum.call.bytes;) {
      const bool is_sliced = slice_bytes(sum.call, done) != 0;
      if (const int code = carry(is_sliced ? deal_slices(sum, done) : load_piece(sum, done))) return code;
      if (const int code = is_sliced ? carry(collect_slices()) : (finish(), 0)) return code;
      done += std::max<uint64_t>(sum_.call.bytes, 1);
    }
    if (room_bytes_ > 2 * piece_bytes) room_ = {};
    return 0;
  }

 private:
  static constexpr uint64_t piece_bytes = 2 << 20;  // of what a carrier brings

  std::byte* make_room(uint64_t bytes);
  const std::byte* input() const {
    return static_cast<const std::byte*>(sum_.call.in_place != 0 ? sum_.recv : sum_.send);
  }
  uint64_t input_bytes() const;
  uint64_t widened(uint64_t bytes) const {
    return bytes / kernels_->real_bytes * kernels_->accumulator_bytes;
  }
  void describe_terms();
  void describe_accumulators();

  void take_part(const colltool_operands& sum, uint64_t offset, uint64_t bytes);
  const colltool_operands& load_piece(const colltool_operands& sum, uint64_t offset);
  uint64_t slice_bytes(const colltool_call& call, uint64_t offset) const;
  const colltool_operands& deal_slices(const colltool_operands& sum, uint64_t offset);
  const colltool_operands& collect_slices();

  const ExactKernels* kernels_ = nullptr;
  int rank_ = 0, ranks_ = 1;
  colltool_operands sum_{}, carrier_{};
  std::vector<colltool_block> blocks_;
  Buffer room_;
  uint64_t room_bytes_ = 0;
};

}  // namespace colltool::reduce
