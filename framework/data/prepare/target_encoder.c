#include "data/prepare/target_encoder.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/number.h"
#include "data/prepare/covariates.h"
#include "data/resample/inner_folds.h"

#include <math.h>
#include <stdlib.h>

enum {
    N_INNER_FOLDS = 10,
    MAX_HALVINGS = 8,  /* of a gap in time */
    N_SWEEPS = 4,      /* of backfitting, where there are several factors */
    RARE_BELOW = 5,    /* rows */
    MIN_POOL_ROWS = 30 /* the rare levels need this many between them for a mean of their own */
};

/* Each array holds one column after another. */
typedef struct encoded_factor {
    size_t variable;
    size_t n_slots; /* its levels, then one for missing values, then one for any new level */
    double *of_slot;
    double *of_row; /* cross-fitted; NULL in an encoder that was read */
} encoded_factor;

struct gt_target_encoder {
    const gt_design *design;
    size_t n_rows;
    size_t n_factors;
    /* Fewest levels first. Where one factor lies within another, as streets do in towns, the
     * coarser then takes what they share, and a new street still gets its town's effect. */
    encoded_factor *factors;
    size_t *factor_of; /* by variable */
};

static size_t count_slots(const gt_design *design, size_t variable) {
    return design->dense[variable].levels.count + 2;
}

static size_t slot_of(const encoded_factor *factor, double code) {
    size_t n_levels = factor->n_slots - 2;
    if (isnan(code))
        return n_levels;
    return code < (double)n_levels ? (size_t)code : n_levels + 1;
}

static int compare_factors(const void *first, const void *second) {
    const encoded_factor *a = first;
    const encoded_factor *b = second;
    if (a->n_slots != b->n_slots)
        return a->n_slots < b->n_slots ? -1 : 1;
    return GT_COMPARE(a->variable, b->variable);
}

gt_target_encoder *gt_target_encoder_new(const gt_design *design, GError **error) {
    g_autoptr(gt_target_encoder) encoder = g_new0(gt_target_encoder, 1);
    encoder->design = design;
    encoder->factors = GT_NEW(encoded_factor, design->n_dense, error);
    if (!encoder->factors)
        return NULL;
    encoder->factor_of = GT_NEW(size_t, design->n_dense, error);
    if (!encoder->factor_of)
        return NULL;
    for (size_t v = 0; v < design->n_dense; v++)
        if (gt_has_many_levels(design, v))
            encoder->factors[encoder->n_factors++] =
                (encoded_factor){.variable = v, .n_slots = count_slots(design, v)};
    qsort(encoder->factors, encoder->n_factors, sizeof *encoder->factors, compare_factors);
    for (size_t f = 0; f < encoder->n_factors; f++) {
        encoded_factor *factor = &encoder->factors[f];
        encoder->factor_of[factor->variable] = f;
        factor->of_slot = GT_NEW(double, factor->n_slots *gt_encoded_width(design), error);
        if (!factor->of_slot)
            return NULL;
    }
    return g_steal_pointer(&encoder);
}

void gt_target_encoder_free(gt_target_encoder *encoder) {
    if (!encoder)
        return;
    for (size_t f = 0; f < encoder->n_factors; f++) {
        g_free(encoder->factors[f].of_slot);
        g_free(encoder->factors[f].of_row);
    }
    g_free(encoder->factors);
    g_free(encoder->factor_of);
    g_free(encoder);
}

/* ---- Fitting ---- */

/* What a level's effect is shrunk toward, and how hard. It is learned from all training rows, and
 * serves every inner fold: if it varied with the fold, so would the encoding of a new level, and a
 * model could read the fold's mean response from that. */
typedef struct prior {
    double weight;      /* it counts as rows of this total weight; infinite if levels are alike */
    double rare_effect; /* that of the rare levels, pooled; a common level's prior effect is 0 */
} prior;

