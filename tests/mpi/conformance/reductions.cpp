// Predefined operations on predefined types.
#include <algorithm>
#include <complex>

#include "call.hpp"

namespace conformance {
namespace {

template <typename Value, typename Index = int>
struct Located {
  Value value;
  Index index;
  bool operator==(const Located&) const = default;
};

// Small numbers, so that floating-point results are exact and ties are common.
template <typename T>
void set_from(T& number, uint32_t bits) {
  number = static_cast<T>(static_cast<int>(bits % 6) - 2);
}
template <typename T>
void set_from(std::complex<T>& number, uint32_t bits) {
  number = {static_cast<T>(bits % 3), static_cast<T>(bits / 3 % 3) - 1};
}
template <typename Value, typename Index>
void set_from(Located<Value, Index>& pair, uint32_t bits) {
  pair = {static_cast<Value>(static_cast<int>(bits % 3) - 1), static_cast<Index>(bits / 3 % 50)};
}
struct Logical {  // Fortran has only these two values.
  int value;
  bool operator==(const Logical&) const = default;
};
void set_from(Logical& logical, uint32_t bits) { logical.value = bits % 3 != 0 ? 1 : 0; }

// The reference is the host, except where MPICH 4.0 is wrong: it compares unsigned numbers as signed.
template <typename T>
void reduce_locally(const T* left, T* right, int count, MPI_Datatype type, MPI_Op op) {
  if constexpr (std::is_unsigned_v<T>) {
    if (op == MPI_MIN || op == MPI_MAX) {
      for (int i = 0; i < count; ++i)
        right[i] = op == MPI_MIN ? std::min(left[i], right[i]) : std::max(left[i], right[i]);
      return;
    }
  }
  PMPI_Reduce_local(left, right, count, type, op);
}

// Only the root of the reduce works in place; the others give one address twice.
template <typename T>
void compare_with_host(MPI_Datatype type, const std::vector<MPI_Op>& operations,
                       MPI_Datatype equivalent = MPI_DATATYPE_NULL) {
  if (type == MPI_DATATYPE_NULL) return;
  if (equivalent == MPI_DATATYPE_NULL) equivalent = type;
  constexpr int most = 131;
  for (size_t turn = 0; turn < operations.size(); ++turn) {
    for (int count : {1, 3, std::min<int>(most, number("most", most))}) {
      T own[most], expected[most], other[most], result[most];
      const auto fill = [&](T* data, int from) {
        for (int index = 0; index < count; ++index) set_from(data[index], mix(mix(from, count), index));
      };
      fill(own, rank);
      fill(expected, ranks - 1);
      for (int from = ranks - 2; from >= 0; --from) {
        fill(other, from);
        reduce_locally(other, expected, count, equivalent, operations[turn]);
      }
      MPI_Allreduce(own, result, count, type, operations[turn], comm);
      const int root = count % ranks;
      MPI_Reduce(rank == root ? MPI_IN_PLACE : own, own, count, type, operations[turn], root, comm);
      if (std::equal(result, result + count, expected) &&
          (rank != root || std::equal(own, own + count, expected)))
        continue;
      char name[MPI_MAX_OBJECT_NAME];
      int length = 0;
      MPI_Type_get_name(type, name, &length);
      require(false, "operation " + std::to_string(turn) + " on " + std::to_string(count) + " " + name);
    }
  }
}

const Case pair_types("pair_types", [] {
  const std::vector<MPI_Op> locating = {MPI_MAXLOC, MPI_MINLOC};
  compare_with_host<Located<long double>>(MPI_LONG_DOUBLE_INT, locating);
  compare_with_host<Located<double>>(MPI_DOUBLE_INT, locating);
  compare_with_host<Located<float>>(MPI_FLOAT_INT, locating);
  compare_with_host<Located<long>>(MPI_LONG_INT, locating);
  compare_with_host<Located<short>>(MPI_SHORT_INT, locating);
  for (MPI_Datatype type : {MPI_2INT, MPI_2INTEGER}) compare_with_host<Located<int>>(type, locating);
  compare_with_host<Located<float, float>>(MPI_2REAL, locating);
  compare_with_host<Located<double, double>>(MPI_2DOUBLE_PRECISION, locating);
});

const Case number_types("number_types", [] {
  const std::vector<MPI_Op> complex = {MPI_SUM, MPI_PROD}, real = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
  const std::vector<MPI_Op> logical = {MPI_LAND, MPI_LOR, MPI_LXOR}, bitwise = {MPI_BAND, MPI_BOR, MPI_BXOR};
  std::vector<MPI_Op> fortran = real;
  fortran.insert(fortran.end(), bitwise.begin(), bitwise.end());
  std::vector<MPI_Op> integer = fortran;
  integer.insert(integer.end(), logical.begin(), logical.end());
  for (MPI_Datatype type : {MPI_SIGNED_CHAR, MPI_INT8_T}) compare_with_host<int8_t>(type, integer);
  for (MPI_Datatype type : {MPI_UNSIGNED_CHAR, MPI_UINT8_T}) compare_with_host<uint8_t>(type, integer);
  for (MPI_Datatype type : {MPI_SHORT, MPI_INT16_T}) compare_with_host<int16_t>(type, integer);
  for (MPI_Datatype type : {MPI_UNSIGNED_SHORT, MPI_UINT16_T}) compare_with_host<uint16_t>(type, integer);
  for (MPI_Datatype type : {MPI_INT, MPI_INT32_T}) compare_with_host<int32_t>(type, integer);
  for (MPI_Datatype type : {MPI_UNSIGNED, MPI_UINT32_T}) compare_with_host<uint32_t>(type, integer);
  for (MPI_Datatype type : {MPI_LONG, MPI_LONG_LONG, MPI_INT64_T}) compare_with_host<int64_t>(type, integer);
  for (MPI_Datatype type : {MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T})
    compare_with_host<uint64_t>(type, integer);
  for (MPI_Datatype type : {MPI_AINT, MPI_COUNT}) compare_with_host<int64_t>(type, fortran);
#ifdef MPI_INTEGER1  // Open MPI without Fortran has none of these.
  compare_with_host<int8_t>(MPI_INTEGER1, fortran);
  compare_with_host<int16_t>(MPI_INTEGER2, fortran);
  for (MPI_Datatype type : {MPI_INTEGER, MPI_INTEGER4}) compare_with_host<int32_t>(type, fortran);
  compare_with_host<int64_t>(MPI_INTEGER8, fortran);
  for (MPI_Datatype type : {MPI_REAL, MPI_REAL4}) compare_with_host<float>(type, real);
  for (MPI_Datatype type : {MPI_DOUBLE_PRECISION, MPI_REAL8}) compare_with_host<double>(type, real);
  compare_with_host<std::complex<float>>(MPI_COMPLEX, complex);
  compare_with_host<std::complex<double>>(MPI_DOUBLE_COMPLEX, complex);
#endif
#ifndef OPEN_MPI  // Its MPI_MIN of this type is not that of signed numbers.
  compare_with_host<int64_t>(MPI_OFFSET, fortran);
#endif
  compare_with_host<float>(MPI_FLOAT, real);
  compare_with_host<double>(MPI_DOUBLE, real);
  compare_with_host<long double>(MPI_LONG_DOUBLE, real);
  for (MPI_Datatype type : {MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX})
    compare_with_host<std::complex<float>>(type, complex);
  for (MPI_Datatype type : {MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX})
    compare_with_host<std::complex<double>>(type, complex);
  for (MPI_Datatype type : {MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX})
    compare_with_host<std::complex<long double>>(type, complex);
  for (MPI_Datatype type : {MPI_C_BOOL, MPI_CXX_BOOL}) compare_with_host<bool>(type, logical);
  compare_with_host<int8_t>(MPI_BYTE, bitwise);
});

const Case fortran_logicals("fortran_logicals", [] {
  compare_with_host<Logical>(MPI_LOGICAL, {MPI_LAND, MPI_LOR, MPI_LXOR});
});

// Fortran's kinds, and a type on which only the host MPI knows what an operation means.
const Case unlisted_types("unlisted_types", [] {
  MPI_Datatype real{}, integer{};
  MPI_Type_create_f90_real(15, MPI_UNDEFINED, &real);
  MPI_Type_create_f90_integer(9, &integer);
  compare_with_host<double>(real, {MPI_SUM, MPI_MAX}, MPI_DOUBLE);
  compare_with_host<int32_t>(integer, {MPI_SUM, MPI_MIN}, MPI_INT32_T);
  compare_with_host<char>(MPI_CHAR, {MPI_SUM, MPI_MAX});
});

// A sum whose rounding depends on the order has the same bits on all ranks, whoever arrives last.
const Case same_bits("same_bits", [] {
  constexpr double terms[] = {1e16, 1, -1e16, 1};
  for (int count : {1, 100, 20000}) {
    std::vector<double> own(count), first, sum(count), neighbours(count);
    for (int index = 0; index < count; ++index) own[index] = terms[(rank + index) % 4];
    for (int late = 0; late < ranks; ++late) {
      if (rank == late) sleep_ms(2);
      MPI_Allreduce(own.data(), sum.data(), count, MPI_DOUBLE, MPI_SUM, comm);
      if (late == 0) first = sum;
      require(sum == first, "the order of arrival changed the sum");
    }
    MPI_Sendrecv(sum.data(), count, MPI_DOUBLE, (rank + 1) % ranks, 0, neighbours.data(), count, MPI_DOUBLE,
                 (rank + ranks - 1) % ranks, 0, comm, MPI_STATUS_IGNORE);
    require(sum == neighbours, "ranks have different sums");
  }
});

}  // namespace
}  // namespace conformance
