// What a type's structure is taken to say, against what MPI_Pack does with it.
#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "datatypes/one_process.hpp"

namespace colltool::mpi {
namespace {

// Calls a constructor with int counts, or in its large-count form.
#if MPI_VERSION >= 4
#define CONSTRUCT(name, ...)                  \
  if constexpr (std::is_same_v<Count, int>) { \
    MPI_Type_##name(__VA_ARGS__, &type);      \
  } else {                                    \
    MPI_Type_##name##_c(__VA_ARGS__, &type);  \
  }
using LargeCount = MPI_Count;
#else
#define CONSTRUCT(name, ...) MPI_Type_##name(__VA_ARGS__, &type);
using LargeCount = int;
#endif

MPI_Aint extent_of(MPI_Datatype type) {
  MPI_Aint lower_bound = 0, extent = 0;
  MPI_Type_get_extent(type, &lower_bound, &extent);
  return extent;
}

// Makes trees of types that mostly fit together, with a slip here and there.
class TypeMaker {
 public:
  static constexpr int constructor_count = 12;

  explicit TypeMaker(uint64_t seed) : random_(seed) {}
  TypeMaker(const TypeMaker&) = delete;
  TypeMaker& operator=(const TypeMaker&) = delete;
  ~TypeMaker() {
    for (MPI_Datatype& type : made_) MPI_Type_free(&type);
  }

  MPI_Datatype make(int constructor, bool is_large, int depth) {
    MPI_Datatype type =
        is_large ? construct<LargeCount>(constructor, depth) : construct<int>(constructor, depth);
    return made_.emplace_back(type);
  }

 private:
  int below(int end) { return static_cast<int>(random_() % end); }
  int slip() { return below(8) == 0 ? below(5) - 2 : 0; }

  MPI_Datatype make_part(int depth) {
    if (depth > 0) return make(below(constructor_count), below(3) == 0, depth - 1);
    return std::array{MPI_BYTE,   MPI_BYTE, MPI_BYTE,       MPI_SHORT,    MPI_INT,
                      MPI_DOUBLE, MPI_2INT, MPI_DOUBLE_INT, MPI_SHORT_INT}[below(9)];
  }

  // Places blocks of these widths end to end.
  template <typename Place>
  std::vector<Place> places_for(const std::vector<MPI_Aint>& widths) {
    std::vector<size_t> order(widths.size());
    std::iota(order.begin(), order.end(), 0);
    if (below(4) == 0) std::ranges::shuffle(order, random_);
    std::vector<Place> places(widths.size());
    MPI_Aint next = below(3) == 0 ? below(9) - 4 : 0;
    for (const size_t index : order) {
      places[index] = next + slip();
      next += widths[index];
    }
    return places;
  }

  template <typename Count>
  MPI_Datatype construct(int constructor, int depth) {
    using Address = std::conditional_t<std::is_same_v<Count, int>, MPI_Aint, Count>;
    const MPI_Datatype part = make_part(depth);
    const MPI_Aint extent = extent_of(part);
    const int count = 1 + below(3), length = 1 + below(3);
    const bool has_one_length = constructor == 7 || constructor == 8;
    const bool counts_bytes = constructor == 6 || constructor == 8 || constructor == 9;
    std::vector<Count> lengths;
    std::vector<MPI_Datatype> parts;
    std::vector<MPI_Aint> widths;
    for (int at = 0; at < count; ++at) {
      lengths.push_back(has_one_length ? length : at == 1 ? below(3) : 1 + below(2));
      parts.push_back(constructor == 9 && below(2) == 0 ? make_part(below(depth + 1)) : part);
      widths.push_back(lengths.back() * (counts_bytes ? extent_of(parts.back()) : 1));
    }
    const std::vector<Count> places = places_for<Count>(widths);
    const std::vector<Address> addresses(places.begin(), places.end());
    // Open MPI takes a stride of -1 byte for the part's extent, so strides that go back are longer.
    const bool goes_back = below(8) == 0 && extent > 1;
    const int stride = (goes_back ? -1 : 1) * (length + below(5) / 4);
    const MPI_Aint byte_stride = stride * extent + (extent > 3 ? slip() : std::abs(slip()) * stride);
    MPI_Count size = 0;
    MPI_Type_size_x(part, &size);

    MPI_Datatype type{};
    switch (constructor) {
      case 0: MPI_Type_dup(part, &type); break;
      case 1: CONSTRUCT(create_resized, part, slip(), std::max<MPI_Aint>(1, size + slip())) break;
      case 2: CONSTRUCT(contiguous, count, part) break;
      case 3: CONSTRUCT(vector, count, length, stride, part) break;
      case 4: CONSTRUCT(create_hvector, count, length, byte_stride, part) break;
      case 5: CONSTRUCT(indexed, count, lengths.data(), places.data(), part) break;
      case 6: CONSTRUCT(create_hindexed, count, lengths.data(), addresses.data(), part) break;
      case 7: CONSTRUCT(create_indexed_block, count, length, places.data(), part) break;
      case 8: CONSTRUCT(create_hindexed_block, count, length, addresses.data(), part) break;
      case 9: CONSTRUCT(create_struct, count, lengths.data(), addresses.data(), parts.data()) break;
      case 10: return subarray<Count>(count, part);
      default: return darray<Count>(count, part);
    }
    return type;
  }

