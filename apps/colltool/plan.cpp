#include "plan.hpp"

#include <fmt/format.h>

#include <memory>
#include <numeric>

#include "algorithm_options.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

constexpr int most_planned_ranks = 1 << 20;
// Uneven blocks of all ranks must add up to less than the builder's 2^60.
constexpr uint64_t most_planned_bytes = uint64_t{1} << 38;
constexpr int most_ranks_shown_unasked = 8;

struct PlanOptions {
  AlgorithmOptions named;
  std::string bytes, element_bytes, placement = "block";
  std::vector<std::string> node_sizes, inner_sizes, switch_sizes, shown;
  int ranks = 0, root = 0;
  bool in_place = false, non_commutative = false, uneven = false;
  int seed = -1;
  double timeout = 0;
  bool no_verify = false, verify_all = false, quick = false, dot = false, json = false;

  bool operator==(const PlanOptions&) const = default;
};

std::vector<int> plan_numbers(const char* option, const std::vector<std::string>& words, int lowest,
                              int highest) {
  std::vector<int> numbers;
  for (const std::string& word : words) {
    const std::optional<int64_t> number = parse_integer(word);
    if (!number || *number < lowest || *number > highest) {
      throw UsageError(
          fmt::format("{}: '{}' is not a number from {} to {}", option, printable(word), lowest, highest));
    }
    numbers.push_back(static_cast<int>(*number));
  }
  return numbers;
}

verify::Placement placement_from(const PlanOptions& options) {
  const auto& names = verify::Placement::order_names;
  verify::Placement placement{
      plan_numbers("--ranks-per-node", options.node_sizes, 1, most_planned_ranks),
      static_cast<verify::Placement::Order>(std::find(names.begin(), names.end(), options.placement) -
                                            names.begin()),
      plan_numbers("--inner-groups", options.inner_sizes, 1, most_planned_ranks),
      plan_numbers("--nodes-per-switch", options.switch_sizes, 1, most_planned_ranks)};
  for (size_t i = 1; i < placement.inner_sizes.size(); ++i) {
    if (placement.inner_sizes[i] % placement.inner_sizes[i - 1] != 0)
      throw UsageError("--inner-groups: each size must divide the next, as in 4,16");
  }
  return placement;
}

void set_problem_sizes(const PlanOptions& options, verify::Problem& problem) {
  if (problem.collective == COLLTOOL_BARRIER) return;
  if (options.bytes.empty()) throw UsageError("give --bytes, such as --bytes 64K");
  // A regular collective with no data reaches no algorithm.
  problem.bytes =
      size_option("--bytes", options.bytes, is_irregular(problem.collective) ? 0 : 1, most_planned_bytes);
  if (!is_reduction(problem.collective)) return;
  problem.element_bytes = options.element_bytes.empty()
                              ? std::gcd<uint64_t>(8, problem.bytes)
                              : size_option("--element-bytes", options.element_bytes, 1, most_planned_bytes);
  if (problem.bytes % problem.element_bytes != 0)
    throw UsageError("--bytes must be a multiple of --element-bytes");
}

verify::Problem problem_from(const PlanOptions& options) {
  if (options.named.collective.empty() || options.ranks == 0)
    throw UsageError("give --coll and --ranks, or --verify-all");
  const Collective c = collective_option(options.named.collective);
  const auto only_if = [&](bool given, bool applies, const char* option) {
    if (given && !applies)
      throw UsageError(fmt::format("{} does not apply to the plans of {}", option, name_of(c)));
  };
  only_if(options.root != 0, has_root(c), "--root");
  only_if(options.in_place, verify::can_be_in_place(c), "--in-place");
  only_if(options.non_commutative, is_reduction(c), "--non-commutative");
  only_if(!options.element_bytes.empty(), is_reduction(c), "--element-bytes");
  only_if(options.uneven, is_irregular(c), "--uneven");
  if (options.root >= options.ranks)
    throw UsageError(fmt::format("--root must be below --ranks, which is {}", options.ranks));
  verify::Problem problem{c,
                          options.ranks,
                          0,
                          options.root,
                          options.in_place,
                          !options.non_commutative,
                          1,
                          options.uneven,
                          placement_from(options)};
  set_problem_sizes(options, problem);
  return problem;
}

