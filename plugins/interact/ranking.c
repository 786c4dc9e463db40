/* Finds the terms that explain what no sum of curves of single columns can. It fits such an
 * additive model, with a mean for each bin of each column. Then it cuts each possible term into
 * bins too, and scores it by the squares of the residuals that its bins' means explain. */
#include "interact/interact.h"

#include "base/radix_sort.h"
#include "common/arena.h"
#include "common/row.h"
#include "common/spaced_sample.h"
#include "interact/routines.h"

#include <float.h>

#define SMOOTHING 3.0F /* rows with no residual that each bin gains */
#define STEP_SIZE 0.6F /* of backfitting; so that like columns share the credit */
/* Columns whose spreads are within this ratio may be in one unit, and are also added as they are.
 */
#define LIKE_SPREADS 4.0

enum {
    MAX_SAMPLED = 8192, /* the sample has up to twice as many rows */
    MAX_PAIRED = 20,    /* columns */
    MIN_BINS = 6,
    MAX_BINS = 24,
    MAX_CODES = 256, /* a factor's later levels share the last */
    N_EDGE_ROWS = 192,
    N_PASSES = 4,
    N_TARGETS = 7 /* with more classes, some share a target */
};

/* The weighted residuals of a row or a bin, one for each target, and then its weight. */
typedef float tally __attribute__((vector_size((N_TARGETS + 1) * sizeof(float)), aligned(16)));

typedef struct numeric_column {
    size_t column;
    double *values; /* of the sample */
    double spread;
    bool has_negatives;
} numeric_column;

typedef struct screen {
    gridtune_call *call;
    const gridtune_rows *rows;
    size_t n_sampled;
    size_t n_padded; /* the length of each array of values or bins */
    const uint32_t *sample;
    size_t n_bins;
    tally *residuals;
    double *values; /* room for a column or a term */
    uint8_t *bins;  /* likewise */
} screen;

/* ---- Bins ---- */

/* Returns how many edges there are: quantiles of a few rows, without repeats. */
static size_t find_edges(const screen *self, const double *values, double *edges) {
    gt_sort_item items[2 * N_EDGE_ROWS];
    size_t n_items = smaller(self->n_sampled, N_EDGE_ROWS), count = 0;
    for (size_t i = 0; i < n_items; i++) {
        double value = values[i * self->n_sampled / n_items];
        if (!isnan(value))
            items[count++] = gt_sort_item_of(value, 0);
    }
    gt_radix_sort(items, count);
    size_t n_edges = 0;
    for (size_t bin = 1; count > 0 && bin < self->n_bins; bin++) {
        double edge = gt_key_number(items[bin * count / self->n_bins].key);
        if (n_edges == 0 || edge > edges[n_edges - 1])
            edges[n_edges++] = edge;
    }
    return n_edges;
}

/* Returns the number of bins. A missing value is in the first. */
static size_t cut_numbers(const screen *self, const double *values, uint8_t *bins) {
    double edges[MAX_BINS];
    size_t n_edges = find_edges(self, values, edges);
    ISA_SELECT(interact_routines)->find_bins(values, self->n_padded, edges, n_edges, bins);
    return n_edges + 1;
}

static void gather(const screen *self, size_t column, double *values) {
    size_t n_columns = self->call->layout->n_columns;
    for (size_t i = 0; i < self->n_sampled; i++)
        values[i] = self->rows->x[self->sample[i] * n_columns + column];
}

static bool is_categorical(const gridtune_layout *layout, size_t column) {
    return (layout->n_levels && layout->n_levels[column] > 0) ||
           (layout->is_categorical && layout->is_categorical[column]);
}

static size_t cut_column(const screen *self, size_t column, uint8_t *bins) {
    gather(self, column, self->values);
    if (!is_categorical(self->call->layout, column))
        return cut_numbers(self, self->values, bins);
    size_t n_bins = 1;
    for (size_t i = 0; i < self->n_sampled; i++) {
        bins[i] = self->values[i] >= 0 ? (uint8_t)fmin(self->values[i] + 1, MAX_CODES - 1) : 0;
        n_bins = larger(n_bins, bins[i] + 1U);
    }
    return n_bins;
}

