#include "topology/network.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/host_name.hpp"
#include "base/text.hpp"

namespace colltool::topology {
namespace {

constexpr uint64_t max_conf_bytes = 16 << 20;

// Slurm keeps them beside slurm.conf, and ignores topology.conf once there is a topology.yaml.
std::string slurms_own_file() {
  const char* given = std::getenv("SLURM_CONF");
  const std::string conf = given != nullptr ? given : "/etc/slurm/slurm.conf";
  const std::string stem = conf.substr(0, conf.rfind('/') + 1) + "topology.";
  for (const char* ending : {"yaml", "conf"}) {
    if (access((stem + ending).c_str(), F_OK) == 0) return stem + ending;
  }
  return "";
}

// A copy may have any name. A topology.conf starts with a word, and a topology.yaml with a list.
bool is_topology_yaml(std::string_view text, const std::string& path) {
  while ((text = trim(text)).starts_with('#')) text.remove_prefix(std::min(text.find('\n'), text.size()));
  return path.ends_with(".yaml") || path.ends_with(".yml") || text.starts_with('-') ||
         text.starts_with('[') || text.starts_with("%YAML");
}

std::string_view without_domain(std::string_view host) { return host.substr(0, host.find('.')); }

std::string leaf_of(const NetworkPlace& place) {
  return place.switches.empty() ? "" : place.switches.front();
}

// For a source that nobody has asked for.
template <typename Read>
NetworkPlace place_unless_wrong(Read read) try {
  return read();
} catch (const Error&) {
  return {};
}

}  // namespace

Network::Network(const std::string& text, std::string path, const std::string& topology)
    : path_(std::move(path)) {
  const bool is_yaml = is_topology_yaml(text, path_);
  if (!is_yaml && !topology.empty()) {
    throw Error(fmt::format("{}: only a topology.yaml names its topologies; leave out the choice of '{}'",
                            printable(path_), printable(topology)));
  }
  NetworkDescription description =
      is_yaml ? parse_topology_yaml(text, path_, topology) : parse_topology_conf(text, path_);
  switches_ = std::move(description.switches);
  why_no_switches_ = std::move(description.why_no_switches);
  for (size_t index = 0; index < switches_.size(); ++index) {
    levels_ = std::max(levels_, switches_[index].level + 1);
    for (const std::string& node : switches_[index].nodes) {
      std::vector<size_t>& leaves = leaves_of_node_[node];
      if (leaves.empty()) nodes_.push_back(node);
      leaves.push_back(index);
    }
  }
}

Network Network::load(const Settings& settings) {
  const std::string& given_path = settings.text("network_file");
  const std::string path = given_path.empty() ? slurms_own_file() : given_path;
  if (path.empty()) return {};
  return {normalize_text(read_file(path, max_conf_bytes), path), path, settings.text("network_topology")};
}

bool Network::is_named_in(const Settings& settings) {
  return !settings.text("network_file").empty() || !settings.text("network_topology").empty();
}

std::string Network::warning() const {
  const auto first = std::ranges::find_if(switches_, &Switch::is_empty);
  if (first == switches_.end()) return "";
  const auto others = std::ranges::count_if(switches_, &Switch::is_empty) - 1;
  return fmt::format(
      "{}:{}: warning: nothing is below the switch '{}'{}; give it nodes or switches if it is in use",
      printable(path_), first->line, printable(first->name),
      others > 0 ? fmt::format(" (and {} more)", others) : "");
}

NetworkPlace Network::place_of(const std::string& node) const {
  NetworkPlace place{.node_name = node};
  auto leaves = leaves_of_node_.find(node);
  if (leaves == leaves_of_node_.end()) leaves = leaves_of_node_.find(std::string(without_domain(node)));
  if (leaves == leaves_of_node_.end()) {
    place.why_no_switches =
        switches_.empty()
            ? why_no_switches_
            : fmt::format("host '{}' is under no switch in {}; add it to a list of nodes there", node, path_);
    return place;
  }
  std::vector<std::set<size_t>> above(levels_);
  above[0].insert(leaves->second.begin(), leaves->second.end());
  for (const std::set<size_t>& level : above) {
    std::string& names = place.switches.emplace_back();
    for (size_t index : level) {
      names += (names.empty() ? "" : ",") + switches_[index].name;
      for (size_t parent : switches_[index].parents) above[switches_[parent].level].insert(parent);
    }
  }
  return place;
}

NetworkPlace parse_topology_address(std::string_view address, std::string_view pattern) {
  // The pattern tells how many fields there are, since a node's name may hold dots.
  const std::string_view counted = pattern.empty() ? address : pattern;
  NetworkPlace place;
  std::string_view rest = address;
  for (auto levels = std::count(counted.begin(), counted.end(), '.'); levels > 0; --levels) {
    const size_t dot = rest.find('.');
    if (dot == std::string_view::npos) {
      throw Error(
          fmt::format("SLURM_TOPOLOGY_ADDR '{}' has fewer fields than SLURM_TOPOLOGY_ADDR_PATTERN '{}'; "
                      "correct or unset them",
                      printable(address), printable(pattern)));
    }
    place.switches.emplace(place.switches.begin(), rest.substr(0, dot));
    rest.remove_prefix(dot + 1);
  }
  place.node_name = rest;
  if (std::all_of(place.switches.begin(), place.switches.end(),
                  [](const auto& name) { return name.empty(); })) {
    place.switches.clear();
    place.why_no_switches = fmt::format(
        "host '{}' is under no switch in SLURM_TOPOLOGY_ADDR; name a topology.conf or topology.yaml "
        "with --network or COLLTOOL_NETWORK_FILE",
        place.node_name);
  }
  return place;
}

std::optional<NetworkPlace> place_from_environment() {
  const char* address = std::getenv("SLURM_TOPOLOGY_ADDR");
  const char* pattern = std::getenv("SLURM_TOPOLOGY_ADDR_PATTERN");
  if (address == nullptr || *address == '\0') return std::nullopt;
  return parse_topology_address(address, pattern != nullptr ? pattern : "");
}

std::string own_leaf_switch(const Settings& settings) {
  const std::string& given_name = settings.text("node_name");
  const std::string node = given_name.empty() ? own_host_name() : given_name;
  const auto in_file = [&] { return Network::load(settings).place_of(node); };
  if (Network::is_named_in(settings)) return leaf_of(in_file());
  const NetworkPlace address =
      place_unless_wrong([] { return place_from_environment().value_or(NetworkPlace()); });
  if (without_domain(address.node_name) == without_domain(node)) return leaf_of(address);
  // Either the launcher has copied another node's address, or Slurm knows this one by another name.
  const std::string listed = leaf_of(place_unless_wrong(in_file));
  return listed.empty() ? leaf_of(address) : listed;
}

}  // namespace colltool::topology