std::vector<int> ranks_to_show(const PlanOptions& options) {
  constexpr int most_shown = 4096;
  const bool all = options.shown == std::vector<std::string>{"all"} ||
                   (options.shown.empty() && options.ranks <= most_ranks_shown_unasked);
  if (!all)
    return options.shown.empty() ? std::vector{options.root}
                                 : plan_numbers("--show", options.shown, 0, options.ranks - 1);
  if (options.ranks > most_shown)
    throw UsageError(fmt::format("--show all is for at most {} ranks; list the ones you want", most_shown));
  std::vector<int> ranks(options.ranks);
  for (int rank = 0; rank < options.ranks; ++rank) ranks[rank] = rank;
  return ranks;
}

void plan_shown_ranks(const verify::Verifier& verifier, const std::vector<int>& ranks, PlanReport& report) {
  constexpr size_t most_steps = 1'000'000;
  size_t steps = 0;
  for (int rank : ranks) {
    steps += (report.shown[rank] = verifier.plan_for(report.chosen, rank)).steps.size();
    if (steps > most_steps)
      throw Error(
          fmt::format("there are more than {} steps to print; lower --ranks, or --show fewer", most_steps));
  }
}

int plan_one(const PlanOptions& options, const registry::Registry& registry) {
  if (options.quick || options.seed >= 0 || options.timeout > 0)
    throw UsageError("--quick, --seed and --timeout need --verify-all");
  const verify::Problem problem = problem_from(options);
  const std::vector<int> shown = ranks_to_show(options);
  const rules::Choice choice = choice_from(options.named, *algorithms_named(options.named, registry).front());
  const verify::Verifier verifier(problem, registry);
  PlanReport report{problem, verifier.layout().nodes(), verifier.choose(choice)};
  if (!report.chosen.refusal.empty()) throw Error(printable(report.chosen.refusal));
  try {
    if (!options.no_verify) verifier.check_rank_count();
    plan_shown_ranks(verifier, shown, report);
    if (verify::Traffic traffic; !options.no_verify) {
      verifier.check(verifier.plan_all(report.chosen), report.chosen.algorithm->needs, &traffic);
      report.traffic = traffic;
    }
  } catch (const plan::Fault& fault) {
    report.fault = fault;
  } catch (const plan::TooLarge& error) {
    throw Error(fmt::format("{}; --no-verify prints the steps alone", error.what()));
  } catch (const Error& error) {
    throw Error(printable(error.what()));
  }
  options.json ? print_plan_json(report) : options.dot ? print_plan_dot(report) : print_plan_text(report);
  if (report.fault) notice(fmt::format("error: {} [{}]", report.fault->what(), report.fault->code));
  return report.fault ? 1 : 0;
}

int plan_matrix(const PlanOptions& options, const registry::Registry& registry) {
  const PlanOptions allowed{
      .named = {options.named.collective, options.named.component, options.named.algorithm},
      .ranks = options.ranks,
      .seed = options.seed,
      .timeout = options.timeout,
      .verify_all = true,
      .quick = options.quick,
      .json = options.json};
  if (options != allowed) {
    throw UsageError(
        "--verify-all makes up its own cases, and takes only --coll, --component, --algorithm, "
        "--ranks, --seed, --timeout, --quick and --json");
  }
  constexpr int most_ranks = 1024;
  if (options.ranks > most_ranks)
    throw UsageError(fmt::format("--verify-all takes at most --ranks {}", most_ranks));
  ProgressBar bar;
  const auto progress = [&](double done, const registry::Algorithm& algorithm) {
    bar.show(done, printable(fmt::format("{} {} {}", algorithm.component->name, name_of(algorithm.collective),
                                         algorithm.name)));
  };
  verify::MatrixOptions matrix{.quick = options.quick, .ranks = options.ranks, .progress = progress};
  if (options.seed >= 0) matrix.seed = options.seed;
  if (options.timeout > 0) matrix.seconds_for_a_call = options.timeout;
  const std::vector<verify::Outcome> outcomes =
      verify::verify_all(registry, algorithms_named(options.named, registry), matrix);
  bar.erase();
  (options.json ? print_matrix_json : print_matrix_text)(outcomes);
  if (std::any_of(outcomes.begin(), outcomes.end(),
                  [](const auto& outcome) { return outcome.failure.has_value(); }))
    return 1;
  if (std::all_of(outcomes.begin(), outcomes.end(), [](const auto& outcome) { return outcome.cases == 0; })) {
    throw Error("none of these algorithms could be verified");
  }
  return 0;
}

