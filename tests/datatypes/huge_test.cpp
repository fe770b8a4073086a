#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "datatypes/one_process.hpp"

namespace colltool::mpi {
namespace {

constexpr size_t block_bytes = 8 << 20;
constexpr size_t block_count = 257;

// Blocks of over 2 GiB in all, of which all but the last share their memory. Gaps may not be touched.
class AliasedBlocks {
 public:
  explicit AliasedBlocks(size_t stride) : stride_(stride) {
    const int file = memfd_create("blocks", 0);
    REQUIRE(ftruncate(file, 2 * block_bytes) == 0);
    base_ =
        mmap(nullptr, stride * block_count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(base_ != MAP_FAILED);
    for (size_t index = 0; index < block_count; ++index) {
      REQUIRE(mmap(block(index), block_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                   index == block_count - 1 ? block_bytes : 0) != MAP_FAILED);
    }
    close(file);
  }
  AliasedBlocks(const AliasedBlocks&) = delete;
  AliasedBlocks& operator=(const AliasedBlocks&) = delete;
  ~AliasedBlocks() { munmap(base_, stride_ * block_count); }

  std::byte* block(size_t index) const { return static_cast<std::byte*>(base_) + index * stride_; }
  void fill(int most, int last) const {
    std::memset(block(0), most, block_bytes);
    std::memset(block(block_count - 1), last, block_bytes);
  }
  bool holds(int most, int last) const {
    const auto is_all = [](const std::byte* bytes, int value) {
      return static_cast<int>(bytes[0]) == value && std::memcmp(bytes, bytes + 1, block_bytes - 1) == 0;
    };
    return is_all(block(0), most) && is_all(block(block_count - 1), last);
  }

 private:
  size_t stride_;
  void* base_;
};

TEST_CASE_FIXTURE(OneProcess, "one element with gaps and over 2 GiB is packed and unpacked") {
  const AliasedBlocks user(2 * block_bytes), packed(block_bytes);
  MPI_Datatype type{};
  MPI_Type_vector(block_count, block_bytes, 2 * block_bytes, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  const TypeInfo* info = inspect_type(type);
  REQUIRE(info != nullptr);
  CHECK_FALSE(info->is_one_run);

  user.fill(1, 2);
  pack(user.block(0), 1, *info, packed.block(0));
  CHECK(packed.holds(1, 2));
  packed.fill(3, 4);
  unpack(packed.block(0), user.block(0), 1, *info);
  CHECK(user.holds(3, 4));
  MPI_Type_free(&type);
}

TEST_CASE_FIXTURE(OneProcess, "a span has its bytes and is dense, at any size") {
  for (const uint64_t bytes : {0UL, 1UL, (1UL << 31) - 1, 1UL << 31, (1UL << 32) + 5, (1UL << 40) + 77}) {
    const ByteSpan span(bytes);
    const TypeInfo* info = inspect_type(span.type);
    REQUIRE(info != nullptr);
    CHECK(span.count * info->size == bytes);
    CHECK(info->is_dense);
  }
}

}  // namespace
}  // namespace colltool::mpi
