/* Estimates Shapley values from predictions alone, by antithetic permutation sampling. A walk
 * starts at a row of the background, takes the explained row's predictors one by one in a random
 * order, and then gives them back in the same order. Each change in the prediction is credited to
 * the predictor that made it. So the values always add up, and one walk is exact for a model in
 * which no three predictors act together.
 *
 * A walk's order follows from the seed and its number, so a row's values do not depend on the rows
 * beside it. */
#include "analysis/shapley/methods.h"

#include "base/memory.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "data/frame/mixed_rows.h"

enum {
    MIN_WALKS = 8, /* otherwise there is one from each row of the background */
    BATCH_NUMBERS = 1 << 19,
    MIN_BATCH_STOPS = 64,
    MAX_BATCH_STOPS = 1 << 14
};

typedef enum stop_kind {
    START,
    TAKING,
    GIVING_BACK
} stop_kind;

/* A row to predict: where a walk stands once `predictor` has changed. */
typedef struct stop {
    uint64_t walk_seed;
    uint64_t last_key; /* the predictors with keys up to this one have changed */
    uint32_t index;    /* of the explained row, in the batch */
    uint32_t row;      /* the same, in the frame */
    uint32_t background_row;
    uint32_t predictor;
    stop_kind kind;
    bool is_own_row; /* every value is the explained row's */
} stop;

typedef struct sampler {
    const gt_shapley_source *source;
    const gt_shapley_batch *batch;
    size_t n_walks;
    stop *stops; /* those that wait for a prediction */
    size_t n_stops;
    size_t capacity;
    double last_prediction;
    gt_sort_item *order; /* the predictors in which the two rows of a walk differ */
} sampler;

static void clear_sampler(sampler *self) {
    g_free(self->stops);
    g_free(self->order);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sampler, clear_sampler)

/* A walk takes predictors by rising key. No two have the same. */
static uint64_t key_of(uint64_t walk_seed, size_t predictor) {
    gt_random random = {walk_seed + predictor * GT_RANDOM_STEP};
    return gt_random_next(&random);
}

static bool has_own_value(const stop *at, size_t predictor) {
    return (key_of(at->walk_seed, predictor) <= at->last_key) == (at->kind == TAKING);
}

/* ---- The rows of the stops ---- */

static void *new_array(gt_frame *owner, size_t count, size_t size, GError **error) {
    return gt_frame_adopt(owner, gt_allocate_unset(count, size, error));
}

static bool mix_dense(const sampler *self, gt_frame *mixed, GError **error) {
    const gt_frame *frame = self->batch->frame;
    const gt_frame *background = self->source->background->rows;
    size_t n_dense = gt_frame_n_dense(frame);
    double *values = new_array(mixed, n_dense, self->n_stops * sizeof *values, error);
    if (!values)
        return false;
    gt_missing_counts *counts = new_array(mixed, n_dense, sizeof *counts, error);
    if (!counts)
        return false;
    mixed->values = values;
    mixed->missing_counts = counts;
    for (size_t v = 0; v < n_dense; v++) {
        const double *own = gt_frame_values(frame, v);
        const double *other = gt_frame_values(background, v);
        size_t predictor = self->source->predictor_of[v];
        for (const stop *at = self->stops; at < self->stops + self->n_stops; at++)
            *values++ = has_own_value(at, predictor) ? own[at->row] : other[at->background_row];
        counts[v] = frame->missing_counts[v];
        counts[v].n_missing += background->missing_counts[v].n_missing;
    }
    return true;
}

/* Merges the entries that a stop has from its two rows, and returns how many it wrote. */
static size_t mix_entries(const sampler *self, const stop *at, uint32_t *columns, double *entries) {
    const gt_frame *own = self->batch->frame;
    const gt_frame *other = self->source->background->rows;
    gt_entry_range a = {own->starts[at->row], own->starts[at->row + 1]};
    gt_entry_range b = {other->starts[at->background_row], other->starts[at->background_row + 1]};
    size_t count = 0;
    while (a.first < a.end || b.first < b.end) {
        bool is_own = b.first == b.end ||
                      (a.first < a.end && own->columns[a.first] <= other->columns[b.first]);
        const gt_frame *from = is_own ? own : other;
        size_t place = is_own ? a.first++ : b.first++;
        if (has_own_value(at, self->source->predictor_of[from->columns[place]]) != is_own)
            continue;
        columns[count] = from->columns[place];
        entries[count++] = from->entries[place];
    }
    return count;
}