typedef struct fitter {
    gt_target_encoder *encoder;
    gt_grouping *groupings; /* for each factor */
    prior *priors;          /* likewise */
    gt_covariates covariates;
    gridtune_folds folds;
    uint32_t *fold_of_row;
    /* For each training row, in one block that starts with `y`: */
    double *y;
    double *weights; /* with a mean of 1 */
    double *fold_weights;
    double *target;
    double *residuals;
} fitter;

enum {
    NUMBERS_PER_ROW = 5
};

static void fitter_clear(fitter *self) {
    for (size_t f = 0; self->groupings && f < self->encoder->n_factors; f++)
        gt_grouping_clear(&self->groupings[f]);
    g_free(self->groupings);
    g_free(self->priors);
    gt_covariates_clear(&self->covariates);
    g_free(self->fold_of_row);
    g_free(self->y);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fitter, fitter_clear)

static bool gather_response(fitter *self, const gt_frame *frame, gt_subset train, GError **error) {
    size_t n_rows = train.n_rows;
    self->y = GT_NEW(double, NUMBERS_PER_ROW *n_rows, error);
    if (!self->y)
        return false;
    self->weights = self->y + n_rows;
    self->fold_weights = self->weights + n_rows;
    self->target = self->fold_weights + n_rows;
    self->residuals = self->target + n_rows;
    double total = 0;
    for (size_t i = 0; i < n_rows; i++) {
        size_t row = gt_subset_row(train, i);
        self->y[i] = frame->y[row];
        self->weights[i] = gt_frame_weight(frame, row);
        total += self->weights[i];
    }
    for (size_t i = 0; i < n_rows; i++)
        self->weights[i] /= total / (double)n_rows;
    return true;
}

static bool gather_factors(fitter *self, const gt_frame *frame, gt_subset train, GError **error) {
    gt_target_encoder *encoder = self->encoder;
    self->groupings = GT_NEW(gt_grouping, encoder->n_factors, error);
    if (!self->groupings)
        return false;
    self->priors = GT_NEW(prior, encoder->n_factors, error);
    if (!self->priors)
        return false;
    for (size_t f = 0; f < encoder->n_factors; f++) {
        encoded_factor *factor = &encoder->factors[f];
        factor->of_row = GT_NEW(double, train.n_rows *gt_encoded_width(frame->design), error);
        if (!factor->of_row)
            return false;
        if (!gt_grouping_init(&self->groupings[f], train.n_rows, factor->n_slots, error))
            return false;
        const double *codes = gt_frame_values(frame, factor->variable);
        for (size_t i = 0; i < train.n_rows; i++)
            self->groupings[f].of_row[i] =
                (uint32_t)slot_of(factor, codes[gt_subset_row(train, i)]);
    }
    return true;
}

/* In time, the first fold has nothing before it, so its rows get the mean. */
static bool encodes_most_rows(const gridtune_folds *folds, size_t n_rows) {
    size_t n_first = 0;
    for (size_t i = 0; folds->in_time && i < n_rows; i++)
        n_first += folds->of_row[i] == 0;
    return 2 * n_first <= n_rows;
}

/* The seed is fixed, so that a recipe depends on its training rows alone. A gap that would leave
 * the model little but the mean is halved, and at last dropped; the outer splits keep theirs. */
static bool make_folds(fitter *self, const gt_frame *frame, gt_subset train, GError **error) {
    self->fold_of_row = GT_NEW(uint32_t, 2 * train.n_rows, error);
    if (!self->fold_of_row)
        return false;
    gt_frame own = *frame;
    gt_inner_request request = {.rows = &(gridtune_rows){.n_rows = train.n_rows, .y = self->y},
                                .origin = {&own, train},
                                .n_classes = frame->design->n_classes,
                                .n_folds = N_INNER_FOLDS};
    for (int halvings = 0;; halvings++) {
        if (!gt_inner_folds(&request, self->fold_of_row, &self->folds, error))
            return false;
        if (own.gap == 0 || encodes_most_rows(&self->folds, train.n_rows))
            return true;
        own.gap = halvings < MAX_HALVINGS ? own.gap / 2 : 0;
        memset(self->fold_of_row, 0, 2 * train.n_rows * sizeof *self->fold_of_row);
    }
}

