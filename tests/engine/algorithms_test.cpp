// Every registered algorithm on real data, with threads as ranks.
#include <fmt/format.h>

#include <set>

#include "engine/thread_job.hpp"
#include "engine/trial.hpp"
#include "reduce/kernels.hpp"

using namespace colltool;
using namespace colltool::testing;

namespace {

struct Variant {
  const registry::Algorithm* algorithm;
  rules::Choice choice;
};

// Each algorithm with its defaults, and with small segments and an odd radix where it has such parameters.
std::vector<Variant> variants_of(const char* component) {
  const std::map<std::string, int64_t> unusual = {
      {"radix", 3},   {"segment", 1000}, {"window", 2},   {"chunk", 1100}, {"stores", 2},
      {"leaders", 2}, {"chunks", 3},     {"batch", 1000}, {"slot", 100},   {"switches", 1}};
  std::vector<Variant> variants;
  REQUIRE(registry::process_registry().find_component(component) != nullptr);
  for (const registry::Algorithm& algorithm :
       registry::process_registry().find_component(component)->algorithm_list) {
    rules::Choice choice{component, algorithm.name};
    variants.push_back({&algorithm, choice});
    for (const colltool_parameter& parameter : algorithm.parameter_list)
      choice.parameters.emplace_back(parameter.name, unusual.at(parameter.name));
    if (!choice.parameters.empty()) variants.push_back({&algorithm, choice});
  }
  return variants;
}

bool needs_exact(const registry::Algorithm& algorithm) {
  return (algorithm.needs & COLLTOOL_NEEDS_EXACT) != 0;
}

bool fits(uint64_t value, uint64_t lowest, uint64_t highest) {
  return value >= lowest && (highest == 0 || value <= highest);
}

void try_variant(ThreadRank& self, const Variant& variant, const std::vector<uint64_t>& sizes,
                 uint64_t& seed) {
  const registry::Algorithm& algorithm = *variant.algorithm;
  if (!fits(self.ranks, algorithm.limits.min_ranks, algorithm.limits.max_ranks)) return;
  self.team.force(algorithm.collective, &variant.choice);
  for (uint64_t elements : sizes) {
    if (!fits(elements * trial_element_bytes, 0, algorithm.limits.max_bytes)) continue;
    const uint64_t dice = hash_combine(0, ++seed);
    const bool commutes = selection::needs_commutative(algorithm) || dice % 3 == 0;
    const TrialShape shape{algorithm.collective, elements, static_cast<int>((dice >> 8) % self.ranks),
                           (dice >> 4 & 1) != 0, commutes, seed};
    Trial trial(shape, self.rank, self.ranks);
    if (needs_exact(algorithm))  // The same sums, by a kernel that is known not to round.
      trial.operands.reducer = reduce::find_kernel(reduce::Operation::sum, reduce::Element::uint32);
    const bool was_chosen = self.team.run(trial.operands) == &algorithm;
    if (was_chosen && trial.is_right()) continue;
    FAIL_CHECK(fmt::format(
        "{} {} {} ({} parameters) {} on rank {} of {}: {} elements, root {}, in place {}, commutes {}",
        variant.choice.component, name_of(algorithm.collective), algorithm.name,
        variant.choice.parameters.size(), was_chosen ? "is wrong" : "did not run", self.rank, self.ranks,
        elements, shape.root, shape.in_place, commutes));
  }
}

void try_component(const char* component, ThreadJob& job, const std::vector<uint64_t>& sizes) {
  const std::vector<Variant> variants = variants_of(component);
  job.run([&](ThreadRank& self) {
    uint64_t seed = self.ranks * 100'000;
    for (const Variant& variant : variants) try_variant(self, variant, sizes, seed);
  });
}

}  // namespace

