// Limits Highway to the members of InstructionSet. Include it before any header of Highway.
#pragma once

#include "reduce/instruction_set.hpp"

#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
#define HWY_BROKEN_EMU128 1  // with any compiler, the fallback is plain scalar code
#ifdef __x86_64__
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL)
#else
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_COMPILE_ONLY_STATIC
#endif

#include <hwy/detect_targets.h>

#if HWY_TARGETS & HWY_AVX2
#define COLLTOOL_FOR_AVX2(name) N_AVX2::name
#else
#define COLLTOOL_FOR_AVX2(name) HWY_STATIC_DISPATCH(name)
#endif
#if HWY_TARGETS & HWY_AVX3
#define COLLTOOL_FOR_AVX512(name) N_AVX3::name
#else
#define COLLTOOL_FOR_AVX512(name) HWY_STATIC_DISPATCH(name)
#endif

// The version of `name` that was compiled for an instruction set.
#define COLLTOOL_FOR_INSTRUCTION_SET(set, name)                                    \
  ((set) == ::colltool::reduce::InstructionSet::avx512 ? COLLTOOL_FOR_AVX512(name) \
   : (set) == ::colltool::reduce::InstructionSet::avx2 ? COLLTOOL_FOR_AVX2(name)   \
                                                       : HWY_STATIC_DISPATCH(name))
