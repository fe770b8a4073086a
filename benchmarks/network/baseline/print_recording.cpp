// Prints a recording, a step to a line: rank, step, kind, peer, tag, bytes, and the steps that wait for it.
#include <fmt/format.h>

#include <array>

#include "base/error.hpp"
#include "recording.hpp"

int main(int argc, char** argv) try {
  using namespace colltool;
  if (argc != 2) {
    fmt::print(stderr, "usage: print_recording FILE\n");
    return 2;
  }
  constexpr std::array kinds{"send", "recv", "reduce", "copy", "fence"};
  const plan::Programs programs = baseline::read_recording(argv[1]);
  fmt::print("{} ranks, {} messages\n", programs.size(), baseline::count_recorded_messages(argv[1]));
  for (size_t rank = 0; rank < programs.size(); ++rank) {
    const plan::Program& program = programs[rank];
    for (uint32_t index = 0; index < program.plan.steps.size(); ++index) {
      const plan::Step& step = program.plan.steps[index];
      const auto tag = static_cast<int32_t>(step.stream < 0 ? 0 : program.tag(step.stream));
      fmt::print("{} {} {} {} {} {}", rank, index, kinds[static_cast<size_t>(step.kind)], step.peer, tag,
                 step.bytes);
      plan::for_successors(program.plan, index, [](uint32_t next) { fmt::print(" {}", next); });
      fmt::print("\n");
    }
  }
  return 0;
} catch (const colltool::Error& error) {
  fmt::print(stderr, "print_recording: {}\n", error.what());
  return 1;
}
