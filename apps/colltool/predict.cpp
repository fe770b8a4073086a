#include <fmt/format.h>

#include "algorithm_options.hpp"
#include "base/date.hpp"
#include "base/files.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "cli/launcher.hpp"
#include "cli/terminal.hpp"
#include "cluster_options.hpp"
#include "predict_output.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

struct Predict {
  static constexpr uint64_t most_bytes = uint64_t{1} << 36;

  AlgorithmOptions named;
  ClusterOptions cluster;
  SettingOptions settings;
  std::string bytes, output, svg;
  int root = 0, most_messages = 1'200'000;
  double timeout = 30;
  bool exact = false, non_commutative = false, json = false;

  void declare(Command& command);
  predict::Call call(int ranks) const;
  std::vector<rules::Choice> choices(const predict::Scenario& scenario, const predict::Call& call,
                                     const selection::Candidate& usual) const;
  int rank(const predict::Scenario& scenario, ProgressBar& bar) const;
  int sweep(const predict::Scenario& scenario, ProgressBar& bar) const;
  int run() const;
};

void Predict::declare(Command& command) {
  command.option("-c,--coll", named.collective, "The collective; with -o, a list (default: all)")
      .value_name("NAME");
  command.option("--bytes", bytes, "The message, or one rank's block; with -o, a range").value_name("SIZE");
  cluster.declare(command);
  Option rules_file =
      command.option("-o,--output", output, "Sweep the sizes, and write the winners to this rules file")
          .value_name("FILE");
  command.option("--component", named.component, "Only this component's algorithms")
      .value_name("NAME")
      .excludes(rules_file);
  command.option("--algorithm", named.algorithm, "Only this algorithm")
      .value_name("NAME")
      .excludes(rules_file);
  command.option("--param", named.parameters, "Set a parameter of the algorithm")
      .value_name("NAME=VALUE")
      .comma_separated()
      .excludes(rules_file);
  command.option("--root", root, "The root (default: 0)")
      .value_name("RANK")
      .between(0, INT32_MAX)
      .excludes(rules_file);
  Option never_rounds =
      command.flag("--exact", exact, "The operation never rounds, as with integers").excludes(rules_file);
  command.flag("--non-commutative", non_commutative, "Operands must stay in rank order")
      .excludes(never_rounds)
      .excludes(rules_file);
  command.option("--svg", svg, "Draw the timeline of the fastest").value_name("FILE").excludes(rules_file);
  command.option("--most-messages", most_messages, "Skip an algorithm with more (default: 1200000)")
      .value_name("N")
      .between(1, 3e8);
  command.option("--timeout", timeout, "How long a planner may take for one rank (default: 30)")
      .value_name("SECONDS")
      .between(0.1, 1e6);
  settings.declare(command);
  command.flag("--json", json, "Print JSON");
  command.examples(
      {"colltool predict --coll allreduce --bytes 1M --nodes 24 --ranks-per-node 16 --network fat-tree",
       "colltool predict --coll bcast --bytes 1M --nodes 16 --algorithm chain --svg chain.svg",
       "colltool predict --nodes 16 --ranks-per-node 8 --latency 2us --bandwidth 200Gbps -o site.yaml"});
}

predict::Call Predict::call(int ranks) const {
  if (named.collective.empty()) throw UsageError("give --coll and --bytes, or -o for a sweep");
  const Collective collective = collective_option(named.collective);
  if (root >= ranks) throw UsageError(fmt::format("--root must be below the {} ranks", ranks));
  if (root != 0 && !has_root(collective))
    throw UsageError(fmt::format("{} has no root; leave out --root", name_of(collective)));
  const bool has_data = collective != COLLTOOL_BARRIER;
  if (has_data && bytes.empty()) throw UsageError("give --bytes, such as --bytes 64K");
  return {collective, has_data ? size_option("--bytes", bytes, 1, most_bytes) : 0, root,
          !non_commutative || !is_reduction(collective), exact};
}

