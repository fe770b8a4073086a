#include <fmt/format.h>

#include <climits>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "convert/convert.hpp"
#include "rules/open_mpi.hpp"
#include "rules_explain.hpp"
#include "rules_mpich.hpp"
#include "rules_report.hpp"
#include "selection/describe.hpp"
#include "selection/names.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

class RulesDump : RulesOptions {
  using Json = nlohmann::ordered_json;
  using Layer = selection::Policy::Layer;
  using Source = selection::Policy::Source;

 public:
  void declare(Command& command) {
    command.option("FILE", path_, "A rules file; - is standard input. Without it: the rules in effect");
    RulesOptions::declare(command, "Whose reading to show; with --to, who is to read the result");
    command.option("--to", to_, "What to write").one_of({"table", "han", "tuned", "tuned-json", "yaml"});
    command.option("-o,--output", output_, "Write the conversion to this file").value_name("FILE");
    command.option("--mca", settings_, "A setting, as for 'colltool run'").value_name("NAME VALUE");
    command.flag("--explain", explain_, "Tell which rule decides for one call, and what it falls back on");
    command.option("--coll", collective_, "The call's collective").value_name("C");
    command.option("--level", level_, "intra_node, inter_node or global_communicator, or 0 to 2")
        .value_name("L");
    command.option("--ranks", ranks_, "The size of the communicator at that level").between(1, INT_MAX);
    command.option("--bytes", bytes_, "The message size, such as 8 or 64K").value_name("B");
    command.option("--nodes", nodes_, "The nodes that it spans; by default 1").between(1, INT_MAX);
    command.option("--ranks-per-node", per_node_, "Its ranks on the fullest node").between(1, INT_MAX);
    command.option("--caches", caches_, "The last-level caches that it spans on one node")
        .between(1, INT_MAX);
    command.option("--packages", packages_, "The packages that it spans on one node").between(1, INT_MAX);
    command.flag("--oversubscribed", oversubscribed_, "There are more ranks than cores");
    command.examples({"colltool rules-dump han.rules",
                      "colltool rules-dump han.rules --explain --coll bcast --ranks 64 --nodes 4 --bytes 8K",
                      "colltool rules-dump site.yaml --to han --target ompi-5.0 -o han.rules"});
  }

  int run() const {
    check_usage();
    const std::optional<ExplainedCall> call = explain_ ? std::optional(explained_call()) : std::nullopt;
    const Settings settings = settings_in_effect();
    const registry::Registry& plugins = registry::load_plugins();
    if (path_.empty()) return show_effective(settings, call);

    const auto to = rules::find_name<rules::Format>(rules::format_names, to_);
    rules::ReadOptions options = for_reading();
    const rules::Target target_given = options.target;
    if (to) options.target = rules::Target::colltool;
    mpich::File tree;
    rules::Reading reading = selection::read_checked(path_, plugins, mpich::reading_into(tree, options));
    print_diagnostics(reading, reading.findings);
    if (!reading.findings.valid()) return 1;

    const bool is_ours = options.target == rules::Target::colltool;
    const registry::Registry* registry = is_ours ? &plugins : nullptr;
    if (to) {
      write_conversion(reading, *to, target_given);
    } else if (reading.file.format == rules::Format::mpich_json) {
      call ? explain_for_mpich(tree, path_, *call, as_json) : dump_for_mpich(tree, path_, as_json);
    } else if (call && is_ours) {
      std::vector<Layer> layers = selection::load_layers(settings, *registry, notice).layers;
      layers.insert(layers.begin(), {Source::user_file, std::move(reading.file)});
      explain_policy(selection::Policy(std::move(layers)), *call, as_json);
    } else if (call) {
      explain_for_open_mpi(reading.file, options.target, *call, as_json);
    } else if (as_json) {
      print_rules_json(
          {{"version", 1}, {"sources", {source_as_json({Source::user_file, reading.file}, registry)}}});
    } else {
      fmt::print("{}", selection::describe_rules(reading.file, registry));
    }
    return 0;
  }

