/* A model gives a probability of 0 to a class that its training rows lack, and one row of that
 * class would then outweigh dozens of others in a log loss. So each such class gets the share that
 * one more training row would have had, whatever the model is. */
#ifndef GT_PLUGIN_UNTRAINED_CLASSES_H
#define GT_PLUGIN_UNTRAINED_CLASSES_H

#include "base/json.h"

#include <gridtune/plugin.h>

/* Start with `{0}`, and free `labels` with g_free. */
typedef struct gt_untrained_classes {
    size_t count;
    size_t *labels;
    size_t n_rows; /* that were trained on */
} gt_untrained_classes;

/* `y` holds the classes of the rows that `rows` lists, or of the first ones if that is NULL. */
bool gt_untrained_find(gt_untrained_classes *self, const double *y, const uint32_t *rows,
                       size_t n_rows, size_t n_classes, GError **error);

/* What is left for the model's own probabilities to sum to. */
static inline double gt_trained_share(const gt_untrained_classes *self) {
    return self->count ? (double)self->n_rows / ((double)self->n_rows + (double)self->count) : 1;
}

/* What `label` gets besides. */
double gt_untrained_share(const gt_untrained_classes *self, size_t label);

/* Gives the classes their shares in each row. `probabilities` may be NULL. */
void gt_untrained_apply(const gt_untrained_classes *self, double *probabilities, size_t n_rows,
                        size_t n_classes);

/* A list of the labels; NULL if there are none. */
json_t *gt_untrained_to_json(const gt_untrained_classes *self);
/* False if the list, which may be NULL, does not hold rising labels below `n_classes`. */
bool gt_untrained_from_json(gt_untrained_classes *self, const json_t *list, size_t n_rows,
                            size_t n_classes);

#endif
