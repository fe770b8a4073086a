// Derives a struct's packed form. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_RTOP_PACKING_HPP
#define COLLTOOL_RTOP_PACKING_HPP

#include <RTOp.h>

#include <array>
#include <bit>
#include <concepts>
#include <type_traits>
#include <utility>

namespace colltool::rtop::detail {

// No parameters, or no state.
struct Nothing {};

// Initialises a member of just this type, so trying initialisers reveals the members of an aggregate.
template <class Member, size_t>
struct Exactly {
  template <std::same_as<Member> Same>
  operator Same() const;
};

struct Anything {
  template <class Member>
  operator Member() const;
};

template <class T, class... More, size_t... V, size_t... I, size_t... C>
constexpr bool accepts(std::index_sequence<V...>, std::index_sequence<I...>, std::index_sequence<C...>) {
  return requires {
    T{Exactly<double, V>{}..., Exactly<RTOp_index_type, I>{}..., Exactly<char, C>{}..., More{}...};
  };
}

// The time to compile grows with the square of the members tried, so a larger type is all chars.
inline constexpr size_t largest_dissected_bytes = 8192;

template <class T>
concept Dissectable =
    sizeof(T) <= largest_dissected_bytes && (std::is_aggregate_v<T> || std::is_arithmetic_v<T>);

// Only a union's first member takes an initialiser, and a union keeps bit_cast from being a constant.
template <class T>
concept WithoutUnions = Dissectable<T> && requires {
  typename std::bool_constant<(static_cast<void>(std::bit_cast<T>(std::array<char, sizeof(T)>{})), true)>;
};

// Bisects for the most members of one kind (values, indexes, chars) that follow V values and I indexes.
template <class T, int Kind, size_t V, size_t I, size_t Low, size_t High>
constexpr size_t most_members() {
  constexpr size_t middle = (Low + High + 1) / 2;
  if constexpr (Low == High || !Dissectable<T>) {
    return Low;
  } else if constexpr (accepts<T>(std::make_index_sequence < Kind == 0 ? middle : V > {},
                                  std::make_index_sequence < Kind == 1 ? middle : I > {},
                                  std::make_index_sequence < Kind == 2 ? middle : 0 > {})) {
    return most_members<T, Kind, V, I, middle, High>();
  } else {
    return most_members<T, Kind, V, I, Low, middle - 1>();
  }
}

// Leading doubles are values, the Index members after them are indexes, and all the rest travels as chars.
template <class T>
struct Packing {
  static_assert(std::is_trivially_copyable_v<T>,
                "states and parameters travel as bytes, so they can own no memory");
  static_assert(alignof(T) <= 8, "states and parameters are aligned to 8 bytes only");

  static constexpr size_t values = most_members<T, 0, 0, 0, 0, sizeof(T) / 8>();
  static constexpr size_t indexes = most_members<T, 1, values, 0, 0, sizeof(T) / 8 - values>();
  static constexpr size_t chars = [] {
    constexpr size_t rest = sizeof(T) - 8 * (values + indexes);
    constexpr size_t declared = most_members<T, 2, values, indexes, 0, rest>();
    // Bytes after the chars are padding only if no other member follows.
    constexpr bool more =
        accepts<T, Anything>(std::make_index_sequence<values>{}, std::make_index_sequence<indexes>{},
                             std::make_index_sequence<declared>{});
    return more || declared == 0 || rest - declared >= 8 || !WithoutUnions<T> ? rest : declared;
  }();

  static int count(const RTOp_obj_type_vtbl_t*, const void*, int* num_values, int* num_indexes,
                   int* num_chars) {
    *num_values = values;
    *num_indexes = indexes;
    *num_chars = chars;
    return 0;
  }
  static constexpr RTOp_obj_type_vtbl_t table{count, nullptr, nullptr, nullptr, nullptr, nullptr};
};

}  // namespace colltool::rtop::detail
#endif
