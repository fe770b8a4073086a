// Turns a small struct into an operator of the C interface. Include <colltool/colltool.hpp> instead of this
// file.
#ifndef COLLTOOL_RTOP_TABLE_HPP
#define COLLTOOL_RTOP_TABLE_HPP

#include <colltool/rtop/packing.hpp>
#include <colltool/rtop/vector.hpp>
#include <new>
#include <string_view>
#include <tuple>

namespace colltool::rtop {

// The vectors of one call, for an operator that runs its own loop.
template <class T>
struct ChunkOf {
  Index offset;
  Index size;
  const detail::SubVector<const T>* inputs;
  const detail::SubVector<T>* targets;
};
using Chunk = ChunkOf<double>;

namespace detail {

template <class Op>
concept Reduces = requires { Op::identity(); };

template <class Op>
concept OwnsLoop = requires { &Op::apply_chunk; };

template <class Op>
auto state_of() {
  if constexpr (Reduces<Op>) {
    return Op::identity();
  } else {
    return Nothing{};
  }
}

template <class... Arguments>
struct List {};
template <class Op, class... Arguments>
List<Arguments...> arguments_of(void (Op::*)(Arguments...) const);
template <class... Arguments>
List<Arguments...> arguments_of(void (*)(Arguments...));

template <class Argument>
inline constexpr bool is_target = std::is_same_v<Argument, std::remove_cvref_t<Argument>&>;

// A function that got one of these wrong would compile, and give wrong results.
template <class Position, class... Elements>
struct Arity {
  static constexpr int targets = (0 + ... + is_target<Elements>);
  static constexpr int inputs = int{sizeof...(Elements)} - targets;
  template <size_t Vector>
  using Element = std::remove_cvref_t<std::tuple_element_t<Vector, std::tuple<Elements...>>>;
  static_assert(std::is_integral_v<Position> && sizeof(Position) == sizeof(Index),
                "an operator takes an Index before the elements");
  static_assert(((letter_of<std::remove_cvref_t<Elements>> != '\0') && ...) && inputs + targets > 0,
                "an operator takes elements as T (inputs), then T& (targets), where T is float, double or "
                "std::complex of either");
};

template <class Op, class T>
concept LoopsOver = requires(const Op& op, decltype(state_of<Op>())& state, const ChunkOf<T>& chunk) {
  op.apply_chunk(state, chunk);
} || requires(const Op& op, const ChunkOf<T>& chunk) { op.apply_chunk(chunk); };

template <class Op, class T = double, class... Others>
auto chunk_element() {
  if constexpr (sizeof...(Others) == 0 || LoopsOver<Op, T>) {
    return T{};
  } else {
    return chunk_element<Op, Others...>();
  }
}

template <class Op>
struct DeclaredArity {
  static constexpr int inputs = Op::inputs;
  static constexpr int targets = Op::targets;
  template <size_t>
  using Element = decltype(chunk_element<Op, double, float, std::complex<double>, std::complex<float>>());
};

template <class State, class... Rest>
auto arity_after_state(List<State, Rest...>) {
  static_assert(std::is_lvalue_reference_v<State> && !std::is_const_v<std::remove_reference_t<State>>,
                "accumulate takes the state by reference, and changes it");
  return std::type_identity<Arity<Rest...>>{};
}

template <class... Arguments>
std::type_identity<Arity<Arguments...>> arity_without_state(List<Arguments...>);

// Gives a type with the members `inputs`, `targets` and `Element`.
template <class Op>
auto arity_of() {
  if constexpr (OwnsLoop<Op>) {
    return std::type_identity<DeclaredArity<Op>>{};
  } else if constexpr (Reduces<Op>) {
    return decltype(arity_after_state(arguments_of(&Op::accumulate))){};
  } else {
    static_assert(
        requires { &Op::transform; }, "an operator has either a static identity() or transform()");
    return decltype(arity_without_state(arguments_of(&Op::transform))){};
  }
}

// The second test rules out an `inout` that is a copy.
template <class Op, class State>
concept MergesInPlace = requires(const State& in, State& inout) {
  { Op::merge(in, inout) } -> std::same_as<void>;
} && !requires(const State& in) { Op::merge(in, std::declval<State>()); };

template <class Work>
int without_exceptions(const Work& work) noexcept {
  try {
    work();
    return 0;
  } catch (const Exception& exception) {
    return exception.code() != 0 ? exception.code() : RTOp_ERR_OPERATOR_FAILED;
  } catch (const std::bad_alloc&) {
    return RTOp_ERR_NO_MEMORY;
  } catch (...) {
    return RTOp_ERR_OPERATOR_FAILED;
  }
}

template <class Op>
struct Adapter {
  using State = decltype(state_of<Op>());
  using Vectors = typename decltype(arity_of<Op>())::type;
  static constexpr int inputs = Vectors::inputs;
  static constexpr int targets = Vectors::targets;
  template <size_t I>
  using InputElement = typename Vectors::template Element<I>;
  template <size_t T>
  using TargetElement = typename Vectors::template Element<inputs + T>;
  static_assert(inputs + targets > 0, "an operator takes at least one vector");
  static_assert(!Reduces<Op> || MergesInPlace<Op, State>,
                "an operator has: static void merge(const State& in, State& inout)");

  static constexpr auto letters = []<size_t... V>(std::index_sequence<V...>) {
    return std::array{letter_of<typename Vectors::template Element<V>>..., '\0'};
  }(std::make_index_sequence<size_t{inputs + targets}>{});
  static constexpr bool has_only_doubles =
      std::string_view(letters.data()).find_first_not_of('d') == std::string_view::npos;