 private:
  void check_usage() const {
    const bool converts = to_ != "table";
    const bool describes_call = !collective_.empty() || !bytes_.empty() || !level_.empty() || ranks_ != 0 ||
                                nodes_ != 0 || per_node_ != 0 || caches_ != 1 || packages_ != 1 ||
                                oversubscribed_;
    if (converts && (explain_ || as_json)) throw UsageError("--to goes with neither --explain nor --json");
    if (!converts && !output_.empty()) throw UsageError("--output needs --to han, tuned, tuned-json or yaml");
    if (describes_call && !explain_) throw UsageError("the options that describe a call need --explain");
    if (explain_ && (collective_.empty() || ranks_ == 0))
      throw UsageError("--explain needs --coll and --ranks");
    if (path_.empty() && (converts || !format.empty() || target != "colltool")) {
      throw UsageError("--to, --format and --target need a FILE");
    }
  }

  // A name, or its number in HAN's files.
  template <typename Id>
  static Id parse_id(const std::string& text, const std::vector<std::string>& names, std::string_view kind) {
    if (const auto id = rules::find_name<Id>(names, to_lower(text))) return *id;
    if (const auto id = parse_integer(text); id && static_cast<size_t>(*id) < names.size())
      return static_cast<Id>(*id);
    throw UsageError(fmt::format("unknown {} {}; {}", kind, rules::quote(text), rules::suggest(text, names)));
  }

  ExplainedCall explained_call() const {
    const std::optional<mpich::Call> named = mpich::find_call(to_lower(collective_));
    ExplainedCall call{named ? named->collective
                             : parse_id<Collective>(collective_, collective_names(), "collective")};
    call.is_nonblocking = named && named->is_nonblocking;
    selection::TeamFacts& team = call.team;
    if (!level_.empty())
      team.level = parse_id<rules::Level>(level_, rules::name_list(rules::level_names), "level");
    const auto share = [&](int parts) { return (ranks_ - 1) / parts + 1; };
    team.ranks = ranks_;
    const int usual_nodes = team.level == rules::Level::inter_node ? ranks_ : 1;
    team.nodes = usual_nodes;
    if (nodes_ != 0 || per_node_ != 0) team.nodes = nodes_ != 0 ? nodes_ : share(per_node_);
    if (team.level != rules::Level::global_communicator && team.nodes != usual_nodes) {
      throw UsageError(
          fmt::format("at the level {}, --ranks gives {}; leave out --nodes and --ranks-per-node",
                      name_of(team.level), ranks_meaning(team.level)));
    }
    team.most_ranks_on_a_node = per_node_ != 0 ? std::min(per_node_, ranks_) : share(team.nodes);
    team.oversubscribed = oversubscribed_;
    team.packages = std::min(packages_, ranks_);
    team.caches = std::clamp(caches_, team.packages, ranks_);
    if (team.most_ranks_on_a_node < share(team.nodes) ||
        team.most_ranks_on_a_node > ranks_ - team.nodes + 1) {
      throw UsageError(fmt::format("{} ranks do not fit {} nodes with {} on the fullest", ranks_, team.nodes,
                                   team.most_ranks_on_a_node));
    }
    call.fills_nodes = nodes_ == 0;
    if (bytes_.empty() && !has_message_size(call.collective)) return call;
    const std::optional<uint64_t> bytes = parse_size(bytes_);
    if (!bytes) throw UsageError("--explain needs --bytes with a size such as 8 or 64K");
    (has_message_size(call.collective) ? call.bytes : call.block_bytes) = *bytes;
    return call;
  }

  // A FILE takes the place of the one that the settings name.
  Settings settings_in_effect() const {
    Settings settings = process_settings();
    for (const auto& [name, value] : settings_) {
      if (const std::string problem = setting_problem(name, value); !problem.empty())
        throw UsageError(problem);
      settings.set(name, value);
    }
    for (const std::string& warning : settings.warnings()) notice("warning: " + warning);
    if (!path_.empty()) settings.set("use_dynamic_file_rules", "0");
    return settings;
  }

