// The operators that find one element.
#include <cmath>
#include <colltool/rtop/layouts.hpp>

#include "rtop/library/blocks.hpp"
#include "rtop/library/library.hpp"

namespace colltool::rtop {
namespace {

enum class Seek { least, greatest, largest, first };

template <Seek What>
struct Search : Builtin<1, 0, false> {
  static Located identity() {
    return {What == Seek::least ? INFINITY : What == Seek::greatest ? -INFINITY : 0, 0};
  }

  static bool beats(double one, double other) {
    if (What == Seek::first || std::isnan(other)) return false;
    if (std::isnan(one)) return true;
    return What == Seek::least      ? one < other
           : What == Seek::greatest ? one > other
                                    : std::abs(one) > std::abs(other);
  }

  static void merge(const Located& in, Located& inout) {
    if (in.index == 0) return;
    if (inout.index == 0 || beats(in.value, inout.value) ||
        (!beats(inout.value, in.value) && in.index < inout.index)) {
      inout = in;
    }
  }

  // Looks for the position of a block's best value, but only if that value can still win.
  static void offer(double value, Operands block, Index offset, Located& best) {
    if (best.index != 0 && !beats(value, best.value) && (beats(best.value, value) || best.index <= offset))
      return;
    block.a = value;
    block.b = What == Seek::least || What == Seek::greatest ? value : -value;
    const size_t position = kernels().find(block);
    if (position < block.size) merge({block.x[position], offset + static_cast<Index>(position) + 1}, best);
  }

  static void apply_chunk(Located& best, const Chunk& chunk) {
    for_each_block<Search>(chunk, 2 * block_length, [&](const Operands& block, Index offset) {
      const auto [least, greatest] = kernels().range(block);
      offer(What == Seek::least      ? least
            : What == Seek::greatest ? greatest
                                     : std::max(greatest, -least),
            block, offset, best);
    });
  }
};

struct MinIndex : Search<Seek::least> {
  static constexpr const char* name = "min_index";
};
struct MaxIndex : Search<Seek::greatest> {
  static constexpr const char* name = "max_index";
};
struct MaxAbsIndex : Search<Seek::largest> {
  static constexpr const char* name = "max_abs_index";
};

template <Seek What>
struct BoundedSearch : Search<What> {
  static constexpr const char* name = What == Seek::least ? "min_index_above" : "max_index_below";
  using Parameters = double;
  double bound;
  void apply_chunk(Located& best, const Chunk& chunk) const {
    for_each_block<BoundedSearch>(chunk, 2 * block_length, [&](Operands block, Index offset) {
      block.a = bound;
      const double value =
          What == Seek::least ? kernels().range_above(block).least : kernels().range_below(block).greatest;
      if (value != bound)
        Search<What>::offer(value, block, offset, best);  // an infinite bound admits nothing
    });
  }
};

struct FindNanInf : Search<Seek::first> {
  static constexpr const char* name = "find_nan_inf";
  static void apply_chunk(Located& first, const Chunk& chunk) {
    for_each_block<FindNanInf>(chunk, any_length, [&](const Operands& block, Index offset) {
      offer(INFINITY, block, offset, first);
    });
  }
};

struct GetElement : Search<Seek::first> {
  static constexpr const char* name = "get_element";
  using Parameters = Index;
  Index index;
  void apply_chunk(Located& found, const Chunk& chunk) const {
    if (const double* x = find_element(*chunk.inputs, index)) found = {*x, index};
  }
};

}  // namespace

Tables searching_operators() {
  return tables_of<MinIndex, MaxIndex, MaxAbsIndex, BoundedSearch<Seek::least>, BoundedSearch<Seek::greatest>,
                   FindNanInf, GetElement>();
}

}  // namespace colltool::rtop