/* Sets each bin's mean residuals, and returns the squares that those explain. */
static double find_means(const screen *self, const uint8_t *bins, size_t n_bins, tally *means) {
    memset(means, 0, n_bins * sizeof *means);
    for (size_t i = 0; i < self->n_sampled; i++)
        means[bins[i]] += self->residuals[i];
    double explained = 0;
    for (size_t bin = 0; bin < n_bins; bin++) {
        float weight = means[bin][N_TARGETS] + SMOOTHING;
        means[bin] /= weight;
        means[bin][N_TARGETS] = 0;
        for (size_t k = 0; k < N_TARGETS; k++)
            explained += (double)(weight * means[bin][k] * means[bin][k]);
    }
    return explained;
}

/* Takes a share of its bin's means from each row's residuals. */
static double fit_bins(const screen *self, const uint8_t *bins, size_t n_bins, float share) {
    tally means[MAX_CODES];
    double explained = find_means(self, bins, n_bins, means);
    for (size_t i = 0; i < self->n_sampled; i++)
        self->residuals[i] -= means[bins[i]] * (share * self->residuals[i][N_TARGETS]);
    return explained;
}

/* ---- The additive model ---- */

/* Weights get a mean of 1, and a numeric response is brought within 1 of its mean. */
static void start_residuals(const screen *self) {
    const double *y = self->rows->y;
    double n_sampled = (double)self->n_sampled;
    double mean_weight = 0, mean = 0, reach = DBL_MIN;
    for (size_t i = 0; i < self->n_sampled; i++) {
        mean_weight += row_weight(self->rows, self->sample[i]) / n_sampled;
        mean += y[self->sample[i]] / n_sampled;
    }
    for (size_t i = 0; i < self->n_sampled; i++)
        reach = fmax(reach, fabs(y[self->sample[i]] - mean));
    for (size_t i = 0; i < self->n_sampled; i++) {
        size_t row = self->sample[i];
        float weight = (float)(row_weight(self->rows, row) / fmax(mean_weight, DBL_MIN));
        if (self->call->layout->n_classes)
            self->residuals[i][(size_t)y[row] % N_TARGETS] = weight;
        else
            self->residuals[i][0] = weight * (float)((y[row] - mean) / reach);
        self->residuals[i][N_TARGETS] = weight;
    }
    memset(self->bins, 0, self->n_sampled);
    fit_bins(self, self->bins, 1, 1);
}

/* Leaves its residuals, and ranks the columns that may be paired by what they explain. `ranking`
 * has room to sort all the columns. */
static bool fit_additive(const screen *self, gt_sort_item *ranking, size_t *n_ranked) {
    size_t n_columns = self->call->layout->n_columns;
    scope_arena arena = {.call = self->call, .scope = GRIDTUNE_CALL};
    uint8_t *bins = arena_allocate(&arena, n_columns, self->n_padded);
    size_t *n_bins = arena_allocate(&arena, n_columns, sizeof *n_bins);
    double *explained = arena_allocate(&arena, n_columns, sizeof *explained);
    if (arena.failed)
        return false;
    start_residuals(self);
    for (size_t j = 0; j < n_columns; j++)
        n_bins[j] = cut_column(self, j, bins + j * self->n_padded);
    for (size_t pass = 0; pass < N_PASSES; pass++)
        for (size_t j = 0; j < n_columns; j++)
            explained[j] += fit_bins(self, bins + j * self->n_padded, n_bins[j], STEP_SIZE);
    *n_ranked = 0;
    for (size_t j = 0; j < n_columns; j++)
        if (!is_categorical(self->call->layout, j) && n_bins[j] > 3)
            ranking[(*n_ranked)++] = gt_sort_item_of(-explained[j], j);
    gt_radix_sort(ranking, *n_ranked);
    return true;
}

/* ---- Terms ---- */

/* The spread is the mean distance from the mean. */
static void describe_column(const screen *self, numeric_column *described) {
    const double *values = described->values;
    gather(self, described->column, described->values);
    double count = 0, mean = 0;
    for (size_t i = 0; i < self->n_sampled; i++) {
        count += !isnan(values[i]);
        described->has_negatives |= values[i] < 0;
    }
    for (size_t i = 0; i < self->n_sampled; i++)
        mean += isnan(values[i]) ? 0 : values[i] / count;
    for (size_t i = 0; i < self->n_sampled; i++)
        described->spread += isnan(values[i]) ? 0 : fabs(values[i] - mean) / count;
}

typedef struct scored_term {
    interact_term term;
    double score;
} scored_term;

