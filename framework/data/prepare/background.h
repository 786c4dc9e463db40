/* What a model keeps of its training rows, so that an explanation can ask what it would predict if
 * a predictor were unknown. No training row can be read back from it. */
#ifndef GT_DATA_PREPARE_BACKGROUND_H
#define GT_DATA_PREPARE_BACKGROUND_H

#include "data/prepare/recipe.h"

typedef struct gt_background {
    /* Made-up rows. Each predictor takes evenly spaced quantiles, in an order of its own. Sparse
     * data have one row, of the columns that most rows have. */
    gt_frame *rows;
    double *means; /* of each prepared column; may be NULL */
} gt_background;

/* Learns the rows alone. */
gt_background *gt_background_learn(const gt_frame *frame, gt_subset train, uint64_t seed,
                                   GError **error);
/* For a model that kept none: one row of the medians and commonest levels, or of zeros. */
gt_background *gt_background_of_recipe(const gt_recipe *recipe, GError **error);

/* Each column's weighted mean over the rows that have a value; 0 if none does. */
double *gt_column_means(const gridtune_rows *rows, size_t n_columns, GError **error);

/* Part of a model file. Reading checks everything against the recipe, and copies. */
void gt_background_write(const gt_background *background, const gt_recipe *recipe,
                         gt_writer *writer);
gt_background *gt_background_read(const gt_recipe *recipe, gt_reader *reader, GError **error);

void gt_background_free(gt_background *background);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_background, gt_background_free)

#endif
