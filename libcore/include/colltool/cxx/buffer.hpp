// Typed buffers. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_CXX_BUFFER_HPP
#define COLLTOOL_CXX_BUFFER_HPP

#include <colltool/colltool.h>

#include <complex>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace colltool {

// Specialise it, with a static get(), for a type of your own.
template <typename Element>
struct Datatype;

#define COLLTOOL_DATATYPE(Element, handle)       \
  template <>                                    \
  struct Datatype<Element> {                     \
    static MPI_Datatype get() { return handle; } \
  };
COLLTOOL_DATATYPE(bool, MPI_CXX_BOOL)
COLLTOOL_DATATYPE(std::byte, MPI_BYTE)
COLLTOOL_DATATYPE(char, MPI_CHAR)
COLLTOOL_DATATYPE(signed char, MPI_SIGNED_CHAR)
COLLTOOL_DATATYPE(unsigned char, MPI_UNSIGNED_CHAR)
COLLTOOL_DATATYPE(short, MPI_SHORT)
COLLTOOL_DATATYPE(unsigned short, MPI_UNSIGNED_SHORT)
COLLTOOL_DATATYPE(int, MPI_INT)
COLLTOOL_DATATYPE(unsigned, MPI_UNSIGNED)
COLLTOOL_DATATYPE(long, MPI_LONG)
COLLTOOL_DATATYPE(unsigned long, MPI_UNSIGNED_LONG)
COLLTOOL_DATATYPE(long long, MPI_LONG_LONG)
COLLTOOL_DATATYPE(unsigned long long, MPI_UNSIGNED_LONG_LONG)
COLLTOOL_DATATYPE(float, MPI_FLOAT)
COLLTOOL_DATATYPE(double, MPI_DOUBLE)
COLLTOOL_DATATYPE(long double, MPI_LONG_DOUBLE)
COLLTOOL_DATATYPE(std::complex<float>, MPI_C_FLOAT_COMPLEX)
COLLTOOL_DATATYPE(std::complex<double>, MPI_C_DOUBLE_COMPLEX)
COLLTOOL_DATATYPE(std::complex<long double>, MPI_C_LONG_DOUBLE_COMPLEX)
#undef COLLTOOL_DATATYPE

inline constexpr struct InPlace {
} in_place;

namespace detail {

template <typename Element, typename Void>
concept element_for =
    std::is_convertible_v<Element*, Void*> && requires { Datatype<std::remove_const_t<Element>>::get(); };

template <typename Range>
using ElementOf = typename decltype(std::span(std::declval<Range&>()))::element_type;
template <typename Range>
concept outlives_call =
    std::is_lvalue_reference_v<Range> || std::ranges::enable_borrowed_range<std::remove_cv_t<Range>>;

// Refers to elements, and owns none. It refuses temporaries, which a nonblocking call would outlive.
template <typename Void>
struct Buffer {
  Void* data = nullptr;
  MPI_Count count = 0;
  MPI_Datatype type = MPI_BYTE;

  Buffer() = default;
  Buffer(InPlace /*unused*/) : data(MPI_IN_PLACE) {}
  Buffer(Void* first, MPI_Count elements, MPI_Datatype element_type)
      : data(first), count(elements), type(element_type) {}

  template <element_for<Void> Element>
  Buffer(Element& one) : Buffer(&one, 1, Datatype<std::remove_const_t<Element>>::get()) {}

  template <outlives_call Range>
    requires element_for<ElementOf<Range>, Void>
  Buffer(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): the constraint excludes Buffer
      : Buffer(std::data(range), static_cast<MPI_Count>(std::size(range)),
               Datatype<std::remove_const_t<ElementOf<Range>>>::get()) {}

  bool is_in_place() const { return data == MPI_IN_PLACE; }
};

}  // namespace detail

using Input = detail::Buffer<const void>;
using Output = detail::Buffer<void>;

// Each rank's part of a buffer, in elements.
struct Blocks {
  std::span<const MPI_Count> counts{};
  std::span<const MPI_Aint> offsets{};
};

// For alltoallw: each rank's part has its own type, and offsets are in bytes.
struct TypedBlocks {
  std::span<const MPI_Count> counts{};
  std::span<const MPI_Aint> offsets{};
  std::span<const MPI_Datatype> types{};
};

}  // namespace colltool
#endif
