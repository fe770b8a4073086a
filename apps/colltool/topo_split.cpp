#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/host_name.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "cli/launcher.hpp"
#include "ranks/tasks.hpp"
#include "registry/registry.hpp"
#include "subcommand.hpp"
#include "topo_report.hpp"
#include "topology/hostlist.hpp"

namespace colltool::cli {
namespace {

// An option's value may be empty, as from an unset shell variable, and must then not pass for absent.
const std::string topo_absent(1, '\0');

struct TopoOptions {
  std::string hint = topo_absent;
  std::string input = topo_absent;
  std::string cpus = topo_absent;
  std::string hostlist = topo_absent;
  std::string network = topo_absent;
  std::string topology = topo_absent;
  std::string svg = topo_absent;
  std::string bind_to;
  std::string map_by;
  int ranks = 0;
  preview::Wishes wishes;
  bool list = false;
  bool propose = false;
  bool json = false;
  LaunchOptions launch;

  bool describes_a_job() const {
    return input != topo_absent || cpus != topo_absent || hostlist != topo_absent || ranks > 0;
  }
};

topology::Machine machine_to_show(const TopoOptions& options) {
  if (options.input.empty()) throw UsageError("--input is empty; give an XML file or a synthetic machine");
  return options.input != topo_absent ? topology::Machine::described_by(options.input)
                                      : topology::process_machine();
}

std::string this_node() {
  const std::string& given = process_settings().text("node_name");
  return given.empty() ? own_host_name() : given;
}

// The nodes of a preview, and where they lie in the network.
class PreviewNodes {
 public:
  PreviewNodes(const TopoOptions& options, bool uses_network) {
    const bool names_file = options.network != topo_absent || options.topology != topo_absent;
    const bool are_listed = options.hostlist != topo_absent;
    if (uses_network && !topology::Network::is_named_in(process_settings()) && !are_listed)
      own_place_ = topology::place_from_environment();
    if ((uses_network && !own_place_) || names_file) network_ = topology::Network::load(process_settings());
    if (const std::string warning = network_.warning(); !warning.empty()) notice(warning);
    if (are_listed) {
      read_list(options.hostlist);
    } else if (names_file) {
      names_ = network_.nodes();
    }
    if (names_.empty())
      names_ = {own_place_ ? own_place_->node_name : options.input != topo_absent ? "node0" : this_node()};
  }

  const std::vector<std::string>& names() const { return names_; }
  topology::NetworkPlace place_of(const std::string& node) const {
    return own_place_ ? *own_place_ : network_.place_of(node);
  }
  bool has_description() const { return network_.is_known(); }

 private:
  void read_list(const std::string& list) {
    try {
      names_ = topology::expand_hostlist(list);
    } catch (const Error& error) {
      throw Error(fmt::format("--hosts: {}", error.what()));
    }
    if (names_.empty()) throw Error("--hosts names no host; give a list such as 'n[01-16]'");
    // Such as a launcher's "n1:4" or "n1 slots=4", or the path of a host file.
    for (const std::string& name : names_) {
      if (name.find_first_of(":=;#/*") == std::string::npos) continue;
      throw Error(fmt::format(
          "--hosts: '{}' is no host name; give only names, as in 'a,n[01-16]', and the total with --ranks",
          printable(name)));
    }
  }

