#include <string>

#include "operators.hpp"
#include "support.hpp"

namespace colltool::rtop::testing {
namespace {

// An operator in the manner of the C interface, with objects of its own type: a histogram whose number of
// bins is a parameter.
using Bars = std::vector<Index>;
int live_histograms = 0;

constexpr RTOp_obj_type_vtbl_t histogram_type{
    [](auto*, const void* bins, int* values, int* indexes, int* chars) {
      *values = *chars = 0;
      *indexes = int(*static_cast<const Index*>(bins));
      return 0;
    },
    [](auto*, const void* bins, void** object) {
      *object = new Bars(*static_cast<const Index*>(bins));
      ++live_histograms;
      return 0;
    },
    [](auto*, const void* bins, void* object) {
      static_cast<Bars*>(object)->assign(*static_cast<const Index*>(bins), 0);
      return 0;
    },
    [](auto*, const void*, void** object) {
      delete static_cast<Bars*>(*object);
      --live_histograms;
      return 0;
    },
    [](auto*, const void*, void* object, int, double*, int count, Index* indexes, int, char*) {
      std::copy_n(static_cast<Bars*>(object)->begin(), count, indexes);
      return 0;
    },
    [](auto*, const void*, int, const double*, int count, const Index* indexes, int, const char*,
       void** object) {
      static_cast<Bars*>(*object)->assign(indexes, indexes + count);
      return 0;
    }};

constexpr RTOp_RTOp_vtbl_t histogram_table{
    .obj_data_vtbl = &Packing<Index>::table,
    .reduct_vtbl = &histogram_type,
    .op_name = "test_histogram",
    .apply_op =
        [](auto*, const void*, int inputs, const RTOp_SubVector* x, int, const RTOp_MutableSubVector*,
           void* object) {
          if (inputs != 1) return RTOp_ERR_INVALID_NUM_VECS;
          for (Index k = 0; k < x->sub_dim; ++k)
            ++(*static_cast<Bars*>(object))[size_t(x->values[k * x->values_stride])];
          return 0;
        },
    .reduce_reduct_objs =
        [](auto*, const void*, void* in, void* inout) {
          Bars& total = *static_cast<Bars*>(inout);
          for (size_t i = 0; i < total.size(); ++i) total[i] += (*static_cast<Bars*>(in))[i];
          return 0;
        }};

struct Thrower {
  static constexpr const char* name = "test_thrower";
  static void transform(Index, double&) { throw std::runtime_error("thrown"); }
};

struct Distance {
  static constexpr const char* name = "test_distance";
  static double identity() { return 0; }
  static void accumulate(double& total, Index, double x, const double& y) noexcept {
    total += std::abs(x - y);
  }
  static void merge(double in, double& inout) { inout += in; }
};

struct Drain : Distance {
  static void accumulate(double& total, Index, double& z) { total += std::exchange(z, 0); }
};

struct MergeByResult {
  static double merge(double in, double inout);
};
struct MergeIntoCopy {
  static void merge(double in, double inout);
};
static_assert(!detail::MergesInPlace<MergeByResult, double> && !detail::MergesInPlace<MergeIntoCopy, double>);

template <class Body>
int code_of(const Body& body) {
  try {
    body();
  } catch (const Exception& error) {
    return error.code();
  }
  return 0;
}

TEST_CASE("wrong vectors give their codes, and change nothing") {
  const Named dot("dot");
  Values x{1, 2, 3};
  const auto code = [&](const std::vector<Input>& inputs, const std::vector<Target>& targets = {}) {
    return RTOp_apply_op(&dot.op, inputs.size(), inputs.data(), targets.size(), targets.data(), dot.object);
  };
  CHECK(code({}) == -2);
  CHECK(code({x}) == -2);
  CHECK(code({x, x}, {x}) == -3);
  CHECK(code({x, {x.data(), 2}}) == -5);
  CHECK(code({x, {x, 1}}) == -5);
  CHECK(code({x, {nullptr, 3}}) == -1);
  CHECK(code({{x.data(), -1}, {x.data(), -1}}) == -1);
  CHECK(code({{x, -1}, {x, -1}}) == -1);
  CHECK(code({{x, INT64_MAX}, {x, INT64_MAX}}) == -1);
  CHECK(dot.result().value == 0);
  CHECK(code({{nullptr, 0}, {nullptr, 0}}) == 0);
  CHECK(code_of([&] { run(MPI_COMM_NULL, scale(2, {x.data(), 3, 0, 0})); }) == -1);
  CHECK(code_of([&] { run(MPI_COMM_NULL, step(Thrower{}, x)); }) == RTOp_ERR_OPERATOR_FAILED);

  const Named twice("scale", {2});
  const Input input(x);
  const Target target(x);
  const colltool_rtop_step steps[] = {{&twice.op, 0, nullptr, 1, &target, nullptr},
                                      {&dot.op, 1, &input, 0, nullptr, dot.object}};
  CHECK(colltool_rtop_apply(2, steps, MPI_COMM_NULL) == -2);
  CHECK(x == Values{1, 2, 3});
  CHECK(RTOp_apply_op(&dot.op, 1, &input, 0, nullptr, nullptr) == -1);
  CHECK(RTOp_apply_op(nullptr, 1, &input, 0, nullptr, dot.object) == -1);
}

TEST_CASE("the registry") {
  RTOp_RTOp op{};
  CHECK(RTOp_Server_construct_op("Sum", 0, nullptr, 0, nullptr, 0, nullptr, &op) == RTOp_SERVER_UNKNOWN_OP);
  CHECK(RTOp_Server_construct_op("axpy", 0, nullptr, 0, nullptr, 0, nullptr, &op) == RTOp_ERR_INVALID_COUNTS);
  CHECK(RTOp_Server_construct_op("linear_combination", 0, nullptr, 0, nullptr, 0, nullptr, &op) ==
        RTOp_ERR_INVALID_COUNTS);
  CHECK(RTOp_Server_construct_op("axpy", 1, nullptr, 0, nullptr, 0, nullptr, &op) == -1);
  CHECK(op.vtbl == nullptr);
  CHECK(RTOp_Server_add_op_name_vtbl("sum", &table<Ramp>) == -6);
  CHECK(RTOp_Server_add_op_name_vtbl(("test_" + std::string(46, 'x')).c_str(), &table<Ramp>) == -7);
  char name[RTOp_SERVER_MAX_OP_NAME + 1];
  CHECK(RTOp_Server_lookup_op_name(&table<Thrower>, name) == RTOp_SERVER_UNKNOWN_OP);
  const std::string longest = "test_" + std::string(45, 'x');
  CHECK(RTOp_Server_add_op_name_vtbl(longest.c_str(), &table<Ramp>) == 0);
  CHECK(RTOp_Server_add_op_name_vtbl(longest.c_str(), &table<Ramp>) == 0);
  CHECK(RTOp_Server_lookup_op_name(&table<Ramp>, name) == 0);
  CHECK(name == longest);
  for (int i = 0; i < 100; ++i)
    CHECK(RTOp_Server_add_op_name_vtbl(("test_" + std::to_string(i)).c_str(), &table<Tagged>) == 0);

  Values z(2);
  const Target target(z, 4);
  const Named ramp(name, {10});
  CHECK(RTOp_apply_op(&ramp.op, 0, nullptr, 1, &target, nullptr) == 0);
  CHECK(z == Values{50, 60});
}

TEST_CASE("parameters and states go out and come back") {
  Named combination("linear_combination", {1, 2});
  Values values{4, 5, 6};
  CHECK(RTOp_load_op_state(3, values.data(), 0, nullptr, 0, nullptr, &combination.op) == 0);
  Values back(3);
  CHECK(RTOp_extract_op_state(&combination.op, 2, back.data(), 0, nullptr, 0, nullptr) ==
        RTOp_ERR_INVALID_COUNTS);
  CHECK(RTOp_extract_op_state(&combination.op, 3, back.data(), 0, nullptr, 0, nullptr) == 0);
  CHECK(back == values);
  CHECK(combination.object == RTOp_REDUCT_OBJ_NULL);

  const Named greatest("max_index");
  const Index index = 12;
  CHECK(RTOp_load_reduct_obj_state(&greatest.op, 1, values.data(), 0, nullptr, 0, nullptr, greatest.object) ==
        RTOp_ERR_INVALID_COUNTS);
  CHECK(RTOp_load_reduct_obj_state(&greatest.op, 1, values.data(), 1, &index, 0, nullptr, greatest.object) ==
        0);
  CHECK(greatest.result().index == 12);
  CHECK(RTOp_reduct_obj_reinit(&greatest.op, greatest.object) == 0);
  CHECK(greatest.result().value == -INFINITY);
  int invariant = -1;
  CHECK((RTOp_coord_invariant(&greatest.op, &invariant) == 0 && invariant == 0));
  CHECK((RTOp_coord_invariant(&combination.op, &invariant) == 0 && invariant == 1));
}

TEST_CASE("objects of an operator's own type are merged into the caller's, and all freed") {
  std::mt19937_64 random(8);
  REQUIRE(RTOp_Server_add_op_name_vtbl("test_histogram", &histogram_table) == 0);
  {
    const Named histogram("test_histogram", {}, {1000});
    for (int round = 0; round < 10; ++round)
      apply_partitioned(histogram.op, histogram.object, {{0, 999, 7, 999}}, nullptr, random);
    const Bars& bars = *static_cast<Bars*>(histogram.object);
    CHECK(Bars{bars[0], bars[1], bars[7], bars[999]} == Bars{10, 0, 10, 20});
  }
  CHECK(live_histograms == 0);
}

TEST_CASE("an operator that is not commutative merges in the order of the ranks") {
  std::mt19937_64 random(9);
  Polynomial decimal{10};
  for (int round = 0; round < 20; ++round) {
    Polynomial::State state{9, 10};
    apply_partitioned({&decimal, &table<Polynomial>}, &state, {{1, 2, 3, 4, 5, 6, 7}}, nullptr, random);
    CHECK(state.value == 91234567);
  }
}

TEST_CASE("a failure or another operator on one rank gives all ranks a code") {
  std::mt19937_64 random(10);
  const Named total("sum");
  const Named greatest("max");
  const Values x{1, 2};
  const Input input(x);
  const colltool_rtop_step good{&total.op, 1, &input, 0, nullptr, total.object};
  const std::pair<colltool_rtop_step, int> faults[] = {
      {{&total.op, 0, nullptr, 0, nullptr, total.object}, -2},
      {{&greatest.op, 1, &input, 0, nullptr, greatest.object}, RTOp_ERR_RANKS_DISAGREE}};
  for (const auto& fault : faults) {
    for (size_t round = 0; round < 20; ++round) {
      std::vector<Batch> ranks(4);
      for (size_t rank = 0; rank < 4; ++rank)
        REQUIRE(ranks[rank].run({rank == round % 4 ? &fault.first : &good, 1}) == 0);
      allreduce(ranks, random);
      for (Batch& rank : ranks) CHECK(rank.deliver() == fault.second);
    }
  }
  CHECK(total.result().value == 0);
}

TEST_CASE("fused steps see the earlier ones' results, and may differ in length") {
  Values x(5000);
  Values z(5000, 1);
  const Values few{-1, 0};
  const auto [total, found, tags, exact] =
      run(MPI_COMM_NULL, step(Ramp{2}, x), axpy(0.5, x, z), sum(z), max_index_below(4000, z),
          step(Tagged{}, few), scale(-1, z), exact_dot(z, z));
  CHECK(total == 5000 * 5001 / 2.0 + 5000);
  CHECK(found.index == 3998);
  CHECK(tags.count == 2);
  CHECK(exact == 5001.0 * 5002 * 10003 / 6 - 1);
  CHECK(z.back() == -5001);
}

TEST_CASE("a state that is one double does not count as a target") {
  Values x{1, 5};
  CHECK(run(MPI_COMM_NULL, step(Distance{}, x, Values{2, 2}), step(Drain{}, x)) == std::tuple{4., 6.});
  CHECK(x == Values{0, 0});
}

TEST_CASE("the typed steps reach the operators that they name") {
  const Values x{3, -4, 0, INFINITY};
  const Input some(x.data(), 3);
  CHECK(run(MPI_COMM_NULL, dot(some, some), norm_1(some), min(x), count_nonzeros(x), count_nan_inf(x)) ==
        std::tuple{25., 7., -4., Index{3}, Index{1}});
  auto pending =
      start(MPI_COMM_NULL, min_index(x), min_index_above(0, x), find_nan_inf(x), get_element(3, x));
  CHECK(pending.test());
  const auto [least, positive, bad, third] = pending.wait();
  CHECK(Bars{least.index, positive.index, bad.index, third.index} == Bars{2, 1, 4, 3});

  Values y(2);
  Values z(2);
  run(MPI_COMM_NULL, assign_scalar(-2, y), set_element(8, 2, y), abs(y, z), add_scalar(2, z),
      multiply(y, z, z));
  CHECK(z == Values{-8, 80});
  run(MPI_COMM_NULL, divide(z, y, z), clamp(5, 8, z), reciprocal(z, z), assign(z, y));
  CHECK(y == Values{0.2, 0.125});
  run(MPI_COMM_NULL, clamp_between(Values{1, -1}, Values{2, 0}, y));
  CHECK(y == Values{1, 0});
}

}  // namespace
}  // namespace colltool::rtop::testing
