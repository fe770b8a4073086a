// A libFuzzer target: any text, under any key that holds an expression or triples, is used or refused.
#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "scheduler/request.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  using namespace colltool;
  const std::string text(reinterpret_cast<const char*>(bytes), size);
  for (const char* key : {"output_space_generator", "output_space_generator_def", "model", "model_params",
                          "input_pset_model_0", "input_pset_model_params_0", "monitoring_data"}) {
    try {
      const scheduler::Request request(registry::process_registry(), {}, {{key, text}}, std::nullopt);
      for (const scheduler::Option& option : request.options({4, 16, request.reported_samples()})) {
        if (option.change.add < 0 || option.change.remove >= 4) std::abort();
      }
    } catch (const Error& error) {
      if (std::string_view(error.what()).find(key) == std::string_view::npos) std::abort();
    }
  }
  return 0;
}