  std::vector<std::string> names_;
  std::optional<topology::NetworkPlace> own_place_;
  topology::Network network_;
};

std::vector<topology::NetworkPlace> places_of_nodes(const PreviewNodes& nodes, const preview::Job& job) {
  std::vector<topology::NetworkPlace> places;
  std::string first_stray;
  size_t strays = 0;
  for (const std::string& node : job.nodes) {
    const topology::NetworkPlace& place = places.emplace_back(nodes.place_of(node));
    if (place.switches.empty() && strays++ == 0) first_stray = printable(place.why_no_switches);
  }
  if (strays > 0 && nodes.has_description())
    notice("warning: " + first_stray + (strays > 1 ? fmt::format(" (and {} more)", strays - 1) : ""));
  return places;
}

SplitReport preview_split(const TopoOptions& options, const topology::Machine& machine) {
  if (options.ranks > 0 && options.launch.ranks > 0)
    throw UsageError("give the rank count once, with --ranks");
  const auto hint = ranks::split_strategies().find(options.hint);
  SplitReport report{.hint = options.hint,
                     .source = options.input != topo_absent ? options.input : "this machine",
                     .spans_nodes = hint && hint->uses_network};
  const PreviewNodes nodes(options, report.spans_nodes);
  preview::JobShape shape{
      .nodes = nodes.names(), .ranks = options.ranks + options.launch.ranks, .map_by = options.map_by};
  if (options.cpus != topo_absent) shape.cpus = options.cpus;
  if (!options.bind_to.empty()) shape.bind_to = options.bind_to;
  if (shape.cpus && !shape.map_by.empty() && shape.map_by != "node")
    throw UsageError("--cpus already places the ranks, so --map-by can only be 'node'");
  report.job = preview::lay_out(machine, shape);
  const auto places =
      report.spans_nodes ? places_of_nodes(nodes, report.job) : std::vector<topology::NetworkPlace>();
  report.split = preview::split_job(report.job, hint, machine, places);
  return report;
}

std::optional<SplitReport> launched_split(const TopoOptions& options) {
  if (!options.map_by.empty() || (options.launch.ranks == 0 && !options.bind_to.empty()))
    throw UsageError(
        "in a real split the launcher places the ranks, so give it that option; --ranks N previews");
  LaunchOptions launch = options.launch;
  if (!options.bind_to.empty()) {
    const bool is_srun = std::filesystem::path(launch.launcher).filename() == "srun";
    if (is_srun) throw UsageError("srun has no --bind-to; give --launcher-args=--cpu-bind=cores or the like");
    launch.launcher_args += " --bind-to " + (options.bind_to == "package" ? "socket" : options.bind_to);
  }
  relaunch_if_asked(launch, false);
  return split_for_real(options.hint);
}

std::vector<topology::Offer> offers_of(const topology::Machine& machine,
                                       const topology::NetworkPlace& place) {
  const topology::Cpus everywhere = machine.cpus();
  return ranks::split_strategies().offers({&machine, &everywhere, &place});
}

void warn_of_plugins_and_settings() {
  for (const std::string& warning : process_settings().warnings()) notice("warning: " + warning);
  registry::load_plugins();
}

// A fault in a description that the command line does not name must not hide the other hints.
topology::NetworkPlace place_for_list(const TopoOptions& options) {
  const PreviewNodes named(options, false);
  try {
    const PreviewNodes nodes = named.has_description() ? named : PreviewNodes(options, true);
    return nodes.place_of(nodes.names()[0]);
  } catch (const Error& error) {
    notice(fmt::format("warning: the network's hints are left out: {}", error.what()));
    return {};
  }
}

int list_hints(const TopoOptions& options) {
  warn_of_plugins_and_settings();
  auto offers = offers_of(machine_to_show(options), place_for_list(options));
  std::stable_partition(offers.begin(), offers.end(),
                        [](const auto& offer) { return offer.strategy == "hardware"; });
  fmt::print("{}", options.json ? hints_as_json(offers) : hints_as_table(offers));
  return 0;
}

int propose_binding(const TopoOptions& options) {
  if (options.launch.ranks > 0)
    throw UsageError("--propose starts no ranks; give those of one node with --ranks");
  preview::Wishes wishes = options.wishes;
  wishes.ranks = options.ranks;
  const topology::Machine machine = machine_to_show(options);
  fmt::print(
      "{}", (options.json ? proposal_as_json : proposal_as_text)(preview::propose(machine, wishes), machine));
  return 0;
}

int run_topo_split(TopoOptions options) {
  if (options.propose) return propose_binding(options);
  if (options.wishes.threads > 0 || !options.wishes.gpus.empty() || !options.wishes.nics.empty())
    throw UsageError("--threads, --gpus and --nics need --propose");
  if (options.topology.empty()) throw UsageError("--topology is empty; give a name from topology.yaml");
  if (options.topology != topo_absent) SettingOptions{"", {{"network_topology", options.topology}}}.apply();
  if (options.network.empty() || options.svg.empty()) throw UsageError("a file name is empty");
  if (options.network != topo_absent) SettingOptions{"", {{"network_file", options.network}}}.apply();
  if (options.list) return list_hints(options);
  if (options.hint == topo_absent) options.hint = "numa";
  if (options.svg != topo_absent && !is_launched()) check_writable(options.svg);

  std::optional<topology::Machine> machine;
  if (options.describes_a_job() || (options.launch.ranks == 0 && !is_launched()))
    machine = machine_to_show(options);
  const std::optional<SplitReport> report =
      machine ? preview_split(options, *machine) : launched_split(options);
  if (!report) return 0;
  warn_of_plugins_and_settings();
  if (const topology::Strategies& strategies = ranks::split_strategies(); !strategies.find(options.hint)) {
    const std::string suggestion = strategies.suggestion(options.hint);
    notice(fmt::format("warning: unknown hint '{}' gives one group for each node{}", printable(options.hint),
                       suggestion.empty() ? "; --list shows the hints" : suggestion));
  }
  if (options.svg != topo_absent) {
    if (!machine) machine = topology::process_machine();
    write_file(options.svg, split_as_svg(*report, *machine, offers_of(*machine, {})));
  }
  fmt::print("{}", options.json ? split_as_json(*report) : split_as_tree(*report));
  return 0;
}

void declare_topo_split(Command& command) {
  auto options = std::make_shared<TopoOptions>();
  const Option hint =
      command
          .option("--hint", options->hint,
                  "What to split by, such as l3cache, nearest:gpu or switch_level:1 (default: numa)")
          .value_name("HINT");
  const Option svg =
      command.option("--svg", options->svg, "Also draw the machine and its groups to this file")
          .value_name("FILE");
  const Option list = command.flag("--list", options->list, "Show the hints that the machine supports")
                          .excludes(hint)
                          .excludes(svg);
  command.flag("--json", options->json, "Print JSON");
  command
      .option("--input", options->input, "Preview this machine: an hwloc XML file or synthetic description")
      .value_name("MACHINE");
  const Option cpus =
      command.option("--cpus", options->cpus, "Preview ranks bound to these CPUs, as in '0;2;4-7'")
          .value_name("LISTS");
  command
      .option("--ranks", options->ranks, "Preview this many ranks in all; with --propose, those of one node")
      .value_name("N")
      .between(1, preview::max_preview_ranks);
  const Option hosts = command.option("--hosts", options->hostlist, "Preview these nodes, as in 'n[01-16]'")
                           .value_name("HOSTLIST");
  const Option bind_to =
      command
          .option("--bind-to", options->bind_to,
                  "Bind each rank to a core (the default of a preview), hwthread, numa, core:4, none...")
          .value_name("LEVEL[:N]")
          .excludes(cpus);
  const Option map_by = command
                            .option("--map-by", options->map_by,
                                    "Deal a preview's ranks in turn to each numa, package, node...")
                            .value_name("LEVEL");
  const Option network = command
                             .option("--network", options->network,
                                     "Slurm's topology.conf or topology.yaml, for hints about switches")
                             .value_name("FILE");
  const Option named =
      command
          .option("--topology", options->topology, "Which topology of topology.yaml (default: the cluster's)")
          .value_name("NAME");
  Option propose =
      command.flag("--propose", options->propose,
                   "Propose cores, a GPU and a network card for each rank, as launchers' options");
  for (const Option& other : {hint, svg, list, cpus, hosts, bind_to, map_by, network, named})
    propose.excludes(other);
  command
      .option("--threads", options->wishes.threads, "With --propose: threads of each rank (default: as fit)")
      .value_name("N")
      .between(1, topology::max_cpu_number);
  command.option("--gpus", options->wishes.gpus, "With --propose: use these GPUs, or none")
      .value_name("NAME,...")
      .comma_separated();
  command.option("--nics", options->wishes.nics, "With --propose: use these network cards, or none")
      .value_name("NAME,...")
      .comma_separated();
  options->launch.declare(command);
  command.examples(
      {"colltool topo-split --hint numa", "colltool topo-split --hint l3cache -n 8 --bind-to core",
       "colltool topo-split --hint nearest:gpu --input node.xml --ranks 4 --map-by numa --svg gpu.svg",
       "colltool topo-split --hint switch_level:1 --network topology.conf --hosts 'n[01-16]'",
       "colltool topo-split --propose --input node.xml --ranks 8 --threads 4"});
  command.action([options] { return run_topo_split(*options); });
}

const Subcommand topo_split_command("topo-split",
                                    "Split ranks by hardware or network, for real or as a preview",
                                    declare_topo_split);

}  // namespace
}  // namespace colltool::cli
