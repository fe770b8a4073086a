// Sums, counts, norms and extremes: the operators whose state is one number.
#include <cmath>

#include "reduce/scalar.hpp"
#include "rtop/library/blocks.hpp"
#include "rtop/library/library.hpp"

namespace colltool::rtop {
namespace {

template <Kernels::Sum Kernels::*Kernel, int Inputs, class Total = double>
struct Summed : Builtin<Inputs> {
  static Total identity() { return 0; }
  static void merge(const Total& in, Total& inout) { inout += in; }
  static void apply_chunk(Total& total, const Chunk& chunk) {
    for_each_block<Summed>(chunk, any_length, [&](const Operands& block, Index) {
      total += static_cast<Total>((kernels().*Kernel)(block));
    });
  }
};

struct Sum : Summed<&Kernels::sum, 1> {
  static constexpr const char* name = "sum";
};
struct Dot : Summed<&Kernels::dot, 2> {
  static constexpr const char* name = "dot";
};
struct Norm1 : Summed<&Kernels::sum_of_magnitudes, 1> {
  static constexpr const char* name = "norm_1";
};
struct CountNonzeros : Summed<&Kernels::count_nonzeros, 1, Index> {
  static constexpr const char* name = "count_nonzeros";
};
struct CountNanInf : Summed<&Kernels::count_not_finite, 1, Index> {
  static constexpr const char* name = "count_nan_inf";
};

double euclidean_length(Operands block) {
  block.a = 1;
  const double squares = kernels().sum_of_squares(block);
  if (is_trustworthy(squares)) return std::sqrt(squares);
  block.a = squares > 1 ? 0x1p-600 : 0x1p600;
  return std::sqrt(kernels().sum_of_squares(block)) / block.a;
}

// The state is the norm itself, so that it overflows only if the result does.
template <int Inputs>
struct Euclidean : Builtin<Inputs> {
  static double identity() { return 0; }
  static void merge(const double& in, double& inout) {
    if (in == 0 || inout == 0 || std::isunordered(in, inout)) {
      inout += in;
    } else if (const double squares = in * in + inout * inout; is_trustworthy(squares)) {
      inout = std::sqrt(squares);
    } else {
      inout = std::hypot(std::max(in, inout), std::min(in, inout));
    }
  }
};

struct Norm2 : Euclidean<1> {
  static constexpr const char* name = "norm_2";
  static void apply_chunk(double& norm, const Chunk& chunk) {
    for_each_block<Norm2>(chunk, any_length,
                          [&](const Operands& block, Index) { merge(euclidean_length(block), norm); });
  }
};

struct WeightedNorm2 : Euclidean<2> {
  static constexpr const char* name = "weighted_norm_2";
  static void apply_chunk(double& norm, const Chunk& chunk) {
    for_each_block<WeightedNorm2>(chunk, block_length, [&](Operands block, Index) {
      const double squares = kernels().weighted_squares(block);
      if (is_trustworthy(squares)) return merge(std::sqrt(squares), norm);
      double weighted[block_length];
      block.z = weighted;
      kernels().weigh(block);
      merge(euclidean_length({.size = block.size, .x = weighted}), norm);
    });
  }
};

template <bool Least, int Inputs = 1>
struct Extreme : Builtin<Inputs> {
  static double identity() { return Least ? INFINITY : -INFINITY; }
  static void merge(const double& in, double& inout) { inout = reduce::extreme<Least>(in, inout); }
  static void apply_chunk(double& best, const Chunk& chunk) {
    for_each_block<Extreme>(chunk, any_length, [&](const Operands& block, Index) {
      const Range range = kernels().range(block);
      merge(Least ? range.least : range.greatest, best);
    });
  }
};

struct Min : Extreme<true> {
  static constexpr const char* name = "min";
};
struct Max : Extreme<false> {
  static constexpr const char* name = "max";
};

struct NormInf : Extreme<false> {
  static constexpr const char* name = "norm_inf";
  static double identity() { return 0; }
  static void apply_chunk(double& norm, const Chunk& chunk) {
    for_each_block<NormInf>(chunk, any_length, [&](const Operands& block, Index) {
      const Range range = kernels().range(block);
      merge(std::max(range.greatest, -range.least), norm);
    });
  }
};

struct MaxStep : Extreme<true, 2> {
  static constexpr const char* name = "max_step";
  using Parameters = double;
  double bound;
  void apply_chunk(double& step, const Chunk& chunk) const {
    for_each_block<MaxStep>(chunk, any_length, [&](Operands block, Index) {
      block.a = bound;
      merge(kernels().range_of_steps(block).least, step);
    });
  }
};

}  // namespace

Tables arithmetic_operators() {
  return tables_of<Sum, Dot, Norm1, Norm2, NormInf, WeightedNorm2, Min, Max, MaxStep, CountNonzeros,
                   CountNanInf>();
}

}  // namespace colltool::rtop
