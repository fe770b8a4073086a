#include "scheduler/nodes.hpp"

#include <algorithm>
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

bool allocation_has_other_node() {
  for (const char* name :
       {"HYDRA_HOST_FILE", "PBS_NODEFILE", "PE_HOSTFILE", "LSB_DJOB_HOSTFILE", "COBALT_NODEFILE",
        "OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile"}) {
    if (!variable(name).empty() && file_names_other_node(variable(name))) return true;
  }
  return lists_other_node(variable("SLURM_JOB_NODELIST"));
}

}  // namespace

bool spans_nodes(const std::vector<std::string>& launcher_words) {
  const std::set<std::string> list_options = {"host", "hosts", "hostlist", "H", "w", "nodelist"};
  const std::set<std::string> file_options = {"f", "hostfile", "machinefile", "machine", "default-hostfile"};
  bool names_nodes = false;
  for (size_t at = 0; at < launcher_words.size(); ++at) {
    const std::string& word = launcher_words[at];
    const size_t start = word.find_first_not_of('-'), equals = word.find('=');
    if (start == 0 || start == std::string::npos) continue;
    const std::string option = word.substr(start, equals - start);
    const std::string value = equals != std::string::npos      ? word.substr(equals + 1)
                              : at + 1 < launcher_words.size() ? launcher_words[at + 1]
                                                               : "";
    if (list_options.contains(option) && lists_other_node(value)) return true;
    if (file_options.contains(option) && file_names_other_node(value)) return true;
    names_nodes = names_nodes || list_options.contains(option) || file_options.contains(option);
  }
  return !names_nodes && allocation_has_other_node();
}

}  // namespace colltool::scheduler
