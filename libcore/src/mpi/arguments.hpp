// The arguments of any collective in one form.
#pragma once

#include <tuple>

#include "base/collective.hpp"
#include "mpi/host.hpp"

// clang-format off
#define COLLTOOL_COLLECTIVES_WITH_DATA(X) \
  X(ALLGATHER, Allgather, allgather) X(ALLGATHERV, Allgatherv, allgatherv) X(ALLREDUCE, Allreduce, allreduce) \
  X(ALLTOALL, Alltoall, alltoall) X(ALLTOALLV, Alltoallv, alltoallv) X(ALLTOALLW, Alltoallw, alltoallw) \
  X(BCAST, Bcast, bcast) X(EXSCAN, Exscan, exscan) X(GATHER, Gather, gather) X(GATHERV, Gatherv, gatherv) \
  X(REDUCE, Reduce, reduce) X(REDUCE_SCATTER, Reduce_scatter, reduce_scatter) \
  X(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, reduce_scatter_block) X(SCAN, Scan, scan) \
  X(SCATTER, Scatter, scatter) X(SCATTERV, Scatterv, scatterv)
// clang-format on

namespace colltool::mpi {

// A caller's array of counts or displacements, of either width.
struct Numbers {
  Numbers() = default;
  template <typename Number>
  Numbers(const Number* numbers) : data(numbers), is_wide(sizeof(Number) > sizeof(int)) {}

  int64_t operator[](int index) const {
    return is_wide ? static_cast<const MPI_Count*>(data)[index] : static_cast<const int*>(data)[index];
  }

  const void* data = nullptr;
  bool is_wide = false;
};

// Whatever MPI ignores on this rank may be garbage.
struct Side {
  void* buffer = nullptr;
  MPI_Count count = 0;
  MPI_Datatype type{};
  Numbers counts;
  Numbers displacements;
  const MPI_Datatype* types = nullptr;
};

// A bcast's buffer is `recv`. A reduction has its count and type on both sides.
struct Arguments {
  Collective collective;
  Side send, recv;
  MPI_Op op{};
  int root = 0;
  MPI_Comm comm{};
};

// From the arguments in MPI's order; a request may follow them.
template <Collective C, typename... Given>
[[gnu::always_inline]] inline Arguments arguments_of(Given... given) {
  const std::tuple<Given...> list(given...);
  using std::get;
  Arguments a{C};
  const auto side_at = [&]<size_t I, bool HasBlocks>() -> Side {
    void* buffer = const_cast<void*>(static_cast<const void*>(get<I>(list)));
    if constexpr (!HasBlocks) {
      return {buffer, get<I + 1>(list), get<I + 2>(list)};
    } else if constexpr (C == COLLTOOL_ALLTOALLW) {
      return {buffer, 0, {}, get<I + 1>(list), get<I + 2>(list), get<I + 3>(list)};
    } else {
      return {buffer, 0, get<I + 3>(list), get<I + 1>(list), get<I + 2>(list)};
    }
  };
  constexpr bool send_has_blocks =
      C == COLLTOOL_SCATTERV || C == COLLTOOL_ALLTOALLV || C == COLLTOOL_ALLTOALLW;
  constexpr bool recv_has_blocks = is_irregular(C) && C != COLLTOOL_SCATTERV;
  constexpr size_t data_arguments = C == COLLTOOL_BARRIER ? 0
                                    : C == COLLTOOL_BCAST ? 3
                                    : is_reduction(C)     ? 5
                                                          : 6 + send_has_blocks + recv_has_blocks;
  if constexpr (C == COLLTOOL_BCAST) {
    a.recv = side_at.template operator()<0, false>();
  } else if constexpr (is_reduction(C)) {
    a.send.buffer = const_cast<void*>(get<0>(list));
    a.recv.buffer = get<1>(list);
    if constexpr (C == COLLTOOL_REDUCE_SCATTER) {
      a.send.counts = a.recv.counts = get<2>(list);
    } else {
      a.send.count = a.recv.count = get<2>(list);
    }
    a.send.type = a.recv.type = get<3>(list);
    a.op = get<4>(list);
  } else if constexpr (C != COLLTOOL_BARRIER) {
    a.send = side_at.template operator()<0, send_has_blocks>();
    a.recv = side_at.template operator()<3 + send_has_blocks, recv_has_blocks>();
  }
  if constexpr (has_root(C)) a.root = get<data_arguments>(list);
  a.comm = get<data_arguments + has_root(C)>(list);
  return a;
}

constexpr bool is_scatter(Collective c) { return c == COLLTOOL_SCATTER || c == COLLTOOL_SCATTERV; }
constexpr bool is_alltoall(Collective c) {
  return c == COLLTOOL_ALLTOALL || c == COLLTOOL_ALLTOALLV || c == COLLTOOL_ALLTOALLW;
}
constexpr bool is_reduce_scatter(Collective c) {
  return c == COLLTOOL_REDUCE_SCATTER || c == COLLTOOL_REDUCE_SCATTER_BLOCK;
}

// Which buffers this rank uses.
struct Roles {
  bool sends;
  bool receives;
  bool in_place;
};

[[gnu::always_inline]] inline Roles roles_of(Collective c, const Arguments& a, bool is_root) {
  if (c == COLLTOOL_BARRIER || c == COLLTOOL_BCAST) return {false, c == COLLTOOL_BCAST, false};
  if (is_scatter(c)) {
    const bool in_place = is_root && a.recv.buffer == MPI_IN_PLACE;
    return {is_root, !in_place, in_place};
  }
  const bool receives = is_root || !has_root(c);
  const bool in_place = receives && a.send.buffer == MPI_IN_PLACE;
  return {!in_place, receives, in_place};
}

}  // namespace colltool::mpi
