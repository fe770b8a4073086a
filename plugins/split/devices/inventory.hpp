// A machine's devices, each counted once however many names the operating system has for it.
#pragma once

#include <hwloc.h>

#include <string>
#include <string_view>
#include <vector>

namespace colltool::inventory {

struct Device {
  std::string kind;    // "gpu", "ib", "hfi", "en", or "" for any other
  std::string bus_id;  // "0000:05:00.0", or "" if it is not on PCI
  std::vector<std::string> os_names;
  hwloc_const_bitmap_t cpus = nullptr;  // those close to it
  size_t number = 0;                    // among those of its kind
  hwloc_obj_t object = nullptr;

  bool is_named(std::string_view os_name) const;
  // "0000:05:00.0, mlx4_0, ib0"
  std::string names() const;
};

// In the order of their bus ids.
std::vector<Device> devices_of(hwloc_topology_t topology);

// The full form of "05:00.0" or "00000000:05:00.0"; "" if the text is no bus id.
std::string full_bus_id(std::string_view text);

}  // namespace colltool::inventory
