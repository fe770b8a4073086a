// Operators through the dispatcher. The reference is the same step on the whole vector on one rank, which
// the unit tests check. With the argument "bare" it leaves colltool_init out. It prints what served it.
#include <cmath>
#include <colltool/colltool.hpp>
#include <cstdio>
#include <random>
#include <vector>

#include "expect.h"
#include "operators.hpp"

namespace colltool::rtop::testing {
namespace {

int rank = 0;
int ranks = 0;

bool agree(double one, double other) { return one == other || std::abs(one / other - 1) < 1e-12; }
bool agree(Index one, Index other) { return one == other; }
bool agree(uint64_t one, uint64_t other) { return one == other; }
bool agree(Located one, Located other) { return one.value == other.value && one.index == other.index; }

template <class Results>
bool all_agree(const Results& one, const Results& other) {
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return (agree(std::get<I>(one), std::get<I>(other)) && ...);
  }(std::make_index_sequence<std::tuple_size_v<Results>>{});
}

auto start_everything(MPI_Comm comm, Input x, Input y) {
  return start(comm, sum(x), dot(x, y), norm_1(y), norm_2(y), norm_inf(y), weighted_norm_2(x, y), min(y),
               max(y), min_index(x), max_index(x), min_index_above(3, x), max_index_below(5, x),
               max_abs_index(y), count_nonzeros(x), count_nan_inf(y), find_nan_inf(y), get_element(5, y),
               max_step(0, x, y), step(Polynomial{31}, x));
}

// All ranks draw the same numbers. Element k of x and of y lie side by side.
void check_random_partition(int seed) {
  std::mt19937_64 random(seed);
  const auto size = Index(seed == 0 ? 0 : random() % 6000);
  std::vector<double> pairs(2 * size + 2);
  for (size_t k = 0; k < pairs.size(); ++k) {
    pairs[k] =
        k % 2 == 0 ? double(random() % 9) : std::ldexp(double(random() % 2001) - 700, int(random() % 60));
  }
  std::vector<Index> cuts(ranks + 1, size);
  for (int i = 0; i < ranks; ++i) cuts[i] = i == 0 || seed == 1 ? 0 : Index(random() % (size + 1));
  std::sort(cuts.begin(), cuts.end());
  const auto part = [&](int which, Index begin, Index end) {
    return Input(&pairs[2 * begin + which], end - begin, begin, 2);
  };
  const Input x = part(0, cuts[rank], cuts[rank + 1]);
  const Input y = part(1, cuts[rank], cuts[rank + 1]);
  const Input whole_x = part(0, 0, size);
  const Input whole_y = part(1, 0, size);

  auto everything = start_everything(MPI_COMM_WORLD, x, y);
  auto exact = start(MPI_COMM_WORLD, exact_sum(y), exact_dot(x, y));
  const auto expected = run(MPI_COMM_NULL, exact_sum(whole_y), exact_dot(whole_x, whole_y));
  while (!exact.test()) continue;
  EXPECT(exact.wait() == expected);
  EXPECT(all_agree(everything.wait(), start_everything(MPI_COMM_NULL, whole_x, whole_y).wait()));
  EXPECT(run(MPI_COMM_WORLD, exact_sum(y), exact_dot(x, y)) == expected);
}

// The last rank has the largest element of z, and the first two ranks have terms of x that cancel.
void check_other_elements() {
  using Complex = std::complex<double>;
  const auto own = float(rank + 1);
  const std::vector<std::complex<float>> z{{0, 0x1p-30F}, {3 * own, 4 * own}};
  const std::vector<float> x{rank == 0 ? 0x1p100F : rank == 1 ? -0x1p100F : 0, own};
  const auto [exact, total, squares, largest, last] =
      run(MPI_COMM_WORLD, typed::exact_sum(x), typed::sum(z), typed::exact_dot(z, z),
          typed::max_abs_index(InputOf<std::complex<float>>(z, 2 * rank)),
          typed::get_element(2 * ranks, InputOf<std::complex<float>>(z, 2 * rank)));
  const double triangle = ranks * (ranks + 1) / 2.0;
  EXPECT(exact == triangle && total == Complex(3 * triangle, 4 * triangle + ranks * 0x1p-30));
  EXPECT(squares == 25 * triangle * (2 * ranks + 1) / 3);
  EXPECT(largest.index == 2 * ranks && largest.value == Complex(3 * ranks, 4 * ranks) &&
         last.value == largest.value);
}

void check_failure_on_one_rank() {
  const std::vector<double> x{1, 2};
  int code = 0;
  try {
    run(MPI_COMM_WORLD, dot(x, {x.data(), rank == ranks - 1 ? 1 : 2}));
  } catch (const Exception& error) {
    code = error.code();
  }
  EXPECT(code == RTOp_ERR_INCOMPATIBLE_VECS);
}

void check_accumulated_objects_on_new_communicator() {
  MPI_Comm reversed;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  Polynomial decimal{10};
  const RTOp_RTOp op{&decimal, &table<Polynomial>};
  Polynomial::State state{uint64_t(rank) + 1, 10};
  const colltool_rtop_step one{.op = &op, .reduct_obj = &state};
  EXPECT(colltool_rtop_allreduce(1, &one, reversed) == 0);
  EXPECT(state.value == 987654321 % uint64_t(std::pow(10, ranks)));
  MPI_Comm_free(&reversed);
}

// Ends MPI when globals are destroyed, as many solvers do, and first uses an operator that nothing else has.
struct Session {
  ~Session() {
    std::vector<double> x{-2};
    EXPECT(run(MPI_COMM_WORLD, abs(x, x), sum(x)) == 2 * ranks);
    MPI_Finalize();
  }
};

}  // namespace
}  // namespace colltool::rtop::testing

int main(int argc, char** argv) {
  using namespace colltool::rtop::testing;
  MPI_Init(&argc, &argv);
  static const Session session;
  if (argc == 1) colltool_init();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  check_failure_on_one_rank();
  check_other_elements();
  check_accumulated_objects_on_new_communicator();
  for (int seed = 0; seed < 6; ++seed) check_random_partition(seed);
  const char* component = "";
  const char* algorithm = "";
  if (argc == 1) colltool_comm_last_choice(MPI_COMM_WORLD, &component, &algorithm);
  if (rank == 0) std::printf("all correct: %s %s\n", component, algorithm);
}
