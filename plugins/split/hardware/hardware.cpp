// Groups the ranks whose bindings lie within one package, NUMA node, cache, core and so on.
#include <algorithm>
#include <set>

#include "cpu_kinds.hpp"
#include "locality.hpp"

namespace colltool::split {
namespace {

struct Level {
  hwloc_obj_type_t type;
  const char* noun;
  const char* mpiexec_binding;
  const char* srun_binding;
  std::initializer_list<const char*> hints;
};

// hwloc has one type for the data and the unified caches of a level.
#define DATA_CACHE(n, binding)                                                                          \
  {                                                                                                     \
    HWLOC_OBJ_L##n##CACHE, "L" #n " cache", binding, "cores", {                                         \
      "l" #n "cache", "l" #n "dcache", "l" #n "ucache", "hwloc://L" #n "Cache", "hwloc://L" #n "dCache" \
    }                                                                                                   \
  }
const Level levels[] = {
    {HWLOC_OBJ_MACHINE, "machine", "none", "none", {"machine", "hwloc://Machine"}},
    {HWLOC_OBJ_PACKAGE,
     "package",
     "socket",
     "sockets",
     {"package", "socket", "hwloc://Package", "hwloc://Socket"}},
    {HWLOC_OBJ_DIE, "die", "core", "cores", {"die", "hwloc://Die"}},
    {HWLOC_OBJ_GROUP, "hwloc group", "core", "cores", {"group", "hwloc://Group"}},
    {HWLOC_OBJ_NUMANODE, "NUMA node", "numa", "ldoms", {"numa", "numanode", "hwloc://NUMANode"}},
    DATA_CACHE(5, "core"),
    DATA_CACHE(4, "core"),
    DATA_CACHE(3, "l3cache"),
    DATA_CACHE(2, "l2cache"),
    DATA_CACHE(1, "l1cache"),
    {HWLOC_OBJ_L3ICACHE, "L3 instruction cache", "core", "cores", {"l3icache", "hwloc://L3iCache"}},
    {HWLOC_OBJ_L2ICACHE, "L2 instruction cache", "core", "cores", {"l2icache", "hwloc://L2iCache"}},
    {HWLOC_OBJ_L1ICACHE, "L1 instruction cache", "core", "cores", {"l1icache", "hwloc://L1iCache"}},
    {HWLOC_OBJ_CORE, "core", "core", "cores", {"core", "hwloc://Core"}},
    {HWLOC_OBJ_PU, "hardware thread", "hwthread", "threads", {"hwthread", "pu", "hwloc://PU"}},
};
#undef DATA_CACHE

const char* const hardware_spellings[] = {"machine",
                                          "package",
                                          "socket",
                                          "die",
                                          "group",
                                          "numa",
                                          "l5cache",
                                          "l4cache",
                                          "l3cache",
                                          "l2cache",
                                          "l1cache",
                                          "l1dcache",
                                          "l1icache",
                                          "core",
                                          "hwthread",
                                          "pu",
                                          "cpukind",
                                          "cpukind:performance",
                                          "cpukind:efficiency",
                                          "hwloc://Machine",
                                          "hwloc://Package",
                                          "hwloc://Die",
                                          "hwloc://Group",
                                          "hwloc://NUMANode",
                                          "hwloc://L3Cache",
                                          "hwloc://L2Cache",
                                          "hwloc://L1Cache",
                                          "hwloc://Core",
                                          "hwloc://PU",
                                          nullptr};

const Level* find_level(std::string_view hint) {
  for (const Level& level : levels) {
    if (std::find(level.hints.begin(), level.hints.end(), hint) != level.hints.end()) return &level;
  }
  return nullptr;
}

// Groups may nest, and NUMA nodes lie outside the tree's depths.
std::vector<hwloc_obj_t> objects_with_cpus(hwloc_topology_t topology, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> objects;
  const auto add_depth = [&](int depth) {
    if (hwloc_get_depth_type(topology, depth) != type) return;
    for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_obj_by_depth(topology, depth, object));) {
      if (hwloc_bitmap_iszero(object->cpuset) == 0) objects.push_back(object);
    }
  };
  add_depth(HWLOC_TYPE_DEPTH_NUMANODE);
  for (int depth = 0; depth < hwloc_topology_get_depth(topology); ++depth) add_depth(depth);
  return objects;
}

// Instances nest or are apart, so these two tell their CPUs; NUMA nodes with equal CPUs count as one.
uint64_t key_of(hwloc_const_bitmap_t cpus) {
  return static_cast<uint64_t>(hwloc_bitmap_first(cpus)) << 32 | hwloc_bitmap_weight(cpus);
}

std::string name_of(const Level& level, hwloc_obj_t object) {
  if (level.type == HWLOC_OBJ_MACHINE) return "the whole node";
  if (level.type == HWLOC_OBJ_PU) return "CPU " + std::to_string(object->os_index);
  const unsigned number = level.type == HWLOC_OBJ_NUMANODE ? object->os_index : object->logical_index;
  return level.noun + (" " + std::to_string(number));
}

void place_in_hardware(const SplitQuery& query, SplitReply reply) {
  if (is_cpu_kind_hint(query.hint)) return place_by_cpu_kind(query, reply);
  const Level& level = *find_level(query.hint);
  const std::string noun = level.noun;
  const std::vector<hwloc_obj_t> objects = objects_with_cpus(query.topology, level.type);
  if (objects.empty()) return reply.none("this machine has no " + noun);
  std::vector<hwloc_const_bitmap_t> sets;
  sets.reserve(objects.size());
  for (hwloc_obj_t object : objects) sets.push_back(object->cpuset);
  if (hwloc_const_bitmap_t found = smallest_around(query.binding, sets)) {
    const auto position = std::find(sets.begin(), sets.end(), found) - sets.begin();
    return reply.group(key_of(found), name_of(level, objects[position]));
  }
  if (!touches_any(query.binding, sets))
    return refuse_binding(query, reply, "the bound CPUs are in no " + noun, move_to(sets[0]));
  refuse_binding(query, reply, "the binding is not within one " + noun,
                 launch_with(level.mpiexec_binding, level.srun_binding));
}

void list_hardware(const SplitQuery& query, SplitReply reply) {
  for (const Level& level : levels) {
    std::set<uint64_t> keys;
    for (hwloc_obj_t object : objects_with_cpus(query.topology, level.type))
      keys.insert(key_of(object->cpuset));
    if (keys.empty()) continue;
    reply.offer(*level.hints.begin(), std::string("a group for each ") + level.noun + " (" +
                                          std::to_string(keys.size()) + " here)");
  }
  list_cpu_kinds(query, reply);
}

const colltool_split_strategy hardware_strategy = {
    .size = sizeof(colltool_split_strategy),
    .name = "hardware",
    .summary = "Packages, NUMA nodes, caches, cores and kinds of CPU",
    .hwloc_api_version = HWLOC_API_VERSION,
    .spellings = hardware_spellings,
    .accepts = [](const char* hint) -> uint32_t {
      return find_level(hint) != nullptr || is_cpu_kind_hint(hint) ? COLLTOOL_SPLIT_USES_MACHINE : 0;
    },
    .place = split_callback<place_in_hardware>,
    .list = split_callback<list_hardware>};

}  // namespace
}  // namespace colltool::split

const colltool_plugin* colltool_plugin_v1() {
  return colltool::split::plugin_of<colltool::split::hardware_strategy>("split_hardware");
}