/* Returns the mean that it took off. */
static double center(gt_target target) {
    double sum = 0;
    for (size_t i = 0; i < target.n_rows; i++)
        sum += target.weights[i] * target.values[i];
    double mean = sum / (double)target.n_rows;
    for (size_t i = 0; i < target.n_rows; i++)
        target.values[i] -= mean;
    return mean;
}

/* Sets the target to what the factors are to explain in one column. Returns the column's mean. */
static double set_target(const fitter *self, size_t column) {
    const gt_target_encoder *encoder = self->encoder;
    size_t n_classes = encoder->design->n_classes;
    double label = (double)(n_classes == 2 ? encoder->design->positive : column);
    gt_target target = {encoder->n_rows, self->target, self->weights};
    for (size_t i = 0; i < target.n_rows; i++)
        target.values[i] = n_classes > 0 ? self->y[i] == label : self->y[i];
    double mean = center(target);
    gt_covariates_remove(&self->covariates, self->groupings, encoder->n_factors, target);
    center(target);
    return mean;
}

static prior learn_prior(const gt_grouping *grouping, gt_target target) {
    gt_anova anova = gt_anova_of(grouping, target);
    if (!(anova.between_variance > 0))
        return (prior){.weight = INFINITY};
    prior learned = {.weight = anova.within_variance / anova.between_variance};
    gt_level_sum pool = {0};
    for (size_t level = 0; level < grouping->n_levels; level++) {
        gt_level_sum sums = grouping->sums[level];
        if (sums.n_rows >= RARE_BELOW)
            continue;
        pool.n_rows += sums.n_rows;
        pool.weight += sums.weight;
        pool.sum += sums.sum;
    }
    if (pool.n_rows >= MIN_POOL_ROWS)
        learned.rare_effect = pool.sum / (pool.weight + learned.weight);
    return learned;
}

static void shrink_effects(const gt_grouping *grouping, prior toward) {
    for (size_t level = 0; level < grouping->n_levels; level++) {
        gt_level_sum sums = grouping->sums[level];
        double effect = sums.n_rows < RARE_BELOW ? toward.rare_effect : 0;
        if (sums.n_rows > 0)
            effect += (sums.sum - sums.weight * effect) / (sums.weight + toward.weight);
        grouping->effects[level] = effect;
    }
}

/* Backfitting: each factor in turn is fitted to what the others have left of the target. */
static void fit_effects(const fitter *self, const double *weights, bool learns_priors) {
    const gt_target_encoder *encoder = self->encoder;
    gt_target residuals = {encoder->n_rows, self->residuals, weights};
    memcpy(residuals.values, self->target, encoder->n_rows * sizeof(double));
    size_t n_sweeps = encoder->n_factors > 1 ? N_SWEEPS : 1;
    for (size_t sweep = 0; sweep < n_sweeps; sweep++) {
        for (size_t f = 0; f < encoder->n_factors; f++) {
            const gt_grouping *grouping = &self->groupings[f];
            if (sweep > 0)
                gt_add_effects(grouping, 1, residuals);
            gt_sum_by_level(grouping, residuals);
            if (learns_priors)
                self->priors[f] = learn_prior(grouping, residuals);
            shrink_effects(grouping, self->priors[f]);
            gt_add_effects(grouping, -1, residuals);
        }
    }
}

static void encode_fold(const fitter *self, size_t column, double mean, size_t fold) {
    const gt_target_encoder *encoder = self->encoder;
    for (size_t i = 0; i < encoder->n_rows; i++)
        self->fold_weights[i] =
            gridtune_fold_trains_on(&self->folds, fold, i) ? self->weights[i] : 0;
    fit_effects(self, self->fold_weights, false);
    for (size_t f = 0; f < encoder->n_factors; f++) {
        const gt_grouping *grouping = &self->groupings[f];
        double *of_row = encoder->factors[f].of_row + column * encoder->n_rows;
        for (size_t i = 0; i < encoder->n_rows; i++)
            if (self->fold_of_row[i] == fold)
                of_row[i] = mean + grouping->effects[grouping->of_row[i]];
    }
}

