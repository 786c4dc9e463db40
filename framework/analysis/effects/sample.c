#include "analysis/effects/sample.h"

#include "base/memory.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "base/threads/parallel.h"

#include <math.h>

enum {
    BATCH_NUMBERS = 1 << 18, /* rows are mixed and predicted in batches of about this size */
    MIN_BATCH_ROWS = 64,
    POOL_RATIO = 10 /* a typical sample is chosen from this many times its rows */
};

uint32_t *gt_draw_rows(gt_subset rows, size_t n_drawn, uint64_t seed, GError **error) {
    uint32_t *drawn = GT_NEW(uint32_t, rows.n_rows, error);
    if (!drawn)
        return NULL;
    for (size_t i = 0; i < rows.n_rows; i++)
        drawn[i] = (uint32_t)gt_subset_row(rows, i);
    gt_random_shuffle(&(gt_random){seed}, drawn, rows.n_rows, n_drawn);
    return drawn;
}

/* ---- Choosing the rows ---- */

static gt_frame *take_uniformly(const gt_effects_source *source, size_t n_rows, GError **error) {
    g_autofree uint32_t *rows = gt_draw_rows(source->rows, n_rows, source->seed, error);
    if (!rows)
        return NULL;
    return gt_frame_take(source->frame, (gt_subset){n_rows, rows}, error);
}

typedef struct stratum {
    size_t count;
    size_t quota;
    size_t n_taken;
} stratum;

/* Each class's quota follows the square root of its size. The last is that of unseen classes. */
static stratum *new_strata(const gt_effects_source *source, size_t n_rows) {
    size_t n_strata = source->frame->design->n_classes + 1;
    stratum *strata = g_new0(stratum, n_strata);
    for (size_t i = 0; i < source->rows.n_rows; i++)
        strata[(size_t)source->frame->y[gt_subset_row(source->rows, i)]].count++;
    double total = 0;
    for (size_t k = 0; k < n_strata; k++)
        total += sqrt((double)strata[k].count);
    for (size_t k = 0; k < n_strata; k++)
        strata[k].quota = (size_t)ceil((double)n_rows * sqrt((double)strata[k].count) / total);
    return strata;
}

static gt_frame *take_by_class(const gt_effects_source *source, size_t n_rows, GError **error) {
    size_t n_all = source->rows.n_rows;
    g_autofree uint32_t *rows = gt_draw_rows(source->rows, n_all, source->seed, error);
    if (!rows)
        return NULL;
    g_autofree stratum *strata = new_strata(source, n_rows);
    size_t n_taken = 0;
    for (size_t i = 0; i < n_all && n_taken < source->donors.n_rows; i++) {
        stratum *own = &strata[(size_t)source->frame->y[rows[i]]];
        if (own->n_taken < own->quota) {
            own->n_taken++;
            rows[n_taken++] = rows[i];
        }
    }
    g_autoptr(gt_frame) frame = gt_frame_take(source->frame, (gt_subset){n_taken, rows}, error);
    if (!frame)
        return NULL;
    double *weights = gt_frame_adopt(frame, GT_NEW(double, n_taken, error));
    if (!weights)
        return NULL;
    for (size_t i = 0; i < n_taken; i++) {
        stratum own = strata[(size_t)frame->y[i]];
        weights[i] = gt_frame_weight(frame, i) * (double)own.count / (double)own.n_taken;
    }
    frame->weights = weights;
    return g_steal_pointer(&frame);
}

static gt_frame *take_rows(const gt_effects_source *source, size_t n_rows, bool by_class,
                           GError **error) {
    if (n_rows >= source->rows.n_rows)
        return gt_frame_take(source->frame, source->rows, error);
    if (by_class && source->frame->y && source->frame->design->n_classes > 0)
        return take_by_class(source, n_rows, error);
    return take_uniformly(source, n_rows, error);
}

/* Takes over `frame`, which is NULL after a failure. */
static gt_row_sample *predict_sample(const gt_effects_source *source, gt_frame *frame,
                                     unsigned outputs, GError **error) {
    g_autoptr(gt_row_sample) self = g_new0(gt_row_sample, 1);
    self->source = source;
    self->frame = frame;
    if (!self->frame)
        return NULL;
    if (!gt_model_predict(source->model, self->frame, outputs, NAN, source->n_threads,
                          source->canceller, &self->predictions, error))
        return NULL;
    return g_steal_pointer(&self);
}

