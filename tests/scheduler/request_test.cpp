#include "scheduler/request.hpp"

#include <algorithm>
#include <random>

#include "base/files.hpp"
#include "base/text.hpp"
#include "failure.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size);

namespace colltool::scheduler {
namespace {

Request request_of(const Info& info, const JobSpec& job = {}) {
  return {registry::process_registry(), job, info, std::nullopt};
}

// As "+2 -1 +1-1".
std::string changes_of(const Info& info, int ranks, int max_ranks = 8, const JobSpec& job = {}) {
  std::string text;
  for (const auto& [change, worth, before, after] : request_of(info, job).options({ranks, max_ranks, {}})) {
    text += text.empty() ? "" : " ";
    if (change.add != 0) text += "+" + std::to_string(change.add);
    if (change.remove != 0) text += "-" + std::to_string(change.remove);
  }
  return text;
}

std::string generated(const std::string& arguments, int ranks) {
  return changes_of({{"output_space_generator", "partial(output_space_generator_" + arguments + ")"}}, ranks);
}

double speedup_of(const char* expression, int ranks, const std::vector<colltool_pset_sample>& samples = {}) {
  return Model(registry::process_registry(), ModelKind::scaling, expression).speedup({1, 64, samples}, ranks);
}

TEST_CASE("scaling models give the known values") {
  CHECK(speedup_of("AmdahlPsetModel(t_s=1, t_p=300)", 8) == doctest::Approx(7.8182));
  CHECK(speedup_of("InverseAmdahlPsetModel()", 4) == doctest::Approx(26.0 / 101));
  CHECK(speedup_of("linearpsetmodel(a=2, b=-.5e0)", 3) == 5.5);
  CHECK(speedup_of("ConstantPsetModel(speedup=3,)", 9) == 3);
  CHECK(speedup_of("MCANullPSetModel", 2) == 0);
}

TEST_CASE("the fitted model follows the samples, and Amdahl's only reported ones") {
  CHECK(speedup_of("FittedPsetModel", 8, {{10, 1, 0}, {6, 2, 0}, {4, 4, 0}}) == doctest::Approx(10.0 / 3));
  CHECK(speedup_of("FittedPsetModel", 2, {{10, 1, 0}}) == doctest::Approx(101.0 / 51));
  CHECK(speedup_of("FittedPsetModel", 2, {{1, 1, 0}, {2, 2, 0}}) == doctest::Approx(0.5));
  CHECK(speedup_of("AmdahlPsetModel", 2, {{10, 1, 0}, {6, 2, 0}}) == doctest::Approx(101.0 / 51));
  CHECK(speedup_of("AmdahlPsetModel", 2, {{10, 1, 1}, {6, 2, 1}}) == doctest::Approx(10.0 / 6));
}

TEST_CASE("generators obey their keywords") {
  CHECK(generated("replace, num_min=2, num_max=5", 3) == "+1 +2 -1");
  CHECK(generated("replace, power_of_two=True, mapping='1:node', task=None", 4) == "+4 -2 -3");
  CHECK(generated("replace, num_delta_add = 2", 3) == "+2");
  CHECK(generated("replace, num_delta_add=2, num_max=4", 3).empty());
  CHECK(generated("replace, num_delta_add=1, num_delta_sub=1", 3) == "+1-1");
  CHECK(generated("replace, num_delta_add=0", 3) == "-1 -2");
  CHECK(generated("replace, num_delta_sub=3", 3).empty());
  CHECK(generated("replace, factor=0.5", 4) == "-2");
  CHECK(generated("replace, num_delta_add='DOUBLE'", 3) == "+3");
  CHECK(generated("replace, num_delta_sub='HALF'", 3).empty());
  CHECK(generated("replace, num_delta_add='DOUBLE_REVERSE', num_max=8", 5) == "+2");
  CHECK(generated("replace, num_delta_sub='HALF_REVERSE', num_max=8", 7) == "-2");
  CHECK(generated("grow, num_max=5", 3) == "+1 +2");
  CHECK(generated("shrink, num_delta_sub='DOUBLE'", 4) == "-2");
}

TEST_CASE("a generator's model rates the result, and the input's the present") {
  const Request request = request_of({{"input_pset_models_0", "ConstantPsetModel()"},
                                      {"input_pset_model_params_0", "speedup:2:int"},
                                      {"priority", "3"},
                                      {"output_space_generator",
                                       "functools.partial(output_space_generator_grow, num_delta_add=1, "
                                       "model=LinearPSetModel, model_params={'a' : 4})"}});
  CHECK(request.options({1, 8, {}}).at(0).worth.gain == doctest::Approx(3 * (8 - 2)));
}

TEST_CASE("each way of asking is read") {
  CHECK(changes_of({{"colour", "blue"}}, 2).empty());
  CHECK(changes_of({{"mpi_num_procs_add", " 2"}}, 2) == "+2");
  CHECK(changes_of({{"mpi_num_procs_add", "1"}, {"mpi_num_procs_sub", "1"}}, 2) == "+1-1");
  CHECK(changes_of({{"mpi_num_procs_min", "3"}, {"mpi_num_procs_max", "4"}}, 2) == "+1 +2");
  CHECK(changes_of({{"model_params", "min:2:int, max:3:int,mapping:1:node:string"}}, 2) == "+1");
  CHECK(changes_of({{"generator_key", "g"}}, 2, 3, {.attributes = {{"g", "output_space_generator_grow"}}}) ==
        "+1");
  CHECK(changes_of(
            {{"output_space_generator_def",
              "def f(a, b=1):  # why\n  '''Text.'''\n  return partial(output_space_generator_shrink)\n"}},
            2) == "-1");
  const auto options = request_of({{"mpi_num_procs_pref", "3"}}).options({6, 8, {}});
  CHECK(std::ranges::max(options, {}, &Option::worth).change.remove == 3);
  CHECK(parse_triples("a:False:bool").items.at(0).number == 0);
}

TEST_CASE("only keys that nothing reads get a warning") {
  const std::string page = read_file(COLLTOOL_SOURCE_DIR "/man/dyn_psets.3.scd", 1 << 20);
  const size_t start = page.find("# INFO KEYS");
  Info documented;
  for (const std::string& line : split(page.substr(start, page.find("## Expressions") - start), '\n')) {
    if (!line.starts_with('*') || line.ends_with('.')) continue;
    const std::vector<std::string> pieces = split(line, '*');
    for (size_t at = 1; at < pieces.size(); at += 2) documented[pieces[at]];
  }
  CHECK(documented.size() == 16);
  CHECK(unknown_key_warnings(documented).empty());
  CHECK(unknown_key_warnings({{"Model", ""}, {"colour", ""}}) ==
        std::vector<std::string>{"info key 'Model' is unknown, and ignored; did you mean 'model'?",
                                 "info key 'colour' is unknown, and ignored; see dyn_psets(3) for the keys"});
}

TEST_CASE("bad values name the key and the fault") {
  const std::string cases[][3] = {
      {"model", "DefaultReplaceModel(", "expected a number, a quoted text or a name at column 21"},
      {"model", "AmdahlPsetModel()",
       "AmdahlPsetModel is a scaling model, but this must be an operation model"},
      {"model", "Other()", "no plugin offers an operation model named 'Other'"},
      {"model", "print('x').y", "expected the end at column 11"},
      {"model", "3", "expected a name"},
      {"model", std::string(5000, ' '), "it is longer than 4096 bytes"},
      {"model", "a(a(a(a(a(a(a(a(a(a())))))))))", "it is nested more than 8 deep"},
      {"model_params", "t_s:1", "'t_s:1' is no triple"},
      {"model_params", "t_s:1.5:int", "in 't_s:1.5:int', '1.5' is no int"},
      {"input_pset_model_params_0", "ts:1:int", "AmdahlPsetModel has no parameter 'ts'"},
      {"input_pset_model_0", "AmdahlPsetModel(t_s=-1)", "t_s must be a number from 0"},
      {"input_pset_model_0", "AmdahlPsetModel(t_s=1, t_s=2)", "'t_s' is given twice"},
      {"input_pset_model_1", "AmdahlPsetModel", "a job has one input set"},
      {"output_space_generator", "output_space_generator_grow(num_max=2.5)",
       "num_max must be a whole number"},
      {"output_space_generator", "output_space_generator_grow(4)", "write each argument"},
      {"output_space_generator_def", "def f():\n  x = 1\n  return x", "expected 'return' at column 12"},
      {"generator_key", "g", "the job has no attribute 'g'"},
      {"mpi_num_procs_add", "-1", "'-1' is no whole number"},
      {"priority", "nan", "'nan' is no number"}};
  for (const auto& each : cases)
    check_fails("info key '" + each[0] + "': " + each[2], [&] { request_of({{each[0], each[1]}}); });
  check_fails("as a plugin", [] { parse_definition("import os"); });
}

TEST_CASE("mutated expressions pass the fuzz target") {
  const std::string samples[] = {
      "partial(output_space_generator_replace, num_delta_add='DOUBLE', num_max=16, model=AmdahlPsetModel, "
      "model_params={'t_s': 2})",
      "def f(x):\n '''a'''\n return output_space_generator_grow(factor=1.5e0)",
      "p:2:int,iteration_time:.5:float,t_s:true:bool"};
  const std::string_view alphabet = "(){}'\",:=#-.e019 \n\\\xff";
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    std::string text = samples[round % 3];
    for (int edit = 0; edit <= round % 4; ++edit)
      text.replace(random() % (text.size() + 1), random() % 3, random() % 2,
                   alphabet[random() % alphabet.size()]);
    REQUIRE(LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(text.data()), text.size()) == 0);
  }
}

}  // namespace
}  // namespace colltool::scheduler
