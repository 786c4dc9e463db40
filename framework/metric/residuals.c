#include "metric/residuals.h"

#include "base/memory.h"
#include "base/radix_sort.h"
#include "data/table/text.h"

#include <math.h>

/* Up to this many residuals are all kept. */
#define MAX_EXACT 1000
/* Of more, one is kept each time the share of rows that are missed has fallen by this factor. */
#define THINNING 0.995
/* A sum of weights may round to just below the level that it stands for. */
#define LEVEL_SLACK 1e-10

/* Each held-out prediction's residual. */
typedef struct sample {
    size_t count;
    double *sizes;
    double *weights;
    size_t n_rows;
    double total;   /* of the weights */
    double new_row; /* the weight of a row that is drawn by weight */
} sample;

static void sample_clear(sample *self) {
    g_free(self->sizes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sample, sample_clear)

/* A row that was held out several times is still one row, so its residuals share its weight. */
static bool gather(sample *self, const gt_frame *frame, const gt_splits *splits,
                   const gt_predictions *held_out, GError **error) {
    g_autofree uint32_t *times = GT_NEW(uint32_t, frame->n_rows, error);
    self->sizes = times ? GT_NEW(double, 2 * splits->n_held_out, error) : NULL;
    if (!self->sizes)
        return false;
    self->weights = self->sizes + splits->n_held_out;
    double heaviest = 0;
    for (size_t split = 0; split < splits->count; split++) {
        gt_subset rows = gt_splits_held_out(splits, split);
        for (size_t i = 0; i < rows.n_rows; i++) {
            self->n_rows += times[rows.rows[i]]++ == 0;
            heaviest = fmax(heaviest, gt_frame_weight(frame, rows.rows[i]));
        }
    }
    double squares = 0;
    for (size_t split = 0; split < splits->count; split++) {
        gt_subset rows = gt_splits_held_out(splits, split);
        for (size_t i = 0; i < rows.n_rows; i++, self->count++) {
            size_t row = rows.rows[i];
            double weight = frame->weights ? frame->weights[row] / heaviest : 1;
            self->sizes[self->count] =
                fmin(fabs(frame->y[row] - held_out[split].numbers[i]), DBL_MAX);
            self->weights[self->count] = weight / times[row];
            self->total += weight / times[row];
            squares += weight * weight / times[row];
        }
    }
    self->new_row = squares / self->total;
    return true;
}

/* The new row is counted as if its residual were the largest, so no level reaches 1. */
static GArray *list_steps(const sample *self, const gt_sort_item *order) {
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(gt_coverage));
    double covered = 0;
    double next_level = 0;
    for (size_t i = 0; i < self->count; i++) {
        covered += self->weights[order[i].row];
        gt_coverage step = {covered / (self->total + self->new_row), self->sizes[order[i].row]};
        if (self->count > MAX_EXACT && step.level < next_level && i + 1 < self->count)
            continue;
        g_array_append_val(steps, step);
        next_level = 1 - THINNING * (1 - step.level);
    }
    return steps;
}

static gt_residuals *allocate(size_t n_rows, size_t count, GError **error) {
    gt_residuals *residuals =
        gt_allocate(1, sizeof *residuals + count * sizeof(gt_coverage), error);
    if (!residuals)
        return NULL;
    residuals->n_rows = n_rows;
    residuals->count = count;
    return residuals;
}

gt_residuals *gt_residuals_new(const gt_frame *frame, const gt_splits *splits,
                               const gt_predictions *held_out, GError **error) {
    g_auto(sample) all = {0};
    if (!gather(&all, frame, splits, held_out, error))
        return NULL;
    g_autofree gt_sort_item *order = GT_NEW(gt_sort_item, 2 * all.count, error);
    if (!order)
        return NULL;
    for (size_t i = 0; i < all.count; i++)
        order[i] = gt_sort_item_of(all.sizes[i], i);
    gt_radix_sort(order, all.count);
    g_autoptr(GArray) steps = list_steps(&all, order);
    gt_residuals *residuals = allocate(all.n_rows, steps->len, error);
    if (residuals)
        memcpy(residuals->steps, steps->data, steps->len * sizeof(gt_coverage));
    return residuals;
}

bool gt_residuals_margin(const gt_residuals *residuals, const gt_design *design, double level,
                         double *margin, GError **error) {
    if (design->n_classes > 0)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "--interval is for a regression, and this model predicts classes; ask for "
                       "their probabilities instead");
    if (!residuals)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "--interval needs held-out residuals, which a model has only if a search of "
                       "this version scored it on every split; run a search in place of fit, with "
                       "the same values and --as-given, or with a longer --time-budget");
    for (size_t i = 0; i < residuals->count; i++) {
        *margin = residuals->steps[i].margin;
        if (residuals->steps[i].level >= level - LEVEL_SLACK)
            return true;
    }
    double highest = residuals->steps[residuals->count - 1].level;
    double unit = pow(10, floor(log10(1 - highest)) - 1);
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "the model's %zu held-out row%s can vouch for an interval of %.10g at most, and "
                   "not of %.10g; lower --interval, or search with more rows held out",
                   residuals->n_rows, gt_plural(residuals->n_rows),
                   floor((highest + LEVEL_SLACK) / unit) * unit, level);
}

json_t *gt_residuals_to_json(const gt_residuals *residuals) {
    if (!residuals)
        return NULL;
    json_t *steps = json_array();
    for (size_t i = 0; i < residuals->count; i++)
        json_array_append_new(
            steps, json_pack("[ff]", residuals->steps[i].level, residuals->steps[i].margin));
    return json_pack("{s:I, s:o}", "rows", (json_int_t)residuals->n_rows, "steps", steps);
}

gt_residuals *gt_residuals_from_json(const json_t *json) {
    json_int_t n_rows = json_integer_value(json_object_get(json, "rows"));
    const json_t *steps = json_object_get(json, "steps");
    if (n_rows < 1 || json_array_size(steps) == 0)
        return NULL;
    g_autofree gt_residuals *residuals = allocate((size_t)n_rows, json_array_size(steps), NULL);
    gt_coverage last = {0};
    for (size_t i = 0; residuals && i < residuals->count; i++) {
        gt_coverage *step = &residuals->steps[i];
        if (json_unpack(json_array_get(steps, i), "[FF]", &step->level, &step->margin) != 0)
            return NULL;
        if (step->level < last.level || step->level >= 1 || step->margin < last.margin)
            return NULL;
        last = *step;
    }
    return g_steal_pointer(&residuals);
}