gt_row_sample *gt_row_sample_new(const gt_effects_source *source, size_t n_rows, bool by_class,
                                 unsigned outputs, GError **error) {
    return predict_sample(source, take_rows(source, n_rows, by_class, error), outputs, error);
}

static bool has_probabilities(gt_predictions predictions) {
    return predictions.outputs & GT_OUTPUT_PROBABILITIES;
}

/* Rows that are predicted alike get keys that are near. */
static double prediction_key(gt_predictions predictions, size_t row) {
    gridtune_output parts = gt_predictions_parts(predictions);
    if (!has_probabilities(predictions))
        return parts.values[row];
    size_t label = (size_t)parts.values[row];
    return 2 * (double)label + parts.probabilities[row * predictions.n_classes + label];
}

gt_row_sample *gt_row_sample_typical(const gt_effects_source *source, size_t n_rows,
                                     unsigned outputs, GError **error) {
    g_autoptr(gt_row_sample) pool =
        gt_row_sample_new(source, POOL_RATIO * n_rows, false, outputs, error);
    if (!pool || pool->frame->n_rows <= n_rows)
        return g_steal_pointer(&pool);
    size_t n_pooled = pool->frame->n_rows;
    g_autofree gt_sort_item *items = GT_NEW(gt_sort_item, 2 * n_pooled, error);
    if (!items)
        return NULL;
    for (size_t i = 0; i < n_pooled; i++)
        items[i] = gt_sort_item_of(prediction_key(pool->predictions, i), i);
    gt_radix_sort(items, n_pooled);
    g_autofree uint32_t *rows = g_new(uint32_t, n_rows);
    for (size_t i = 0; i < n_rows; i++)
        rows[i] = items[(2 * i + 1) * n_pooled / (2 * n_rows)].row;
    return predict_sample(source, gt_frame_take(pool->frame, (gt_subset){n_rows, rows}, error),
                          outputs, error);
}

void gt_row_sample_free(gt_row_sample *sample) {
    if (!sample)
        return;
    gt_frame_free(sample->frame);
    g_free(sample->predictions.numbers);
    g_free(sample);
}

/* ---- Predicting them again ---- */

static void copy_row(gt_predictions to, size_t to_row, gt_predictions from, size_t from_row) {
    gridtune_output target = gt_predictions_parts(to);
    gridtune_output source = gt_predictions_parts(from);
    target.values[to_row] = source.values[from_row];
    if (target.margins)
        target.margins[to_row] = source.margins[from_row];
    if (target.probabilities)
        memcpy(target.probabilities + to_row * to.n_classes,
               source.probabilities + from_row * to.n_classes, to.n_classes * sizeof(double));
}

static bool predict_batch(const gt_row_sample *sample, gt_subset batch, gt_donors donors,
                          gt_predictions all, GError **error) {
    const gt_effects_source *source = sample->source;
    g_autoptr(gt_frame) mixed = gt_frame_mix(sample->frame, batch, donors, error);
    if (!mixed)
        return false;
    gt_predictions part = {0};
    if (!gt_model_predict(source->model, mixed, all.outputs, NAN, 1, source->canceller, &part,
                          error))
        return false;
    for (size_t i = 0; i < batch.n_rows; i++)
        copy_row(all, batch.rows[i], part, i);
    g_free(part.numbers);
    return true;
}

/* A row that already has its donor's values keeps its prediction. That is half of the rows for a
 * flag, and nearly all for a sparse column. */
static bool predict_changed_rows(const gt_row_sample *sample, gt_inputs inputs,
                                 const uint32_t *donors, gt_predictions all, GError **error) {
    const gt_frame *frame = sample->frame;
    g_autofree uint32_t *rows = GT_NEW(uint32_t, 2 * frame->n_rows, error);
    if (!rows)
        return false;
    uint32_t *their_donors = rows + frame->n_rows;
    size_t n_changed = 0;
    for (size_t i = 0; i < frame->n_rows; i++) {
        rows[n_changed] = (uint32_t)i;
        their_donors[n_changed] = donors[i];
        n_changed += !gt_rows_agree(inputs, frame, i, sample->source->frame, donors[i]);
    }
    size_t batch_rows = MAX(BATCH_NUMBERS / (gt_frame_n_dense(frame) + 1), MIN_BATCH_ROWS);
    for (size_t first = 0; first < n_changed; first += batch_rows) {
        gt_subset batch = {MIN(batch_rows, n_changed - first), rows + first};
        gt_donors given = {inputs, sample->source->frame, their_donors + first};
        if (!predict_batch(sample, batch, given, all, error))
            return false;
    }
    return true;
}

