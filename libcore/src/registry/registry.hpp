#pragma once

#include <colltool/plugin.h>

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "base/collective.hpp"
#include "base/settings.hpp"

namespace colltool::registry {

struct Component;

// The records below are the plugins' own structs, brought to this release's size, with their origin.
struct Algorithm : colltool_algorithm {
  const Component* component = nullptr;
  std::vector<colltool_parameter> parameter_list;
  colltool_direct kernel{};  // *direct, where that is set

  std::vector<int64_t> default_parameters() const;
};

struct Component : colltool_component {
  std::string file;
  std::deque<Algorithm> algorithm_list;

  const Algorithm* find(Collective collective, std::string_view algorithm) const;
  std::vector<const Algorithm*> algorithms_for(Collective collective) const;
};

struct SplitStrategy : colltool_split_strategy {
  std::string file;
};

struct PsetModel : colltool_pset_model {
  std::string file;
};

struct Policy : colltool_policy {
  std::string file;
};

struct Plugin {
  std::string name;
  std::string version;
  std::string file;
};

// Everything that the loaded plugins offer. Plugins stay loaded until the process ends.
class Registry {
 public:
  Registry() = default;
  // Loads every *.so in the folders, in order. One that fails adds to problems(), and the rest still load.
  explicit Registry(std::vector<std::string> folders);
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;

  // Adds all that the plugin offers, or throws Error and adds nothing.
  void add(const colltool_plugin* plugin, const std::string& file);

  const std::vector<std::string>& folders() const { return folders_; }
  const std::vector<std::string>& problems() const { return problems_; }
  const std::vector<Plugin>& plugins() const { return plugins_; }
  const std::deque<Component>& components() const { return components_; }
  const std::deque<SplitStrategy>& split_strategies() const { return split_strategies_; }
  const std::deque<PsetModel>& pset_models() const { return pset_models_; }
  const std::deque<Policy>& policies() const { return policies_; }

  const Component* find_component(std::string_view name) const;
  // Equal in processes whose components are interchangeable.
  uint64_t digest() const;

 private:
  void load_folder(const std::string& folder);
  void add_offers(const colltool_plugin& plugin, const std::string& file);

  std::vector<std::string> folders_;
  std::vector<std::string> problems_;
  std::vector<Plugin> plugins_;
  std::deque<Component> components_;
  std::deque<SplitStrategy> split_strategies_;
  std::deque<PsetModel> pset_models_;
  std::deque<Policy> policies_;
};

// The folders of the setting plugin_path, then the installed one.
std::vector<std::string> search_path(const Settings& settings);

// The plugins on this process's search path, loaded at the first call.
const Registry& process_registry();
// The same, after warning of each plugin that failed to load: the user may be about to name it.
const Registry& load_plugins();

}  // namespace colltool::registry
