// A dot product, a 2-norm and a maximum: fused, against plain loops with three calls of the host's
// MPI_Allreduce.
//
//   mpiexec -n 2 -bind-to core rtop_fused
#include <cmath>
#include <colltool/colltool.hpp>
#include <cstdio>

#include "race.hpp"

namespace rtop = colltool::rtop;

namespace {

std::tuple<double, double, double> by_host(const std::vector<double>& x, const std::vector<double>& y) {
  double own[3] = {0, 0, -INFINITY};
  for (size_t k = 0; k < x.size(); ++k) {
    own[0] += x[k] * y[k];
    own[1] += x[k] * x[k];
    own[2] = std::max(own[2], y[k]);
  }
  double all[3];
  for (int i = 0; i < 3; ++i)
    MPI_Allreduce(&own[i], &all[i], 1, MPI_DOUBLE, i < 2 ? MPI_SUM : MPI_MAX, MPI_COMM_WORLD);
  return {all[0], std::sqrt(all[1]), all[2]};
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  colltool::init();
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::puts("elements  host_us  fused_us  speed-up  local_us  exact_us");
  for (const size_t size : {1, 16, 100, 1000}) {
    const std::vector<double> x(size, 0.5 + rank);
    const std::vector<double> y(size, 2.0 - rank);
    const auto fused = [&](MPI_Comm comm) {
      return rtop::run(comm, rtop::dot(x, y), rtop::norm_2(x), rtop::max(y));
    };
    const auto [dot, norm, greatest] = fused(MPI_COMM_WORLD);
    const auto [host_dot, host_norm, host_greatest] = by_host(x, y);
    if (dot != host_dot || std::abs(norm / host_norm - 1) > 1e-14 || greatest != host_greatest) {
      std::fputs("the results differ\n", stderr);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
    const auto [host, together, local, exact] = race(
        41, 1000, [&] { by_host(x, y); }, [&] { fused(MPI_COMM_WORLD); }, [&] { fused(MPI_COMM_NULL); },
        [&] { rtop::run(MPI_COMM_WORLD, rtop::exact_dot(x, y), rtop::exact_dot(x, x), rtop::max(y)); });
    if (rank == 0)
      std::printf("%8zu %8.3f %9.3f %9.2f %9.3f %9.3f\n", size, host * 1e6, together * 1e6, host / together,
                  local * 1e6, exact * 1e6);
  }
  MPI_Finalize();
}
