#pragma once

#include <string>

namespace colltool {

// Of a value of nlohmann-json; an indent of -1 gives one line. File and host names need not be UTF-8,
// and by default one that is not would cost the whole document.
template <class Json>
std::string json_text(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace colltool
