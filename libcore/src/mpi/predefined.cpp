// The tables of the host's predefined datatypes and operations.
#include <algorithm>
#include <bitset>
#include <random>
#include <vector>

#include "mpi/datatypes.hpp"
#include "mpi/runtime.hpp"
#include "mpi/type_structure.hpp"

namespace colltool::mpi {

Predefined predefined;

namespace {

// A library built without Fortran or C++ may name a type and then refuse it. Unlike MPI_Type_size,
// MPI_Pack_size takes a communicator, so its error is returned and no handler of the program's is touched.
bool host_has_type(MPI_Datatype type) {
  int bytes = 0;
  return type != MPI_DATATYPE_NULL && type != MPI_Datatype{} &&
         host.Pack_size(1, type, runtime.quiet_self, &bytes) == MPI_SUCCESS && bytes != 0;
}

std::vector<TypeInfo> predefined_types() {
  using enum reduce::Element;
  std::vector<TypeInfo> known;
  // Each type gets the one of `elements` that has its size.
  const auto add = [&](std::initializer_list<MPI_Datatype> types,
                       std::initializer_list<reduce::Element> elements) {
    for (MPI_Datatype type : types) {
      if (std::ranges::count(known, type, &TypeInfo::type) != 0 || !host_has_type(type)) continue;
      TypeInfo info = measure_type(type);
      info.is_predefined = true;
      info.element = element_of_size(info.size, elements);
      if (info.size != 0) known.push_back(info);
    }
  };
  add({MPI_DOUBLE, MPI_FLOAT, MPI_DOUBLE_PRECISION, MPI_REAL}, {float32, float64});
  add({MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_SHORT, MPI_SIGNED_CHAR, MPI_INT8_T, MPI_INT16_T, MPI_INT32_T,
       MPI_INT64_T, MPI_AINT, MPI_OFFSET, MPI_COUNT, MPI_INTEGER},
      {int8, int16, int32, int64});
  add({MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UNSIGNED_SHORT, MPI_UNSIGNED_CHAR,
       MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T},
      {uint8, uint16, uint32, uint64});
  add({MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_COMPLEX,
       MPI_DOUBLE_COMPLEX},
      {complex_float, complex_double});
  add({MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX}, {complex_long_double});
  add({MPI_C_BOOL, MPI_CXX_BOOL}, {boolean});
  add({MPI_2INT, MPI_2INTEGER}, {int_int});
  add({MPI_2REAL, MPI_2DOUBLE_PRECISION}, {float_float, double_double});
  add({MPI_CHAR, MPI_WCHAR, MPI_PACKED, MPI_CHARACTER}, {});
  add({MPI_LOGICAL}, {logical32});
  add({MPI_LONG_DOUBLE}, {long_double});
  add({MPI_BYTE}, {byte});
  add({MPI_FLOAT_INT}, {float_int});
  add({MPI_DOUBLE_INT}, {double_int});
  add({MPI_LONG_INT}, {long_int});
  add({MPI_SHORT_INT}, {short_int});
  add({MPI_LONG_DOUBLE_INT}, {long_double_int});
  // Open MPI's header names only those that its Fortran compiler had.
#ifdef MPI_INTEGER1
  add({MPI_INTEGER1}, {int8});
#endif
#ifdef MPI_INTEGER2
  add({MPI_INTEGER2}, {int16});
#endif
#ifdef MPI_INTEGER4
  add({MPI_INTEGER4}, {int32});
#endif
#ifdef MPI_INTEGER8
  add({MPI_INTEGER8}, {int64});
#endif
#ifdef MPI_REAL4
  add({MPI_REAL4}, {float32});
#endif
#ifdef MPI_REAL8
  add({MPI_REAL8}, {float64});
#endif
#ifdef MPI_COMPLEX8
  add({MPI_COMPLEX8}, {complex_float});
#endif
#ifdef MPI_COMPLEX16
  add({MPI_COMPLEX16}, {complex_double});
#endif
  return known;
}

// About one multiplier in a thousand gives each of 60 types its own entry among 256.
template <int Bits>
uint64_t multiplier_without_collisions(const std::vector<TypeInfo>& types) {
  for (std::mt19937_64 candidates;;) {
    const uint64_t multiplier = candidates() | 1;
    std::bitset<size_t{1} << Bits> is_taken;
    size_t placed = 0;
    for (; placed < types.size(); ++placed) {
      const size_t index = handle_index<Bits>(types[placed].type, multiplier);
      if (is_taken[index]) break;
      is_taken[index] = true;
    }
    if (placed == types.size()) return multiplier;
  }
}

}  // namespace

void Predefined::learn() {
  const std::vector<TypeInfo> known = predefined_types();
  multiplier_ = multiplier_without_collisions<index_bits>(known);
  types_.fill(known.at(0));
  first_dense_type_ = {};
  for (const TypeInfo& info : known) {
    const TypeInfo& entry = types_[handle_index<index_bits>(info.type, multiplier_)] = info;
    if (info.is_dense && info.element >= 0 && first_dense_type_[info.element] == nullptr)
      first_dense_type_[info.element] = &entry;
  }

  operations_ = {MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_LAND,   MPI_LOR,
                 MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
  for (int element = 0; element < reduce::element_count; ++element) {
    for (int operation = 0; operation < reduce::operation_count; ++operation) {
      kernels_[element + 1][operation] =
          reduce::find_kernel(reduce::Operation{operation}, reduce::Element{element});
    }
  }
}

bool Predefined::find_handles(const colltool_reducer* kernel, uint64_t element_bytes, MPI_Op& op,
                              MPI_Datatype& type) const {
  const std::optional<reduce::KernelName> name = reduce::identify(kernel);
  const TypeInfo* info = name ? first_dense_type_[static_cast<int>(name->element)] : nullptr;
  if (info == nullptr || info->size != element_bytes) return false;
  op = operations_[static_cast<int>(name->operation)];
  type = info->type;
  return true;
}

}  // namespace colltool::mpi