  int any_order() { return below(2) == 0 ? MPI_ORDER_C : MPI_ORDER_FORTRAN; }

  template <typename Count>
  MPI_Datatype subarray(int dimensions, MPI_Datatype part) {
    std::vector<Count> sizes, subsizes, starts;
    for (int at = 0; at < dimensions; ++at) {
      const int size = 1 + below(3), subsize = below(2) == 0 ? size : 1 + below(size);
      sizes.push_back(size);
      subsizes.push_back(subsize);
      starts.push_back(below(size - subsize + 1));
    }
    MPI_Datatype type{};
    CONSTRUCT(create_subarray, dimensions, sizes.data(), subsizes.data(), starts.data(), any_order(), part)
    return type;
  }

  template <typename Count>
  MPI_Datatype darray(int dimensions, MPI_Datatype part) {
    std::vector<Count> sizes;
    std::vector<int> kinds, arguments, grid;
    int ranks = 1;
    for (int at = 0; at < dimensions; ++at) {
      const int kind =
          std::array<int, 3>{MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}[below(3)];
      const int along = kind == MPI_DISTRIBUTE_NONE ? 1 : 1 + below(2), length = 1 + below(2);
      const bool has_length = kind != MPI_DISTRIBUTE_NONE && below(2) == 0;
      // Every rank gets something, since libraries differ on the bounds of empty parts.
      const int least = (along - 1) * (has_length ? length : 1) + 1;
      sizes.push_back(least + below(has_length && kind == MPI_DISTRIBUTE_BLOCK ? length : 3));
      kinds.push_back(kind);
      arguments.push_back(has_length ? length : MPI_DISTRIBUTE_DFLT_DARG);
      grid.push_back(along);
      ranks *= along;
    }
    MPI_Datatype type{};
    CONSTRUCT(create_darray, ranks, below(ranks), dimensions, sizes.data(), kinds.data(), arguments.data(),
              grid.data(), any_order(), part)
    return type;
  }

