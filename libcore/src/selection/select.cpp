#include <fmt/format.h>

#include <bit>

#include "base/floating_point.hpp"
#include "base/text.hpp"
#include "selection/fitness.hpp"
#include "selection/names.hpp"
#include "selection/policy.hpp"

namespace colltool::selection {
namespace {

using registry::Algorithm;

// A choice with its algorithms looked up, for the message sizes at which its rule decides.
struct SizedChoice {
  rules::Range bytes;
  rules::Choice choice;  // translated
  bool one_rank_only = false;
  std::vector<const Algorithm*> algorithms;
  Candidate model;
};

class Selector {
 public:
  Selector(const registry::Registry& registry, const TeamFacts& team, Collective collective)
      : registry_(registry), team_(team), collective_(collective) {
    if (team.gpu_buffers) split_at(stageable_bytes(collective, team.ranks));
  }

  void add_layer(const rules::Choice& choice, Candidate model) {
    layers_.emplace_back().push_back(resolve({}, choice, std::move(model)));
  }

  void add_layer(const Policy::Part& part) {
    std::vector<const rules::Rule*> matching;
    for (const rules::Rule* rule : part.rules) {
      if (matches_team(rule->when, team_)) matching.push_back(rule);
    }
    std::vector<SizedChoice>& layer = layers_.emplace_back();
    for (const auto& [bytes, rule] : deciding_rules(matching, std::max(team_.ranks, 1))) {
      if (rule->choice.component.empty()) continue;
      Candidate model{.origin = origin_of(*part.layer, *rule),
                      .is_default = part.layer->source == Policy::Source::defaults,
                      .is_users = part.layer->source != Policy::Source::defaults &&
                                  part.layer->source != Policy::Source::site_file,
                      .line = static_cast<int>(rule->place.line)};
      layer.push_back(resolve(bytes, rule->choice, std::move(model)));
    }
  }

  std::vector<SizeRange> ranges() {
    if (team_.level != rules::Level::global_communicator) stand_in_ = resolve({}, {"p2p"}, last_resort());
    std::sort(starts_.begin(), starts_.end());
    starts_.erase(std::unique(starts_.begin(), starts_.end()), starts_.end());
    if (!has_message_size(collective_)) starts_.resize(1);
    std::vector<SizeRange> result;
    for (uint64_t start : starts_) {
      std::vector<Candidate> chain = chain_at(start);
      if (result.empty() || result.back().chain != chain) result.push_back({start, std::move(chain)});
    }
    return result;
  }

 private:
  static Candidate last_resort() { return {.origin = "the default rules", .is_default = true}; }

  void split_at(const rules::Range& range) {
    if (range.empty()) return;
    starts_.push_back(range.min);
    if (range.max != rules::unbounded) starts_.push_back(range.max + 1);
  }

  SizedChoice resolve(const rules::Range& bytes, const rules::Choice& written, Candidate model) {
    SizedChoice result{bytes, translate(written, collective_, registry_)};
    result.one_rank_only = written.component == "self" && result.choice.component != "self";
    result.algorithms = algorithms_of(result.choice, collective_, registry_);
    result.model = std::move(model);
    result.model.component = result.choice.component;
    split_at(bytes);
    for (const Algorithm* algorithm : result.algorithms) {
      split_at(bytes & bytes_of(algorithm->limits));
      if (result.algorithms.size() > 1) split_at(bytes & bytes_of(algorithm->suits));
    }
    // Estimates are compared at 2, 3, 4, 6, 8, 12 and so on, and hold up to the next of these sizes.
    const auto has_opinion = [&](const Algorithm* algorithm) { return estimate(*algorithm, team_, 1) != 0; };
    if (std::ranges::count_if(result.algorithms, has_opinion) < 2) return result;
    for (uint64_t size = 2; size <= largest_estimated_bytes; size += std::bit_floor(size) / 2)
      split_at(bytes & rules::Range{size, rules::unbounded});
    return result;
  }

  std::string absence(const rules::Choice& choice) const {
    if (registry_.find_component(choice.component) == nullptr) {
      return fmt::format("no plugin offers the component {}", choice.component);
    }
    if (choice.algorithm.empty()) return fmt::format("{} has no {}", choice.component, name_of(collective_));
    return fmt::format("{} has no {} algorithm {}", choice.component, name_of(collective_), choice.algorithm);
  }

