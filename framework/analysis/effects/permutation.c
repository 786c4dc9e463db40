#include "analysis/effects/permutation.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/random.h"
#include "metric/tally.h"

#include <stdlib.h>

/* ---- Screening ----
 *
 * Blocks of neighbouring predictors are shuffled together. The blocks that matter most are halved
 * and the others dropped, until each is one predictor. */

typedef struct block {
    size_t first;
    size_t end;
    double change;
} block;

typedef struct screening {
    const gt_row_sample *sample;
    block *blocks;
    size_t count;
} screening;

size_t gt_screening_shuffles(size_t n_predictors, size_t n_kept) {
    return 2 * n_kept * (size_t)ceil(log2((double)n_predictors / (double)n_kept));
}

static bool measure_block(void *data, size_t index, GError **error) {
    const screening *self = data;
    const gt_effects_source *source = self->sample->source;
    block *own = &self->blocks[index];
    gt_inputs inputs = gt_predictors_inputs(source->predictors, own->first, own->end);
    gt_predictions changed = gt_row_sample_shuffle(self->sample, inputs, ~source->seed, error);
    if (!changed.numbers)
        return false;
    own->change = gt_row_sample_change(self->sample, changed);
    g_free(changed.numbers);
    return true;
}

/* Highest first, and NaN last. Ties go by `place`. */
static int compare_ranked(double a, size_t a_place, double b, size_t b_place) {
    a = isnan(a) ? -(double)INFINITY : a;
    b = isnan(b) ? -(double)INFINITY : b;
    if (a != b)
        return a > b ? -1 : 1;
    return GT_COMPARE(a_place, b_place);
}

static int compare_blocks(const void *first, const void *second) {
    const block *a = first;
    const block *b = second;
    return compare_ranked(a->change, a->first, b->change, b->first);
}

/* Keeps the first `n_kept` blocks, each in two halves. Returns whether any could be halved. */
static bool halve_blocks(screening *self, size_t n_kept) {
    self->count = n_kept;
    for (size_t i = 0; i < n_kept; i++) {
        block *own = &self->blocks[i];
        size_t middle = own->first + (own->end - own->first) / 2;
        if (middle == own->first)
            continue;
        self->blocks[self->count++] = (block){.first = middle, .end = own->end};
        own->end = middle;
    }
    return self->count > n_kept;
}

bool gt_screen_predictors(const gt_row_sample *sample, gt_importance *kept, size_t n_kept,
                          GError **error) {
    g_autofree block *blocks = GT_NEW(block, 2 * n_kept, error);
    if (!blocks)
        return false;
    size_t n_predictors = sample->source->predictors->count;
    for (size_t i = 0; i < n_kept; i++)
        blocks[i] =
            (block){.first = i * n_predictors / n_kept, .end = (i + 1) * n_predictors / n_kept};
    screening self = {.sample = sample, .blocks = blocks};
    while (halve_blocks(&self, n_kept)) {
        if (!gt_effects_run(sample->source, self.count, measure_block, &self, error))
            return false;
        qsort(blocks, self.count, sizeof *blocks, compare_blocks);
    }
    for (size_t i = 0; i < n_kept; i++)
        kept[i].predictor = blocks[i].first;
    return true;
}

/* ---- Importance ---- */

typedef struct shuffles {
    const gt_permutation *permutation;
    double *losses; /* predictors by repeats */
} shuffles;

static bool score_sample(const gt_permutation *self, gt_predictions predictions, double *score,
                         GError **error) {
    const gt_frame *frame = self->sample->frame;
    gridtune_outcome outcome = gt_outcome_of(frame->design, frame->y, frame->weights, predictions);
    return gt_metric_score(self->metric, &outcome, score, error);
}

static bool measure_loss(const gt_permutation *self, gt_predictions changed, double *loss,
                         GError **error) {
    if (!self->metric) {
        *loss = gt_row_sample_change(self->sample, changed);
        return true;
    }
    double score = 0;
    if (!score_sample(self, changed, &score, error))
        return false;
    *loss = self->metric->higher_is_better ? self->score - score : score - self->score;
    return true;
}

/* A repeat shuffles every predictor in the same way, so that chance moves them together. */
static bool shuffle_once(void *data, size_t index, GError **error) {
    const shuffles *all = data;
    const gt_permutation *self = all->permutation;
    const gt_effects_source *source = self->sample->source;
    size_t predictor = self->importances[index / self->n_repeats].predictor;
    gt_predictions changed = gt_row_sample_shuffle(
        self->sample, gt_predictors_inputs(source->predictors, predictor, predictor + 1),
        gt_random_derive(source->seed, index % self->n_repeats), error);
    g_autofree double *numbers = changed.numbers;
    if (!numbers)
        return false;
    return measure_loss(self, changed, &all->losses[index], error);
}

static void sum_up(gt_importance *importance, const double *losses, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += losses[i];
    importance->mean = sum / (double)count;
    double length = 0;
    for (size_t i = 0; i < count; i++)
        length = hypot(length, losses[i] - importance->mean);
    importance->sd = count > 1 ? length / sqrt((double)count - 1) : (double)NAN;
}

static int compare_importances(const void *first, const void *second) {
    const gt_importance *a = first;
    const gt_importance *b = second;
    return compare_ranked(a->mean, a->predictor, b->mean, b->predictor);
}

bool gt_permutation_run(gt_permutation *self, GError **error) {
    self->score = NAN;
    if (self->metric && !score_sample(self, self->sample->predictions, &self->score, error))
        return false;
    size_t n_shuffles = self->count * self->n_repeats;
    g_autofree double *losses = GT_NEW(double, n_shuffles, error);
    if (!losses)
        return false;
    shuffles all = {.permutation = self, .losses = losses};
    if (!gt_effects_run(self->sample->source, n_shuffles, shuffle_once, &all, error))
        return false;
    for (size_t i = 0; i < self->count; i++)
        sum_up(&self->importances[i], losses + i * self->n_repeats, self->n_repeats);
    qsort(self->importances, self->count, sizeof *self->importances, compare_importances);
    return true;
}
