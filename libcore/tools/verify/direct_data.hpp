// Real bytes for a call of a direct algorithm, and the check of what it made of them.
#pragma once

#include <deque>
#include <span>

#include "reduce/deferred.hpp"
#include "verify/problem.hpp"

namespace colltool::verify {

// A reduction's elements have this size, or a multiple of it.
inline constexpr uint64_t direct_element_bytes = 12;

// One call on all its ranks.
struct DirectCall {
  DirectCall(const Problem& problem, uint32_t needs, uint64_t seed);

  uint64_t seed;
  bool wants_equal_bits;
  std::deque<RankCall> owners;
  std::vector<colltool_call> calls;  // by rank
  std::vector<uint32_t> weights_before;
  std::vector<uint8_t> first_result;  // of an allreduce, from the first rank that finished it
  int started = 0;                    // ranks
};

// How the core may hand a call over, where the algorithm declares that it can take that.
enum class Handover { plain, packer, packer_in_place, deferred };

// One rank's buffers.
class DirectData : colltool_packer {
 public:
  DirectData(DirectCall& call, int rank, Handover handover);
  DirectData(const DirectData&) = delete;
  DirectData& operator=(const DirectData&) = delete;

  const colltool_operands& operands() const { return operands_; }
  // What peers may copy to or from.
  std::vector<std::span<uint8_t>> open_buffers();
  // After the run. Throws Fault unless the result is right and nothing else was written.
  void check();

 private:
  // Room for offsets in [-origin, size - origin), with margins.
  struct Buffer {
    std::vector<uint8_t> bytes;
    int64_t origin = 0;

    uint8_t* at(int64_t offset) { return &bytes[origin + offset]; }
  };

  static DirectData& from(const colltool_packer* packer);
  uint8_t* packed_range(bool is_recv, int64_t offset, size_t bytes);
  void offer_packer(bool in_place);
  [[noreturn]] void fail(const char* code, const std::string& text) const;

  DirectCall& call_;
  int rank_;
  colltool_operands operands_{};
  Buffer send_, recv_;
  std::vector<uint8_t> send_before_, recv_before_;
  reduce::DeferredReducer deferred_;
  bool has_stray_range_ = false;
};

}  // namespace colltool::verify
