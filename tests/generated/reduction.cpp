#include "reduction.hpp"

#include "host.hpp"

namespace generated {
namespace {

// On pairs of words. The one that does not commute composes maps x -> first * x + second.
template <Layout layout, bool commutes>
void combine_pairs(void* left, void* right, int* count, MPI_Datatype*) {
  constexpr int first = offset_of(layout, 2, 0), second = offset_of(layout, 2, 1);
  for (int i = 0; i < *count; ++i) {
    const uint32_t* a = static_cast<uint32_t*>(left) + i * extent_of(layout, 2);
    uint32_t* b = static_cast<uint32_t*>(right) + i * extent_of(layout, 2);
    b[second] = (commutes ? 1 : a[first]) * b[second] + a[second];
    b[first] = commutes ? a[first] ^ b[first] : a[first] * b[first];
  }
}

template <Layout layout>
Reduction of_the_user(bool commutes) {
  const Element element = layout == Layout::predefined ? Element{"uint64", MPI_UINT64_T, 8}
                                                       : Element{"uint32", MPI_UINT32_T, 4, 2};
  if (commutes) return {"commutative", MPI_OP_NULL, element, layout, combine_pairs<layout, true>};
  return {"noncommutative", MPI_OP_NULL, element, layout, combine_pairs<layout, false>, false};
}

}  // namespace

Reduction draw_reduction(Random& random) {
  if (random.percent(35)) {
    const auto make = random.one_of<Reduction (*)(bool)>(
        {of_the_user<Layout::predefined>, of_the_user<Layout::contiguous>,
         of_the_user<Layout::gapless_struct>, of_the_user<Layout::reversed>, of_the_user<Layout::strided>,
         of_the_user<Layout::padded>});
    return make(random.percent(50));
  }
  // MPICH 4.0 compares unsigned numbers as signed, and Open MPI does so for some types.
  const Values unsigned_values = host::mpich >= 5 ? Values::any_bits : Values::small_integers;
  const Element doubles{"double", MPI_DOUBLE, 8, 1, Values::double_integers};
  const Element floats{"float", MPI_FLOAT, 4, 1, Values::float_integers};
  return random.one_of<Reduction>({
      {"sum", MPI_SUM, doubles},
      {"sum", MPI_SUM, floats},
      {"sum", MPI_SUM, {"double complex", MPI_C_DOUBLE_COMPLEX, 16, 1, Values::double_integers}},
      {"sum", MPI_SUM, {"int", MPI_INT, 4, 1, Values::small_integers}},
      {"sum", MPI_SUM, {"int8", MPI_INT8_T, 1, 1, Values::small_integers}},
      {"sum", MPI_SUM, {"uint64", MPI_UINT64_T, 8}},
      {"prod", MPI_PROD, {"double", MPI_DOUBLE, 8, 1, Values::double_powers_of_two}},
      {"prod", MPI_PROD, {"unsigned", MPI_UNSIGNED, 4}},
      {"min", MPI_MIN, floats},
      {"min", MPI_MIN, {"short", MPI_SHORT, 2}},
      {"min", MPI_MIN, {"uint32", MPI_UINT32_T, 4, 1, unsigned_values}},
      {"max", MPI_MAX, doubles},
      {"max", MPI_MAX, {"long long", MPI_LONG_LONG, 8}},
      {"land", MPI_LAND, {"int", MPI_INT, 4, 1, Values::truths}},
      {"lor", MPI_LOR, {"bool", MPI_C_BOOL, 1, 1, Values::truths}},
      {"lxor", MPI_LXOR, {"short", MPI_SHORT, 2, 1, Values::truths}},
      {"band", MPI_BAND, {"uint16", MPI_UINT16_T, 2}},
      {"bor", MPI_BOR, {"uint64", MPI_UINT64_T, 8}},
      {"bxor", MPI_BXOR, {"byte", MPI_BYTE, 1}},
      {"minloc", MPI_MINLOC, {"2int", MPI_2INT, 8, 1, Values::small_integers}},
      {"maxloc", MPI_MAXLOC, {"float int", MPI_FLOAT_INT, 8, 1, Values::float_integers}},
  });
}

}  // namespace generated