  std::mt19937_64 random_;
  std::vector<MPI_Datatype> made_;
};

// Where each packed byte of two elements comes from. Also compares our packing with the host's.
std::vector<int64_t> packed_offsets(const TypeInfo& info) {
  const int64_t reach = std::abs(info.true_lower_bound) + info.true_extent + std::abs(info.extent) + 64;
  std::vector<int64_t> offsets(2 * info.size, -reach);
  std::vector<uint8_t> memory(2 * reach), packed(offsets.size()), ours(offsets.size());
  for (int shift = 0; memory.size() >> shift != 0; shift += 8) {
    for (size_t at = 0; at < memory.size(); ++at) memory[at] = at >> shift;
    int position = 0;
    MPI_Pack(&memory[reach], 2, info.type, packed.data(), static_cast<int>(packed.size()), &position,
             MPI_COMM_SELF);
    for (size_t at = 0; at < packed.size(); ++at) offsets[at] += int64_t{packed[at]} << shift;
    pack(&memory[reach], 2, info, reinterpret_cast<std::byte*>(ours.data()));
    REQUIRE((ours == packed));
  }
  return offsets;
}

bool counts_up(const std::vector<int64_t>& offsets, size_t length, int64_t start) {
  for (size_t at = 0; at < length; ++at) {
    if (offsets[at] != start + static_cast<int64_t>(at)) return false;
  }
  return true;
}

TEST_CASE_FIXTURE(OneProcess, "a random type is one run, or dense, exactly if MPI_Pack shows it to be") {
  std::set<int> with_run, without_run;  // by constructor and its form
  int permuted = 0;
  for (int seed = 0; seed < 6000; ++seed) {
    INFO("seed ", seed);
    TypeMaker maker(seed);
    const int kind = seed % (2 * TypeMaker::constructor_count);
    MPI_Datatype type = maker.make(kind / 2, kind % 2 != 0, seed / 100 % 4);
    MPI_Type_commit(&type);
    const TypeInfo* info = inspect_type(type);
    REQUIRE(info != nullptr);
    REQUIRE(inspect_type(type) == info);
    if (info->true_extent + std::abs(info->extent) > 20000) continue;

    const std::vector<int64_t> offsets = packed_offsets(*info);
    const bool fills_bounds = static_cast<int64_t>(info->size) == info->true_extent;
    const bool is_one_run = fills_bounds && counts_up(offsets, info->size, info->true_lower_bound);
    REQUIRE(info->is_one_run == is_one_run);
    REQUIRE(info->is_dense == (is_one_run && counts_up(offsets, offsets.size(), 0)));
    (is_one_run ? with_run : without_run).insert(kind);
    permuted += fills_bounds && !is_one_run ? 1 : 0;
  }
  CHECK(with_run.size() == 2 * TypeMaker::constructor_count);
  CHECK(without_run.size() == 2 * TypeMaker::constructor_count);
  CHECK(permuted > 50);
}

TEST_CASE_FIXTURE(OneProcess, "any range of a random type is copied to any other as the host packs them") {
  int pairs = 0;
  for (int seed = 0; seed < 3000; ++seed) {
    INFO("seed ", seed);
    TypeMaker maker(seed);
    std::mt19937 random(seed);
    std::array<const TypeInfo*, 2> infos{};
    for (const TypeInfo*& info : infos) {
      MPI_Datatype type =
          maker.make(static_cast<int>(random() % TypeMaker::constructor_count), false, seed % 3);
      MPI_Type_commit(&type);
      info = inspect_type(type);
    }
    constexpr int64_t reach = 50000;
    const auto suits = [](const TypeInfo* info) {
      return info->map && info->size != 0 && info->true_extent + std::abs(info->extent) < 20000;
    };
    if (!std::ranges::all_of(infos, suits)) continue;
    const std::vector<int64_t> to = packed_offsets(*infos[0]), from = packed_offsets(*infos[1]);
    std::vector<uint8_t> source(2 * reach), target(2 * reach);
    for (const int64_t offset : from) source[reach + offset] = 1 + random() % 255;
    std::vector<uint8_t> expected = target;
    const size_t to_start = random() % to.size(), from_start = random() % from.size();
    const size_t bytes = 1 + random() % std::min(to.size() - to_start, from.size() - from_start);
    for (size_t at = 0; at < bytes; ++at)
      expected[reach + to[to_start + at]] = source[reach + from[from_start + at]];
    strided::copy(memory_of(&target[reach], 2, *infos[0], to_start),
                  memory_of(&source[reach], 2, *infos[1], from_start), bytes);
    REQUIRE((target == expected));
    ++pairs;
  }
  CHECK(pairs > 1500);
}

TEST_CASE_FIXTURE(OneProcess,
                  "a regular type takes one run at any size, and an endless list is left to the host") {
  std::vector<int> places(3 << 19);
  for (const bool is_regular : {true, false}) {
    for (int at = 0; at < std::ssize(places); ++at)
      places[at] = 5 * at + (is_regular ? 0 : at / 2 % 2 * (at % 2 + 1));
    MPI_Datatype type{};
    MPI_Type_create_indexed_block(static_cast<int>(places.size()), 1, places.data(), MPI_SHORT, &type);
    MPI_Type_commit(&type);
    const strided::SharedMap map = inspect_type(type)->map;
    CHECK((map ? map->runs().size() : 0) == (is_regular ? 1 : 0));
    MPI_Type_free(&type);
  }
}

TEST_CASE_FIXTURE(OneProcess, "size does not hide a type's order") {
  for (const bool is_swapped : {false, true}) {
    constexpr MPI_Aint half = MPI_Aint{1} << 32;
    MPI_Datatype rows{}, whole{};
    MPI_Type_vector(1 << 10, 1 << 20, 1 << 20, MPI_INT32_T, &rows);
    const std::array<MPI_Aint, 2> places{8 + (is_swapped ? half : 0), 8 + (is_swapped ? 0 : half)};
    MPI_Type_create_hindexed_block(2, 1, places.data(), rows, &whole);
    MPI_Type_commit(&whole);
    const TypeInfo* info = inspect_type(whole);
    REQUIRE(info != nullptr);
    CHECK(info->is_one_run == !is_swapped);
    CHECK_FALSE(info->is_dense);
    MPI_Type_free(&whole);
    MPI_Type_free(&rows);
  }
}

TEST_CASE_FIXTURE(OneProcess, "a type is known once it is committed, and an empty one is dense") {
  CHECK(inspect_type(MPI_DATATYPE_NULL) == nullptr);
  for (const int count : {0, 3}) {
    MPI_Datatype type{};
    MPI_Type_vector(count, 2, 2, MPI_DOUBLE, &type);
    if (count != 0) CHECK(inspect_type(type) == nullptr);
    MPI_Type_commit(&type);
    REQUIRE(inspect_type(type) != nullptr);
    CHECK(inspect_type(type)->is_dense);
    MPI_Type_free(&type);
  }
}

}  // namespace
}  // namespace colltool::mpi
