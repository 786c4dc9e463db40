/* What differs between the losses, apart from their derivatives: how the response is scaled, where
 * the scores start, the step that a leaf takes, and the loss of held-out rows. */
#ifndef PLUGINS_GBM_LOSS_H
#define PLUGINS_GBM_LOSS_H

#include "gbm/grow/partition.h"
#include "gbm/rows.h"

/* The score of a class with no training rows. Its exponential is exactly 0. */
#define GBM_ABSENT_CLASS_SCORE (-1e4)

/* Checks that the rows suit the loss. Fills in `response`, for the call, each output's first score
 * in the model's units, and `scores`, which has `n_padded` zeros for each output. */
bool gbm_start_response(gridtune_call *call, const gridtune_rows *rows,
                        const gbm_settings *settings, gbm_response *response,
                        double *initial_scores, float *scores);

/* Whether the response has detail too fine, beside its range, for single precision. */
bool gbm_has_fine_detail(const gridtune_rows *rows);

typedef struct gbm_residual {
    double value;
    double weight;
} gbm_residual;

/* Whether a leaf's step comes from the order of its residuals. */
static inline bool gbm_is_robust(gbm_loss loss) {
    return gbm_has_identity_link(loss) && loss != GBM_GAUSSIAN;
}

/* The rows in the bag that one leaf holds. */
typedef struct gbm_leaf_rows {
    const gbm_span *spans;
    size_t n_spans;
    gbm_leaf_sums sums; /* unless the loss is robust */
    const float *scores;
    gbm_residual *residuals; /* scratch space for as many, under a robust loss */
} gbm_leaf_rows;

/* What the leaf adds to its rows' scores, after shrinkage. */
float gbm_leaf_step(const gbm_settings *settings, const gbm_response *response,
                    const gbm_leaf_rows *leaf);

/* The weighted loss of some rows, but for a constant. `scores` holds output after output. */
double gbm_total_loss(const gbm_response *response, const float *scores, size_t n_outputs,
                      gbm_span rows);

#endif