static bool mix_sparse(const sampler *self, gt_frame *mixed, GError **error) {
    const size_t *own_starts = self->batch->frame->starts;
    const gt_frame *background = self->source->background->rows;
    size_t max_entries = self->n_stops * background->starts[background->n_rows];
    for (const stop *at = self->stops; at < self->stops + self->n_stops; at++)
        max_entries += own_starts[at->row + 1] - own_starts[at->row];
    size_t *starts = new_array(mixed, self->n_stops + 1, sizeof *starts, error);
    if (!starts)
        return false;
    uint32_t *columns = new_array(mixed, max_entries, sizeof *columns, error);
    if (!columns)
        return false;
    double *entries = new_array(mixed, max_entries, sizeof *entries, error);
    if (!entries)
        return false;
    starts[0] = 0;
    for (size_t i = 0; i < self->n_stops; i++)
        starts[i + 1] = starts[i] + mix_entries(self, &self->stops[i], columns + starts[i],
                                                entries + starts[i]);
    mixed->starts = starts;
    mixed->columns = columns;
    mixed->entries = entries;
    return true;
}

/* A row keeps its offset all the way, which so becomes part of its base. */
static bool copy_offsets(const sampler *self, gt_frame *mixed, GError **error) {
    double *offsets = new_array(mixed, self->n_stops, sizeof *offsets, error);
    if (!offsets)
        return false;
    for (size_t i = 0; i < self->n_stops; i++)
        offsets[i] = self->batch->frame->offsets[self->stops[i].row];
    mixed->offsets = offsets;
    return true;
}

static gt_frame *frame_of_stops(const sampler *self, GError **error) {
    const gt_frame *frame = self->batch->frame;
    g_autoptr(gt_frame) mixed = gt_frame_new(frame->design);
    mixed->n_rows = self->n_stops;
    if (!mix_dense(self, mixed, error))
        return NULL;
    if (frame->starts && !mix_sparse(self, mixed, error))
        return NULL;
    if (frame->offsets && !copy_offsets(self, mixed, error))
        return NULL;
    return g_steal_pointer(&mixed);
}

/* ---- Predicting ---- */

static unsigned output_of(const gt_model *model) {
    return model->supported_outputs & GT_OUTPUT_PROBABILITIES
               ? GT_OUTPUT_PROBABILITIES
               : model->supported_outputs & GT_OUTPUT_MARGINS;
}

gridtune_total gt_sampled_total(const gt_model *model) {
    if (model->design->n_classes == 0)
        return GRIDTUNE_TOTAL_RESPONSE;
    return output_of(model) == GT_OUTPUT_MARGINS ? GRIDTUNE_TOTAL_MARGIN
                                                 : GRIDTUNE_TOTAL_PROBABILITY;
}

static double prediction_at(gt_predictions predictions, size_t row, size_t label) {
    double value = predictions.numbers[row];
    gridtune_output parts = gt_predictions_parts(predictions);
    if (parts.probabilities)
        return parts.probabilities[row * predictions.n_classes + label];
    if (parts.margins)
        return parts.margins[row];
    return predictions.n_classes ? value == (double)label : value;
}

double *gt_predict_totals(const gt_shapley_source *source, const gt_frame *frame, size_t label,
                          GError **error) {
    gt_predictions predictions = {0};
    if (!gt_model_predict(source->model, frame, output_of(source->model), NAN, source->n_threads,
                          source->canceller, &predictions, error))
        return NULL;
    for (size_t i = 0; i < frame->n_rows; i++) /* in place of the row's value */
        predictions.numbers[i] = prediction_at(predictions, i, label);
    return predictions.numbers;
}

