#include "plugin/untrained_classes.h"

#include "base/memory.h"

bool gt_untrained_find(gt_untrained_classes *self, const double *y, const uint32_t *rows,
                       size_t n_rows, size_t n_classes, GError **error) {
    *self = (gt_untrained_classes){.n_rows = n_rows};
    if (n_classes == 0)
        return true;
    size_t *sizes = self->labels = GT_NEW(size_t, n_classes, error);
    if (!sizes)
        return false;
    for (size_t i = 0; i < n_rows; i++)
        sizes[(size_t)y[rows ? rows[i] : i]]++;
    for (size_t label = 0; label < n_classes; label++)
        if (sizes[label] == 0)
            self->labels[self->count++] = label;
    return true;
}

static double share_of_one_row(const gt_untrained_classes *self) {
    return 1 / ((double)self->n_rows + (double)self->count);
}

double gt_untrained_share(const gt_untrained_classes *self, size_t label) {
    for (size_t k = 0; k < self->count; k++)
        if (self->labels[k] == label)
            return share_of_one_row(self);
    return 0;
}

void gt_untrained_apply(const gt_untrained_classes *self, double *probabilities, size_t n_rows,
                        size_t n_classes) {
    if (!probabilities || self->count == 0)
        return;
    double kept = gt_trained_share(self);
    double added = share_of_one_row(self);
    for (size_t i = 0; i < n_rows; i++) {
        double *row = probabilities + i * n_classes;
        for (size_t label = 0; label < n_classes; label++)
            row[label] *= kept;
        for (size_t k = 0; k < self->count; k++)
            row[self->labels[k]] += added;
    }
}

json_t *gt_untrained_to_json(const gt_untrained_classes *self) {
    json_t *list = self->count ? json_array() : NULL;
    for (size_t k = 0; k < self->count; k++)
        json_array_append_new(list, json_integer((json_int_t)self->labels[k]));
    return list;
}

bool gt_untrained_from_json(gt_untrained_classes *self, const json_t *list, size_t n_rows,
                            size_t n_classes) {
    size_t count = json_array_size(list);
    *self = (gt_untrained_classes){count, g_new(size_t, count), n_rows};
    for (size_t k = 0; k < count; k++) {
        size_t label = self->labels[k] = (size_t)json_integer_value(json_array_get(list, k));
        if (label >= n_classes || (k > 0 && label <= self->labels[k - 1]))
            return false;
    }
    return true;
}
