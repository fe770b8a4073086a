// A libFuzzer target for the reader of FUZZED_FORMAT, under every target, and for format detection.
#include "rules/reader.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace colltool::rules;
  const std::string bytes(data, data + size);
  for (Target target : {Target::colltool, Target::ompi_4_1, Target::ompi_5_0, Target::ompi_6}) {
    const Reading reading = read_rules(bytes, "fuzzed", {Format::FUZZED_FORMAT, target, true});
    if (!reading.findings.valid() && !reading.file.rules.empty()) std::abort();
    for (const Rule& rule : reading.file.rules) {
      if (rule.place.line == 0 || (!rule.dead && (rule.bytes.empty() || rule.when.ranks.empty())))
        std::abort();
    }
  }
  read_rules(bytes, "fuzzed");
  return 0;
}