static void encode_column(const fitter *self, size_t column) {
    const gt_target_encoder *encoder = self->encoder;
    double mean = set_target(self, column);
    fit_effects(self, self->weights, true);
    for (size_t f = 0; f < encoder->n_factors; f++) {
        const encoded_factor *factor = &encoder->factors[f];
        for (size_t slot = 0; slot < factor->n_slots; slot++)
            factor->of_slot[column * factor->n_slots + slot] =
                mean + self->groupings[f].effects[slot];
    }
    for (size_t fold = 0; fold < self->folds.count; fold++)
        encode_fold(self, column, mean, fold);
}

static bool is_finite(const gt_target_encoder *encoder) {
    for (size_t f = 0; f < encoder->n_factors; f++) {
        const encoded_factor *factor = &encoder->factors[f];
        if (!gt_are_finite(factor->of_slot, factor->n_slots * gt_encoded_width(encoder->design)))
            return false;
    }
    return true;
}

bool gt_target_encoder_fit(gt_target_encoder *encoder, const gt_frame *frame, gt_subset train,
                           GError **error) {
    g_auto(fitter) self = {.encoder = encoder};
    encoder->n_rows = train.n_rows;
    if (!gather_response(&self, frame, train, error))
        return false;
    if (!gather_factors(&self, frame, train, error))
        return false;
    if (!make_folds(&self, frame, train, error))
        return false;
    if (!gt_covariates_init(&self.covariates, frame, train, error))
        return false;
    for (size_t column = 0; column < gt_encoded_width(encoder->design); column++)
        encode_column(&self, column);
    if (!is_finite(encoder))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "the response is too large for target encoding; divide it by a constant");
    return true;
}

size_t gt_target_encoder_bytes(const gt_design *design, size_t n_rows) {
    size_t of_factors = 0;
    for (size_t v = 0; v < design->n_dense; v++) {
        if (!gt_has_many_levels(design, v))
            continue;
        size_t n_slots = count_slots(design, v);
        of_factors += (n_slots + n_rows) * gt_encoded_width(design) * sizeof(double) +
                      n_slots * (sizeof(gt_level_sum) + sizeof(double));
    }
    size_t per_row =
        (NUMBERS_PER_ROW + 1) * sizeof(double) + (design->n_dense + 1) * sizeof(uint32_t);
    return of_factors > 0 ? of_factors + n_rows * per_row : 0;
}

/* ---- Applying and storing ---- */

void gt_target_encoder_apply(const gt_target_encoder *encoder, gt_part part, double *values,
                             size_t count) {
    const encoded_factor *factor = &encoder->factors[encoder->factor_of[part.variable]];
    const double *of_slot = factor->of_slot + part.level * factor->n_slots;
    for (size_t i = 0; i < count; i++)
        values[i] = of_slot[slot_of(factor, values[i])];
}

const double *gt_target_encoder_cross_fitted(const gt_target_encoder *encoder, gt_part part) {
    const encoded_factor *factor = &encoder->factors[encoder->factor_of[part.variable]];
    return factor->of_row + part.level * encoder->n_rows;
}

void gt_target_encoder_write(const gt_target_encoder *encoder, gt_writer *writer) {
    for (size_t f = 0; f < encoder->n_factors; f++)
        gt_write_array(writer, encoder->factors[f].of_slot,
                       encoder->factors[f].n_slots * gt_encoded_width(encoder->design),
                       sizeof(double));
}

bool gt_target_encoder_read(gt_target_encoder *encoder, gt_reader *reader) {
    for (size_t f = 0; f < encoder->n_factors; f++) {
        size_t count = encoder->factors[f].n_slots * gt_encoded_width(encoder->design);
        const double *stored = gt_read_array(reader, count, sizeof(double));
        if (!stored)
            return false;
        memcpy(encoder->factors[f].of_slot, stored, count * sizeof(double));
    }
    return is_finite(encoder);
}
