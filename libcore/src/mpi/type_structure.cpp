#include "mpi/type_structure.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <vector>

namespace colltool::mpi {
namespace {

using strided::SharedMap;
using strided::TypeMap;

// What a constructor repeats. The map is null if the type cannot be flattened.
struct TypePart {
  SharedMap map;
  uint64_t extent = 0;
};

SharedMap repeated(const SharedMap& part, uint64_t count, uint64_t stride, uint64_t offset = 0) {
  if (count == 1 && offset == 0) return part;
  const auto map = std::make_shared<TypeMap>();
  map->append(part, offset, count, stride);
  return map;
}

SharedMap block_of(const TypePart& part, uint64_t length, uint64_t offset = 0) {
  return repeated(part.map, length, part.extent, offset);
}

TypeInfo bounds_of(MPI_Datatype type) {
  MPI_Count size = 0, lower_bound = 0, extent = 0, true_lower_bound = 0, true_extent = 0;
  host.Type_size_x(type, &size);
  host.Type_get_extent_x(type, &lower_bound, &extent);
  host.Type_get_true_extent_x(type, &true_lower_bound, &true_extent);
  return {.type = type,
          .size = static_cast<uint64_t>(size),
          .extent = extent,
          .true_lower_bound = true_lower_bound,
          .true_extent = true_extent};
}

struct TypeEnvelope {
  explicit TypeEnvelope(MPI_Datatype type) {
    if (host.Type_get_envelope_c != nullptr) {
      host.Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner);
      return;
    }
    std::array<int, 3> counts{};
    host.Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &combiner);
    integers = counts[0];
    addresses = counts[1];
    types = counts[2];
  }

  // Also the unnamed ones, such as Fortran's kinds. None may be freed.
  bool is_predefined() const {
#if MPI_VERSION * 100 + MPI_SUBVERSION >= 401
    if (combiner == MPI_COMBINER_VALUE_INDEX) return true;
#endif
    return types == 0 && combiner != MPI_COMBINER_STRUCT;
  }

  MPI_Count integers = 0, addresses = 0, large_counts = 0, types = 0;
  int combiner = MPI_COMBINER_NAMED;
};

// The arguments of the call that built a derived type.
class TypeRecipe {
 public:
  TypeRecipe(MPI_Datatype type, const TypeEnvelope& envelope) : types(envelope.types) {
    std::vector<int> integers(envelope.integers);
    std::vector<MPI_Aint> addresses(envelope.addresses);
    std::vector<MPI_Count> large_counts(envelope.large_counts);
    check(read(type, integers, addresses, large_counts), "MPI_Type_get_contents");
    numbers.assign(integers.begin(), integers.end());
    numbers.insert(numbers.end(), addresses.begin(), addresses.end());
    const int integers_before = envelope.combiner == MPI_COMBINER_SUBARRAY ? 1
                                : envelope.combiner == MPI_COMBINER_DARRAY ? 3
                                                                           : 0;
    numbers.insert(numbers.begin() + integers_before, large_counts.begin(), large_counts.end());
  }
  TypeRecipe(const TypeRecipe&) = delete;
  TypeRecipe& operator=(const TypeRecipe&) = delete;
  ~TypeRecipe() {
    for (MPI_Datatype& type : types) {
      if (!TypeEnvelope(type).is_predefined()) host.Type_free(&type);
    }
  }

  std::vector<int64_t> numbers;  // in the order of the call's parameters
  std::vector<MPI_Datatype> types;

 private:
  int read(MPI_Datatype type, std::span<int> integers, std::span<MPI_Aint> addresses,
           std::span<MPI_Count> large_counts) {
    if (host.Type_get_contents_c != nullptr) {
      return host.Type_get_contents_c(type, std::ssize(integers), std::ssize(addresses),
                                      std::ssize(large_counts), std::ssize(types), integers.data(),
                                      addresses.data(), large_counts.data(), types.data());
    }
    return host.Type_get_contents(type, static_cast<int>(integers.size()), static_cast<int>(addresses.size()),
                                  static_cast<int>(types.size()), integers.data(), addresses.data(),
                                  types.data());
  }
};

