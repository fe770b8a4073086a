// The arguments of any collective in one form.
#pragma once

#include <tuple>

#include "base/collective.hpp"
#include "mpi/host.hpp"

namespace colltool::mpi {

// A caller's array of counts or displacements, of either width.
struct Numbers {
  Numbers() = default;
  template <typename Number>
  Numbers(const Number* numbers) : data(numbers), is_wide(sizeof(Number) > sizeof(int)) {}

  int64_t operator[](int index) const {
    return is_wide ? static_cast<const MPI_Count*>(data)[index] : static_cast<const int*>(data)[index];
  }
  Numbers from(int index) const {
    return is_wide ? Numbers(static_cast<const MPI_Count*>(data) + index)
                   : Numbers(static_cast<const int*>(data) + index);
  }

  const void* data = nullptr;
  bool is_wide = false;
};

// One of the two buffers.
struct Side {
  void* buffer;
  MPI_Count count;
  MPI_Datatype type;
  Numbers counts;
  Numbers displacements;
  const MPI_Datatype* types;
};

// Under the names of base/signatures.h. Whatever MPI ignores on this rank may be garbage.
struct Arguments {
  Collective collective;
  const void* send = nullptr;
  MPI_Count send_count = 0;
  MPI_Datatype send_type{};
  Numbers send_counts, send_displs;
  const MPI_Datatype* send_types = nullptr;
  void* recv = nullptr;
  MPI_Count recv_count = 0;
  MPI_Datatype recv_type{};
  Numbers recv_counts, recv_displs;
  const MPI_Datatype* recv_types = nullptr;
  const MPI_Aint* send_offsets = nullptr;
  const MPI_Aint* recv_offsets = nullptr;
  MPI_Op op{};
  int root = 0;
  MPI_Comm comm{};

  [[gnu::always_inline]] Side recv_side() const {
    return {recv, recv_count, recv_type, recv_counts, recv_displs, recv_types};
  }
  [[gnu::always_inline]] Side send_side() const {
    void* buffer = const_cast<void*>(send);
    if (is_reduction(collective)) return {buffer, recv_count, recv_type, recv_counts};
    return {buffer, send_count, send_type, send_counts, send_displs, send_types};
  }
};

// Pointers to the members of Arguments, in the order of the collective's parameters.
template <Collective C>
inline constexpr std::tuple<> parameters_of;
#define COLLTOOL_MEMBER(name) &Arguments::name,
#define COLLTOOL_LIST_MEMBERS(ID, Name, name)          \
  template <>                                          \
  inline constexpr auto parameters_of<COLLTOOL_##ID> = \
      std::tuple(COLLTOOL_PARAMETERS_##ID(COLLTOOL_MEMBER) & Arguments::comm);
COLLTOOL_COLLECTIVES(COLLTOOL_LIST_MEMBERS)
#undef COLLTOOL_LIST_MEMBERS
#undef COLLTOOL_MEMBER

// From the arguments in MPI's order; an info and a request may follow them.
template <Collective C, typename... Given>
[[gnu::always_inline]] inline Arguments arguments_of(Given... given) {
  Arguments a;  // Braces would zero it whole, by an instruction that is slow to start.
  a.collective = C;
  [&]<size_t... I>(std::index_sequence<I...>, const std::tuple<Given...> list)
      __attribute__((always_inline)) {
    ((a.*std::get<I>(parameters_of<C>) = std::get<I>(list)), ...);
  }
  (std::make_index_sequence<std::tuple_size_v<decltype(parameters_of<C>)>>(), {given...});
  return a;
}

// Which buffers this rank uses.
struct Roles {
  bool sends;
  bool receives;
  bool in_place;
};

[[gnu::always_inline]] inline Roles roles_of(const Arguments& a, bool is_root) {
  const CollectiveTraits& traits = traits_of(a.collective);
  const bool sends = traits.send != Division::unused && (traits.senders == Users::all || is_root);
  const bool receives = traits.recv != Division::unused && (traits.receivers == Users::all || is_root);
  const bool scatters = is_scatter(a.collective);
  const bool in_place = sends && receives && (scatters ? a.recv : a.send) == MPI_IN_PLACE;
  return {sends && (scatters || !in_place), receives && !(scatters && in_place), in_place};
}

}  // namespace colltool::mpi
