#pragma once

#include <cstdint>
#include <string_view>

namespace colltool {

// Hashes that are equal in all processes, for ids and digests. They are not cryptographic.
constexpr uint64_t hash_combine(uint64_t seed, uint64_t value) {
  uint64_t mixed = seed * 0x9e3779b97f4a7c15 + value + 1;
  for (int round = 0; round < 2; ++round) mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
  return mixed ^ mixed >> 32;
}

constexpr uint64_t hash_combine(uint64_t seed, std::string_view text) {
  for (char c : text) seed = (seed ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash_combine(seed, text.size());
}

}  // namespace colltool
