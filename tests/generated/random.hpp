// Draws that are the same with every standard library, and cheap to seed.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>
#include <vector>

namespace generated {

// SplitMix64's output function, of both values.
constexpr uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t bits = a * 0xd1342543de82ef95 + (b + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

class Random {
 public:
  explicit Random(uint64_t seed) : seed_(seed) {}

  uint64_t bits() { return mix(seed_, draws_++); }
  int below(int limit) { return static_cast<int>(bits() % limit); }
  int between(int least, int most) { return least + below(most - least + 1); }
  bool percent(int chance) { return below(100) < chance; }

  template <typename T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[below(std::ssize(values))];
  }

  // 0 to count - 1 in some order.
  std::vector<int> order(int count) {
    std::vector<int> values(count);
    for (int i = 0; i < count; ++i) {
      values[i] = i;
      std::swap(values[i], values[below(i + 1)]);
    }
    return values;
  }

  // A message's size: mostly short, and often at or past a size where algorithms and protocols change.
  int bytes() {
    const int draw = below(100);
    if (draw < 7) return 0;
    if (draw < 50) return between(1, 64);
    if (draw < 65) return between(65, 1 << 10);
    if (draw < 71) return one_of({1 << 10, 8 << 10, 32 << 10}) + one_of({-8, 0, 8});
    if (draw < 83) return between(1 << 10, 8 << 10);
    if (draw < 92) return between(8 << 10, 32 << 10);
    if (draw < 98) return between(32 << 10, 128 << 10);
    return between(512 << 10, 640 << 10);
  }

 private:
  uint64_t seed_;
  uint64_t draws_ = 0;
};

}  // namespace generated
