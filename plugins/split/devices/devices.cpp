// Groups the ranks that are bound close to a GPU, a network adapter or any PCI device.
#include <algorithm>
#include <cctype>

#include "inventory.hpp"
#include "locality.hpp"

namespace colltool::split {
namespace {

using inventory::Device;
using inventory::devices_of;
using inventory::full_bus_id;

struct DeviceKind {
  std::string_view hint;
  const char* noun;
};
constexpr DeviceKind device_kinds[] = {
    {"gpu", "GPU"}, {"ib", "InfiniBand adapter"}, {"hfi", "Omni-Path adapter"}, {"en", "Ethernet adapter"}};

const char* const device_spellings[] = {"gpu",         "ib",         "hfi",         "en",
                                        "nearest:gpu", "nearest:ib", "nearest:hfi", "nearest:en",
                                        "gpu0",        "ib0",        nullptr};

// Whether a hint is known must not depend on the machine, so OS names are told by their form.
bool looks_like_os_name(std::string_view hint) {
  for (std::string_view stem :
       {"mlx", "cuda", "nvml", "rsmi", "opencl", "ze", "card", "renderD", "eth", "hsi", "hsn", "cxi", "qib",
        "efa_", "rdmap", "rocep", "irdma", "bnxt_re", "ve"}) {
    const auto rest = after(stem, hint);
    if (rest && !rest->empty() && std::isdigit(static_cast<unsigned char>(rest->front())) != 0) return true;
  }
  return false;
}

const DeviceKind* kind_at_start_of(std::string_view hint) {
  for (const DeviceKind& kind : device_kinds) {
    if (hint.starts_with(kind.hint)) return &kind;
  }
  return nullptr;
}

const DeviceKind* kind_called(std::string_view hint) {
  const DeviceKind* kind = kind_at_start_of(hint);
  return kind != nullptr && kind->hint == hint ? kind : nullptr;
}

bool is_device_hint(std::string_view hint) {
  if (const auto kind = after("nearest:", hint)) return kind_called(*kind) != nullptr;
  return kind_at_start_of(hint) != nullptr || hint.starts_with("pci:") || hint.starts_with("os:") ||
         looks_like_os_name(hint);
}

// The device that a hint with an id means. The operating system's name wins over our numbering.
const Device* find_device(const std::vector<Device>& devices, std::string_view hint) {
  const auto first = [&](const auto& matches) {
    const auto found = std::find_if(devices.begin(), devices.end(), matches);
    return found != devices.end() ? &*found : nullptr;
  };
  if (const auto id = after("pci:", hint)) {
    const std::string bus_id = full_bus_id(*id);
    return bus_id.empty() ? nullptr : first([&](const Device& device) { return device.bus_id == bus_id; });
  }
  const std::string_view os_name = after("os:", hint).value_or(hint);
  if (const Device* named = first([&](const Device& device) { return device.is_named(os_name); }))
    return named;
  const DeviceKind* kind = kind_at_start_of(hint);
  if (kind == nullptr) return nullptr;
  const std::string_view id = hint.substr(kind->hint.size());
  return first([&](const Device& device) {
    return device.kind == kind->hint && (whole_number(id) == device.number || device.is_named(id));
  });
}

// The short hint for a device, unless another device bears that as its OS name.
std::string hint_for(const std::vector<Device>& devices, const Device& device) {
  std::string numbered = device.kind + std::to_string(device.number);
  if (!device.kind.empty() && find_device(devices, numbered) == &device) return numbered;
  return device.bus_id.empty() && !device.os_names.empty() ? "os:" + device.os_names[0]
                                                           : "pci:" + device.bus_id;
}

std::vector<hwloc_const_bitmap_t> localities(const std::vector<Device>& devices, const DeviceKind& kind) {
  std::vector<hwloc_const_bitmap_t> sets;
  for (const Device& device : devices) {
    if (device.kind == kind.hint && hwloc_bitmap_iszero(device.cpus) == 0) sets.push_back(device.cpus);
  }
  return sets;
}

// The devices whose CPUs hold the binding most tightly; failing that, those in the smallest part of the
// machine that has any. A binding that straddles the edge of a device's CPUs has no nearest one.
void place_at_nearest(const SplitQuery& query, const std::vector<Device>& devices, const DeviceKind& kind,
                      SplitReply reply) {
  const std::vector<hwloc_const_bitmap_t> sets = localities(devices, kind);
  hwloc_const_bitmap_t around = smallest_around(query.binding, sets);
  if (around == nullptr && touches_any(query.binding, sets)) {
    return refuse_binding(query, reply,
                          std::string("the binding is too wide to have one nearest ") + kind.noun,
                          launch_with("core", "cores"));
  }
  hwloc_obj_t part = hwloc_get_obj_covering_cpuset(query.topology, query.binding);
  while (around == nullptr && part->parent != nullptr && !touches_any(part->cpuset, sets))
    part = part->parent;
  for (const Device& device : devices) {
    if (device.kind != kind.hint) continue;
    const bool is_nearest = around != nullptr ? hwloc_bitmap_isequal(device.cpus, around) != 0
                                              : hwloc_bitmap_intersects(device.cpus, part->cpuset) != 0;
    if (is_nearest) reply.group(device.number, hint_for(devices, device) + " (" + device.names() + ")");
  }
}

void place_near_device(const SplitQuery& query, SplitReply reply) {
  const std::string hint = query.hint;
  const std::vector<Device> devices = devices_of(query.topology);
  const auto nearest = after("nearest:", hint);
  if (const DeviceKind* kind = kind_called(nearest.value_or(hint))) {
    const std::string noun = kind->noun;
    const std::vector<hwloc_const_bitmap_t> sets = localities(devices, *kind);
    if (sets.empty()) return reply.none("this machine has no " + noun);
    if (nearest) return place_at_nearest(query, devices, *kind, reply);
    if (smallest_around(query.binding, sets) != nullptr) return reply.group(0, "close to any " + noun);
    return refuse_binding(query, reply, "the binding is not within the CPUs close to one " + noun,
                          touches_any(query.binding, sets) ? launch_with("core", "cores") : move_to(sets[0]));
  }
  const Device* device = find_device(devices, hint);
  if (device == nullptr) {
    const bool is_malformed = hint.starts_with("pci:") && full_bus_id(hint.substr(4)).empty();
    return reply.none("this machine has no device '" + hint + "'",
                      is_malformed ? "write a bus id as in pci:0000:05:00.0"
                                   : "colltool topo-split --list shows the devices");
  }
  const std::string name = hint + " (" + device->names() + ")";
  if (is_within(query.binding, device->cpus)) return reply.group(0, "close to " + name);
  if (hwloc_bitmap_iszero(device->cpus) != 0) return reply.none("no CPU is close to " + name);
  refuse_binding(query, reply, "the binding is not within the CPUs close to " + name, move_to(device->cpus));
}

void list_devices(const SplitQuery& query, SplitReply reply) {
  const std::vector<Device> devices = devices_of(query.topology);
  for (const DeviceKind& kind : device_kinds) {
    const size_t count = localities(devices, kind).size();
    if (count == 0) continue;
    const std::string hint(kind.hint);
    const std::string noun = kind.noun;
    reply.offer(hint, "one group of all ranks close to any " + noun);
    reply.offer("nearest:" + hint, "a group for each " + noun + " (" + std::to_string(count) + " here)");
    for (const Device& device : devices) {
      if (device.kind == hint)
        reply.offer(hint_for(devices, device), noun + " " + device.names(), device.cpus);
    }
  }
}

const colltool_split_strategy device_strategy = {.size = sizeof(colltool_split_strategy),
                                                 .name = "devices",
                                                 .summary = "GPUs, network adapters and other PCI devices",
                                                 .hwloc_api_version = HWLOC_API_VERSION,
                                                 .spellings = device_spellings,
                                                 .accepts = [](const char* hint) -> uint32_t {
                                                   return is_device_hint(hint) ? COLLTOOL_SPLIT_USES_MACHINE
                                                                               : 0;
                                                 },
                                                 .place = split_callback<place_near_device>,
                                                 .list = split_callback<list_devices>};

}  // namespace
}  // namespace colltool::split

const colltool_plugin* colltool_plugin_v1() {
  return colltool::split::plugin_of<colltool::split::device_strategy>("split_devices");
}