TEST_CASE("shm is right on both sides of each of its thresholds") {
  for (int ranks : {1, 2, 3, 5, 16}) {
    std::vector<uint64_t> sizes = {1, 4, 5, 85, 86, 700};
    if (ranks <= 5) sizes.insert(sizes.end(), {2, 341, 342, 2731});
    if (ranks <= 3) sizes.push_back(50'000);  // more than the whole ring
    ThreadJob job(ranks);
    try_component("shm", job, sizes);
  }
}

// The verifier proves these plans for many more ranks and sizes, so a few show that the engine runs them.
TEST_CASE("p2p is right for any number of ranks") {
  const std::map<int, std::vector<uint64_t>> sizes = {{1, {1, 85}},  {2, {1, 85, 400}}, {3, {1, 5, 400}},
                                                      {4, {3, 400}}, {7, {1, 5, 85}},   {12, {5, 200}}};
  for (const auto& [ranks, its_sizes] : sizes) {
    ThreadJob job(ranks);
    try_component("p2p", job, its_sizes);
  }
}

TEST_CASE("hier is right for nodes in blocks, interleaved and uneven, and with levels within them") {
  const std::vector<std::vector<int>> placements = {
      {0, 0, 1, 1}, {0, 1, 0, 1, 0, 1}, {0, 1, 1, 2, 1, 0, 1, 1},
      {0, 1, 2},    {0, 0, 0},          {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}};
  for (const std::vector<int>& nodes : placements) {
    ThreadJob job(nodes);
    if (nodes.size() >= 8) {
      job.prepare = [](int rank, team::Process& process) {
        process.level_keys = {static_cast<uint64_t>(rank / 3)};
      };
    }
    try_component("hier", job, {1, 7, 301});
  }
}

TEST_CASE("every allreduce gives all ranks the same bits, whoever arrives first") {
  const double operands[] = {1e16, 1, -1e16, 1, 3, 1e-3, 7e15};
  for (int ranks : {4, 7}) {
    for (const char* component : {"shm", "p2p", "hier"}) {
      const std::vector<Variant> variants = variants_of(component);
      ThreadJob job(ranks);
      for (int rank = 0; component[0] == 'h' && rank < ranks; ++rank) job.node_of[rank] = rank % 2;
      job.run([&](ThreadRank& self) {
        for (const Variant& variant : variants) {
          if (variant.algorithm->collective != COLLTOOL_ALLREDUCE ||
              variant.algorithm->limits.max_ranks == 1 || needs_exact(*variant.algorithm))
            continue;
          self.team.force(COLLTOOL_ALLREDUCE, &variant.choice);
          std::set<uint64_t> digests;
          for (int late_rank : {0, ranks - 1}) {
            std::vector<double> values(40, operands[self.rank]);
            const colltool_operands call{
                nullptr,
                values.data(),
                reduce::find_kernel(reduce::Operation::sum, reduce::Element::float64),
                {sizeof call.call, COLLTOOL_ALLREDUCE, 0, 1, 1, sizeof(double),
                 values.size() * sizeof(double)}};
            if (self.rank == late_rank) std::this_thread::sleep_for(std::chrono::milliseconds(1));
            CHECK(self.team.run(call) == variant.algorithm);
            const std::string_view bits(reinterpret_cast<const char*>(values.data()), call.call.bytes);
            const uint64_t own = hash_combine(0, bits);
            for (uint64_t digest : self.team.exchange().gathered<uint64_t>({&own, 1})) digests.insert(digest);
          }
          CHECK(digests.size() == 1);
        }
      });
    }
  }
}

TEST_CASE("no rank leaves a barrier before all have entered") {
  for (const char* component : {"shm", "p2p", "hier"}) {
    const std::vector<Variant> variants = variants_of(component);
    ThreadJob job(11);
    for (int rank = 0; component[0] == 'h' && rank < 11; ++rank) job.node_of[rank] = rank % 3;
    std::atomic<int> entries{0};
    job.run([&](ThreadRank& self) {
      int barriers = 0;
      for (const Variant& variant : variants) {
        if (variant.algorithm->collective != COLLTOOL_BARRIER || variant.algorithm->limits.max_ranks == 1)
          continue;
        self.team.force(COLLTOOL_BARRIER, &variant.choice);
        for (int late_rank = 0; late_rank < self.ranks; ++late_rank) {
          const Trial trial({COLLTOOL_BARRIER}, self.rank, self.ranks);
          if (self.rank == late_rank) std::this_thread::sleep_for(std::chrono::microseconds(500));
          ++entries;
          CHECK(self.team.run(trial.operands) == variant.algorithm);
          CHECK(entries >= ++barriers * self.ranks);
        }
      }
    });
  }
}