// From: dimensions, sizes, subsizes, starts, order.
SharedMap subarray_map(TypePart part, std::span<const int64_t> numbers) {
  const int64_t dimensions = numbers[0];
  for (int64_t step = 0; step < dimensions; ++step) {
    const int64_t dimension = numbers[1 + 3 * dimensions] == MPI_ORDER_C ? dimensions - 1 - step : step;
    const auto column = [&](int index) { return numbers[1 + index * dimensions + dimension]; };
    part = {block_of(part, column(1), column(2) * part.extent), column(0) * part.extent};
  }
  return part.map;
}

// From: ranks, rank, dimensions, sizes, distributions, their arguments, the grid of ranks, order.
SharedMap darray_map(TypePart part, std::span<const int64_t> numbers) {
  const int64_t dimensions = numbers[2];
  const auto grid = numbers.subspan(3 + 3 * dimensions, dimensions);
  for (int64_t step = 0; step < dimensions; ++step) {
    const int64_t dimension = numbers[3 + 4 * dimensions] == MPI_ORDER_C ? dimensions - 1 - step : step;
    const auto column = [&](int index) { return numbers[3 + index * dimensions + dimension]; };
    const int64_t size = column(0), distribution = column(1), argument = column(2), ranks = grid[dimension];
    if (distribution == MPI_DISTRIBUTE_NONE && ranks != 1) return nullptr;  // Libraries differ on it.
    int64_t coordinate = numbers[1];
    for (const int64_t later : grid.subspan(dimension + 1)) coordinate /= later;
    coordinate %= ranks;

    const int64_t usual_length = distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + ranks - 1) / ranks;
    const bool is_usual = distribution == MPI_DISTRIBUTE_NONE || argument == MPI_DISTRIBUTE_DFLT_DARG;
    const int64_t length = is_usual ? usual_length : argument;
    const int64_t period = length * ranks;
    if (period <= 0) return nullptr;
    const int64_t first = coordinate * length;
    const int64_t periods = size / period;
    const int64_t last_length = std::clamp<int64_t>(size % period - first, 0, length);
    const auto map = std::make_shared<TypeMap>();
    map->append(block_of(part, length), first * part.extent, periods, period * part.extent);
    map->append(part.map, (first + periods * period) * part.extent, last_length, part.extent);
    part = {map, size * part.extent};
  }
  return part.map;
}

// Reads the calls that built a type. Every function gives null for one that cannot be flattened.
class Flattener {
 public:
  // The map of a long type is no larger than the copy that it saves.
  explicit Flattener(uint64_t bytes)
      : runs_left_(static_cast<int64_t>(std::min<uint64_t>(1 << 19, 4096 + bytes / 48))) {}

  SharedMap map_of(const TypeInfo& bounds, int depth) {
    constexpr int deepest = 64;  // The stack may be small.
    if (depth > deepest || --types_left_ < 0) return nullptr;
    const TypeEnvelope envelope(bounds.type);
    if (bounds.size == 0 || envelope.is_predefined()) {
      if (bounds.size != 0 && static_cast<int64_t>(bounds.size) != bounds.true_extent) return nullptr;
      const auto map = std::make_shared<TypeMap>();
      map->append_block(bounds.true_lower_bound, bounds.size);
      return map;
    }
    const TypeRecipe recipe(bounds.type, envelope);
    if (envelope.combiner == MPI_COMBINER_STRUCT) return struct_map(recipe, depth);
    const std::vector<int64_t>& numbers = recipe.numbers;
    const TypePart part = part_of(recipe.types[0], depth);
    if (!part.map) return nullptr;
    switch (envelope.combiner) {
      case MPI_COMBINER_DUP:
      case MPI_COMBINER_RESIZED: return part.map;
      case MPI_COMBINER_CONTIGUOUS: return block_of(part, numbers[0]);
      case MPI_COMBINER_VECTOR:
        return repeated(block_of(part, numbers[1]), numbers[0], numbers[2] * part.extent);
      case MPI_COMBINER_HVECTOR: return repeated(block_of(part, numbers[1]), numbers[0], numbers[2]);
      case MPI_COMBINER_INDEXED: return indexed_map(part, numbers, false, part.extent);
      case MPI_COMBINER_HINDEXED: return indexed_map(part, numbers, false, 1);
      case MPI_COMBINER_INDEXED_BLOCK: return indexed_map(part, numbers, true, part.extent);
      case MPI_COMBINER_HINDEXED_BLOCK: return indexed_map(part, numbers, true, 1);
      case MPI_COMBINER_SUBARRAY: return subarray_map(part, numbers);
      case MPI_COMBINER_DARRAY: return darray_map(part, numbers);
      default: return nullptr;
    }
  }

