// Whether symbolic memory holds the results of a call.
#include <fmt/format.h>

#include "base/collective.hpp"
#include "plan/check/fault.hpp"
#include "verify/expected.hpp"
#include "verify/memory.hpp"

namespace colltool::verify {
namespace {

std::string describe_sources(int count, int first, int last) {
  return count == 1 ? fmt::format("the input of rank {}", first)
                    : fmt::format("{} inputs, from rank {} to rank {}", count, first, last);
}

class ResultCheck {
 public:
  ResultCheck(const std::vector<colltool_call>& calls, bool wants_equal_bits)
      : calls_(calls), wants_equal_bits_(wants_equal_bits), weights_before_(1, 0) {
    for (int rank = 0; rank < static_cast<int>(calls.size()); ++rank)
      weights_before_.push_back(weights_before_.back() + rank_weight(rank));
  }

  void check(int rank, plan::IntervalMap<Value>& recv) {
    rank_ = rank;
    for (const Expected& expected : expected_of(calls_, rank)) {
      const int64_t start = expected.block.offset;
      recv.visit(start, start + static_cast<int64_t>(expected.block.bytes),
                 [&](int64_t begin, int64_t end, Value& value) {
                   check_piece(expected, begin, value);
                   if (wants_equal_bits_) check_association(begin, end, value);
                   value = {};
                 });
    }
    for (const plan::Region& region : plan::footprint(calls_[rank], static_cast<int>(calls_.size()), rank)) {
      if (region.place.buffer == COLLTOOL_RECV_BUFFER && !region.writes)
        recv.assign(region.place.offset, region.end(), {});
    }
    for (const auto& [begin, piece] : recv.pieces()) {
      if (piece.value.count != 0) fail("stray-write", begin, "is written, but is no part of the result");
    }
  }

 private:
  [[noreturn]] void fail(const char* code, int64_t address, const std::string& text) const {
    throw Fault(code, fmt::format("rank {}: recv{:+} {}", rank_, address, text));
  }

  void check_piece(const Expected& expected, int64_t address, const Value& value) const {
    const int count = expected.end - expected.first;
    const auto wanted = [&] { return describe_sources(count, expected.first, expected.end - 1); };
    if (value.count == 0) fail("wrong-result", address, "is never written; it should hold " + wanted());
    if (value.count != count ||
        value.members != weights_before_[expected.end] - weights_before_[expected.first]) {
      fail(
          "wrong-result", address,
          fmt::format("holds {}; it should hold {}{}", describe_sources(value.count, value.first, value.last),
                      wanted(), count > 1 ? ", once each" : ""));
    }
    const int64_t origin = expected.origin + address - expected.block.offset;
    if (address + value.shift != origin) {
      fail("wrong-offset", address,
           fmt::format("comes from byte {} of the input, not from byte {}", address + value.shift, origin));
    }
    if (calls_[rank_].commutative == 0 && !value.in_order) {
      fail("operand-order", address,
           "does not combine its operands in rank order, which a non-commutative operation needs");
    }
  }

  void check_association(int64_t begin, int64_t end, const Value& value) {
    first_rank_.visit(begin, end, [&](int64_t address, int64_t, uint64_t& expression) {
      if (rank_ == 0) expression = value.expression;
      if (expression != value.expression)
        fail("association", address,
             "orders or groups its operands unlike rank 0's, so their bits may differ");
    });
  }

  const std::vector<colltool_call>& calls_;
  bool wants_equal_bits_;
  std::vector<uint64_t> weights_before_;
  plan::IntervalMap<uint64_t> first_rank_;
  int rank_ = 0;
};

}  // namespace

void check_results(const std::vector<colltool_call>& calls, std::vector<Memory>& memories,
                   bool wants_equal_bits) {
  ResultCheck results(calls, wants_equal_bits);
  for (int rank = 0; rank < static_cast<int>(calls.size()); ++rank) {
    results.check(rank, memories[rank][COLLTOOL_RECV_BUFFER]);
    memories[rank] = {};
  }
}

}  // namespace colltool::verify
