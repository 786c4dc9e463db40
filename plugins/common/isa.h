/* Vector code is written once and built for each instruction set: see gridtune_add_vector_sources.
 * Such a source ends in one table of routines, `const TYPE ISA_NAME(name) = {...};`. Its header
 * says `ISA_DECLARE(TYPE, name);`, and callers get the best build from `ISA_SELECT(name)`. */
#ifndef PLUGINS_COMMON_ISA_H
#define PLUGINS_COMMON_ISA_H

#if defined(__AVX512F__)
#define ISA_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define ISA_VECTOR_BYTES 32
#else
#define ISA_VECTOR_BYTES 16
#endif

#define ISA_JOIN(name, suffix) name##_##suffix
#define ISA_EXPAND(name, suffix) ISA_JOIN(name, suffix)
#define ISA_NAME(name) ISA_EXPAND(name, ISA_SUFFIX)

#if defined(__x86_64__)

typedef enum isa_level {
    ISA_BASELINE,
    ISA_AVX2,
    ISA_AVX512
} isa_level;

/* The best that the processor has, or less if GRIDTUNE_ISA says "avx2" or "baseline". */
extern isa_level isa_best;

#define ISA_DECLARE(type, name) extern const type name##_baseline, name##_avx2, name##_avx512
#define ISA_SELECT(name)                                                                           \
    (isa_best == ISA_AVX512 ? &name##_avx512                                                       \
     : isa_best == ISA_AVX2 ? &name##_avx2                                                         \
                            : &name##_baseline)

#else

#define ISA_DECLARE(type, name) extern const type name##_baseline
#define ISA_SELECT(name) (&name##_baseline)

#endif

#endif