void declare_plan(Command& command) {
  auto o = std::make_shared<PlanOptions>();
  command.option("--coll", o->named.collective, "The collective, such as allreduce").value_name("NAME");
  command.option("--algorithm", o->named.algorithm, "The algorithm (default: the component's own choice)")
      .value_name("NAME");
  command
      .option("--component", o->named.component,
              "Its component (default: p2p, or the one that has the algorithm)")
      .value_name("NAME");
  Option json = command.flag("--json", o->json, "Print JSON");
  command.option("--ranks", o->ranks, "The number of ranks").value_name("N").between(1, most_planned_ranks);
  command.option("--seed", o->seed, "With --verify-all: only this session of a direct algorithm")
      .value_name("N")
      .between(0, INT32_MAX);
  command
      .option("--timeout", o->timeout,
              "With --verify-all: how long a plugin's function may take (default: 10)")
      .value_name("SECONDS")
      .between(0.1, 1e6);
  command.option("--bytes", o->bytes, "The message, or one rank's block").value_name("SIZE");
  command.option("--param", o->named.parameters, "Set a parameter of the algorithm")
      .value_name("NAME=VALUE")
      .comma_separated();
  command.option("--root", o->root, "The root (default: 0)")
      .value_name("RANK")
      .between(0, most_planned_ranks);
  command.flag("--in-place", o->in_place, "As with MPI_IN_PLACE");
  command.flag("--non-commutative", o->non_commutative, "Operands must stay in rank order");
  command.option("--element-bytes", o->element_bytes, "The size of a reduction's elements (default: up to 8)")
      .value_name("SIZE");
  command.flag("--uneven", o->uneven, "Blocks of 0 to 3 times --bytes, out of order and with gaps");
  command.option("--ranks-per-node", o->node_sizes, "Node sizes, used in turn (default: one node)")
      .value_name("N,...")
      .comma_separated();
  command.option("--placement", o->placement, "How ranks are dealt to nodes (default: block)")
      .value_name("ORDER")
      .one_of(verify::Placement::order_names);
  command.option("--inner-groups", o->inner_sizes, "Sizes of the levels within a node, innermost first")
      .value_name("N,...")
      .comma_separated();
  command
      .option("--nodes-per-switch", o->switch_sizes,
              "Nodes under each leaf switch, used in turn (default: all)")
      .value_name("N,...")
      .comma_separated();
  command.option("--show", o->shown, "Whose steps to print (default: all up to 8 ranks, else the root's)")
      .value_name("RANK,...|all")
      .comma_separated();
  command.flag("--no-verify", o->no_verify, "Only print the steps");
  command.flag("--dot", o->dot, "Draw the steps, for Graphviz").excludes(json);
  command.flag("--verify-all", o->verify_all,
               "Verify every planner, or those that --coll, --component and --algorithm name");
  command.flag("--quick", o->quick, "With --verify-all: a few small cases only");
  command.examples(
      {"colltool plan --coll allreduce --algorithm ring --ranks 4 --bytes 1M",
       "colltool plan --coll allreduce --algorithm sliced --ranks 256 --ranks-per-node 16 --bytes 4M",
       "colltool plan --coll bcast --algorithm knomial --param radix=2 --ranks 8 --bytes 64 --dot | dot "
       "-Tsvg >bcast.svg",
       "colltool plan --verify-all"});
  command.action([o] {
    const registry::Registry& registry = registry::load_plugins();
    return o->verify_all ? plan_matrix(*o, registry) : plan_one(*o, registry);
  });
}

const Subcommand plan_subcommand("plan", "Print, verify, count or draw the steps of an algorithm",
                                 declare_plan);

}  // namespace
}  // namespace colltool::cli
