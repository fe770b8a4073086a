#include "mpi/split/criterion.hpp"

#include <array>

#include "base/hash.hpp"
#include "mpi/split/split.hpp"

namespace colltool::mpi {
namespace {

struct GuidedTypes {
  int unguided, guided;
};
#if defined(MPI_COMM_TYPE_HW_GUIDED) || MPI_VERSION >= 4
constexpr std::optional<GuidedTypes> guided_types = {{MPI_COMM_TYPE_HW_UNGUIDED, MPI_COMM_TYPE_HW_GUIDED}};
#elif defined(OPEN_MPI)
constexpr std::optional<GuidedTypes> guided_types = {
    {12, 13}};  // of Open MPI 5, which an older header serves
#else
constexpr std::optional<GuidedTypes> guided_types;
#endif

std::optional<std::string> split_info_value(MPI_Info info, const char* key) {
  if (info == MPI_INFO_NULL) return std::nullopt;
  std::array<char, MPI_MAX_INFO_VAL + 1> value;
  int found = 0;
  check(host.Info_get(info, key, MPI_MAX_INFO_VAL, value.data(), &found), "reading a split's info");
  return found != 0 ? std::optional<std::string>(value.data()) : std::nullopt;
}

SplitCriterion strict_criterion(const std::optional<std::string>& text) {
  if (!text) return {SplitCriterion::Kind::no_hint};
  auto hint = process_strategies().find_in_any_case(*text);
  if (!hint && *text != shared_memory_resource) return {SplitCriterion::Kind::foreign};
  return {SplitCriterion::Kind::strict, *text, std::move(hint)};
}

// RESOURCE_GUIDED and NEIGHBORHOOD. MPICH 4.2 gave the first the number that the second had, and one build
// serves both releases, so the info key has to tell them apart.
bool is_keyed_split_type([[maybe_unused]] int split_type) {
#ifdef MPIX_COMM_TYPE_NEIGHBORHOOD
  return split_type == MPIX_COMM_TYPE_NEIGHBORHOOD || split_type == 4 || split_type == 5;
#elif MPI_VERSION * 100 + MPI_SUBVERSION >= 401
  return split_type == MPI_COMM_TYPE_RESOURCE_GUIDED;
#else
  return false;
#endif
}

}  // namespace

uint64_t SplitCriterion::digest() const {
  const uint64_t understood = hint ? 1 + hint->uses_network : 0;
  return hash_combine(hash_combine(static_cast<uint64_t>(kind), understood), hint ? hint->text : text);
}

SplitCriterion criterion_from_info(int split_type, MPI_Info info) {
  using enum SplitCriterion::Kind;
  if (split_type == MPI_UNDEFINED) return {undefined};
  if (split_type == MPI_COMM_TYPE_SHARED) {
    const auto text = split_info_value(info, "shmem_topo");
    if (!text) return {no_hint};
    const auto hint = process_strategies().find(*text);
    if (!hint || hint->uses_network) return {foreign};  // The result must be able to share memory.
    return {lenient, *text, hint};
  }
  if (guided_types && split_type == guided_types->unguided) return {unguided};
  if (guided_types && split_type == guided_types->guided)
    return strict_criterion(split_info_value(info, resource_type_key));
  if (!is_keyed_split_type(split_type) || split_info_value(info, "mpi_pset_name") ||
      split_info_value(info, "nbhd_common_dirname")) {
    return {foreign};
  }
  if (const auto text = split_info_value(info, resource_type_key)) return strict_criterion(text);
  SplitCriterion criterion = strict_criterion(split_info_value(info, "network_topo"));
  return criterion.hint && criterion.hint->uses_network ? criterion : SplitCriterion{foreign};
}

}  // namespace colltool::mpi