  int show_effective(const Settings& settings, const std::optional<ExplainedCall>& call) const {
    const registry::Registry& registry = registry::process_registry();
    selection::LoadedLayers loaded = selection::load_layers(settings, registry, notice);
    if (call) {
      explain_policy(selection::Policy(std::move(loaded.layers)), *call, as_json);
    } else if (as_json) {
      auto sources = Json::array();
      for (const Layer& layer : loaded.layers) sources.push_back(source_as_json(layer, &registry));
      print_rules_json({{"version", 1}, {"sources", sources}});
    } else {
      fmt::print("{}", selection::describe_layers(loaded.layers, registry));
    }
    return loaded.user_file_failed ? 1 : 0;
  }

  void write_conversion(const rules::Reading& reading, rules::Format to, rules::Target reader) const {
    const convert::Conversion result =
        convert::to_format(reading.file, to, reader, registry::process_registry());
    print_diagnostics(reading, result.losses);
    if (output_.empty() || output_ == "-") {
      fmt::print("{}", result.text);
    } else {
      write_file(output_, result.text);
    }
    if (reader != rules::Target::colltool || to != rules::Format::han) return;
    const std::vector<rules::Diagnostic> found =
        rules::read_rules(result.text, "", {to, reader, true}).findings.sorted();
    if (std::any_of(found.begin(), found.end(),
                    [](const auto& each) { return each.code == "portability"; })) {
      notice("note: some releases of Open MPI cannot read the result; --target writes for one of them");
    }
  }

  static Json range_as_json(const rules::Range& range) {
    return Json::array({range.min, range.max == rules::unbounded ? Json() : Json(range.max)});
  }

  static Json source_as_json(const Layer& layer, const registry::Registry* registry) {
    constexpr std::array kinds = {"file", "setting", "site", "defaults", "learned"};
    auto list = Json::array();
    for (const rules::Rule& rule : layer.file.rules) {
      const rules::Condition& when = rule.when;
      Json entry = {{"line", line_as_json(rule.place.line)},
                    {"collective", name_of(when.collective)},
                    {"level", name_of(when.level)},
                    {"ranks", range_as_json(when.ranks)},
                    {"nodes", range_as_json(when.nodes)},
                    {"ranks_per_node", range_as_json(when.ranks_per_node)},
                    {"oversubscribed", when.oversubscribed ? Json(*when.oversubscribed) : Json()},
                    {"equal_nodes", when.equal_nodes ? Json(*when.equal_nodes) : Json()},
                    {"bytes", range_as_json(rule.bytes)},
                    {"total_bytes", range_as_json(rule.total_bytes)},
                    {"dead", rule.dead}};
      entry.update(choice_as_json(rule.choice));
      if (registry != nullptr)
        entry["runs"] = choice_as_json(selection::translate(rule.choice, when.collective, *registry));
      list.push_back(std::move(entry));
    }
    return {{"kind", kinds[static_cast<size_t>(layer.source)]},
            {"name", layer.file.path},
            {"format", layer.source == Source::setting ? Json() : Json(name_of(layer.file.format))},
            {"rules", std::move(list)}};
  }

  std::string path_, to_ = "table", output_, collective_, level_, bytes_;
  std::vector<std::pair<std::string, std::string>> settings_;
  int ranks_ = 0, nodes_ = 0, per_node_ = 0, caches_ = 1, packages_ = 1;
  bool explain_ = false, oversubscribed_ = false;
};

const Subcommand rules_dump_command("rules-dump", "Show, explain or convert rules", [](Command& command) {
  auto dump = std::make_shared<RulesDump>();
  dump->declare(command);
  command.action([dump] { return dump->run(); });
});

}  // namespace
}  // namespace colltool::cli
