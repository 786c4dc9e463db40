/* A recipe turns a frame's rows into the numbers that a plugin takes: it codes factors, imputes
 * missing values and scales columns. It is fitted to training rows alone, and can then be applied
 * to any rows. Throughout, `flags` are the plugin's. */
#ifndef GT_DATA_PREPARE_RECIPE_H
#define GT_DATA_PREPARE_RECIPE_H

#include "data/frame/frame.h"

#include <gridtune/plugin.h>

/* The size of all of a frame's rows once prepared. `n_columns` is the same in every split. */
typedef struct gt_shape {
    size_t n_columns;
    size_t n_entries;
    size_t bytes;
} gt_shape;

/* Refuses a frame that such a plugin cannot take within `memory`. Notes what will be done about
 * missing values in the rows `fitted`, and about factors with many levels. `model` is for messages.
 */
bool gt_prepared_size(const gt_frame *frame, gt_subset fitted, const char *model, uint32_t flags,
                      size_t memory, gt_shape *shape, gt_notes *notes, GError **error);

/* The sizes that default grids follow, each rounded down to a power of ten. */
typedef struct gt_units {
    int response_exponent; /* of a numeric response's standard deviation; otherwise 0 */
    int weight_exponent;   /* of the mean weight, as a plugin gets it */
} gt_units;

gt_units gt_units_of(const gt_frame *frame, gt_subset rows);

typedef struct gt_recipe gt_recipe;

gt_recipe *gt_recipe_learn(const gt_frame *frame, gt_subset train, uint32_t flags, bool scale,
                           GError **error);
/* Quicker, for a recipe that will be applied to `frame` alone and never stored: it gives the same
 * rows, but learns no median for a variable that has no missing values there. */
gt_recipe *gt_recipe_learn_for_frame(const gt_frame *frame, gt_subset train, uint32_t flags,
                                     bool scale, GError **error);
const gridtune_layout *gt_recipe_layout(const gt_recipe *recipe);

/* Adds `scale` times a number for each prepared column to one for each dense variable, or for each
 * sparse column. A product's number is divided among its variables. */
void gt_recipe_add_to_variables(const gt_recipe *recipe, const double *of_columns, double scale,
                                double *of_variables);

/* The rows, with `y`, `weights` and `offsets` where the frame has them, in the layout's units. */
gridtune_rows *gt_recipe_apply(const gt_recipe *recipe, const gt_frame *frame, gt_subset subset,
                               GError **error);
/* The same for a plugin to train on. `train` must be the rows that the recipe was learned from.
 * Their target encodings are cross-fitted, so that none holds its own row's response. */
gridtune_rows *gt_recipe_training_rows(const gt_recipe *recipe, const gt_frame *frame,
                                       gt_subset train, GError **error);
void gt_rows_free(gridtune_rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gridtune_rows, gt_rows_free)

/* Part of a model file. Reading checks everything against the design, and copies. */
void gt_recipe_write(const gt_recipe *recipe, gt_writer *writer);
gt_recipe *gt_recipe_read(gt_design *design, gt_reader *reader, GError **error);

void gt_recipe_free(gt_recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_recipe, gt_recipe_free)

#endif
