// Exact sums and dot products of ten million doubles in all, against plain ordered loops and MPI_Allreduce.
//
//   mpiexec -n 2 -bind-to core rtop_exact
#include <cmath>
#include <colltool/colltool.hpp>
#include <cstdio>
#include <random>

#include "race.hpp"

namespace rtop = colltool::rtop;

namespace {

template <class Term>
void add_in_order(size_t size, const Term& term) {
  double own = 0;
  for (size_t k = 0; k < size; ++k) own += term(k);
  const double sent = own;  // taking the address of `own` would keep it out of a register
  double all = 0;
  MPI_Allreduce(&sent, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  colltool::init();
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<double> x(10'000'000 / ranks);
  std::vector<double> y(x.size());
  std::mt19937_64 random(rank);
  std::uniform_real_distribution<double> uniform(-1, 1);
  if (rank == 0) std::puts("decades  loop_ms  exact_sum_ms  ratio  dot_loop_ms  exact_dot_ms  ratio");
  for (const int decades : {0, 15, 90, 600}) {
    for (size_t k = 0; k < x.size(); ++k) {
      x[k] = uniform(random) * std::pow(10.0, uniform(random) * decades / 2);
      y[k] = uniform(random);
    }
    const auto [loop, sum, dot_loop, dot] = race(
        11, 1, [&] { add_in_order(x.size(), [&](size_t k) { return x[k]; }); },
        [&] { rtop::run(MPI_COMM_WORLD, rtop::exact_sum(x)); },
        [&] { add_in_order(x.size(), [&](size_t k) { return x[k] * y[k]; }); },
        [&] { rtop::run(MPI_COMM_WORLD, rtop::exact_dot(x, y)); });
    if (rank == 0)
      std::printf("%7d %8.2f %13.2f %6.2f %12.2f %13.2f %6.2f\n", decades, loop * 1e3, sum * 1e3, sum / loop,
                  dot_loop * 1e3, dot * 1e3, dot / dot_loop);
  }
  MPI_Finalize();
}
