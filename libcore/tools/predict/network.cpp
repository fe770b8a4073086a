#include "predict/network.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"

namespace colltool::predict {
namespace {

decltype(&colltool_open_network) module_entry() {
  const std::string path = install_prefix() + "/lib/colltool/simgrid.so";
  if (!std::filesystem::exists(path))
    throw Error("this colltool was built without SimGrid; install libsimgrid-dev, and build it again");
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, "colltool_open_network") : nullptr;
  if (entry == nullptr) throw Error(fmt::format("cannot load SimGrid ({}); install it here", dlerror()));
  return reinterpret_cast<decltype(&colltool_open_network)>(entry);
}

}  // namespace

void load_simgrid() { module_entry(); }

std::unique_ptr<Network> open_network(const Fabric& fabric) {
  const auto open = module_entry();
  try {
    return std::unique_ptr<Network>(open(fabric));
  } catch (const std::exception& error) {
    throw Error(printable(error.what()));
  }
}

}  // namespace colltool::predict
