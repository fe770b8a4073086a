#include "cli/preload.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/installation.hpp"

namespace colltool::cli {
namespace {

constexpr const char* preload_name = "libcolltool-pmpi.so";

void prepend_to_variable(const char* name, const std::string& entry) {
  const char* given = std::getenv(name);
  const std::string old = given != nullptr ? given : "";
  if (old == entry || old.starts_with(entry + ":")) return;
  setenv(name, (old.empty() ? entry : entry + ":" + old).c_str(), 1);
}

}  // namespace

std::string preload_file() {
  std::string file = install_prefix() + "/lib/" + preload_name;
  if (access(file.c_str(), R_OK) != 0)
    throw Error(fmt::format("cannot read the preload {}; build or install colltool again", file));
  if (file.find(':') != std::string::npos)
    throw Error(fmt::format("LD_PRELOAD cannot name {}; move colltool to a path with no colon", file));
  return file;
}

void enable_preload() {
  const std::string file = preload_file();
  // LD_PRELOAD splits at spaces too, and the library search path does not.
  const bool has_space = file.find(' ') != std::string::npos;
  if (has_space) prepend_to_variable("LD_LIBRARY_PATH", install_prefix() + "/lib");
  prepend_to_variable("LD_PRELOAD", has_space ? preload_name : file);
  // The address sanitizer otherwise refuses to start behind a preload. Ours replaces none of its functions.
  // Its leak check crashes now and then on the thread-local data of a library that was opened late, as ours
  // is.
  prepend_to_variable("ASAN_OPTIONS", "intercept_tls_get_addr=0");
  prepend_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace colltool::cli
