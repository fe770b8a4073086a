#include "inventory.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>

namespace colltool::inventory {
namespace {

namespace pci {
constexpr unsigned ethernet = 0x0200, infiniband = 0x0207, fabric = 0x0208, infiniband_bus = 0x0c06;
constexpr unsigned vga = 0x0300, three_d = 0x0302, other_display = 0x0380, accelerator = 0x1200;
constexpr unsigned usb = 0x0c03;
constexpr unsigned intel = 0x8086, nvidia = 0x10de, amd = 0x1002;
}  // namespace pci

std::string format_bus_id(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), "%04x:%02x:%02x.%x", domain, bus, device, function);
  return text.data();
}

// `owner` is the PCI function, or the OS device itself where there is none.
std::string kind_of(hwloc_obj_t owner, const std::vector<hwloc_obj_t>& os_devices) {
  const auto has_name = [&](std::string_view prefix) {
    return std::any_of(os_devices.begin(), os_devices.end(),
                       [&](hwloc_obj_t os) { return std::string_view(os->name).starts_with(prefix); });
  };
  const auto has_type = [&](hwloc_obj_osdev_type_t type) {
    return std::any_of(os_devices.begin(), os_devices.end(),
                       [&](hwloc_obj_t os) { return os->attr->osdev.type == type; });
  };
  const bool is_pci = owner->type == HWLOC_OBJ_PCI_DEVICE;
  const unsigned pci_class = is_pci ? owner->attr->pcidev.class_id : 0;
  const unsigned vendor = is_pci ? owner->attr->pcidev.vendor_id : 0;

  // A management chip is of class VGA and may be "card0", but no runtime computes or renders on it.
  const bool has_runtime = has_name("cuda") || has_name("nvml") || has_name("rsmi") || has_name("ze") ||
                           has_name("renderD") || (is_pci && has_name("opencl"));
  if (has_runtime || pci_class == pci::three_d || (pci_class == pci::vga && vendor == pci::nvidia) ||
      (pci_class == pci::other_display && (vendor == pci::amd || vendor == pci::intel)) ||
      (pci_class == pci::accelerator && vendor == pci::amd)) {
    return "gpu";
  }
  // An interface on USB is the link to the management chip. lstopo's files leave it out.
  if (pci_class == pci::usb) return "";
  if (has_name("hfi") || (pci_class == pci::fabric && vendor == pci::intel)) return "hfi";
  if (pci_class == pci::infiniband || pci_class == pci::infiniband_bus || has_name("ib")) return "ib";
  if (pci_class == pci::ethernet) return "en";
  if (has_type(HWLOC_OBJ_OSDEV_OPENFABRICS)) return "ib";
  return has_type(HWLOC_OBJ_OSDEV_NETWORK) ? "en" : "";
}

// Level Zero's tiles are OS devices below an OS device.
void collect_os_devices(hwloc_obj_t object, std::vector<hwloc_obj_t>& found) {
  if (object->type == HWLOC_OBJ_OS_DEVICE && object->name != nullptr) found.push_back(object);
  for (hwloc_obj_t child = object->io_first_child; child != nullptr; child = child->next_sibling) {
    if (child->type == HWLOC_OBJ_OS_DEVICE) collect_os_devices(child, found);
  }
}

Device describe_device(hwloc_topology_t topology, hwloc_obj_t owner) {
  std::vector<hwloc_obj_t> os_devices;
  collect_os_devices(owner, os_devices);
  Device device{.kind = kind_of(owner, os_devices), .object = owner};
  if (owner->type != HWLOC_OBJ_OS_DEVICE) {
    const auto& id = owner->type == HWLOC_OBJ_BRIDGE ? owner->attr->bridge.upstream.pci : owner->attr->pcidev;
    device.bus_id = format_bus_id(id.domain, id.bus, id.dev, id.func);
  }
  for (hwloc_obj_t os : os_devices) device.os_names.emplace_back(os->name);
  device.cpus = hwloc_get_non_io_ancestor_obj(topology, owner)->cpuset;
  return device;
}

}  // namespace

bool Device::is_named(std::string_view os_name) const {
  return std::find(os_names.begin(), os_names.end(), os_name) != os_names.end();
}

std::string Device::names() const {
  std::string text = bus_id;
  for (const std::string& name : os_names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

std::vector<Device> devices_of(hwloc_topology_t topology) {
  std::vector<Device> devices;
  for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_pcidev(topology, object));)
    devices.push_back(describe_device(topology, object));
  for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_bridge(topology, object));) {
    if (object->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_PCI)
      devices.push_back(describe_device(topology, object));
  }
  std::sort(devices.begin(), devices.end(), [](const Device& a, const Device& b) {
    return a.bus_id.size() != b.bus_id.size() ? a.bus_id.size() < b.bus_id.size() : a.bus_id < b.bus_id;
  });
  // A GPU on PCI may have further names that hang from no bus, such as those of AMD's partitions.
  const bool has_pci_gpu =
      std::any_of(devices.begin(), devices.end(), [](const Device& device) { return device.kind == "gpu"; });
  for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_osdev(topology, object));) {
    if (hwloc_obj_type_is_io(object->parent->type) != 0) continue;
    Device& device = devices.emplace_back(describe_device(topology, object));
    if (has_pci_gpu && device.kind == "gpu") device.kind.clear();
  }
  std::map<std::string, size_t> counts;
  for (Device& device : devices) device.number = counts[device.kind]++;
  return devices;
}

std::string full_bus_id(std::string_view text) {
  if (text.find_first_not_of("0123456789abcdefABCDEF:.") != std::string_view::npos) return "";
  const std::string full = (std::count(text.begin(), text.end(), ':') == 1 ? "0:" : "") + std::string(text);
  unsigned domain = 0, bus = 0, device = 0, function = 0;
  char extra = 0;
  if (std::sscanf(full.c_str(), "%8x:%2x:%2x.%1x%c", &domain, &bus, &device, &function, &extra) != 4)
    return "";
  return format_bus_id(domain, bus, device, function);
}

}  // namespace colltool::inventory
