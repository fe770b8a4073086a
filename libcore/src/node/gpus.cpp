#include "node/gpus.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

#include "base/loaded_objects.h"
#include "base/mpi_library.hpp"
#include "base/text.hpp"
#include "base/thread.hpp"

namespace colltool::node {
namespace {

struct Vendor {
  const char* name;
  std::vector<const char*> queries;
  const char* driver;
  std::vector<std::string> devices;  // /dev/dxg is that of Linux under Windows
};

std::vector<Vendor> vendors() {
  std::vector<std::string> render_nodes = {"/dev/dxg"};
  for (int minor = 128; minor < 192; ++minor)
    render_nodes.push_back(fmt::format("/dev/dri/renderD{}", minor));
  return {{"CUDA", {"MPIX_Query_cuda_support"}, "libcuda.so", {"/dev/nvidiactl", "/dev/nvmap", "/dev/dxg"}},
          {"ROCm",
           {"MPIX_Query_hip_support", "MPIX_Query_rocm_support"},
           "libhsa-runtime64.so",
           {"/dev/kfd", "/dev/dxg"}},
          {"Level Zero", {"MPIX_Query_ze_support"}, "libze_loader.so", render_nodes}};
}

// Not by dlopen, which would search the file system for one that is not.
bool is_loaded(const char* library) {
  const auto has_name = [](const loaded_object* object, const void* name) {
    const std::string_view path = object->image.dlpi_name;
    return path.substr(path.rfind('/') + 1).starts_with(static_cast<const char*>(name));
  };
  loaded_object found{};
  const bool is_found = open_next_object(&found, has_name, library);
  close_object(&found);
  return is_found;
}

// Many MPIs have no query for a vendor, and Open MPI's no says nothing of UCX beneath it. But an MPI that can
// tell a GPU's pointers has loaded its driver by now.
std::string sign_of_support(const Vendor& vendor) {
  bool has_denied = false;
  for (const char* name : vendor.queries) {
    auto* query = reinterpret_cast<int (*)()>(mpi_symbol(name));
    if (query != nullptr && query() != 0) return fmt::format("the MPI supports {}", vendor.name);
    has_denied |= query != nullptr && mpi_symbol("ompi_mpi_comm_world") == nullptr;
  }
  return !has_denied && is_loaded(vendor.driver) ? fmt::format("{} is loaded", vendor.driver) : "";
}

// Field 47, counted from the process's name, which is the second and may hold blanks.
uintptr_t start_of_heap() {
  std::string line, field;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int number = 3; number <= 47; ++number) fields >> field;
  const int64_t start = fields ? parse_integer(field).value_or(0) : 0;
  return start > 0 ? start : UINTPTR_MAX;
}

}  // namespace

std::string sign_of_gpu_buffers() {
  // Users of Intel MPI, Cray MPICH and MVAPICH say it themselves.
  for (const char* name :
       {"I_MPI_OFFLOAD", "MPICH_GPU_SUPPORT_ENABLED", "MV2_USE_CUDA", "MV2_USE_ROCM", "MVP_ENABLE_GPU"}) {
    if (is_switched_on(name)) return fmt::format("{} is set", name);
  }
  for (const Vendor& vendor : vendors()) {
    const std::string sign = sign_of_support(vendor);
    if (sign.empty()) continue;
    const auto device = std::ranges::find_if(
        vendor.devices, [](const std::string& file) { return access(file.c_str(), F_OK) == 0; });
    if (device != vendor.devices.end()) return fmt::format("{}, and the node has {}", sign, *device);
  }
  return "";
}

bool is_host_memory(const void* address) {
  const auto at = reinterpret_cast<uintptr_t>(address);
  // Only the part in use, since other mappings may lie where a stack has yet to grow.
  static thread_local const Stack stack = stack_of_this_thread();
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (stack.lowest <= frame && frame <= at && at < stack.end) return true;
  static const uintptr_t heap = start_of_heap();
  if (heap <= at && at < reinterpret_cast<uintptr_t>(sbrk(0))) return true;
  static const loaded_object program = [] {
    loaded_object first{};
    open_next_object(&first, nullptr, nullptr);
    return first;
  }();
  return segment_at(&program, address) != nullptr;
}

}  // namespace colltool::node
