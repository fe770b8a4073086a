#include "predict/sweep.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "predict/simulation.hpp"
#include "selection/describe.hpp"
#include "tune/entrant.hpp"

namespace colltool::predict {
namespace {

using rules::Choice;

constexpr double clear_gain = 1.05;  // beyond the tolerance of the simulation

// Tries each algorithm, and then other parameters for the best few. The rules' own choice stays unless
// another is clearly faster.
class Search {
 public:
  Search(const Scenario& scenario, Planner& planner, Network& network, const Call& call)
      : scenario_(scenario), planner_(planner), network_(network), call_(call) {}

  Winner run() {
    constexpr double hope = 3;  // what other parameters may gain
    constexpr size_t finalists = 4;
    const Choice usual = choice_of(planner_.default_for(call_));
    Winner best{usual, time_of(usual, INFINITY) / clear_gain};
    std::vector<Winner> entrants;
    for (const Choice& choice : choices_for(scenario_, call_)) {
      entrants.push_back({choice, time_of(choice, best.seconds * hope)});
      if (entrants.back().seconds < best.seconds) best = entrants.back();
    }
    std::ranges::stable_sort(entrants, {}, &Winner::seconds);
    entrants.resize(std::min(entrants.size(), finalists));
    for (Winner& entrant : entrants) {
      if (std::isfinite(entrant.seconds)) vary(entrant);
      if (entrant.seconds < best.seconds) best = entrant;
    }
    if (best.choice == usual) best.seconds *= clear_gain;
    return std::isfinite(best.seconds) ? best : Winner{};
  }

 private:
  double time_of(const Choice& choice, double deadline) {
    try {
      return simulate(planner_.plan(call_, planner_.resolve(call_, choice)).workload, scenario_.cluster,
                      network_, deadline);
    } catch (const Error&) {
      return INFINITY;  // Ranking one call names the reason.
    }
  }

  // One parameter at a time.
  void vary(Winner& winner) {
    constexpr double any_gain = 1.02;
    const Choice& plain = winner.choice;
    const tune::Entrant entrant{plain,
                                {},
                                scenario_.registry.find_component(plain.component)
                                    ->find(call_.collective, plain.algorithm)
                                    ->parameter_list};
    std::set<std::string> tried;
    for (int pass = 0; pass < 2; ++pass) {
      for (const Choice& choice :
           entrant.variants(winner.choice, call_.bytes, scenario_.cluster.seating.ranks())) {
        if (!tried.insert(selection::describe_choice(choice)).second) continue;
        const double seconds = time_of(choice, winner.seconds / any_gain);
        if (std::isfinite(seconds)) winner = {choice, seconds};
      }
    }
  }

