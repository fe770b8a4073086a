#include "buffer.hpp"

#include <bit>

#include "journal.hpp"

namespace generated {
namespace {

uint64_t word_of(Values values, int scalar_bytes, uint64_t bits) {
  const auto integer = [&](int shift) { return static_cast<int>(bits >> shift & 255) - 128; };
  const auto single = [&](int shift) -> uint64_t { return std::bit_cast<uint32_t>(1.0F * integer(shift)); };
  const uint64_t one_in_each_scalar = scalar_bytes >= 8 ? 1 : ~0ULL / ((1ULL << 8 * scalar_bytes) - 1);
  constexpr double powers[] = {1, -1, 2, 0.5};
  switch (values) {
    case Values::any_bits: return bits;
    case Values::small_integers: return bits & 15 * one_in_each_scalar;
    case Values::truths: return bits & one_in_each_scalar;
    case Values::float_integers: return single(0) << 32 | single(8);
    case Values::double_integers: return std::bit_cast<uint64_t>(1.0 * integer(0));
    case Values::double_powers_of_two: return std::bit_cast<uint64_t>(powers[bits & 3]);
  }
  return bits;
}

}  // namespace

std::string name_of(Layout layout) {
  constexpr const char* names[] = {"predefined", "contiguous", "gapless struct", "reversed",
                                   "strided",    "padded",     "absolute"};
  return names[static_cast<int>(layout)];
}

Element draw_element(Random& random) {
  Element element = random.one_of<Element>(
      {{"byte", MPI_BYTE, 1}, {"short", MPI_SHORT, 2}, {"int", MPI_INT, 4}, {"uint64", MPI_UINT64_T, 8}});
  element.width = random.one_of({1, 1, 2, 3, 8});
  return element;
}

Layout draw_layout(Random& random) {
  return random.percent(50) ? Layout::predefined : static_cast<Layout>(random.between(1, 5));
}

Buffer::Buffer(const Element& element, Layout layout, int elements, uint64_t seed)
    : element_(element),
      layout_(layout),
      memory_(2 * margin_words + (elements * extent_bytes() + 7) / 8),
      type_(make_type()) {
  fill(seed);
}

MPI_Datatype Buffer::make_type() {
  const int width = element_.width;
  MPI_Datatype scalar = element_.scalar, made = MPI_DATATYPE_NULL;
  MPI_Aint lower_bound = 0;
  switch (layout_) {
    case Layout::predefined: return scalar;
    case Layout::contiguous: MPI_Type_contiguous(width, scalar, &made); return keep(made);
    case Layout::gapless_struct: {
      const int lengths[] = {1, width - 1};
      const MPI_Aint offsets[] = {0, element_.scalar_bytes};
      const MPI_Datatype types[] = {scalar, scalar};
      MPI_Type_create_struct(width > 1 ? 2 : 1, lengths, offsets, types, &made);
      return keep(made);
    }
    case Layout::strided: MPI_Type_vector(width, 1, 2, scalar, &made); break;
    case Layout::reversed:
    case Layout::padded: {
      std::vector<int> offsets(width);
      for (int i = 0; i < width; ++i) offsets[i] = offset_of(layout_, width, i);
      MPI_Type_create_indexed_block(width, 1, offsets.data(), scalar, &made);
      break;
    }
    case Layout::absolute:
      MPI_Get_address(memory_.data() + margin_words, &lower_bound);
      MPI_Type_create_hindexed(1, &width, &lower_bound, scalar, &made);
      break;
  }
  MPI_Datatype resized = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(made, lower_bound, extent_bytes(), &resized);
  MPI_Type_free(&made);
  return keep(resized);
}

MPI_Datatype Buffer::type_of_block(int elements) {
  MPI_Datatype made = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(count(elements), type_, &made);
  return keep(made);
}

MPI_Datatype Buffer::keep(MPI_Datatype type) {
  MPI_Type_commit(&type);
  owned_types_.push_back(type);
  return type;
}

void Buffer::free_types() {
  for (MPI_Datatype& type : owned_types_) MPI_Type_free(&type);
  owned_types_.clear();
}

void Buffer::fill(uint64_t seed) {
  Random random(seed);
  for (uint64_t& word : memory_) word = word_of(element_.values, element_.scalar_bytes, random.bits());
}

uint64_t Buffer::hash() const { return hash_of(memory_.data(), 8 * memory_.size()); }

uint64_t Buffer::hash_of_first(int elements) const {
  return hash_of(memory_.data(), 8 * margin_words + elements * extent_bytes());
}

}  // namespace generated
