// Solves Poisson's equation on a square by conjugate gradients, in the arrangement of Chronopoulos and Gear,
// whose reductions fuse into one message an iteration. With --exact every number printed is the same for
// any number of ranks.
//
//   mpiexec -n 4 cg --size 200 --exact
#include <algorithm>
#include <charconv>
#include <cmath>
#include <colltool/colltool.hpp>
#include <cstdio>
#include <optional>
#include <string_view>
#include <vector>

namespace {

namespace rtop = colltool::rtop;
using rtop::Index;

constexpr double tolerance = 1e-8;
constexpr int largest_size = 10000;

struct Options {
  int size = 64;
  bool exact = false;
};

std::optional<Options> parse(int count, char** words) {
  Options options;
  for (int i = 1; i < count; ++i) {
    const std::string_view word = words[i];
    if (word == "--exact") {
      options.exact = true;
    } else if (word == "--size" && i + 1 < count) {
      const std::string_view number = words[++i];
      const auto [end, error] = std::from_chars(number.begin(), number.end(), options.size);
      if (error != std::errc{} || end != number.end() || options.size < 1 || options.size > largest_size)
        return {};
    } else {
      return {};
    }
  }
  return options;
}

// This rank's rows of the grid. Ranks beyond the number of rows have none.
struct Slab {
  Slab(int size, int rank, int ranks)
      : width(size),
        rows(size / ranks + (rank < size % ranks)),
        first_row(rank * (size / ranks) + std::min(rank, size % ranks)),
        above(rows > 0 && first_row > 0 ? rank - 1 : MPI_PROC_NULL),
        below(first_row + rows < size ? rank + 1 : MPI_PROC_NULL) {}
  int width, rows, first_row, above, below;
};

// The slab's part of a vector, between two rows for copies of the neighbours' edges.
class Field {
 public:
  explicit Field(const Slab& slab) : slab_(slab), values_(Index{slab.rows + 2} * slab.width) {}
  double* row(int number) { return values_.data() + Index{number + 1} * slab_.width; }
  rtop::Target own() {
    return {row(0), Index{slab_.rows} * slab_.width, Index{slab_.first_row} * slab_.width};
  }

 private:
  Slab slab_;
  std::vector<double> values_;
};

// y = A x, for the five-point stencil with zeros beyond the edges.
void apply_laplacian(const Slab& slab, Field& x, Field& y) {
  const int width = slab.width;
  MPI_Request requests[4];
  MPI_Status statuses[4];
  MPI_Irecv(x.row(-1), width, MPI_DOUBLE, slab.above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(x.row(slab.rows), width, MPI_DOUBLE, slab.below, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(x.row(0), width, MPI_DOUBLE, slab.above, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(x.row(slab.rows - 1), width, MPI_DOUBLE, slab.below, 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, statuses);
  for (int i = 0; i < slab.rows; ++i) {
    const double* in = x.row(i);
    for (int j = 0; j < width; ++j) {
      const double sides = (j > 0 ? in[j - 1] : 0) + (j + 1 < width ? in[j + 1] : 0);
      y.row(i)[j] = 4 * in[j] - sides - in[j - width] - in[j + width];
    }
  }
}

// A user's operator: an uneven right-hand side that depends only on the global index.
struct Source {
  static constexpr const char* name = "source";
  static void transform(Index index, double& z) { z = static_cast<double>(index * index % 17 + 1) / 17; }
};

// `dot` makes a step of rtop::dot or rtop::exact_dot.
template <class Dot>
bool solve(const Slab& slab, Dot dot, bool print) {
  Field x(slab), r(slab), w(slab), p(slab), s(slab);
  rtop::run(MPI_COMM_WORLD, rtop::step(Source{}, r.own()));
  double alpha = 1, previous = 0, initial = 0;
  for (int iteration = 0; iteration <= 20 * slab.width; ++iteration) {
    apply_laplacian(slab, r, w);
    const auto [gamma, delta, worst] =
        rtop::run(MPI_COMM_WORLD, dot(r.own(), r.own()), dot(r.own(), w.own()), rtop::max_abs_index(r.own()));
    if (print)
      std::printf("%d residual %.17g largest at %lld\n", iteration, std::sqrt(gamma),
                  static_cast<long long>(worst.index));
    if (iteration == 0) initial = gamma;
    if (gamma <= tolerance * tolerance * initial) {
      const double peak = rtop::run(MPI_COMM_WORLD, rtop::max(x.own()));
      if (print) std::printf("converged; the solution peaks at %.17g\n", peak);
      return true;
    }
    const double beta = iteration == 0 ? 0 : gamma / previous;
    alpha = gamma / (delta - beta * gamma / alpha);
    previous = gamma;
    // Transformations alone share a pass and send nothing.
    rtop::run(MPI_COMM_WORLD, rtop::linear_combination(beta, {{1, r.own()}}, p.own()),
              rtop::linear_combination(beta, {{1, w.own()}}, s.own()), rtop::axpy(alpha, p.own(), x.own()),
              rtop::axpy(-alpha, s.own(), r.own()));
  }
  if (print) std::fputs("cg: no convergence\n", stderr);
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  colltool::init();
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  int status = 2;
  if (const auto options = parse(argc, argv)) {
    const Slab slab(options->size, rank, ranks);
    const bool converged =
        options->exact ? solve(slab, rtop::exact_dot, rank == 0) : solve(slab, rtop::dot, rank == 0);
    status = converged ? 0 : 1;
  } else if (rank == 0) {
    std::fprintf(stderr, "usage: cg [--size N] [--exact], for a grid of N by N points with N from 1 to %d\n",
                 largest_size);
  }
  MPI_Finalize();
  return status;
}
