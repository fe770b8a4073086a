#include "base/collective.hpp"

namespace colltool {

std::optional<Collective> find_collective(std::string_view name) {
  for (Collective collective : all_collectives) {
    if (name_of(collective) == name) return collective;
  }
  return std::nullopt;
}

std::string call_name(Collective collective, Form form) {
  return std::string(form == Form::nonblocking ? "i" : "")
      .append(name_of(collective))
      .append(form == Form::persistent ? "_init" : "");
}

std::vector<std::string> collective_names() {
  std::vector<std::string> names;
  names.reserve(collective_count);
  for (const CollectiveTraits& traits : collective_traits) names.emplace_back(traits.name);
  return names;
}

}  // namespace colltool