  const Scenario& scenario_;
  Planner& planner_;
  Network& network_;
  const Call& call_;
};

// Powers of eight, with the ends of the range, as long as a rank's buffer is one that programs have.
std::vector<uint64_t> sizes_to_try(Collective collective, const rules::Range& bytes, int ranks) {
  constexpr uint64_t factor = 8, longest_vector = 16 << 20, longest_buffer = 1 << 30, usual_block = 1024;
  if (!has_message_size(collective)) return {collective == COLLTOOL_BARRIER ? 0 : usual_block};
  const CollectiveTraits& traits = traits_of(collective);
  const uint64_t blocks = has_blocks(traits.send) || has_blocks(traits.recv) ? ranks : 1;
  const uint64_t least = std::clamp(factor, bytes.min, bytes.max);
  const uint64_t most =
      bytes.max != rules::unbounded ? bytes.max : std::min(longest_vector, longest_buffer / blocks);
  std::vector<uint64_t> sizes = {least};
  for (uint64_t size = factor; size <= most; size *= factor) {
    if (size > least) sizes.push_back(size);
  }
  if (bytes.max != rules::unbounded && most > 2 * sizes.back()) sizes.push_back(most);
  return sizes;
}

// A winner holds half way to its neighbours, on a logarithmic scale.
edit::Spans spans_of(std::span<const SweptCell> cells, const rules::Range& bytes) {
  edit::Spans spans;
  uint64_t start = bytes.min;
  for (size_t at = 0; at < cells.size(); ++at) {
    const uint64_t end = at + 1 < cells.size() ? std::min(std::max(cells[at].call.bytes * 3, start),
                                                          cells[at + 1].call.bytes - 1)
                                               : bytes.max;
    if (!cells[at].winner.choice.component.empty())
      edit::append(spans, {{start, end}, cells[at].winner.choice});
    start = end + 1;
  }
  return spans;
}

std::vector<SweptCell> sweep_level(const Scenario& scenario, rules::Level level,
                                   const std::vector<Collective>& collectives, const rules::Range& bytes,
                                   edit::RulesEditor& editor) {
  std::vector<SweptCell> cells;
  std::vector<std::string> labels;
  for (const Collective collective : collectives) {
    for (const uint64_t size : sizes_to_try(collective, bytes, scenario.cluster.seating.ranks())) {
      cells.push_back({{.collective = collective, .bytes = size, .level = level}});
      labels.push_back(fmt::format("{} {} {}", name_of(level), name_of(collective), format_size(size)));
    }
  }
  Planner planner = scenario.planner();
  const auto results = ask_workers(scenario, labels, [&](size_t at, const NetworkSource& network) {
    const auto [choice, seconds] = Search(scenario, planner, network(), cells[at].call).run();
    return json_text(nlohmann::json{choice.component, choice.algorithm, choice.parameters,
                                    choice.component.empty() ? 0 : seconds},
                     -1);
  });
  for (size_t at = 0; at < cells.size(); ++at) {
    if (results[at].failure) throw Error(fmt::format("{}: {}", labels[at], results[at].failure->text));
    auto& [choice, seconds] = cells[at].winner;
    std::tie(choice.component, choice.algorithm, choice.parameters, seconds) =
        nlohmann::json::parse(results[at].answer)
            .get<std::tuple<std::string, std::string, decltype(choice.parameters), double>>();
  }
  for (auto first = cells.begin(); first != cells.end();) {
    const Call& call = first->call;
    const auto end = std::find_if(
        first, cells.end(), [&](const SweptCell& cell) { return cell.call.collective != call.collective; });
    const rules::Range sizes = has_message_size(call.collective) ? bytes : rules::Range{};
    for (const edit::Span& span : spans_of({first, end}, sizes))
      editor.replace(call.collective, planner.facts_for(call), span.bytes, {span});
    first = end;
  }
  return cells;
}

}  // namespace

std::vector<SweptCell> sweep(Scenario scenario, const std::vector<selection::Policy::Layer>& layers,
                             const std::vector<Collective>& collectives, const rules::Range& bytes,
                             edit::RulesEditor& editor) {
  const auto policy_now = [&] {
    std::vector<selection::Policy::Layer> all = layers;
    all.insert(all.begin(), {selection::Policy::Source::user_file, editor.file()});
    return std::make_unique<selection::Policy>(std::move(all));
  };
  std::vector<SweptCell> cells;
  if (scenario.cluster.seating.ranks_per_node > 1) {
    // A step's size differs from its call's, so all are swept.
    const Cluster leaders = scenario.cluster.with_one_rank_a_node();
    const auto policy = policy_now();
    cells = sweep_level({leaders, scenario.registry, policy.get(), scenario.most_messages,
                         scenario.seconds_for_a_plan, scenario.progress},
                        rules::Level::inter_node, collectives, {}, editor);
  }
  const auto policy = policy_now();
  scenario.policy = policy.get();
  std::ranges::copy(sweep_level(scenario, rules::Level::global_communicator, collectives, bytes, editor),
                    std::back_inserter(cells));
  return cells;
}

}  // namespace colltool::predict