  Candidate candidate(const SizedChoice& sized, const Algorithm& algorithm, uint64_t bytes) const {
    Candidate result = sized.model;
    result.algorithm = &algorithm;
    result.parameters = parameter_values(algorithm, sized.choice);
    std::string need = unmet_need(algorithm, team_, bytes);
    for (size_t i = 0; i < result.parameters.size(); ++i) {
      const colltool_parameter& declared = algorithm.parameter_list[i];
      if (result.parameters[i] >= declared.min_value && result.parameters[i] <= declared.max_value) continue;
      need = fmt::format("{} from {} to {}", declared.name, declared.min_value, declared.max_value);
    }
    if (!need.empty()) {
      const std::string& named = sized.choice.algorithm;
      result.refusal =
          fmt::format("{}{}{} needs {}", result.component, named.empty() ? "" : " ", named, need);
    }
    if (sized.one_rank_only && team_.ranks > 1) result.refusal = "self serves only one rank";
    return result;
  }

  // The algorithms that can run, or else one refusal.
  void append(std::vector<Candidate>& chain, const SizedChoice& sized, uint64_t bytes) const {
    if (sized.algorithms.empty()) {
      chain.emplace_back(sized.model).refusal = absence(sized.choice);
      return;
    }
    bool can_run = false;
    for (const Algorithm* algorithm : by_preference(sized.algorithms, team_, bytes)) {
      Candidate next = candidate(sized, *algorithm, bytes);
      if (!next.refusal.empty()) continue;
      can_run = true;
      const auto is_same = [&](const Candidate& earlier) {
        return earlier.algorithm == algorithm && earlier.parameters == next.parameters &&
               earlier.refusal.empty();
      };
      if (std::none_of(chain.begin(), chain.end(), is_same)) chain.push_back(std::move(next));
    }
    if (!can_run) chain.push_back(candidate(sized, *sized.algorithms.front(), bytes));
  }

  std::vector<Candidate> chain_at(uint64_t bytes) const {
    std::vector<Candidate> chain;
    for (const std::vector<SizedChoice>& layer : layers_) {
      const auto sized = std::partition_point(
          layer.begin(), layer.end(), [&](const SizedChoice& each) { return each.bytes.max < bytes; });
      if (sized == layer.end() || sized->bytes.min > bytes) continue;
      if (sized->choice.component == "native") {
        chain.push_back(sized->model);
        if (!stand_in_) return chain;
        break;
      }
      append(chain, *sized, bytes);
    }
    if (stand_in_) append(chain, *stand_in_, bytes);
    chain.push_back(last_resort());
    return chain;
  }

  const registry::Registry& registry_;
  TeamFacts team_;
  Collective collective_;
  std::vector<std::vector<SizedChoice>> layers_;  // each by ascending size
  std::optional<SizedChoice> stand_in_;
  std::vector<uint64_t> starts_ = {0};
};

}  // namespace

bool matches_team(const rules::Condition& when, const TeamFacts& team) {
  const bool has_equal_nodes = team.ranks >= int64_t{team.nodes} * team.most_ranks_on_a_node;
  return when.ranks.contains(team.ranks) && when.nodes.contains(team.nodes) &&
         when.ranks_per_node.contains(team.most_ranks_on_a_node) &&
         when.oversubscribed.value_or(team.oversubscribed) == team.oversubscribed &&
         when.equal_nodes.value_or(has_equal_nodes) == has_equal_nodes;
}

std::vector<SizeRange> select(const Policy& policy, const registry::Registry& registry, const TeamFacts& team,
                              Collective collective, const rules::Choice* forced) {
  const WithoutTraps without_traps;  // for the estimates of plugins
  Selector selector(registry, team, collective);
  if (forced != nullptr && !forced->component.empty())
    selector.add_layer(*forced, {.origin = "a forced choice", .is_users = true});
  for (const Policy::Part& part : policy.parts(collective, team.level)) selector.add_layer(part);
  return selector.ranges();
}

bool has_only_default_rules(const Policy& policy) {
  return std::ranges::all_of(policy.layers(), [](const Policy::Layer& layer) {
    return layer.source == Policy::Source::defaults || layer.source == Policy::Source::learned ||
           layer.file.rules.empty();
  });
}

bool plans_on_one_node(const Policy& policy, const registry::Registry& registry) {
  const auto is_planner = [](const Algorithm* algorithm) { return algorithm->plan != nullptr; };
  for (Collective collective : all_collectives) {
    for (const Policy::Part& part : policy.parts(collective, rules::Level::global_communicator)) {
      for (const rules::Rule* rule : part.rules) {
        if (!rule->when.nodes.contains(1)) continue;
        const auto algorithms =
            algorithms_of(translate(rule->choice, collective, registry), collective, registry);
        if (std::any_of(algorithms.begin(), algorithms.end(), is_planner)) return true;
      }
    }
  }
  return false;
}

}  // namespace colltool::selection
