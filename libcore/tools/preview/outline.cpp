#include "preview/outline.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "topology/bitmap.hpp"

namespace colltool::preview {
namespace {

void add_memory_names(hwloc_obj_t object, std::vector<std::string>& names) {
  for (hwloc_obj_t memory = object->memory_first_child; memory != nullptr; memory = memory->next_sibling) {
    add_memory_names(memory, names);
    if (memory->type != HWLOC_OBJ_NUMANODE) continue;
    const std::string kind = memory->subtype != nullptr ? fmt::format(" ({})", memory->subtype) : "";
    names.push_back(fmt::format("NUMA node {}{}", memory->os_index, kind));
  }
}

// The numbers are those in the names of the hardware strategy's groups.
std::string object_name(hwloc_obj_t object) {
  if (hwloc_obj_type_is_cache(object->type) != 0) {
    return fmt::format("L{}{} cache {}", object->attr->cache.depth,
                       hwloc_obj_type_is_icache(object->type) != 0 ? " instruction" : "",
                       object->logical_index);
  }
  const char* noun = object->type == HWLOC_OBJ_GROUP ? "hwloc group" : hwloc_obj_type_string(object->type);
  return fmt::format("{} {}", noun, object->logical_index);
}

Part part_of(hwloc_obj_t object) {
  Part part{.cpus = topology::to_cpus(object->cpuset)};
  std::vector<std::string> names;
  for (; object->type != HWLOC_OBJ_CORE && object->type != HWLOC_OBJ_PU; object = object->children[0]) {
    if (object->parent != nullptr) names.push_back(object_name(object));
    add_memory_names(object, names);
    if (object->arity == 1) continue;
    for (unsigned index = 0; index < object->arity; ++index) {
      if (hwloc_bitmap_iszero(object->children[index]->cpuset) == 0)
        part.children.push_back(part_of(object->children[index]));
    }
    part.name = join(names, ", ");
    return part;
  }
  // A core's private caches would only crowd the picture.
  std::erase_if(names, [](const std::string& name) { return name.find(" cache ") != std::string::npos; });
  part.name = object_name(object);
  if (names.empty()) return part;
  return {join(names, ", "), part.cpus, {part}};
}

}  // namespace

Part outline(const topology::Machine& machine) {
  Part top = part_of(hwloc_get_root_obj(machine.get()));
  return top.children.empty() ? Part{"", top.cpus, {top}} : top;
}

}  // namespace colltool::preview
