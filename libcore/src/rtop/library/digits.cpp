#include "rtop/library/digits.hpp"

namespace colltool::rtop {

void Digits::add_to(Limbs limbs) const {
  const int count = static_cast<int>(limbs.size());
  const int first = reduce::skip_equal<1>(digits_, 0, 2 * count, 0);
  const int last = reduce::skip_equal<-1>(digits_, 2 * count - 1, first - 1, 0);
  __int128 carry = 0;
  for (int i = first / 2; i < count && (2 * i <= last || carry != 0); ++i) {
    carry +=
        (static_cast<__int128>(digits_[2 * i + 1]) << 32) + digits_[2 * i] + static_cast<uint64_t>(limbs[i]);
    limbs[i] = static_cast<int64_t>(carry);
    carry >>= 64;
  }
}

}  // namespace colltool::rtop
