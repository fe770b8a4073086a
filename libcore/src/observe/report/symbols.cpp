#include "observe/report/symbols.hpp"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <boost/core/demangle.hpp>
#include <filesystem>

#include "base/notice.hpp"

namespace colltool::observe {
namespace {

// Opened, not linked: it and the four libraries that it needs would slow the start of every rank of every
// job.
void* libdw() {
  static void* const library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) notice("note: call sites have no names; install elfutils' libdw.so.1 for them");
  return library;
}

#define COLLTOOL_DW(function) reinterpret_cast<decltype(&(function))>(dlsym(libdw(), #function))

std::shared_ptr<Dwfl> open_object(const std::string& object) {
  if (libdw() == nullptr) return nullptr;
  // Separate debug files are sought by build id on this node, and never asked of a server.
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = COLLTOOL_DW(dwfl_build_id_find_debuginfo)};
  Dwfl* session = COLLTOOL_DW(dwfl_begin)(&callbacks);
  if (session == nullptr) return nullptr;
  COLLTOOL_DW(dwfl_report_elf)(session, object.c_str(), object.c_str(), -1, 0, true);
  COLLTOOL_DW(dwfl_report_end)(session, nullptr, nullptr);
  return {session, COLLTOOL_DW(dwfl_end)};
}

// The line belongs to the innermost function, which has no symbol if it was inlined.
const char* inlined_function_at(Dwfl_Module* module, Dwarf_Addr address) {
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = COLLTOOL_DW(dwfl_module_addrdie)(module, address, &bias);
  Dwarf_Die* scopes = nullptr;
  const int count = unit != nullptr ? COLLTOOL_DW(dwarf_getscopes)(unit, address - bias, &scopes) : 0;
  const char* name = nullptr;
  for (int at = 0; at < count && name == nullptr; ++at) {
    if (COLLTOOL_DW(dwarf_tag)(&scopes[at]) == DW_TAG_inlined_subroutine)
      name = COLLTOOL_DW(dwarf_diename)(&scopes[at]);
  }
  std::free(scopes);
  return name;
}

}  // namespace

SourcePlace Symbols::place_of(const std::string& object, uint64_t offset) {
  const auto [known, is_new] = objects_.try_emplace(object);
  if (is_new) known->second = open_object(object);
  const Dwarf_Addr address = offset - 1;  // within the call
  Dwfl_Module* module = known->second ? COLLTOOL_DW(dwfl_addrmodule)(known->second.get(), address) : nullptr;
  if (module == nullptr) return {};

  SourcePlace place;
  if (const char* inlined = inlined_function_at(module, address)) {
    place.function = inlined;
  } else if (const char* symbol = COLLTOOL_DW(dwfl_module_addrname)(module, address)) {
    place.function = std::string_view(symbol).starts_with("_Z") ? boost::core::demangle(symbol) : symbol;
  }
  Dwfl_Line* line = COLLTOOL_DW(dwfl_module_getsrc)(module, address);
  if (const char* file = COLLTOOL_DW(dwfl_lineinfo)(line, nullptr, &place.line, nullptr, nullptr, nullptr)) {
    const char* folder = COLLTOOL_DW(dwfl_line_comp_dir)(line);
    place.file = (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
  }
  return place;
}

#undef COLLTOOL_DW

}  // namespace colltool::observe
