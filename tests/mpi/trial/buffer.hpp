// Memory for one side of a collective, with a datatype that describes it and the image that it should have.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

namespace conformance {

// All layouts of an element have one type signature, so ranks may mix them.
enum class Layout { plain, strided, bottom, backwards };

enum class Element { byte, word, matrix };  // a matrix is 2 x 2 words

constexpr int scalars_in(Element element) { return element == Element::matrix ? 4 : 1; }

class Buffer {
 public:
  Buffer(Element element, Layout layout, int64_t elements);
  Buffer(const Buffer&) = delete;
  ~Buffer() { free_type(); }

  // Then MPI is given addresses that fault, which only fake_gpu.so can read through.
  static inline bool is_on_device = false;
  void* address();
  MPI_Datatype type() const { return type_; }
  MPI_Aint extent() const { return extent_; }
  void free_type();

  void clear();
  // Both take `count` whole elements. An input is also expected to stay as it is.
  void put_input(int64_t first, int64_t count, const uint32_t* scalars);
  void expect(int64_t first, int64_t count, const uint32_t* scalars);
  void expect_anything(int64_t first, int64_t count);
  // Empty if every byte is as expected, gaps and margins included.
  std::string difference() const;

 private:
  void store(std::vector<unsigned char>& image, int64_t first, int64_t count, const uint32_t* scalars) const;

  Element element_;
  Layout layout_;
  int64_t step_;  // between the scalars of an element
  int64_t extent_;
  int64_t origin_;
  std::vector<unsigned char> actual_, expected_;
  MPI_Datatype type_;
  bool owns_type_ = false;
};

}  // namespace conformance
