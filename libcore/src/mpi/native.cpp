#include "mpi/native.hpp"

#include <utility>

#include "mpi/errors.hpp"

namespace colltool::mpi {
namespace {

template <typename Number>
Number narrowed(int64_t value) {
  if (!std::in_range<Number>(value))
    throw MpiError(MPI_ERR_COUNT, "this MPI takes no count or displacement beyond an int");
  return static_cast<Number>(value);
}

// The arguments, in the widths of one family of functions.
template <typename Count, typename Displacement>
class Converter {
 public:
  Converter(const Arguments& a, ConvertedArrays& arrays) : a_(a), arrays_(arrays) {}

  template <Collective C, typename Function>
  int call(Function function) {
    const Side& send = a_.send;
    const Side& recv = a_.recv;
    const auto single = [](const Side& side) {
      return std::tuple(side.buffer, narrowed<Count>(side.count), side.type);
    };
    const auto root = [&] {
      if constexpr (has_root(C)) {
        return std::tuple(a_.root);
      } else {
        return std::tuple();
      }
    }();
    if constexpr (C == COLLTOOL_BCAST) {
      return std::apply(function, std::tuple_cat(single(recv), root));
    } else if constexpr (C == COLLTOOL_REDUCE_SCATTER) {
      return function(send.buffer, recv.buffer, counts(recv, 1), recv.type, a_.op);
    } else if constexpr (is_reduction(C)) {
      return std::apply(function,
                        std::tuple_cat(std::tuple(send.buffer), single(recv), std::tuple(a_.op), root));
    } else if constexpr (C == COLLTOOL_ALLTOALLW) {
      return std::apply(function, std::tuple_cat(blocks(send, 0, send.types), blocks(recv, 1, recv.types)));
    } else if constexpr (C == COLLTOOL_ALLTOALLV) {
      return std::apply(function, std::tuple_cat(blocks(send, 0, send.type), blocks(recv, 1, recv.type)));
    } else if constexpr (C == COLLTOOL_SCATTERV) {
      return std::apply(function, std::tuple_cat(blocks(send, 0, send.type), single(recv), root));
    } else if constexpr (is_irregular(C)) {
      return std::apply(function, std::tuple_cat(single(send), blocks(recv, 1, recv.type), root));
    } else {
      return std::apply(function, std::tuple_cat(single(send), single(recv), root));
    }
  }

 private:
  static constexpr bool is_wide = sizeof(Count) > sizeof(int);

  // How many entries of a side's arrays MPI reads on this rank.
  int significant_length(const Side& side) const {
    int is_inter = 0, rank = 0, length = 0;
    host.Comm_test_inter(a_.comm, &is_inter);
    host.Comm_rank(a_.comm, &rank);
    (is_inter != 0 && a_.collective != COLLTOOL_REDUCE_SCATTER ? host.Comm_remote_size : host.Comm_size)(
        a_.comm, &length);
    const bool is_root = a_.root == (is_inter != 0 ? MPI_ROOT : rank);
    return side.buffer == MPI_IN_PLACE || (has_root(a_.collective) && !is_root) ? 0 : length;
  }

  template <typename Number>
  const Number* converted(const Side& side, Numbers numbers, std::vector<Number>& storage) const {
    if (numbers.is_wide == is_wide || numbers.data == nullptr)
      return static_cast<const Number*>(numbers.data);
    storage.resize(significant_length(side));
    for (size_t i = 0; i < storage.size(); ++i) storage[i] = narrowed<Number>(numbers[static_cast<int>(i)]);
    return storage.data();
  }

  const Count* counts(const Side& side, int index) {
    if constexpr (is_wide) {
      return converted(side, side.counts, arrays_.counts[index]);
    } else {
      return converted(side, side.counts, arrays_.narrow[index]);
    }
  }

  template <typename Types>
  auto blocks(const Side& side, int index, Types types) {
    const Displacement* displacements = nullptr;
    if constexpr (is_wide) {
      displacements = converted(side, side.displacements, arrays_.displacements[index]);
    } else {
      displacements = converted(side, side.displacements, arrays_.narrow[2 + index]);
    }
    return std::tuple(side.buffer, counts(side, index), displacements, types);
  }

  const Arguments& a_;
  ConvertedArrays& arrays_;
};

#if MPI_VERSION >= 4
int call_wide(const Arguments& a, Form form, ConvertedArrays& arrays, MPI_Request* request) {
  Converter<MPI_Count, MPI_Aint> converter(a, arrays);
  switch (a.collective) {
#define COLLTOOL_CASE(ID, Name, name)                                                    \
  case COLLTOOL_##ID:                                                                    \
    return converter.call<COLLTOOL_##ID>([&](auto... given) {                            \
      if (form == Form::blocking) return host.Name##_c(given..., a.comm);                \
      if (form == Form::nonblocking) return host.I##name##_c(given..., a.comm, request); \
      return host.Name##_init_c(given..., a.comm, MPI_INFO_NULL, request);               \
    });
    COLLTOOL_COLLECTIVES_WITH_DATA(COLLTOOL_CASE)
#undef COLLTOOL_CASE
    default: return host.Barrier_init(a.comm, MPI_INFO_NULL, request);
  }
}
#endif

}  // namespace

bool host_has_mpi_4() {
#if MPI_VERSION >= 4
  return host.Alltoallw_c != nullptr && host.Alltoallw_init_c != nullptr;
#else
  return false;
#endif
}

int call_native(const Arguments& a, Form form, ConvertedArrays& arrays, MPI_Request* request) {
#if MPI_VERSION >= 4
  if (host_has_mpi_4() && (a.collective != COLLTOOL_BARRIER || form == Form::persistent))
    return call_wide(a, form, arrays, request);
#endif
  Converter<int, int> converter(a, arrays);
  switch (a.collective) {
#define COLLTOOL_CASE(ID, Name, name)                                                                        \
  case COLLTOOL_##ID:                                                                                        \
    return converter.call<COLLTOOL_##ID>([&](auto... given) {                                                \
      return form == Form::blocking ? host.Name(given..., a.comm) : host.I##name(given..., a.comm, request); \
    });
    COLLTOOL_COLLECTIVES_WITH_DATA(COLLTOOL_CASE)
#undef COLLTOOL_CASE
    default: return form == Form::blocking ? host.Barrier(a.comm) : host.Ibarrier(a.comm, request);
  }
}

}  // namespace colltool::mpi
