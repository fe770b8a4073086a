#pragma once

namespace colltool::reduce {

// What vector kernels are compiled for. A processor that has one has all those before it.
enum class InstructionSet { baseline, avx2, avx512 };

InstructionSet best_instruction_set();

}  // namespace colltool::reduce
