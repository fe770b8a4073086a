// Steps, and running them on distributed vectors. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_RTOP_STEP_HPP
#define COLLTOOL_RTOP_STEP_HPP

#include <array>
#include <colltool/rtop/table.hpp>
#include <tuple>

namespace colltool::rtop {

namespace detail {

// An operator with its vectors. It holds the parameters and the state as flat objects, so it needs no heap.
template <class State, class Parameters, size_t Inputs, size_t Targets>
class Step {
 public:
  template <class... Vectors>
  Step(const RTOp_RTOp_vtbl_t* kind, const Parameters& parameters, const Vectors&... vectors)
      : op_{nullptr, kind}, parameters_(parameters) {
    size_t input = 0;
    size_t target = 0;
    const auto keep = [&]<class Base, class Value>(const View<Base, Value>& vector) {
      if constexpr (std::is_const_v<Value>) {
        inputs_[input++] = recast<const double>(vector);
      } else {
        targets_[target++] = recast<double>(vector);
      }
    };
    (keep(vectors), ...);
  }

  // Resets the state. The result points into this object.
  colltool_rtop_step prepare() {
    op_.obj_data = &parameters_;
    if constexpr (reduces) check(op_.vtbl->reduct_obj_reinit(op_.vtbl, op_.obj_data, state_));
    return {&op_, Inputs, inputs_.data(), Targets, targets_.data(), reduces ? state_ : nullptr};
  }

  // A tuple of one result or none.
  auto results() const {
    if constexpr (!reduces) {
      return std::tuple<>();
    } else if constexpr (requires(const State& state) { state.result(); }) {
      return std::make_tuple(std::launder(reinterpret_cast<const State*>(state_))->result());
    } else {
      return std::make_tuple(*std::launder(reinterpret_cast<const State*>(state_)));
    }
  }

 private:
  static constexpr bool reduces = !std::is_same_v<State, Nothing>;
  RTOp_RTOp op_;
  Parameters parameters_;
  std::array<RTOp_SubVector, Inputs> inputs_;
  std::array<RTOp_MutableSubVector, Targets> targets_;
  alignas(8) unsigned char state_[(sizeof(State) + 7) / 8 * 8] = {};
};

template <class... Steps>
auto collect_results(const Steps&... steps) {
  auto all = std::tuple_cat(steps.results()...);
  if constexpr (std::tuple_size_v<decltype(all)> == 1) {
    return std::get<0>(all);
  } else if constexpr (std::tuple_size_v<decltype(all)> > 1) {
    return all;
  }
}

}  // namespace detail

// A step of a user's operator: its inputs, then its targets.
template <class Op, class... Vectors>
auto step(const Op& op, Vectors&&... vectors) {
  using Adapter = detail::Adapter<Op>;
  static_assert(sizeof...(Vectors) == Adapter::inputs + Adapter::targets,
                "one vector for each element that the operator takes");
  const auto all = std::tie(vectors...);
  return [&]<size_t... I, size_t... T>(std::index_sequence<I...>, std::index_sequence<T...>) {
    return detail::Step<typename Adapter::State, Op, sizeof...(I), sizeof...(T)>(
        &table<Op>, op, InputOf<typename Adapter::template InputElement<I>>(std::get<I>(all))...,
        TargetOf<typename Adapter::template TargetElement<T>>(std::get<Adapter::inputs + T>(all))...);
  }(std::make_index_sequence<size_t{Adapter::inputs}>{},
         std::make_index_sequence<size_t{Adapter::targets}>{});
}

// Collective: one pass and one allreduce. Returns the result of the only reducing step, or a tuple of
// several.
template <class... Steps>
auto run(MPI_Comm comm, Steps&&... steps) {
  if constexpr ((std::is_same_v<Steps, std::remove_cvref_t<Steps>> && ...)) {
    const colltool_rtop_step list[] = {steps.prepare()...};
    check(colltool_rtop_apply(sizeof...(Steps), list, comm));
    return detail::collect_results(steps...);
  } else {  // a step that the caller keeps stays as it is
    return run(comm, std::remove_cvref_t<Steps>(steps)...);
  }
}

// A reduction under way. It cannot move, and its destructor waits.
template <class... Steps>
class [[nodiscard]] Pending {
 public:
  explicit Pending(MPI_Comm comm, const Steps&... steps) : steps_(steps...) {
    std::apply(
        [&](Steps&... own) {
          const colltool_rtop_step list[] = {own.prepare()...};
          check(colltool_rtop_iapply(sizeof...(Steps), list, comm, &request_));
        },
        steps_);
  }
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;
  ~Pending() { colltool_rtop_wait(&request_); }

  bool test() {
    int done = 0;
    if (status_ == 0) status_ = colltool_rtop_test(&request_, &done);
    check(status_);
    return done != 0;
  }

  // Returns what `run` would.
  auto wait() {
    if (status_ == 0) status_ = colltool_rtop_wait(&request_);
    check(status_);
    return std::apply(detail::collect_results<Steps...>, steps_);
  }

 private:
  std::tuple<Steps...> steps_;
  colltool_rtop_request request_ = nullptr;
  int status_ = 0;
};

// As `run`, but it returns once the vectors are done with.
template <class... Steps>
Pending<Steps...> start(MPI_Comm comm, const Steps&... steps) {
  return Pending<Steps...>(comm, steps...);
}

}  // namespace colltool::rtop
#endif
