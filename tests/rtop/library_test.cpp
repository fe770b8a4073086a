#include <cfenv>
#include <cfloat>
#include <functional>
#include <set>
#include <string>

#include "support.hpp"

namespace colltool::rtop::testing {
namespace {

// The serial references fold one element at a time, in long double.
struct Folded {
  long double value;
  Index index = 0;
};
struct Element {
  Index index;
  long double x;
  long double y;
};

struct ReductionCase {
  const char* name;
  int inputs;
  long double start;
  void (*fold)(Folded&, Element);
  bool rounds = false;
  Values values = {};
  std::vector<Index> indexes = {};
};

void keep(Folded& best, Element e, bool better) {
  if (best.index == 0 || (!std::isnan(best.value) && (better || std::isnan(e.x)))) best = {e.x, e.index};
}

void keep_least(Folded& least, long double x) {
  if (std::isnan(x) || x < least.value || (x == least.value && std::signbit(x))) least.value = x;
}

void keep_greatest(Folded& greatest, long double x) {
  if (std::isnan(x) || x > greatest.value || (x == greatest.value && !std::signbit(x))) greatest.value = x;
}

void fold_step(Folded& step, Element e) {
  const double gap = 1 - double(e.x);
  if ((e.y == 0 && !std::isnan(gap)) || gap * e.y < 0) return;
  keep_least(step, std::abs(gap / double(e.y)));
}

const std::vector<ReductionCase> reduction_cases = {
    {"sum", 1, 0, [](Folded& f, Element e) { f.value += e.x; }, true},
    {"dot", 2, 0, [](Folded& f, Element e) { f.value += e.x * e.y; }, true},
    {"norm_1", 1, 0, [](Folded& f, Element e) { f.value += std::abs(e.x); }, true},
    {"norm_2", 1, 0, [](Folded& f, Element e) { f.value = std::sqrt(f.value * f.value + e.x * e.x); }, true},
    {"weighted_norm_2", 2, 0,
     [](Folded& f, Element e) { f.value = e.x < 0 ? NAN : std::sqrt(f.value * f.value + e.x * e.y * e.y); },
     true},
    {"norm_inf", 1, 0, [](Folded& f, Element e) { keep_greatest(f, std::abs(e.x)); }},
    {"min", 1, INFINITY, [](Folded& f, Element e) { keep_least(f, e.x); }},
    {"max", 1, -INFINITY, [](Folded& f, Element e) { keep_greatest(f, e.x); }},
    {"min_index", 1, INFINITY, [](Folded& f, Element e) { keep(f, e, e.x < f.value); }},
    {"max_index", 1, -INFINITY, [](Folded& f, Element e) { keep(f, e, e.x > f.value); }},
    {"max_abs_index", 1, 0, [](Folded& f, Element e) { keep(f, e, std::abs(e.x) > std::abs(f.value)); }},
    {"min_index_above",
     1,
     INFINITY,
     [](Folded& f, Element e) {
       if (!(e.x <= 1)) keep(f, e, e.x < f.value);
     },
     false,
     {1}},
    {"max_index_below",
     1,
     -INFINITY,
     [](Folded& f, Element e) {
       if (!(e.x >= 0)) keep(f, e, e.x > f.value);
     },
     false,
     {0}},
    {"count_nonzeros", 1, 0, [](Folded& f, Element e) { f.index += e.x != 0; }},
    {"count_nan_inf", 1, 0, [](Folded& f, Element e) { f.index += !std::isfinite(e.x); }},
    {"find_nan_inf", 1, 0,
     [](Folded& f, Element e) {
       if (f.index == 0 && !std::isfinite(e.x)) f = {e.x, e.index};
     }},
    {"get_element",
     1,
     0,
     [](Folded& f, Element e) {
       if (e.index == 9) f = {e.x, e.index};
     },
     false,
     {},
     {9}},
    {"max_step", 2, INFINITY, fold_step, false, {1}},
};

struct Row {
  Index index;
  double x, y, z;
};

struct TransformationCase {
  const char* name;
  int inputs;
  double (*formula)(Row);
  Values values = {};
  std::vector<Index> indexes = {};
};

double between(double z, double lower, double upper) {
  return std::isunordered(lower, upper) ? NAN : std::min(std::max(z, lower), upper);
}

const std::vector<TransformationCase> transformation_cases = {
    {"assign_scalar", 0, [](Row) { return 0.3; }, {0.3}},
    {"assign", 1, [](Row r) { return r.x; }},
    {"set_element", 0, [](Row r) { return r.index == 9 ? 0.3 : r.z; }, {0.3}, {9}},
    {"add_scalar", 0, [](Row r) { return r.z + 0.3; }, {0.3}},
    {"scale", 0, [](Row r) { return r.z * 0.3; }, {0.3}},
    {"axpy", 1, [](Row r) { return r.z + 0.3 * r.x; }, {0.3}},
    {"multiply", 2, [](Row r) { return r.x * r.y; }},
    {"divide", 2, [](Row r) { return r.x / r.y; }},
    {"abs", 1, [](Row r) { return std::abs(r.x); }},
    {"reciprocal", 1, [](Row r) { return 1 / r.x; }},
    {"clamp", 0, [](Row r) { return between(r.z, -1, 2); }, {-1, 2}},
    {"clamp_between", 2, [](Row r) { return between(r.z, r.x, r.y); }},
    {"linear_combination", 2, [](Row r) { return 0.7 * r.z + 0.3 * r.x + -1.1 * r.y; }, {0.7, 0.3, -1.1}},
    {"linear_combination", 2, [](Row r) { return 0.3 * r.x + 0 * r.y; }, {0, 0.3, 0}},
    {"linear_combination", 0, [](Row r) { return 0.7 * r.z; }, {0.7}},
    {"linear_combination", 0, [](Row) { return 0.0; }, {0}},
};

// The kinds: reals; positive reals; few values, so many ties; rare NaNs and infinities; only zeros.
Values random_values(size_t size, int kind, std::mt19937_64& random) {
  Values values(size);
  for (double& value : values) {
    value = kind == 2 ? double(random() % 7) - 3 : double(random() % 1000003) / 1e5 - (kind == 1 ? 0 : 5);
    if (kind == 3 && random() % size < 2) value = std::array{NAN, -NAN, INFINITY, -INFINITY}[random() % 4];
    if (kind == 4) value = random() % size < 2 ? 0.0 : -0.0;
  }
  return values;
}

size_t random_size(int round, std::mt19937_64& random) {
  return round % 11 == 0 ? 2000 + random() % 3000 : round % 11 < 4 ? random() % 4 : random() % 150;
}

TEST_CASE("every reduction equals its serial reference for any partition and stride") {
  std::mt19937_64 random(1);
  on_each_instruction_set([&] {
    for (int round = 0; round < 110; ++round) {
      const size_t size = random_size(round, random);
      const std::vector<Values> both{random_values(size, round % 5, random),
                                     random_values(size, random() % 4, random)};
      for (const ReductionCase& one : reduction_cases) {
        Folded expected{one.start};
        for (size_t k = 0; k < size; ++k) one.fold(expected, {Index(k + 1), both[0][k], both[1][k]});
        const Named named(one.name, one.values, one.indexes);
        apply_partitioned(named.op, named.object, {both.begin(), both.begin() + one.inputs}, nullptr, random);
        const Located got = named.result();
        INFO(std::string(one.name), " in round ", round, ": ", got.value, " for ", expected.value);
        CHECK(got.index == expected.index);
        CHECK((identical(got.value, expected.value) ||
               (one.rounds && std::abs(got.value - expected.value) <= 1e-13 * size)));
      }
    }
  });
}

TEST_CASE("every transformation gives the bits of its formula for any partition and stride") {
  std::mt19937_64 random(2);
  on_each_instruction_set([&] {
    for (int round = 0; round < 40; ++round) {
      const size_t size = random_size(round, random);
      const std::vector<Values> all{random_values(size, round % 5, random),
                                    random_values(size, round % 4, random),
                                    random_values(size, random() % 4, random)};
      for (const TransformationCase& one : transformation_cases) {
        Values z = all[2];
        apply_partitioned(Named(one.name, one.values, one.indexes).op, nullptr,
                          {all.begin(), all.begin() + one.inputs}, &z, random);
        size_t wrong = 0;
        for (size_t k = 0; k < size; ++k)
          wrong += !identical(z[k], one.formula({Index(k + 1), all[0][k], all[1][k], all[2][k]}));
        CHECK_MESSAGE(wrong == 0, std::string(one.name), " in round ", round);
      }
    }
  });
}

TEST_CASE("no operator of the library lacks a reference") {
  std::set<std::string> covered{"exact_sum", "exact_dot"};
  for (const auto& one : reduction_cases) covered.insert(one.name);
  for (const auto& one : transformation_cases) covered.insert(one.name);
  char text[4096] = {};
  FILE* file = fmemopen(text, sizeof text, "w");
  RTOp_Server_dump(file);
  std::fclose(file);
  for (const char* name = std::strtok(text, "\n"); name != nullptr; name = std::strtok(nullptr, "\n")) {
    if (std::strncmp(name, "test_", 5) != 0) CHECK_MESSAGE(covered.erase(name) == 1, std::string(name));
  }
  CHECK(covered.empty());
}

template <class AnyStep>
auto local(const AnyStep& one) {
  return run(MPI_COMM_NULL, one);
}

TEST_CASE("the 2-norms neither overflow nor underflow") {
  std::mt19937_64 random(3);
  for (const double unit : {1e200, 1e-200, DBL_MAX / 8, DBL_MIN, DBL_TRUE_MIN, 1e153, 1e-136, 1e-160}) {
    const Values x{3 * unit, 0, -4 * unit};
    CHECK(std::abs(local(norm_2(x)) / unit - 5) < 1e-14);
    CHECK(std::abs(local(weighted_norm_2(Values{1, 7, 1}, x)) / unit - 5) < 1e-14);
    for (int round = 0; round < 10; ++round) {
      const Named norm("norm_2");
      apply_partitioned(norm.op, norm.object, {x}, nullptr, random);
      CHECK(std::abs(norm.result().value / unit - 5) < 1e-14);
    }
  }
  CHECK(local(weighted_norm_2(Values{0x1p1000}, Values{0x1p100})) == 0x1p600);
  CHECK(local(norm_2(Values{DBL_MAX, DBL_MAX})) == INFINITY);
}

TEST_CASE("the cases that earlier implementations get wrong") {
  CHECK(local(max_abs_index(Values{-5, 1, 5})).value == -5);
  CHECK(local(max(Values{-1e300})) == -1e300);
  CHECK(local(max_index(Values{-INFINITY, -INFINITY})).index == 1);
  CHECK(local(max_index_below(0, Values{1, -INFINITY})).index == 2);
  CHECK(local(max_index_below(-INFINITY, Values{1, -INFINITY})).index == 0);
  CHECK(std::isnan(local(norm_inf(Values{1, NAN, 2}))));
  CHECK(local(max_step(0, Values{1e300}, Values{-1})) == 1e300);
  CHECK(local(max_step(0, Values{1e-300}, Values{1e300})) == INFINITY);
  CHECK(local(max_index(Input(Values{3, 7, 7}, Index{1} << 40))).index == (Index{1} << 40) + 2);
}

TEST_CASE("max_step divides by no zero, which a program may trap") {
  Values x(21, 1);
  Values d(21, 0);
  x[3] = 0;
  d[5] = -4;
  on_each_instruction_set([&] {
    std::feclearexcept(FE_ALL_EXCEPT);
    CHECK(local(max_step(0, x, d)) == 0.25);
    CHECK(std::fetestexcept(FE_DIVBYZERO | FE_INVALID) == 0);
  });
}

TEST_CASE("an input may have stride zero, and may be the target") {
  const double two = 2;
  CHECK(local(sum({&two, 3000, 0, 0})) == 6000);
  Values x{1, 2, 3};
  Values z{10, 20, 30};
  local(linear_combination(2, {{1, x}, {3, z}, {1, z}}, z));
  CHECK(z == Values{61, 122, 183});
}

}  // namespace
}  // namespace colltool::rtop::testing