std::vector<rules::Choice> Predict::choices(const predict::Scenario& scenario, const predict::Call& call,
                                            const selection::Candidate& usual) const {
  const rules::Choice asked = choice_from(named, *algorithms_named(named, scenario.registry).front());
  if (!named.algorithm.empty()) return {choice_of(scenario.planner().resolve(call, asked))};
  std::vector<rules::Choice> all = predict::choices_for(scenario, call);
  if (usual.algorithm != nullptr && std::ranges::count(all, choice_of(usual)) == 0)
    all.insert(all.begin(), choice_of(usual));
  std::erase_if(all, [&](const rules::Choice& each) {
    return !named.component.empty() && each.component != named.component;
  });
  if (all.empty()) all.push_back(choice_of(scenario.planner().resolve(call, asked)));
  return all;
}

int Predict::rank(const predict::Scenario& scenario, ProgressBar& bar) const {
  const predict::Call its_call = call(scenario.cluster.seating.ranks());
  if (svg == "-") throw UsageError("--svg needs the name of a file");
  if (!svg.empty()) check_writable(svg);
  const selection::Candidate usual = scenario.planner().default_for(its_call);
  const auto predictions = predict::rank_choices(scenario, its_call, choices(scenario, its_call, usual));
  const bool has_any = predictions[0].why_skipped.empty();
  if (has_any && !svg.empty()) predict::draw_timeline(scenario, its_call, predictions[0].choice, svg);
  bar.erase();
  print_predictions(fmt::format("{}{} on {}", name_of(its_call.collective),
                                its_call.bytes == 0 ? "" : " of " + format_size(its_call.bytes),
                                cluster.summary(scenario.cluster)),
                    usual, predictions, json);
  if (!has_any) throw Error("nothing could be simulated: " + printable(predictions[0].why_skipped));
  return 0;
}

int Predict::sweep(const predict::Scenario& scenario, ProgressBar& bar) const {
  if (output == "-") throw UsageError("-o needs the name of a file");
  if (scenario.cluster.seating.nodes == 1) throw UsageError("for one node, `colltool tune` measures instead");
  std::vector<Collective> collectives;
  for (const std::string& name : split(named.collective, ',')) {
    if (std::ranges::count(collectives, collective_option(name)) == 0)
      collectives.push_back(collective_option(name));
  }
  // Where rules see no size, one size must not decide for all.
  if (collectives.empty())
    std::ranges::copy_if(all_collectives, std::back_inserter(collectives),
                         [](Collective c) { return has_message_size(c) || c == COLLTOOL_BARRIER; });
  const std::optional<rules::Range> range = bytes.empty() ? rules::Range{} : rules::parse_range(bytes, true);
  if (!range || range->empty() || range->max == 0 || range->min > most_bytes ||
      (range->max > most_bytes && range->max != rules::unbounded))
    throw UsageError(fmt::format("--bytes: '{}' is not a range such as 4K..1M or ..64K, within {}",
                                 printable(bytes), format_size(most_bytes)));

  edit::RulesEditor editor(output, scenario.registry, edit::by_simulation);
  const auto cells = predict::sweep(scenario, scenario.policy->layers(), collectives, *range, editor);
  if (std::ranges::all_of(
          cells, [](const predict::SweptCell& cell) { return cell.winner.choice.component.empty(); }))
    throw Error("nothing could be simulated, so nothing was written; raise --most-messages");
  editor.save(utc_date(), "");
  bar.erase();
  print_sweep(cluster.summary(scenario.cluster), output, cells, json);
  return 0;
}

int Predict::run() const {
  settings.apply();
  const predict::Cluster its_cluster = cluster.cluster();
  const registry::Registry& registry = registry::load_plugins();
  selection::LoadedLayers loaded = selection::load_layers(process_settings(), registry, notice);
  if (loaded.user_file_failed) return 1;
  const selection::Policy policy(std::move(loaded.layers));
  ProgressBar bar;
  const predict::Scenario scenario{
      its_cluster, registry,
      &policy,     static_cast<uint64_t>(most_messages),
      timeout,     [&](double done, const std::string& label) { bar.show(done, label); }};
  return output.empty() ? rank(scenario, bar) : sweep(scenario, bar);
}

const Subcommand predict_command("predict",
                                 "Simulate the algorithms on a cluster, and rank them or write rules",
                                 [](Command& command) {
                                   auto tool = std::make_shared<Predict>();
                                   tool->declare(command);
                                   command.action([tool] { return tool->run(); });
                                 });

}  // namespace
}  // namespace colltool::cli
