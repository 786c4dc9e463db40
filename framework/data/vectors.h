/* Help for the loops that touch every cell. */
#ifndef GT_DATA_VECTORS_H
#define GT_DATA_VECTORS_H

#include <stddef.h>
#include <stdint.h>

/* Builds a static function for each width of vector, of which the loader picks one. All give the
 * same bits, since the compiler may neither fuse nor reorder the arithmetic. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(__clang__)
#define GT_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define GT_VECTORISED
#endif

/* Starts to fetch what lies `offset` bytes on, which need not exist. */
static inline void gt_prefetch(const void *place, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)place + offset));
}

#endif