  template <bool UnitStride, size_t... I, size_t... T>
  static void loop(const Op op, State& total, const Chunk chunk, std::index_sequence<I...>,
                   std::index_sequence<T...>) {
    const auto at = [](const auto& vector, Index k) -> auto& {
      return vector.values[UnitStride ? k : k * vector.values_stride];
    };
    [[maybe_unused]] const auto from = std::make_tuple(recast<const InputElement<I>>(chunk.inputs[I])...);
    [[maybe_unused]] const auto to = std::make_tuple(recast<TargetElement<T>>(chunk.targets[T])...);
    State state = total;  // a local copy can stay in registers
    for (Index k = 0; k < chunk.size; ++k) {
      if constexpr (Reduces<Op>) {
        op.accumulate(state, chunk.offset + k + 1, at(std::get<I>(from), k)..., at(std::get<T>(to), k)...);
      } else {
        op.transform(chunk.offset + k + 1, at(std::get<I>(from), k)..., at(std::get<T>(to), k)...);
      }
    }
    total = state;
  }

  template <class T>
  static void own_loop(const Op& op, State& state, const ChunkOf<T>& chunk) {
    if constexpr (Reduces<Op>) {
      op.apply_chunk(state, chunk);
    } else {
      op.apply_chunk(chunk);
    }
  }

  static void run(const Op& op, State& state, const Chunk& chunk) {
    if constexpr (OwnsLoop<Op> && has_only_doubles) {
      own_loop(op, state, chunk);
    } else if constexpr (OwnsLoop<Op>) {
      using T = InputElement<0>;
      std::array<SubVector<const T>, size_t{inputs}> from;
      std::array<SubVector<T>, size_t{targets}> to;
      for (int i = 0; i < inputs; ++i) from[i] = recast<const T>(chunk.inputs[i]);
      for (int i = 0; i < targets; ++i) to[i] = recast<T>(chunk.targets[i]);
      own_loop(op, state, ChunkOf<T>{chunk.offset, chunk.size, from.data(), to.data()});
    } else {
      bool unit = true;
      for (int i = 0; i < inputs; ++i) unit &= chunk.inputs[i].values_stride == 1;
      for (int i = 0; i < targets; ++i) unit &= chunk.targets[i].values_stride == 1;
      const std::make_index_sequence<size_t{inputs}> each_input;
      const std::make_index_sequence<size_t{targets}> each_target;
      unit ? loop<true>(op, state, chunk, each_input, each_target)
           : loop<false>(op, state, chunk, each_input, each_target);
    }
  }

  static int apply(const RTOp_RTOp_vtbl_t*, const void* parameters, int num_vecs, const RTOp_SubVector* vecs,
                   int num_targ_vecs, const RTOp_MutableSubVector* targ_vecs, void* object) {
    if (num_vecs != inputs) return RTOp_ERR_INVALID_NUM_VECS;
    if (num_targ_vecs != targets) return RTOp_ERR_INVALID_NUM_TARG_VECS;
    if (!std::is_empty_v<Op> && parameters == nullptr) return RTOp_ERR_INVALID_USAGE;
    const Chunk chunk{inputs > 0 ? vecs->global_offset : targ_vecs->global_offset,
                      inputs > 0 ? vecs->sub_dim : targ_vecs->sub_dim, vecs, targ_vecs};
    return without_exceptions([&] {
      Nothing nothing;
      State& state = *static_cast<State*>(Reduces<Op> ? object : &nothing);
      if constexpr (std::is_empty_v<Op>) {
        run(Op{}, state, chunk);
      } else {
        run(*static_cast<const Op*>(parameters), state, chunk);
      }
    });
  }

  static int reinit(const RTOp_RTOp_vtbl_t*, const void*, void* object) {
    return without_exceptions([&] { new (object) State(Op::identity()); });
  }

  static int merge(const RTOp_RTOp_vtbl_t*, const void*, void* in, void* inout) {
    return without_exceptions(
        [&] { Op::merge(*static_cast<const State*>(in), *static_cast<State*>(inout)); });
  }

  static int get_callback(const RTOp_RTOp_vtbl_t*, const void*, RTOp_reduct_op_func_ptr_t* callback) {
    *callback = [](void* in, void* inout, int* length, RTOp_Datatype*) {
      static constexpr RTOp_RTOp_vtbl_t own = make_table();
      const RTOp_RTOp op{nullptr, &own};
      RTOp_reduce_reduct_objs_ext(&op, in, inout, *length);  // a failure shows in the objects
    };
    return 0;
  }

  static constexpr RTOp_RTOp_vtbl_t make_table() {
    RTOp_RTOp_vtbl_t made{};
    made.op_name = Op::name;
    made.apply_op = apply;
    if constexpr (!std::is_empty_v<Op>) made.obj_data_vtbl = &Packing<Op>::table;
    if constexpr (Reduces<Op>) {
      made.reduct_vtbl = &Packing<State>::table;
      made.reduct_obj_reinit = reinit;
      made.reduce_reduct_objs = merge;
      made.get_reduct_op = get_callback;
    }
    if constexpr (requires { Op::commutative; }) made.commutative = Op::commutative;
    if constexpr (requires { Op::coord_invariant; }) made.coord_invariant = Op::coord_invariant;
    if constexpr (!has_only_doubles) made.reserved[0] = letters.data();
    return made;
  }
};

}  // namespace detail

// The table of `Op`, for the C interface and the registry.
template <class Op>
inline constexpr RTOp_RTOp_vtbl_t table = detail::Adapter<Op>::make_table();

}  // namespace colltool::rtop
#endif