gt_predictions gt_row_sample_predict(const gt_row_sample *sample, gt_inputs inputs,
                                     const uint32_t *donors, GError **error) {
    gt_predictions all = gt_predictions_duplicate(sample->predictions, error);
    if (all.numbers && !predict_changed_rows(sample, inputs, donors, all, error))
        g_clear_pointer(&all.numbers, g_free);
    return all;
}

gt_predictions gt_row_sample_shuffle(const gt_row_sample *sample, gt_inputs inputs, uint64_t seed,
                                     GError **error) {
    g_autofree uint32_t *donors =
        gt_draw_rows(sample->source->donors, sample->frame->n_rows, seed, error);
    if (!donors)
        return (gt_predictions){0};
    return gt_row_sample_predict(sample, inputs, donors, error);
}

/* ---- Summing up predictions ---- */

static double total_weight(const gt_frame *frame) {
    double total = 0;
    for (size_t i = 0; i < frame->n_rows; i++)
        total += gt_frame_weight(frame, i);
    return total;
}

static double row_change(const gt_design *design, gt_predictions original, gt_predictions changed,
                         size_t row) {
    gridtune_output before = gt_predictions_parts(original);
    gridtune_output after = gt_predictions_parts(changed);
    size_t n_classes = design->n_classes;
    if (n_classes == 0)
        return fabs(gt_design_original_scale(design, after.values[row]) -
                    gt_design_original_scale(design, before.values[row]));
    if (!has_probabilities(original) || !has_probabilities(changed))
        return after.values[row] != before.values[row];
    double distance = 0;
    for (size_t k = row * n_classes; k < (row + 1) * n_classes; k++)
        distance += fabs(after.probabilities[k] - before.probabilities[k]);
    return distance / 2;
}

double gt_row_sample_change(const gt_row_sample *sample, gt_predictions changed) {
    const gt_frame *frame = sample->frame;
    double total = total_weight(frame);
    double mean = 0;
    for (size_t i = 0; i < frame->n_rows; i++)
        mean += gt_frame_weight(frame, i) / total *
                row_change(frame->design, sample->predictions, changed, i);
    return mean;
}

void gt_row_sample_means(const gt_row_sample *sample, gt_predictions predictions, double *means) {
    const gt_frame *frame = sample->frame;
    size_t n_classes = predictions.n_classes;
    gridtune_output parts = gt_predictions_parts(predictions);
    double total = total_weight(frame);
    memset(means, 0, MAX(n_classes, 1) * sizeof *means);
    for (size_t i = 0; i < frame->n_rows; i++) {
        double share = gt_frame_weight(frame, i) / total;
        if (n_classes == 0)
            means[0] += share * gt_design_original_scale(frame->design, parts.values[i]);
        else if (!has_probabilities(predictions))
            means[(size_t)parts.values[i]] += share;
        for (size_t k = 0; has_probabilities(predictions) && k < n_classes; k++)
            means[k] += share * parts.probabilities[i * n_classes + k];
    }
}

/* ---- Threads ---- */

typedef struct job_list {
    bool (*job)(void *data, size_t index, GError **error);
    void *data;
    atomic_bool failed;
    GError *error; /* the first; only the thread that sets `failed` writes it */
} job_list;

static void run_job(void *data, size_t index, G_GNUC_UNUSED size_t lane) {
    job_list *jobs = data;
    g_autoptr(GError) error = NULL;
    if (atomic_load(&jobs->failed) || jobs->job(jobs->data, index, &error))
        return;
    if (!atomic_exchange(&jobs->failed, true))
        jobs->error = g_steal_pointer(&error);
}

bool gt_effects_run(const gt_effects_source *source, size_t count,
                    bool (*job)(void *data, size_t index, GError **error), void *data,
                    GError **error) {
    job_list jobs = {.job = job, .data = data};
    gt_parallel(source->n_threads, count, run_job, &jobs);
    if (!jobs.error)
        return true;
    g_propagate_error(error, jobs.error);
    return false;
}
