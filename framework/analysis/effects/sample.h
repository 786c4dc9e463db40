/* A sample of rows with a model's predictions for them, which can be predicted again with some
 * inputs changed. */
#ifndef GT_ANALYSIS_EFFECTS_SAMPLE_H
#define GT_ANALYSIS_EFFECTS_SAMPLE_H

#include "data/frame/mixed_rows.h"
#include "plugin/model/model.h"

/* What every step of measuring effects works from. */
typedef struct gt_effects_source {
    const gt_model *model;
    const gt_frame *frame;
    gt_subset rows;
    gt_subset donors; /* a uniform sample of the rows, from which new values are taken */
    const gt_predictors *predictors;
    uint64_t seed;
    size_t n_threads;
    gt_canceller canceller;
} gt_effects_source;

typedef struct gt_row_sample {
    const gt_effects_source *source;
    gt_frame *frame;
    gt_predictions predictions;
} gt_row_sample;

/* About `n_rows` of the source's rows, or all if there are no more. With `by_class`, rare classes
 * get more than their share of the sample, and weights that make up for it. */
gt_row_sample *gt_row_sample_new(const gt_effects_source *source, size_t n_rows, bool by_class,
                                 unsigned outputs, GError **error);
/* `n_rows` whose predictions are spread like those of a larger sample, so that their mean is much
 * nearer to that of all rows than chance would have it. */
gt_row_sample *gt_row_sample_typical(const gt_effects_source *source, size_t n_rows,
                                     unsigned outputs, GError **error);
void gt_row_sample_free(gt_row_sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_row_sample, gt_row_sample_free)

/* The predictions when each row has the `inputs` of its donor, which is a row of the source's
 * frame. Free their numbers with g_free; those are NULL on failure. */
gt_predictions gt_row_sample_predict(const gt_row_sample *sample, gt_inputs inputs,
                                     const uint32_t *donors, GError **error);

/* The same with donors in an order drawn from `seed`. */
gt_predictions gt_row_sample_shuffle(const gt_row_sample *sample, gt_inputs inputs, uint64_t seed,
                                     GError **error);

/* How far predictions lie from the sample's own, on average: in the response's units, or as the
 * probability that moves to other classes. */
double gt_row_sample_change(const gt_row_sample *sample, gt_predictions changed);

/* Writes the mean response on its column's scale, or each class's mean probability or share. */
void gt_row_sample_means(const gt_row_sample *sample, gt_predictions predictions, double *means);

/* Runs `job` for each index below `count` on the source's threads, and stops at a failure. */
bool gt_effects_run(const gt_effects_source *source, size_t count,
                    bool (*job)(void *data, size_t index, GError **error), void *data,
                    GError **error);

/* A list of `rows` whose first `n_drawn` are a uniform sample. Free it with g_free. */
uint32_t *gt_draw_rows(gt_subset rows, size_t n_drawn, uint64_t seed, GError **error);

#endif