/* Replaces `best` if this term of the two columns is better. */
static void try_term(const screen *self, const numeric_column *a, const numeric_column *b,
                     interact_operation operation, double factor, scored_term *best) {
    interact_term term = {a->column, b->column, operation, factor};
    ISA_SELECT(interact_routines)
        ->combine(term, a->values, b->values, self->n_padded, self->values);
    tally means[MAX_BINS];
    double score = find_means(self, self->bins, cut_numbers(self, self->values, self->bins), means);
    if (score > best->score)
        *best = (scored_term){term, score};
}

/* Writes two: the best term that rises with both columns, and the best that sets one against the
 * other. The rest would say much the same. */
static void score_pair(const screen *self, const numeric_column *a, const numeric_column *b,
                       scored_term *best) {
    double ratio = a->spread / b->spread;
    for (size_t side = 0; side < 2; side++) {
        double sign = side ? -1 : 1;
        best[side].score = -1;
        if (!isnormal(ratio) || (ratio < LIKE_SPREADS && ratio > 1 / LIKE_SPREADS))
            try_term(self, a, b, INTERACT_SUM, sign, &best[side]);
        if (isnormal(ratio))
            try_term(self, a, b, INTERACT_SUM, sign * ratio, &best[side]);
    }
    try_term(self, a, b, INTERACT_PRODUCT, 1, &best[0]);
    if (!a->has_negatives && !b->has_negatives)
        try_term(self, a, b, INTERACT_SHARE, 1, &best[1]);
}

static bool rank_pairs(const screen *self, const numeric_column *columns, size_t n_columns,
                       interact_term *terms, size_t *count) {
    size_t n_scored = 0, max_scored = n_columns * n_columns;
    scope_arena arena = {.call = self->call, .scope = GRIDTUNE_CALL};
    scored_term *scored = arena_allocate(&arena, max_scored, sizeof *scored);
    gt_sort_item *ranking = arena_allocate(&arena, 2 * max_scored, sizeof *ranking);
    if (arena.failed)
        return false;
    for (size_t b = 1; b < n_columns; b++) {
        if (self->call->cancelled(self->call))
            return false;
        for (size_t a = 0; a < b; a++, n_scored += 2)
            score_pair(self, &columns[a], &columns[b], scored + n_scored);
    }
    for (size_t t = 0; t < n_scored; t++)
        ranking[t] = gt_sort_item_of(-scored[t].score, t);
    gt_radix_sort(ranking, n_scored);
    *count = smaller(*count, n_scored);
    for (size_t t = 0; t < *count; t++)
        terms[t] = scored[ranking[t].row].term;
    return true;
}

bool interact_rank_terms(gridtune_call *call, const gridtune_rows *rows, interact_term *terms,
                         size_t *count) {
    size_t spacing = larger(rows->n_rows / MAX_SAMPLED, 1), n_sampled = rows->n_rows / spacing;
    size_t n_padded = round_up(n_sampled, INTERACT_PAD);
    scope_arena arena = {.call = call, .scope = GRIDTUNE_CALL};
    screen self = {.call = call,
                   .rows = rows,
                   .n_sampled = n_sampled,
                   .n_padded = n_padded,
                   .sample = spaced_sample(call, n_sampled, spacing),
                   .n_bins = (size_t)fmin(fmax(sqrt((double)n_sampled) / 3, MIN_BINS), MAX_BINS)};
    self.residuals = arena_allocate(&arena, n_sampled, sizeof *self.residuals);
    self.values = arena_allocate(&arena, n_padded, sizeof *self.values);
    self.bins = arena_allocate(&arena, n_padded, sizeof *self.bins);
    double *values = arena_allocate(&arena, MAX_PAIRED, n_padded * sizeof *values);
    gt_sort_item *ranking = arena_allocate(&arena, 2 * call->layout->n_columns, sizeof *ranking);
    size_t n_ranked = 0;
    if (!self.sample || arena.failed || !fit_additive(&self, ranking, &n_ranked))
        return false;
    numeric_column columns[MAX_PAIRED];
    size_t n_paired = smaller(n_ranked, MAX_PAIRED);
    for (size_t k = 0; k < n_paired; k++) {
        columns[k] = (numeric_column){.column = ranking[k].row, .values = values + k * n_padded};
        describe_column(&self, &columns[k]);
    }
    return rank_pairs(&self, columns, n_paired, terms, count);
}
