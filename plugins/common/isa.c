#include "common/isa.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)

#include <sys/platform/x86.h>

isa_level isa_best;

__attribute__((constructor)) static void choose_isa(void) {
    /* The C library has asked already; asking again traps in a virtual machine. */
    bool avx2 = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(BMI2);
    bool avx512 = CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512VL) &&
                  CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512BW);
    const char *cap = getenv("GRIDTUNE_ISA");
    if (!avx2 || (cap && strcmp(cap, "baseline") == 0))
        isa_best = ISA_BASELINE;
    else if (!avx512 || (cap && strcmp(cap, "avx2") == 0))
        isa_best = ISA_AVX2;
    else
        isa_best = ISA_AVX512;
}

#endif
