#include "common/isa.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)

isa_level isa_best;

__attribute__((constructor)) static void choose_isa(void) {
    __builtin_cpu_init();
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi2");
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    const char *cap = getenv("GRIDTUNE_ISA");
    if (!avx2 || (cap && strcmp(cap, "baseline") == 0))
        isa_best = ISA_BASELINE;
    else if (!avx512 || (cap && strcmp(cap, "avx2") == 0))
        isa_best = ISA_AVX2;
    else
        isa_best = ISA_AVX512;
}

#endif
