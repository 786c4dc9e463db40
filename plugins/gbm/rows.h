/* The vectorised loops over all training rows: gradients and hessians of the loss, sampling,
 * moving rows between leaves, and updating scores.
 *
 * Their arrays are padded to TREE_ROW_PADDING with rows of weight 0, and a range of rows starts and
 * ends at multiples of it. Single precision is enough here, since it only guides the fit: a model
 * adds up its trees in double precision. */
#ifndef PLUGINS_GBM_ROWS_H
#define PLUGINS_GBM_ROWS_H

#include "common/isa.h"
#include "common/tree/bin_stats.h"
#include "gbm/settings.h"

typedef struct gbm_response {
    gbm_loss loss;
    float shape; /* the quantile, Huber's delta in the units of `y`, or the power of the variance */
    double unit; /* a score of 1, in the model's units */
    size_t n_rows;
    size_t n_padded;
    float *y;       /* the class's number, or the scaled response: centred under an identity link */
    float *weights; /* with a mean of 1 */
    bool is_weighted;
    uint32_t *integer_weights; /* only if `is_weighted` */
} gbm_response;

/* For each row, times its weight: the negative gradient of the loss, the hessian, and the
 * gradient and weight rounded for the histograms. */
typedef struct gbm_derivatives {
    float *gradients;
    float *hessians;
    bin_stats *row_stats;
    float scale;        /* the rounded value of a gradient of 1 */
    float weight_scale; /* and that of a weight of 1 or, for second-order gain, a hessian of 1 */
} gbm_derivatives;

typedef struct gbm_row_routines {
    /* Both arrays hold class after class. */
    void (*softmax)(const float *scores, size_t n_classes, size_t n_padded, float *probabilities);
    /* `fitted` holds the scores or, under GBM_MULTINOMIAL, the probabilities of class `label`. */
    void (*compute_derivatives)(const gbm_response *response, const float *fitted, size_t label,
                                size_t first, size_t end, const gbm_derivatives *derivatives);
    /* It is never quite 0. */
    double (*absolute_sum)(const float *values, size_t n_padded);
    /* Fills `row_stats`, once the scales are set. Every rounded weight is at least 1. */
    void (*round_derivatives)(const gbm_response *response, bool second_order, size_t first,
                              size_t end, const gbm_derivatives *derivatives);
    /* As tree_divide_rows. */
    void (*sample)(uint32_t *drawn, uint32_t *others, size_t n_drawn, size_t n_rows, uint64_t seed);
    /* Brings the rows whose codes go left to the front of a rising list, keeping each side's order,
     * and counts them. `goes_right` is 0 or 1 for each code, and `scratch` as long as the list. */
    size_t (*split_rows)(uint32_t *rows, size_t count, const uint8_t *codes,
                         const uint8_t *goes_right, uint32_t *scratch);
    /* Moves the rows of leaf `from` whose bin is from `first` to `last` into leaf `to`. */
    void (*move_rows)(uint8_t *leaves, const uint8_t *codes, size_t count, uint8_t from, uint8_t to,
                      uint8_t first, uint8_t last);
    /* Adds each row's leaf's step to its score. */
    void (*update_scores)(float *scores, const uint8_t *leaves, size_t count, const float *steps);
} gbm_row_routines;

ISA_DECLARE(gbm_row_routines, gbm_rows);

#endif
