#pragma once

#include <string>

namespace colltool {

const char* version();

// The prefix or build tree that holds this code, found from the place of its own binary.
const std::string& install_prefix();

inline std::string plugin_folder() { return install_prefix() + "/lib/colltool/plugins"; }
// What is built once for each MPI ABI.
inline constexpr const char* abi_subfolder = "/lib/colltool/mpi";
inline std::string data_folder() { return install_prefix() + "/share/colltool"; }

}  // namespace colltool
