// Memory full of drawn values, gaps and margins included, and the datatypes that describe it.
#pragma once

#include <mpi.h>

#include <string>
#include <vector>

#include "random.hpp"

namespace generated {

// Chosen so that a reduction is exact in any order.
enum class Values { any_bits, small_integers, truths, float_integers, double_integers, double_powers_of_two };

// An element is `width` scalars of a predefined type.
struct Element {
  int bytes() const { return scalar_bytes * width; }
  int count_in(int total_bytes) const { return (total_bytes + bytes() - 1) / bytes(); }

  const char* name;
  MPI_Datatype scalar;
  int scalar_bytes;
  int width = 1;
  Values values = Values::any_bits;
};

// All layouts of an element have one type signature, so ranks may mix them.
enum class Layout { predefined, contiguous, gapless_struct, reversed, strided, padded, absolute };

// Both in scalars.
constexpr int extent_of(Layout layout, int width) {
  return layout == Layout::strided ? 2 * width : layout == Layout::padded ? width + 2 : width;
}
constexpr int offset_of(Layout layout, int width, int scalar) {
  switch (layout) {
    case Layout::reversed: return width - 1 - scalar;
    case Layout::strided: return 2 * scalar;
    case Layout::padded: return scalar + 1;
    default: return scalar;
  }
}

std::string name_of(Layout layout);
Element draw_element(Random& random);
// Any but `absolute`, which at most one buffer of a call may have.
Layout draw_layout(Random& random);

class Buffer {
 public:
  Buffer(const Element& element, Layout layout, int elements, uint64_t seed);
  Buffer(const Buffer&) = delete;
  ~Buffer() { free_types(); }

  void* address() { return layout_ == Layout::absolute ? MPI_BOTTOM : memory_.data() + margin_words; }
  MPI_Datatype type() const { return type_; }
  // The count of `type()` that makes so many elements.
  int count(int elements) const {
    return layout_ == Layout::predefined ? elements * element_.width : elements;
  }
  int extent_bytes() const { return extent_of(layout_, element_.width) * element_.scalar_bytes; }
  // A type of which one holds so many elements.
  MPI_Datatype type_of_block(int elements);
  void free_types();

  void fill(uint64_t seed);
  uint64_t hash() const;
  uint64_t hash_of_first(int elements) const;

 private:
  static constexpr int margin_words = 8;

  MPI_Datatype make_type();
  MPI_Datatype keep(MPI_Datatype type);

  Element element_;
  Layout layout_;
  std::vector<uint64_t> memory_;
  std::vector<MPI_Datatype> owned_types_;
  MPI_Datatype type_;
};

}  // namespace generated
