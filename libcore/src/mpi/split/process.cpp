// What this process knows of itself with no exchange.
#include <array>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/notice.hpp"
#include "mpi/split/split.hpp"
#include "registry/registry.hpp"
#include "topology/binding.hpp"

namespace colltool::mpi {
namespace {

uint64_t key_at_level(const std::string& level) {
  const auto hint = process_strategies().find(level == "l2" || level == "l3" ? level + "cache" : level);
  if (!hint || hint->uses_network) throw Error("no plugin offers the level " + level);
  const auto placement = hint->place({&topology::process_machine(), &topology::recorded_binding()});
  return placement.candidates.empty() ? no_level_key : hash_combine(0, placement.candidates[0].key) | 1;
}

}  // namespace

const topology::Strategies& process_strategies() {
  static const auto& strategies =
      *new topology::Strategies(registry::process_registry().split_strategies());  // Outlives exit handlers.
  return strategies;
}

std::vector<uint64_t> level_keys() {
  std::vector<uint64_t> keys;
  for (const std::string& level : process_settings().words("levels")) {
    try {
      keys.push_back(key_at_level(level));
    } catch (const Error& error) {
      notice(std::string("the setting 'levels' has no effect here: ") + error.what());
      keys.push_back(no_level_key);
    }
  }
  return keys;
}

std::string node_name() {
  if (const std::string& given = process_settings().text("node_name"); !given.empty()) return given;
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> name{};
  int length = 0;
  host.Get_processor_name(name.data(), &length);
  return name.data();
}

}  // namespace colltool::mpi
