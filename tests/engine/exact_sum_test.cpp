// Exact sums over the ranks of a job, by every carrier.
#include "reduce/exact_sum.hpp"

#include "engine/thread_job.hpp"

using namespace colltool;
using namespace colltool::testing;

namespace {

// Any order of plain additions loses the small terms.
float term_of(int rank, size_t index) {
  const int place = static_cast<int>((rank + index) % 3);
  return place == 0 ? 0x1p40F : place == 1 ? static_cast<float>(index % 100 + 1) : -0x1p40F;
}

float sum_of_terms(int ranks, size_t index) {
  double sum = 0;
  for (int rank = 0; rank < ranks; ++rank) sum += term_of(rank, index);
  return static_cast<float>(sum);
}

// Gives the carriers that it took.
std::set<Collective> check_exact_sum(ThreadRank& self, Collective collective, size_t count, bool in_place) {
  const bool scatters = has_all_pairs(collective), is_uneven = is_irregular(collective);
  const int root = collective == COLLTOOL_REDUCE ? 1 : 0;
  const bool has_result =
      collective == COLLTOOL_REDUCE ? self.rank == root : collective != COLLTOOL_EXSCAN || self.rank != 0;
  in_place &= !scatters && has_result;
  std::vector<colltool_block> blocks(self.ranks, {static_cast<int64_t>(count * 4), 0});
  blocks[0] = {0, count * 4};  // The first rank gets all.
  std::vector<float> terms(count * (scatters && !is_uneven ? self.ranks : 1));
  for (size_t index = 0; index < terms.size(); ++index) terms[index] = term_of(self.rank, index);
  std::vector<float> sums = in_place ? terms : std::vector<float>(is_uneven && self.rank != 0 ? 0 : count);
  const colltool_reducer* kernel = find_kernel(reduce::Operation::sum, reduce::Element::float32);
  const colltool_operands operands{in_place ? nullptr : terms.data(),
                                   has_result ? sums.data() : nullptr,
                                   kernel,
                                   {sizeof(colltool_call), collective, root, in_place, 1, 4, sums.size() * 4,
                                    is_uneven ? blocks.data() : nullptr}};

  std::set<Collective> carriers;
  reduce::ExactSum sum;
  sum.set_up(*reduce::exact_kernels_for(kernel), self.rank, self.ranks);
  sum.run(operands, [&](const colltool_operands& carrier) {
    carriers.insert(carrier.call.collective);
    return self.team.run(carrier) != nullptr ? 0 : 1;
  });
  const int summed = collective == COLLTOOL_SCAN     ? self.rank + 1
                     : collective == COLLTOOL_EXSCAN ? self.rank
                                                     : self.ranks;
  const size_t first = scatters && !is_uneven ? self.rank * count : 0;
  size_t wrong = 0;
  for (size_t index = 0; has_result && index < sums.size(); ++index)
    wrong += sums[index] != sum_of_terms(summed, first + index) ? 1 : 0;
  CAPTURE(name_of(collective));
  CAPTURE(count);
  CHECK(wrong == 0);
  return carriers;
}

}  // namespace

TEST_CASE("every kind of sum is exact, by terms on few ranks and by accumulators on many") {
  for (const int ranks : {3, 15}) {
    ThreadJob(ranks).run([&](ThreadRank& self) {
      for (const Collective collective : all_collectives) {
        if (!is_reduction(collective)) continue;
        const bool adds_accumulators = ranks == 15 && collective != COLLTOOL_REDUCE_SCATTER_BLOCK;
        CHECK(check_exact_sum(self, collective, 1, false).contains(collective) == adds_accumulators);
        check_exact_sum(self, collective, 37, true);
      }
      CHECK(check_exact_sum(self, COLLTOOL_ALLREDUCE, 2'111, true).contains(COLLTOOL_ALLTOALL));
      CHECK(check_exact_sum(self, COLLTOOL_REDUCE, 2'111, false).contains(COLLTOOL_ALLTOALL));
    });
  }
}

TEST_CASE("a long exact sum goes in pieces") {
  ThreadJob(3).run([&](ThreadRank& self) {
    for (const Collective collective : {COLLTOOL_ALLREDUCE, COLLTOOL_SCAN})
      check_exact_sum(self, collective, 180'001, true);
  });
}
