#include "verify/memory.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "plan/check/fault.hpp"
#include "plan/describe.hpp"

namespace colltool::verify {
namespace {

// What a step read, with addresses counted from the start of its operand.
struct Stretch {
  int64_t end;
  Value value;
};
using Operand = std::vector<Stretch>;

Value combined(const Value& left, const Value& right) {
  return {left.shift,
          hash_combine(left.expression, right.expression),
          left.members + right.members,
          left.count + right.count,
          left.first,
          right.last,
          left.in_order && right.in_order && left.last + 1 == right.first};
}

// Scratch that nothing wrote may be moved, but not used. It remembers who first read it, and where.
Value padding(Trace::Event at, colltool_place place) {
  return {.expression = static_cast<uint64_t>(place.offset),
          .members = place.buffer + uint64_t{1},
          .first = at.rank,
          .last = static_cast<int32_t>(at.step)};
}

bool is_padding(const Value& value) { return value.count == 0 && value.members != 0; }

class Machine {
 public:
  Machine(const Programs& programs, uint64_t element_bytes, std::vector<Memory>& memories)
      : programs_(programs), element_bytes_(static_cast<int64_t>(element_bytes)), memories_(memories) {}

  void run(Trace::Event at) {
    const plan::Step& step = programs_[at.rank].plan.steps[at.step];
    if (step.kind == plan::StepKind::fence || step.bytes == 0) return;
    for (uint32_t piece = 0; piece < step.pieces; ++piece) run(at, step.piece(piece));
  }

 private:
  void run(Trace::Event at, const plan::Step& step) {
    // A receive finds in left_ what the send just before it read.
    if (step.kind != plan::StepKind::recv) read(at, step.from, step.bytes, left_);
    if (step.kind == plan::StepKind::reduce) {
      read(at, step.right, step.bytes, right_);
      reduce(at);
    }
    if (step.kind != plan::StepKind::send) write(at.rank, step.to, left_);
  }

  void refuse_padding(const Value& value) const {
    if (!is_padding(value)) return;
    const colltool_place place{static_cast<colltool_buffer>(value.members - 1),
                               static_cast<int64_t>(value.expression)};
    throw Fault("uninitialized",
                fmt::format("rank {}: {} reads {}, which is no input and has not been written", value.first,
                            programs_[value.first].name(value.last), plan::describe(place)));
  }

  void read(Trace::Event at, colltool_place place, uint64_t bytes, Operand& operand) {
    operand.clear();
    const int64_t start = place.offset;
    memories_[at.rank][place.buffer].visit(start, start + static_cast<int64_t>(bytes),
                                           [&](int64_t begin, int64_t end, Value value) {
                                             if (value.count == 0 && !is_padding(value)) {
                                               value = padding(at, {place.buffer, begin});
                                               if (place.buffer != COLLTOOL_SCRATCH) refuse_padding(value);
                                             }
                                             value.shift += start;
                                             if (operand.empty() || operand.back().value != value)
                                               operand.push_back({0, value});
                                             operand.back().end = end - start;
                                           });
  }

  void write(int rank, colltool_place place, const Operand& operand) {
    int64_t begin = place.offset;
    for (auto [end, value] : operand) {
      if (place.buffer != COLLTOOL_SCRATCH) refuse_padding(value);
      value.shift -= place.offset;
      memories_[rank][place.buffer].assign(begin, place.offset + end, value);
      begin = place.offset + end;
    }
  }

  void reduce(Trace::Event at) {
    sum_.clear();
    for (auto left = left_.begin(), right = right_.begin(); left != left_.end();) {
      const int64_t begin = sum_.empty() ? 0 : sum_.back().end;
      refuse_padding(left->value);
      refuse_padding(right->value);
      if (left->value.shift != right->value.shift) {
        throw Fault("wrong-offset",
                    fmt::format("rank {}: {} combines byte {} of one input with byte {} of another", at.rank,
                                programs_[at.rank].name(at.step), begin + left->value.shift,
                                begin + right->value.shift));
      }
      if (begin % element_bytes_ != 0 || left->value.shift % element_bytes_ != 0) {
        throw Fault("wrong-offset",
                    fmt::format("rank {}: {} cuts an element of {} B apart, at byte {} of the input", at.rank,
                                programs_[at.rank].name(at.step), element_bytes_, begin + left->value.shift));
      }
      const int64_t end = std::min(left->end, right->end);
      sum_.push_back({end, combined(left->value, right->value)});
      if (left->end == end) ++left;
      if (right->end == end) ++right;
    }
    left_.swap(sum_);
  }

  const Programs& programs_;
  int64_t element_bytes_;
  std::vector<Memory>& memories_;
  Operand left_, right_, sum_;
};

}  // namespace

uint64_t rank_weight(int rank) { return hash_combine(1, rank); }

Memory initial_memory(const colltool_call& call, int ranks, int rank) {
  Memory memory;
  const Value own{0, rank_weight(rank), rank_weight(rank), 1, rank, rank};
  for (const plan::Region& region : plan::footprint(call, ranks, rank)) {
    if (!region.writes) memory[region.place.buffer].assign(region.place.offset, region.end(), own);
  }
  return memory;
}

void execute(const Programs& programs, const Trace& trace, uint64_t element_bytes,
             std::vector<Memory>& memories) {
  Machine machine(programs, element_bytes, memories);
  for (const Trace::Event& event : trace.events) machine.run(event);
}

}  // namespace colltool::verify
