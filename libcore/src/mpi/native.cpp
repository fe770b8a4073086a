#include "mpi/native.hpp"

#include <utility>

#include "mpi/errors.hpp"
#include "mpi/neighborhood.hpp"

namespace colltool::mpi {
namespace {

template <typename Number>
Number narrowed(int64_t value) {
  if (!std::in_range<Number>(value))
    throw MpiError(MPI_ERR_COUNT, "this MPI takes no count or displacement beyond an int");
  return static_cast<Number>(value);
}

// How many entries of a buffer's arrays MPI reads on this rank.
int significant_length(const Arguments& a, bool is_sent) {
  if (is_among_neighbors(a.collective)) {
    const std::optional<Neighborhood> neighborhood = Neighborhood::of(a.comm);
    return !neighborhood ? 0 : (is_sent ? neighborhood->out : neighborhood->in).degree;
  }
  int is_inter = 0, rank = 0, length = 0;
  host.Comm_test_inter(a.comm, &is_inter);
  host.Comm_rank(a.comm, &rank);
  (is_inter != 0 && a.collective != COLLTOOL_REDUCE_SCATTER ? host.Comm_remote_size : host.Comm_size)(
      a.comm, &length);
  const bool is_root = a.root == (is_inter != 0 ? MPI_ROOT : rank);
  return (is_sent ? a.send : a.recv) == MPI_IN_PLACE || (has_root(a.collective) && !is_root) ? 0 : length;
}

// These two take on the width of the parameter that they are given for.
struct AnyCount {
  MPI_Count count;

  template <std::integral Number>
  operator Number() const {
    return narrowed<Number>(count);
  }
};

struct AnyArray {
  const Arguments& a;
  Numbers Arguments::*member;
  ConvertedArrays& arrays;

  template <std::integral Number>
  operator const Number*() const {
    const Numbers numbers = a.*member;
    if (numbers.is_wide == (sizeof(Number) > sizeof(int)) || numbers.data == nullptr)
      return static_cast<const Number*>(numbers.data);
    const bool is_sent = member == &Arguments::send_counts || member == &Arguments::send_displs;
    const bool is_counts = member == &Arguments::send_counts || member == &Arguments::recv_counts;
    const int length = significant_length(a, is_sent);
    Buffer& storage = arrays[(is_sent ? 0 : 2) + (is_counts ? 0 : 1)];
    storage.fit((length + 1) * sizeof(Number));
    auto* converted = reinterpret_cast<Number*>(storage.data());
    for (int index = 0; index < length; ++index) converted[index] = narrowed<Number>(numbers[index]);
    return converted;
  }
};

template <Collective C, typename Function, typename... Last>
int call_with(const Arguments& a, ConvertedArrays& arrays, Function function, Last... last) {
  const auto passed = [&]<typename Value>(Value Arguments::*member) {
    if constexpr (std::is_same_v<Value, MPI_Count>) {
      return AnyCount{a.*member};
    } else if constexpr (std::is_same_v<Value, Numbers>) {
      return AnyArray{a, member, arrays};
    } else {
      return a.*member;
    }
  };
  return std::apply([&](auto... members) { return function(passed(members)..., last...); }, parameters_of<C>);
}

}  // namespace

bool host_has_mpi_4() { return host.Alltoallw_c != nullptr && host.Alltoallw_init_c != nullptr; }

int call_native(const Arguments& a, Form form, ConvertedArrays& arrays, MPI_Request* request) {
#define COLLTOOL_CALL(ID, function, ...) \
  call_with<COLLTOOL_##ID>(a, arrays, host.function __VA_OPT__(, ) __VA_ARGS__)
#define COLLTOOL_WIDE_CASE(ID, Name, name)                                         \
  case COLLTOOL_##ID:                                                              \
    if (form == Form::blocking) return COLLTOOL_CALL(ID, Name##_c);                \
    if (form == Form::nonblocking) return COLLTOOL_CALL(ID, I##name##_c, request); \
    return COLLTOOL_CALL(ID, Name##_init_c, MPI_INFO_NULL, request);
  if (host_has_mpi_4()) {
    switch (a.collective) {
      COLLTOOL_COLLECTIVES_WITH_DATA(COLLTOOL_WIDE_CASE)
      case COLLTOOL_BARRIER:
        if (form == Form::persistent) return host.Barrier_init(a.comm, MPI_INFO_NULL, request);
    }
  }
#undef COLLTOOL_WIDE_CASE
#define COLLTOOL_CASE(ID, Name, name) \
  case COLLTOOL_##ID:                 \
    return form == Form::blocking ? COLLTOOL_CALL(ID, Name) : COLLTOOL_CALL(ID, I##name, request);
  switch (a.collective) { COLLTOOL_COLLECTIVES(COLLTOOL_CASE) }
#undef COLLTOOL_CASE
#undef COLLTOOL_CALL
  return MPI_ERR_INTERN;
}

}  // namespace colltool::mpi
