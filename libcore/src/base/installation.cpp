#include "base/installation.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

namespace colltool {

const char* version() { return COLLTOOL_VERSION; }

const std::string& install_prefix() {
  static const std::string prefix = [] {
    Dl_info symbol{};
    link_map* object = nullptr;
    dladdr1(reinterpret_cast<void*>(&version), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
    const bool in_library = object != nullptr && object->l_name[0] != '\0';
    std::error_code ignored;
    const auto binary = std::filesystem::canonical(in_library ? object->l_name : "/proc/self/exe", ignored);
    const bool is_for_one_abi = binary.parent_path().string().ends_with(abi_subfolder);
    return (binary / (is_for_one_abi ? "../../../.." : "../..")).lexically_normal().parent_path().string();
  }();
  return prefix;
}

}  // namespace colltool
