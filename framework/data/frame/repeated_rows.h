/* Finds the rows that have the same predictors and response as an earlier row. */
#ifndef GT_DATA_FRAME_REPEATED_ROWS_H
#define GT_DATA_FRAME_REPEATED_ROWS_H

#include "data/frame/frame.h"

typedef struct gt_repeats {
    uint32_t *firsts; /* for each row, the first that equals it; NULL if no row repeats */
    size_t n_distinct;
    size_t n_patterns; /* sets of two or more rows with the same predictors */
    size_t n_mixed;    /* those of them in which the response differs */
} gt_repeats;

/* Free `firsts` with g_free. */
bool gt_find_repeats(const gt_frame *frame, gt_repeats *repeats, GError **error);

/* A hash of each row's predictors, which the caller frees. Model files store these. */
uint64_t *gt_hash_predictors(const gt_frame *frame, gt_subset rows, GError **error);

#endif
