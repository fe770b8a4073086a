#include "scheduler/nodes.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/host_name.hpp"
#include "base/text.hpp"

namespace colltool::scheduler {
namespace {

// Of "HOST" or "HOST:SLOTS".
bool is_other_node(const std::string& entry) {
  const std::string node = to_lower(entry.substr(0, entry.find(':')));
  if (node.empty() || node == "localhost" || node.starts_with("127.")) return false;
  const std::string own = to_lower(own_host_name());
  return node != own && !own.starts_with(node + ".") && !node.starts_with(own + ".");
}

bool lists_other_node(const std::string& list) {
  return std::ranges::any_of(split(list, ','), is_other_node);
}

bool file_names_other_node(const std::string& path) {
  try {
    for (const std::string& line : split(normalize_text(read_file(path, 1 << 24), path), '\n')) {
      if (is_other_node(line.substr(0, line.find_first_of(" \t#")))) return true;
    }
  } catch (const Error&) {  // The launcher reports it.
  }
  return false;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

constexpr std::array launcher_variables = {"HYDRA_HOST_FILE", "I_MPI_HYDRA_HOST_FILE",
                                           "OMPI_MCA_orte_default_hostfile",
                                           "PRTE_MCA_prte_default_hostfile"};
constexpr std::array batch_variables = {"PBS_NODEFILE", "PE_HOSTFILE", "LSB_DJOB_HOSTFILE",
                                        "COBALT_NODEFILE"};

bool variable_names_other_node(const char* name) {
  return !variable(name).empty() && file_names_other_node(variable(name));
}

struct NodeOption {
  bool is_file;
  std::string value;
};

std::vector<NodeOption> node_options(const std::vector<std::string>& launcher_words) {
  const std::set<std::string> list_options = {"host", "hosts", "hostlist", "H", "w", "nodelist"};
  const std::set<std::string> file_options = {"f", "hostfile", "machinefile", "machine", "default-hostfile"};
  std::vector<NodeOption> found;
  for (size_t at = 0; at < launcher_words.size(); ++at) {
    const std::string& word = launcher_words[at];
    const size_t start = word.find_first_not_of('-'), equals = word.find('=');
    if (start == 0 || start == std::string::npos) continue;
    const std::string option = word.substr(start, equals - start);
    const std::string value = equals != std::string::npos      ? word.substr(equals + 1)
                              : at + 1 < launcher_words.size() ? launcher_words[at + 1]
                                                               : "";
    if (list_options.contains(option) || file_options.contains(option))
      found.push_back({file_options.contains(option), value});
  }
  return found;
}

}  // namespace

bool has_chosen_nodes(const std::vector<std::string>& launcher_words) {
  return !node_options(launcher_words).empty() ||
         std::ranges::any_of(launcher_variables, [](const char* name) { return !variable(name).empty(); });
}

bool spans_nodes(const std::vector<std::string>& launcher_words, const Hosts& allocation) {
  if (const std::vector<NodeOption> options = node_options(launcher_words); !options.empty()) {
    return std::ranges::any_of(options, [](const NodeOption& option) {
      return option.is_file ? file_names_other_node(option.value) : lists_other_node(option.value);
    });
  }
  return std::ranges::any_of(launcher_variables, variable_names_other_node) ||
         std::ranges::any_of(batch_variables, variable_names_other_node) ||
         std::ranges::any_of(allocation, is_other_node, &Host::name);
}

}  // namespace colltool::scheduler