static void credit(sampler *self, const stop *at, double prediction) {
    const gt_shapley_batch *batch = self->batch;
    double change = (prediction - self->last_prediction) / (double)(2 * self->n_walks);
    if (at->kind == START)
        batch->bases[at->index] += prediction / (double)self->n_walks;
    else
        batch->values[at->index * self->source->predictors->count + at->predictor] +=
            at->kind == TAKING ? change : -change;
    if (at->is_own_row)
        batch->totals[at->index] = prediction;
    self->last_prediction = prediction;
}

static bool predict_stops(sampler *self, GError **error) {
    g_autoptr(gt_frame) mixed = frame_of_stops(self, error);
    if (!mixed)
        return false;
    g_autofree double *totals = gt_predict_totals(self->source, mixed, self->batch->label, error);
    if (!totals)
        return false;
    for (size_t i = 0; i < self->n_stops; i++)
        credit(self, &self->stops[i], totals[i]);
    self->n_stops = 0;
    return true;
}

/* ---- Walking ---- */

static bool add_stop(sampler *self, stop at, GError **error) {
    if (self->n_stops == self->capacity && !predict_stops(self, error))
        return false;
    self->stops[self->n_stops++] = at;
    return true;
}

/* Sorts the predictors in which the walk's two rows differ, and returns their number. */
static size_t plan_order(const sampler *self, const stop *start) {
    const gt_shapley_source *source = self->source;
    size_t count = 0;
    for (size_t p = 0; p < source->predictors->count; p++)
        if (!gt_rows_agree(gt_predictors_inputs(source->predictors, p, p + 1), self->batch->frame,
                           start->row, source->background->rows, start->background_row))
            self->order[count++] =
                (gt_sort_item){.key = key_of(start->walk_seed, p), .row = (uint32_t)p};
    gt_radix_sort(self->order, count);
    return count;
}

static bool add_walk(sampler *self, size_t index, size_t walk, GError **error) {
    stop at = {.walk_seed = gt_random_derive(self->source->seed, walk),
               .last_key = UINT64_MAX,
               .index = (uint32_t)index,
               .row = (uint32_t)gt_subset_row(self->batch->rows, index),
               .background_row = (uint32_t)(walk % self->source->background->rows->n_rows),
               .kind = START};
    size_t count = plan_order(self, &at);
    at.is_own_row = count == 0;
    if (!add_stop(self, at, error))
        return false;
    for (size_t k = 0; k < 2 * count; k++) {
        const gt_sort_item *next = &self->order[k < count ? k : k - count];
        at.kind = k < count ? TAKING : GIVING_BACK;
        at.last_key = next->key;
        at.predictor = next->row;
        at.is_own_row = k + 1 == count;
        if (!add_stop(self, at, error))
            return false;
    }
    return true;
}

static size_t count_batch_stops(const gt_shapley_source *source, const gt_frame *frame) {
    size_t width = gt_frame_n_dense(frame);
    if (frame->starts)
        width = frame->starts[frame->n_rows] / frame->n_rows + source->background->rows->starts[1];
    return CLAMP(BATCH_NUMBERS / (width + 1), MIN_BATCH_STOPS, MAX_BATCH_STOPS);
}

bool gt_explain_by_sampling(const gt_shapley_source *source, const gt_shapley_batch *batch,
                            GError **error) {
    g_auto(sampler) self = {.source = source,
                            .batch = batch,
                            .n_walks = MAX(source->background->rows->n_rows, MIN_WALKS),
                            .capacity = count_batch_stops(source, batch->frame)};
    self.stops = GT_NEW(stop, self.capacity, error);
    if (!self.stops)
        return false;
    self.order = GT_NEW(gt_sort_item, 2 * source->predictors->count, error);
    if (!self.order)
        return false;
    for (size_t index = 0; index < batch->rows.n_rows; index++)
        for (size_t walk = 0; walk < self.n_walks; walk++)
            if (!add_walk(&self, index, walk, error))
                return false;
    return predict_stops(&self, error);
}
