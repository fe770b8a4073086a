#include "preview/job_devices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "devices/inventory.hpp"
#include "topology/bitmap.hpp"

namespace colltool::preview {
namespace {

using inventory::Device;

// Unless they are named, a job gets the devices of the first of these kinds that the machine has.
enum class Make { nvidia, amd, intel, infiniband, omni_path, slingshot, efa, rdma_ethernet, only_if_named };

struct Offered {
  const Device* device;
  Make make;
  JobDevice use;
};

// The number in a name such as "rsmi4".
std::optional<std::string> number_in_name(const Device& device, std::string_view stem) {
  for (const std::string& name : device.os_names) {
    if (name.starts_with(stem) && parse_integer(name.substr(stem.size())) >= 0)
      return name.substr(stem.size());
  }
  return std::nullopt;
}

unsigned vendor_of(const Device& device) {
  return device.object->type == HWLOC_OBJ_PCI_DEVICE ? device.object->attr->pcidev.vendor_id : 0;
}

Make make_of_gpu(const Device& gpu) {
  if (vendor_of(gpu) == 0x10de || number_in_name(gpu, "cuda") || number_in_name(gpu, "nvml"))
    return Make::nvidia;
  if (vendor_of(gpu) == 0x1002 || number_in_name(gpu, "rsmi")) return Make::amd;
  return vendor_of(gpu) == 0x8086 || number_in_name(gpu, "ze") ? Make::intel : Make::only_if_named;
}

// `position` counts the GPUs of its make by their bus ids.
Offered offer_gpu(const Device& gpu, size_t position) {
  Offered offer{&gpu, make_of_gpu(gpu), {.name = fmt::format("gpu{}", gpu.number)}};
  const auto number = [&](const char* stem) {
    const std::optional<std::string> own = number_in_name(gpu, stem);
    if (own) offer.use.name = stem + *own;
    return own.value_or(std::to_string(position));
  };
  // CUDA's own numbers follow the environment in which hwloc ran, unlike NVML's.
  if (offer.make == Make::nvidia)
    offer.use.variables = {{"CUDA_DEVICE_ORDER", "PCI_BUS_ID"}, {"CUDA_VISIBLE_DEVICES", number("nvml")}};
  if (offer.make == Make::amd) offer.use.variables = {{"ROCR_VISIBLE_DEVICES", number("rsmi")}};
  if (offer.make == Make::intel) offer.use.variables = {{"ZE_AFFINITY_MASK", number("ze")}};
  // Intel's graphics within the processor are on the first bus.
  if (offer.make == Make::intel && gpu.bus_id.starts_with("0000:00:")) offer.make = Make::only_if_named;
  return offer;
}

// 0 if all are down. A file may not record their states.
int first_active_port(hwloc_obj_t adapter) {
  constexpr std::string_view active = "4";
  for (int port = 1;; ++port) {
    const char* state = hwloc_obj_get_info_by_name(adapter, fmt::format("Port{}State", port).c_str());
    if (state == nullptr) return port == 1 ? 1 : 0;
    if (state == active) return port;
  }
}

hwloc_obj_t rdma_adapter_of(const Device& card) {
  const auto is_rdma = [](hwloc_obj_t object) {
    return object->type == HWLOC_OBJ_OS_DEVICE && object->name != nullptr &&
           object->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS;
  };
  hwloc_obj_t found = is_rdma(card.object) ? card.object : card.object->io_first_child;
  while (found != nullptr && !is_rdma(found)) found = found->next_sibling;
  return found;
}

Offered offer_card(const Device& card) {
  const std::string name = card.os_names.empty() ? card.kind + std::to_string(card.number) : card.os_names[0];
  if (const auto unit = number_in_name(card, "hfi1_"); unit && rdma_adapter_of(card) != nullptr) {
    return {&card,
            first_active_port(rdma_adapter_of(card)) != 0 ? Make::omni_path : Make::only_if_named,
            {.name = "hfi1_" + *unit, .variables = {{"HFI_UNIT", *unit}, {"FI_OPX_HFI_SELECT", *unit}}}};
  }
  // Cassini's interface hsnN has the device cxiN, which only newer hwlocs list.
  for (const char* stem : {"cxi", "hsn", "hsi"}) {
    const auto unit = number_in_name(card, stem);
    if (unit && card.kind == "en" && rdma_adapter_of(card) == nullptr)
      return {&card,
              Make::slingshot,
              {.name = stem + *unit, .variables = {{"FI_CXI_DEVICE_NAME", "cxi" + *unit}}}};
  }
  hwloc_obj_t adapter = rdma_adapter_of(card);
  if (adapter == nullptr) {
    Offered plain{&card, Make::only_if_named, {.name = name}};
    if (!card.os_names.empty()) plain.use.variables = {{"UCX_NET_DEVICES", name}, {"FI_TCP_IFACE", name}};
    return plain;
  }
  if (vendor_of(card) == 0x1d0f)
    return {&card, Make::efa, {.name = adapter->name, .variables = {{"FI_EFA_IFACE", adapter->name}}}};
  const int port = first_active_port(adapter);
  return {&card,
          port == 0           ? Make::only_if_named
          : card.kind == "ib" ? Make::infiniband
                              : Make::rdma_ethernet,
          {.name = adapter->name,
           .variables = {{"UCX_NET_DEVICES", fmt::format("{}:{}", adapter->name, std::max(port, 1))}}}};
}

// By the names that `topo-split --list` shows. The operating system's win over our numbers.
const Offered& offer_named(const std::vector<Offered>& offers, const char* option, const std::string& name) {
  auto found =
      std::ranges::find_if(offers, [&](const Offered& offer) { return offer.device->is_named(name); });
  const std::string bus_id = inventory::full_bus_id(name.substr(name.starts_with("pci:") ? 4 : 0));
  if (found == offers.end()) {
    found = std::ranges::find_if(offers, [&](const Offered& offer) {
      const Device& device = *offer.device;
      return name == device.kind + std::to_string(device.number) ||
             (!bus_id.empty() && bus_id == device.bus_id);
    });
  }
  if (found != offers.end()) return *found;
  std::vector<std::string> names;
  names.reserve(offers.size());
  for (const Offered& offer : offers) names.push_back(offer.use.name);
  throw Error(printable(fmt::format("{}: the machine has no such device '{}'; it has {}", option, name,
                                    names.empty() ? "none" : join(names, ", "))));
}

std::vector<JobDevice> pick_devices(const topology::Machine& machine, const std::vector<Offered>& offers,
                                    const char* option, const std::vector<std::string>& names,
                                    std::vector<std::string>& notes) {
  std::vector<const Offered*> picked;
  if (names.empty() && !offers.empty()) {
    const Make best = std::ranges::min(offers, {}, &Offered::make).make;
    std::vector<std::string> others;
    for (const Offered& offer : offers)
      offer.make == best&& best != Make::only_if_named ? picked.push_back(&offer)
                                                       : others.push_back(offer.use.name);
    if (!others.empty())
      notes.push_back(fmt::format("left out unless {} names them: {}", option, join(others, ", ")));
  } else if (names != std::vector<std::string>{"none"}) {
    for (const std::string& name : names) picked.push_back(&offer_named(offers, option, name));
  }
  std::vector<JobDevice> devices;
  for (const Offered& offer : offers) {
    if (std::ranges::find(picked, &offer) == picked.end()) continue;
    JobDevice& device = devices.emplace_back(offer.use);
    device.bus_id = offer.device->bus_id;
    device.object = offer.device->object;
    device.cpus = topology::to_cpus(offer.device->cpus);
    if (device.variables.empty())
      notes.push_back(fmt::format("no variable is known that selects {}, so the program must", device.name));
  }
  // Bus ids need not follow the packages.
  std::ranges::stable_sort(devices, {}, [&](const JobDevice& device) {
    hwloc_obj_t first = hwloc_get_next_obj_inside_cpuset_by_type(
        machine.get(), topology::to_bitmap(device.cpus).get(), HWLOC_OBJ_PU, nullptr);
    return first != nullptr ? first->logical_index : 0;
  });
  return devices;
}

}  // namespace

JobDevices job_devices(const topology::Machine& machine, const std::vector<std::string>& gpus,
                       const std::vector<std::string>& nics) {
  const std::vector<Device> all = inventory::devices_of(machine.get());
  std::vector<Offered> offered_gpus, offered_cards;
  std::map<Make, size_t> counts;
  for (const Device& device : all) {
    if (device.kind == "gpu") {
      offered_gpus.push_back(offer_gpu(device, counts[make_of_gpu(device)]++));
    } else if (!device.kind.empty()) {
      offered_cards.push_back(offer_card(device));
    }
  }
  JobDevices devices;
  devices.gpus = pick_devices(machine, offered_gpus, "--gpus", gpus, devices.notes);
  devices.nics = pick_devices(machine, offered_cards, "--nics", nics, devices.notes);
  return devices;
}

}  // namespace colltool::preview
