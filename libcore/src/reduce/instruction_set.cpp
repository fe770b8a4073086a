#include "reduce/instruction_set.hpp"

namespace colltool::reduce {

InstructionSet best_instruction_set() {
#ifdef __x86_64__
  __builtin_cpu_init();  // a caller may run before libgcc's constructor
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    return wide ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::baseline;
}

}  // namespace colltool::reduce
