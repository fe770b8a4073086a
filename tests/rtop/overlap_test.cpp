#include <numeric>

#include "support.hpp"

namespace colltool::rtop::testing {
namespace {

int code_of_assign(const Input& x, const Target& z) {
  const Named named("assign");
  return RTOp_apply_op(&named.op, 1, &x, 1, &z, nullptr);
}

TEST_CASE("a step is refused just when an element of its target is elsewhere in an input") {
  Values memory(64);
  double* const middle = &memory[32];
  for (const Index length : {0, 1, 2, 5}) {
    for (const ptrdiff_t target_stride : {-2, -1, 1, 2, 3}) {
      for (ptrdiff_t stride = -3; stride <= 3; ++stride) {
        for (ptrdiff_t shift = -14; shift <= 14; ++shift) {
          bool elsewhere = false;
          for (Index i = 0; i < length; ++i) {
            for (Index k = 0; k < length; ++k) elsewhere |= i != k && i * target_stride == shift + k * stride;
          }
          INFO("length ", length, ", strides ", target_stride, " and ", stride, ", shift ", shift);
          CHECK(code_of_assign({middle + shift, length, 0, stride}, {middle, length, 0, target_stride}) ==
                (elsewhere ? RTOp_ERR_INCOMPATIBLE_VECS : 0));
        }
      }
    }
  }
}

TEST_CASE("fused steps act as if run one after another, however their vectors overlap") {
  constexpr Index length = 5000;  // more than one block
  Values z(2 * length, 1);
  const Target whole(z);
  const Target upper(&z[length], length);
  CHECK(run(MPI_COMM_NULL, scale(2, whole), sum(upper)) == 2 * length);
  CHECK(run(MPI_COMM_NULL, sum(whole), scale(2, upper)) == 4 * length);
  run(MPI_COMM_NULL, assign_scalar(1, whole), assign_scalar(3, upper));
  CHECK(z.back() == 3);

  std::iota(z.begin(), z.end(), 0);
  const Input backwards(&z.back(), 2 * length, 0, -1);
  CHECK(run(MPI_COMM_NULL, add_scalar(1, whole), max(backwards)) == 2 * length);
  const Input first_repeated(z.data(), length, 0, 0);
  CHECK(run(MPI_COMM_NULL, sum(first_repeated), assign_scalar(0, {z.data(), 1})) == length);
}

}  // namespace
}  // namespace colltool::rtop::testing
