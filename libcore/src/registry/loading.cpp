// Finding and opening plugin files.
#include <fmt/format.h>

#include <algorithm>
#include <boost/dll/shared_library.hpp>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "registry/registry.hpp"

namespace colltool::registry {
namespace {

const colltool_plugin* open_plugin(const std::string& file) {
  constexpr const char* entry_symbol = "colltool_plugin_v1";
  // Never unloaded: runs, reports and exit handlers keep pointers into it.
  const auto mode = static_cast<boost::dll::load_mode::type>(RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  boost::dll::shared_library library;
  boost::dll::fs::error_code failure;
  library.load(file, mode, failure);
  if (failure) {
    const char* cause = dlerror();
    throw Error(fmt::format("it cannot be loaded ({})", cause != nullptr ? cause : failure.message()));
  }
  if (!library.has(entry_symbol))
    throw Error(fmt::format("it is no plugin, since it does not export {}", entry_symbol));
  return library.get<const colltool_plugin*()>(entry_symbol)();
}

}  // namespace

Registry::Registry(std::vector<std::string> folders) : folders_(std::move(folders)) {
  std::set<std::filesystem::path> seen;
  for (const std::string& folder : folders_) {
    std::error_code ignored;
    if (!folder.starts_with('/')) {
      // Otherwise a job would run whatever lies where it happens to start.
      problems_.push_back(
          fmt::format("the plugin folder '{}' is skipped: give an absolute path", printable(folder)));
    } else if (seen.insert(std::filesystem::weakly_canonical(folder, ignored)).second) {
      load_folder(folder);
    }
  }
}

void Registry::load_folder(const std::string& folder) {
  std::error_code failure;
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    if (entry.path().extension() == ".so") files.push_back(entry.path().string());
  }
  if (failure)
    problems_.push_back(
        fmt::format("cannot read the plugin folder '{}': {}", printable(folder), failure.message()));
  std::sort(files.begin(), files.end());
  for (const std::string& file : files) {
    try {
      add(open_plugin(file), file);
    } catch (const Error& error) {
      problems_.push_back(printable(fmt::format("{} is skipped: {}", file, error.what())));
    }
  }
}

std::vector<std::string> search_path(const Settings& settings) {
  std::vector<std::string> folders = split(settings.text("plugin_path"), ':');
  std::erase(folders, "");
  folders.push_back(plugin_folder());
  return folders;
}

const Registry& process_registry() {
  static const Registry& registry =
      *new Registry(search_path(process_settings()));  // Outlives exit handlers.
  return registry;
}

const Registry& load_plugins() {
  const Registry& registry = process_registry();
  for (const std::string& problem : registry.problems()) notice("warning: " + problem);
  return registry;
}

}  // namespace colltool::registry
