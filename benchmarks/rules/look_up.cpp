// What rules cost a job: at start-up, at a communicator's first call, and at each later call.
//   rules_look_up [RULES-FILE]
#include <fmt/format.h>

#include <chrono>
#include <random>

#include "selection/selection.hpp"

namespace {

using namespace colltool;

// The least time of several rounds, in nanoseconds.
template <typename Work>
double best_of(int rounds, Work work) {
  double best = 1e300;
  for (int round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(
        best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

[[gnu::noinline]] const selection::Candidate* look_up(const std::vector<selection::SizeRange>& ranges,
                                                      const colltool_call& call) {
  const selection::SizeRange* range = ranges.data();
  while (range != &ranges.back() && range[1].min_bytes <= call.bytes) ++range;
  for (const selection::Candidate& candidate : range->chain) {
    if (!candidate.refusal.empty()) continue;
    if (candidate.algorithm == nullptr || !selection::call_refusal(*candidate.algorithm, call, false))
      return &candidate;
  }
  return nullptr;
}

void time_look_ups(const char* title, const std::vector<selection::SizeRange>& ranges, bool varied) {
  std::mt19937 random(1);
  std::vector<colltool_call> calls(4096, {.commutative = 1, .element_bytes = 8, .bytes = 1 << 24});
  for (colltool_call& call : calls) call.bytes >>= varied ? random() % 22 : 0;
  const double total = best_of(200, [&] {
    for (const colltool_call& call : calls) {
      const selection::Candidate* volatile chosen = look_up(ranges, call);
      static_cast<void>(chosen);
    }
  });
  fmt::print("look-up among {} ranges, {}: {:.1f} ns\n", ranges.size(), title,
             total / static_cast<double>(calls.size()));
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  if (argc > 1) {
    settings.set("use_dynamic_file_rules", "1");
    settings.set("dynamic_rules_filename", argv[1]);
  }
  const registry::Registry& registry = registry::process_registry();
  std::string gathered;
  std::shared_ptr<const selection::Policy> policy;
  std::vector<selection::SizeRange> ranges;
  const selection::TeamFacts team{.ranks = 8, .most_ranks_on_a_node = 8};
  // Once each, since a job meets them cold.
  fmt::print("gather: {:.0f} us\n",
             best_of(1, [&] { gathered = selection::gather_policy(settings, registry); }) / 1e3);
  fmt::print("decode: {:.0f} us\n", best_of(1, [&] { policy = selection::decode_policy(gathered); }) / 1e3);
  fmt::print("select: {:.0f} us\n",
             best_of(1, [&] { ranges = select(*policy, registry, team, COLLTOOL_ALLREDUCE); }) / 1e3);
  time_look_ups("the last one", ranges, false);
  time_look_ups("at random", ranges, true);
}