 private:
  TypePart part_of(MPI_Datatype type, int depth) {
    const TypeInfo* known = predefined.find(type);
    const TypeInfo bounds = known != nullptr ? *known : bounds_of(type);
    return {bounds.map ? bounds.map : map_of(bounds, depth + 1), static_cast<uint64_t>(bounds.extent)};
  }

  bool append(TypeMap& map, const TypePart& part, uint64_t offset, uint64_t length) {
    if (!part.map) return length == 0;
    runs_left_ += std::ssize(map.runs());
    map.append(part.map, offset, length, part.extent);
    runs_left_ -= std::ssize(map.runs());
    return runs_left_ >= 0;
  }

  // From: count, one length or a length for each block, displacements in `unit`.
  SharedMap indexed_map(const TypePart& part, std::span<const int64_t> numbers, bool has_one_length,
                        uint64_t unit) {
    const int64_t count = numbers[0];
    const auto displacements = numbers.subspan(has_one_length ? 2 : 1 + count);
    const auto map = std::make_shared<TypeMap>();
    for (int64_t at = 0; at < count; ++at) {
      if (!append(*map, part, displacements[at] * unit, numbers[has_one_length ? 1 : 1 + at])) return nullptr;
    }
    return map;
  }

  SharedMap struct_map(const TypeRecipe& recipe, int depth) {
    const size_t count = recipe.types.size();
    std::map<MPI_Datatype, TypePart> parts;
    const auto map = std::make_shared<TypeMap>();
    for (size_t at = 0; at < count; ++at) {
      const auto [known, is_new] = parts.try_emplace(recipe.types[at]);
      if (is_new) known->second = part_of(recipe.types[at], depth);
      if (!append(*map, known->second, recipe.numbers[1 + count + at], recipe.numbers[1 + at]))
        return nullptr;
    }
    return map;
  }

  int64_t runs_left_;
  int64_t types_left_ = 1 << 19;
};

// For the types that MPI_Type_create_f90_real and its like give.
int8_t element_of_kind(int combiner, uint64_t bytes) {
  using enum reduce::Element;
  if (combiner == MPI_COMBINER_F90_REAL) return element_of_size(bytes, {float32, float64});
  if (combiner == MPI_COMBINER_F90_COMPLEX) return element_of_size(bytes, {complex_float, complex_double});
  if (combiner == MPI_COMBINER_F90_INTEGER) return element_of_size(bytes, {int8, int16, int32, int64});
  return -1;
}

}  // namespace

int8_t element_of_size(uint64_t bytes, std::initializer_list<reduce::Element> candidates) {
  const auto* found = std::ranges::find(candidates, bytes, reduce::element_bytes);
  return static_cast<int8_t>(found != candidates.end() ? static_cast<int>(*found) : -1);
}

TypeInfo measure_type(MPI_Datatype type) {
  TypeInfo info = bounds_of(type);
  const TypeEnvelope envelope(type);
  info.is_predefined = envelope.is_predefined();
  info.element = element_of_kind(envelope.combiner, info.size);
  const auto size = static_cast<int64_t>(info.size);
  SharedMap map = Flattener(info.size).map_of(info, 0);
  // Where a library reads a constructor in a way of its own, its packing counts.
  if (map && map->depth() <= TypeMap::deepest && map->bytes() == info.size &&
      (size == 0 ||
       (map->begin() == info.true_lower_bound && map->end() - map->begin() == info.true_extent))) {
    info.map = std::move(map);
  }
  info.is_one_run =
      size == 0 || (info.map && info.map->runs().size() == 1 && info.map->runs()[0].is_one_block());
  info.is_dense = size == 0 || (info.is_one_run && info.true_lower_bound == 0 && info.extent == size);
  return info;
}

}  // namespace colltool::mpi
