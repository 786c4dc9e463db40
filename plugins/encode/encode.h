/* The step "encode". A "term" is a factor, or a pair of factors whose levels are the combinations
 * of theirs. A "target" is the response, or the indicator of a class. */
#ifndef PLUGINS_ENCODE_ENCODE_H
#define PLUGINS_ENCODE_ENCODE_H

#include <gridtune/plugin.h>

typedef struct encode_term {
    size_t first; /* input columns; the same for one factor */
    size_t second;
    size_t n_levels;      /* that the training rows have */
    const uint64_t *keys; /* of those, rising */
    const float *values;  /* for each: its targets' shrunk means, and then its weight */
} encode_term;

/* Two classes need only the second's indicator. */
static inline size_t encode_n_targets(size_t n_classes) {
    return n_classes > 2 ? n_classes : 1;
}

/* The training rows, and what the statistics of every term need. */
typedef struct encode_training {
    gridtune_call *call;
    const gridtune_rows *rows;
    size_t n_targets;
    double smoothing;
    double mean_weight;
    double unit; /* of the targets */
    double *means;
    struct gt_sort_item *items; /* scratch */
} encode_training;

bool encode_training_init(encode_training *training, gridtune_call *call, const gridtune_rows *rows,
                          double smoothing);

/* Learns the levels of a term that has its columns. `strength`, unless NULL, gains about the fall
 * in squared error that the term would give on new rows. */
bool encode_learn(const encode_training *training, encode_term *term, double *strength);

/* Writes each training row's values, as the other inner folds give them. */
bool encode_cross_fit(const encode_training *training, const encode_term *term,
                      const gridtune_folds *folds, float *values);

/* The values of a row's level; NULL if the training rows lack it. */
const float *encode_find(const encode_term *term, const gridtune_layout *layout, const double *row);

#endif
