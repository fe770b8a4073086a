#include "observe/call_kind.hpp"

#include "base/file_functions.h"

namespace colltool::observe {

std::string CallKind::name() const {
#define COLLTOOL_NAME(name, SHAPE) "file_" #name,
  constexpr std::array file_functions = {COLLTOOL_FILE_FUNCTIONS(COLLTOOL_NAME)};
#undef COLLTOOL_NAME
  return is_on_file() ? file_functions.at(number - first_file_function) : call_name(collective(), form());
}

}  // namespace colltool::observe
