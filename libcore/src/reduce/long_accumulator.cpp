#include "reduce/long_accumulator.hpp"

namespace colltool::reduce {

void add_limbs(std::span<const int64_t> in, Limbs inout) {
  const int count = static_cast<int>(in.size());
  uint64_t carry = 0;
  for (int i = skip_equal<1>(in.data(), 0, count, 0); i < count; ++i) {
    const uint64_t partial = static_cast<uint64_t>(in[i]) + static_cast<uint64_t>(inout[i]);
    const uint64_t total = partial + carry;
    carry = (partial < static_cast<uint64_t>(in[i])) + (total < partial);
    inout[i] = static_cast<int64_t>(total);
  }
}

}  // namespace colltool::reduce
