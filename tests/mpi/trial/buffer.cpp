#include "buffer.hpp"

#include <algorithm>
#include <cstring>

#include "../fake_gpu.h"

namespace conformance {
namespace {

constexpr int64_t margin_bytes = 68;  // also keeps the data off a cache line's start
constexpr unsigned char untouched = 0xa5;

}  // namespace

Buffer::Buffer(Element element, Layout layout, int64_t elements)
    : element_(element),
      layout_(layout),
      step_((element == Element::byte ? 1 : 4) * (layout == Layout::strided ? 2 : 1)),
      extent_(step_ * scalars_in(element)),
      origin_(margin_bytes),
      actual_(elements * extent_ + 2 * margin_bytes),
      expected_(actual_.size()),
      type_(element == Element::byte ? MPI_UINT8_T : MPI_UINT32_T) {
  if (layout == Layout::backwards) {
    origin_ += std::max<int64_t>(elements - 1, 0) * extent_;
    extent_ = -extent_;
  }
  if (layout == Layout::plain && element != Element::matrix) return;
  MPI_Aint start = 0;
  if (layout == Layout::bottom) MPI_Get_address(actual_.data() + origin_, &start);
  const MPI_Aint places[] = {start, start + step_, start + 2 * step_, start + 3 * step_};
  MPI_Datatype scalars{};
  MPI_Type_create_hindexed_block(scalars_in(element), 1, places, type_, &scalars);
  MPI_Type_create_resized(scalars, start, extent_, &type_);
  MPI_Type_free(&scalars);
  MPI_Type_commit(&type_);
  owns_type_ = true;
}

void* Buffer::address() {
  if (layout_ == Layout::bottom) return MPI_BOTTOM;
  return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(actual_.data() + origin_) |
                                 (is_on_device ? DEVICE_BIT : 0));
}

void Buffer::free_type() {
  if (owns_type_) MPI_Type_free(&type_);
  owns_type_ = false;
}

void Buffer::clear() {
  std::memset(actual_.data(), untouched, actual_.size());
  std::memset(expected_.data(), untouched, expected_.size());
}

void Buffer::store(std::vector<unsigned char>& image, int64_t first, int64_t count,
                   const uint32_t* scalars) const {
  for (int64_t index = first; index < first + count; ++index) {
    unsigned char* place = image.data() + origin_ + index * extent_;
    if (element_ == Element::byte) {
      *place = static_cast<unsigned char>(*scalars++);
      continue;
    }
    for (int scalar = 0; scalar < scalars_in(element_); ++scalar)
      std::memcpy(place + scalar * step_, scalars++, sizeof *scalars);
  }
}

void Buffer::put_input(int64_t first, int64_t count, const uint32_t* scalars) {
  store(actual_, first, count, scalars);
  store(expected_, first, count, scalars);
}

void Buffer::expect(int64_t first, int64_t count, const uint32_t* scalars) {
  store(expected_, first, count, scalars);
}

void Buffer::expect_anything(int64_t first, int64_t count) {
  if (count == 0) return;
  const int64_t start = origin_ + std::min(first * extent_, (first + count - 1) * extent_);
  std::memcpy(expected_.data() + start, actual_.data() + start, count * std::abs(extent_));
}

std::string Buffer::difference() const {
  if (actual_ == expected_) return "";
  const auto [actual, expected] = std::mismatch(actual_.begin(), actual_.end(), expected_.begin());
  return "byte " + std::to_string(actual - actual_.begin() - origin_) + " is " + std::to_string(*actual) +
         ", not " + std::to_string(*expected);
}

}  // namespace conformance
