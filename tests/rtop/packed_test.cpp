#include <memory>
#include <string>

#include "operators.hpp"
#include "support.hpp"

namespace colltool::rtop::testing {
namespace {

// Exactly as long as asked, so that AddressSanitizer sees any overrun.
using Packed = std::vector<unsigned char>;

Packed pack(const RTOp_RTOp& op, void* object) {
  int values = 0, indexes = 0, chars = 0;
  REQUIRE(RTOp_get_reduct_type_num_entries(&op, &values, &indexes, &chars) == 0);
  Packed packed(sizeof(RTOp_value_type) * (3 + values) + sizeof(RTOp_index_type) * indexes + chars);
  REQUIRE(RTOp_extract_reduct_obj_ext_state(&op, object, values, indexes, chars, packed.data()) == 0);
  return packed;
}

void call_back(const RTOp_RTOp& op, void* in, void* inout, int length) {
  RTOp_reduct_op_func_ptr_t callback = nullptr;
  REQUIRE(RTOp_get_reduct_op(&op, &callback) == 0);
  callback(in, inout, &length, nullptr);
}

template <class State>
std::pair<size_t, size_t> size_and_extent() {
  const RTOp_RTOp_vtbl_t kind{.reduct_vtbl = &Packing<State>::table};
  const RTOp_RTOp op{nullptr, &kind};
  std::pair<size_t, size_t> sizes;
  REQUIRE(RTOp_get_reduct_ext_size(&op, &sizes.first, &sizes.second) == 0);
  return sizes;
}

template <class State>
constexpr bool packs_as(size_t values, size_t indexes, size_t chars) {
  return Packing<State>::values == values && Packing<State>::indexes == indexes &&
         Packing<State>::chars == chars;
}

const RTOp_RTOp tagged{nullptr, &table<Tagged>};

TEST_CASE("a maximum of 7 at index 11 has the specified bytes") {
  const Named named("max_index");
  const Values x{7, 3, 7};
  const Input chunk(x, 10);
  REQUIRE(RTOp_apply_op(&named.op, 1, &chunk, 0, nullptr, named.object) == 0);
  std::string hex;
  for (const unsigned char byte : pack(named.op, named.object))
    hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  CHECK(hex == "000000000000f03f000000000000f03f00000000000000000000000000001c400b00000000000000");
}

TEST_CASE("sizes and extents") {
  using Sizes = std::pair<size_t, size_t>;
  CHECK(size_and_extent<double>() == Sizes{32, 32});
  CHECK(size_and_extent<Located>() == Sizes{40, 40});
  CHECK(size_and_extent<Tagged::State>() == Sizes{43, 48});
  CHECK(size_and_extent<char>() == Sizes{25, 32});
}

TEST_CASE("packing is derived from a struct's members, and drops none") {
  struct Nested {
    double a;
    std::array<double, 100> b;
    Located c;
    Index d[2];
  };
  struct Mixed {
    double a;
    char b;
    int c;
  };
  struct Reversed {
    Index a;
    double b;
  };
  struct Overlaid {
    double a;
    union {
      char b;
      int c;
    } d;
  };
  CHECK(packs_as<Nested>(102, 3, 0));
  CHECK(packs_as<Mixed>(1, 0, 8));
  CHECK(packs_as<Reversed>(0, 1, 8));
  CHECK(packs_as<Overlaid>(1, 0, 8));
  CHECK(packs_as<Index>(0, 1, 0));
  CHECK(packs_as<float>(0, 0, 4));
  CHECK(packs_as<std::array<Index, 65536>>(0, 0, 8 * 65536));
}

TEST_CASE("a single unpadded object is never overrun") {
  Tagged::State one{1.5, 2, {1, 0, 0}};
  Tagged::State other{4, 3, {0, 0, 1}};
  Packed in = pack(tagged, &one);
  Packed inout = pack(tagged, &other);
  REQUIRE(inout.capacity() == 43);
  call_back(tagged, in.data(), inout.data(), 1);
  Tagged::State merged{};
  REQUIRE(RTOp_load_reduct_obj_ext_state(&tagged, inout.data(), &merged) == 0);
  CHECK(merged.total == 5.5);
  CHECK(merged.count == 5);
  CHECK(std::memcmp(merged.marks, "\1\0\1", 3) == 0);
}

TEST_CASE("arrays step by the extent, at any alignment, and a damaged object spoils only itself") {
  Packed in(1 + 48 * 3 + 43);
  Packed inout(in.size());
  for (int i = 0; i < 4; ++i) {
    Tagged::State state{double(i), 1, {}};
    std::memcpy(&in[1 + 48 * i], pack(tagged, &state).data(), 43);
  }
  inout = in;
  in[1 + 48 + 7] ^= 0x80;
  call_back(tagged, &in[1], &inout[1], 4);
  in = inout;  // now both sides bring the spoilt object
  CHECK(RTOp_reduce_reduct_objs_ext(&tagged, &in[1], &inout[1], 4) == RTOp_ERR_INVALID_COUNTS);
  for (int i = 0; i < 4; ++i) {
    Tagged::State state{};
    CHECK(RTOp_load_reduct_obj_ext_state(&tagged, &inout[1 + 48 * i], &state) ==
          (i == 1 ? RTOp_ERR_INVALID_COUNTS : 0));
    CHECK(state.total == (i == 1 ? 0 : 4 * i));
  }
}

TEST_CASE("bad packed counts give an error, and nothing beyond them is read") {
  Tagged::State state{1.5, 2, {}};
  for (const double bad : {-1.0, 1.5, double(NAN), double(INFINITY), 0.0, 2.0, 4294967297.0, 1e300}) {
    for (const int field : {0, 1, 2}) {
      Packed good = pack(tagged, &state);
      Packed header(good.begin(), good.begin() + 24);
      std::memcpy(&header[8 * field], &bad, 8);
      CHECK(RTOp_load_reduct_obj_ext_state(&tagged, header.data(), &state) == RTOp_ERR_INVALID_COUNTS);
      CHECK(RTOp_reduce_reduct_objs_ext(&tagged, header.data(), header.data(), 5) == RTOp_ERR_INVALID_COUNTS);
      call_back(tagged, header.data(), good.data(), 1);
      CHECK(RTOp_load_reduct_obj_ext_state(&tagged, good.data(), &state) == RTOp_ERR_INVALID_COUNTS);
      CHECK(state.total == 1.5);
    }
  }
  Packed packed(43);
  CHECK(RTOp_extract_reduct_obj_ext_state(&tagged, &state, 2, 1, 3, packed.data()) ==
        RTOp_ERR_INVALID_COUNTS);
  CHECK(RTOp_extract_reduct_obj_ext_state(&tagged, &state, 1, -1, 3, packed.data()) ==
        RTOp_ERR_INVALID_COUNTS);
}

}  // namespace
}  // namespace colltool::rtop::testing
