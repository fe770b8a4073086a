// Between Cpus and hwloc's bitmaps.
#pragma once

#include <hwloc.h>

#include <memory>

#include "topology/cpus.hpp"

namespace colltool::topology {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

inline Bitmap to_bitmap(const Cpus& cpus) {
  Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (!bitmap) throw std::bad_alloc();
  for (int cpu : cpus) hwloc_bitmap_set(bitmap.get(), cpu);
  return bitmap;
}

inline Cpus to_cpus(hwloc_const_bitmap_t bitmap) {
  Cpus cpus;
  for (int cpu = hwloc_bitmap_first(bitmap); cpu >= 0 && cpu <= max_cpu_number;
       cpu = hwloc_bitmap_next(bitmap, cpu)) {
    cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace colltool::topology
