#include "common/tree/bins.h"

#include "common/spaced_sample.h"
#include "common/tree/bin_search.h"

enum {
    VALUE_BINS = TREE_MAX_BINS - 1, /* one is kept for missing values */
    MAX_ROUNDS = 8,
    /* A tall table's bins are chosen on one row in so many, as far as that leaves enough rows. */
    MIN_SPACING = 4,
    MAX_SPACING = 32,
    MIN_SAMPLED_ROWS = 1 << 15,
    /* With fewer distinct values in the sample, a rare one may deserve a bin, and ranking all the
     * rows is quick. */
    MIN_SAMPLED_VALUES = 4 * TREE_MAX_BINS
};

/* This share of the boundaries is spread evenly over the range of the values, and the rest over
 * their quantiles, so that a long tail does not end up in a single bin. */
static const double RANGE_SHARE = 0.25;

typedef struct binning_job {
    const tree_binned *binned;
    const gridtune_layout *layout;
    size_t n_rows;
    bool *is_binned; /* for each column of a tall table: its bins were chosen on the sample */
} binning_job;

typedef struct gap_weights {
    double per_row;
    double per_unit;
} gap_weights;

/* The distance from one distinct value to the next. All of them add up to about 1. */
static double gap(const tree_ranking *ranking, gap_weights weights, size_t rank) {
    return weights.per_row * (ranking->counts[rank] + ranking->counts[rank + 1]) +
           weights.per_unit * (ranking->values[rank + 1] / 2 - ranking->values[rank] / 2);
}

/* A gap takes at most one boundary however wide it is, which leaves more for the others. */
static double bin_width(const tree_ranking *ranking, gap_weights weights) {
    double width = INFINITY;
    for (size_t round = 0, known = SIZE_MAX; round < MAX_ROUNDS; round++) {
        size_t n_wide = 0;
        double rest = 0;
        for (size_t rank = 0; rank + 1 < ranking->n_values; rank++) {
            double distance = gap(ranking, weights, rank);
            n_wide += distance >= width;
            rest += distance >= width ? 0 : distance;
        }
        if (n_wide == known || n_wide >= VALUE_BINS - 1)
            break;
        known = n_wide;
        width = rest / (double)(VALUE_BINS - 1 - n_wide);
    }
    return width;
}

/* These two write each rank's bin to `scratch`, and return the number of bins. */

static uint32_t group_values(const tree_ranking *ranking, size_t n_rows) {
    size_t last = ranking->n_values - 1;
    double half_range = ranking->values[last] / 2 - ranking->values[0] / 2;
    gap_weights weights = {
        .per_row = (1 - RANGE_SHARE) / 2 / (double)(n_rows - ranking->counts[last + 1]),
        .per_unit = isnormal(half_range) ? RANGE_SHARE / half_range : 0,
    };
    double width = bin_width(ranking, weights);
    double filled = width / 2;
    uint32_t bin = 0;
    for (size_t rank = 0; rank < last; rank++) {
        ranking->scratch[rank] = bin;
        double distance = gap(ranking, weights, rank);
        filled += distance < width ? distance : width;
        if (filled >= width && bin + 1 < VALUE_BINS) {
            filled -= width;
            bin++;
        }
    }
    ranking->scratch[last] = bin;
    return bin + 1;
}

static size_t levels_with(const tree_ranking *ranking, size_t min_rows) {
    size_t count = 0;
    for (size_t rank = 0; rank < ranking->n_values; rank++)
        count += ranking->counts[rank] >= min_rows;
    return count;
}

/* The commonest levels get a bin each, and the others share the last. */
static uint32_t group_levels(const tree_ranking *ranking) {
    size_t min_rows = 1;
    while (levels_with(ranking, min_rows + 1) >= VALUE_BINS - 1)
        min_rows++;
    size_t places_at_min = VALUE_BINS - 1 - levels_with(ranking, min_rows + 1);
    uint32_t bin = 0;
    for (size_t rank = 0; rank < ranking->n_values; rank++) {
        bool just_fits = ranking->counts[rank] == min_rows && places_at_min > 0;
        places_at_min -= just_fits;
        ranking->scratch[rank] =
            just_fits || ranking->counts[rank] > min_rows ? bin++ : VALUE_BINS - 1;
    }
    return VALUE_BINS;
}

static void record_level_bins(tree_bins *bins, const tree_ranking *ranking, size_t n_levels) {
    for (size_t key = 0; key <= n_levels; key++)
        bins->key_bins[key] = TREE_MAX_BINS;
    for (size_t rank = 0; rank < ranking->n_values; rank++)
        bins->key_bins[(size_t)ranking->values[rank] + 1] = (uint16_t)ranking->scratch[rank];
    if (ranking->counts[ranking->n_values])
        bins->key_bins[TREE_MISSING_KEY] = (uint16_t)ranking->scratch[ranking->n_values];
}

static void record_bin_ranges(tree_bins *bins, const tree_ranking *ranking) {
    for (size_t rank = 0; rank < ranking->n_values; rank++)
        bins->high[ranking->scratch[rank]] = ranking->values[rank];
    for (size_t rank = ranking->n_values; rank-- > 0;)
        bins->low[ranking->scratch[rank]] = ranking->values[rank];
    size_t missing = ranking->scratch[ranking->n_values];
    bins->low[missing] = bins->high[missing] = INFINITY;
}

/* Derives the TREE_MISSING_FIRST feature from the TREE_MISSING_LAST one. They share `low` and
 * `high`, which have one extra item in front for its missing bin. */
static void put_missing_first(const tree_bins *bins, tree_bins *missing_first, size_t n_rows) {
    missing_first->n_bins = bins->n_bins;
    missing_first->low = bins->low - 1;
    missing_first->high = bins->high - 1;
    missing_first->low[0] = missing_first->high[0] = -INFINITY;
    for (size_t row = 0; row < n_rows; row++)
        missing_first->codes[row] =
            bins->codes[row] == bins->n_bins - 1 ? 0 : bins->codes[row] + 1U;
}

/* The ranking is a copy, or it would be read again after every byte that is written. */
static void write_codes(tree_ranking ranking, uint8_t *codes) {
    for (size_t row = 0; row < ranking.n_stored; row++)
        codes[row] = (uint8_t)ranking.scratch[ranking.ranks[row]];
}

static void bin_column(void *data, size_t column, const tree_ranking *ranking) {
    const binning_job *job = data;
    tree_bins *bins = &job->binned->bins[job->binned->features.first[column]];
    uint32_t n_bins = 0;
    if (ranking->n_values <= VALUE_BINS)
        for (; n_bins < ranking->n_values; n_bins++)
            ranking->scratch[n_bins] = n_bins;
    else if (bins->kind == TREE_UNORDERED)
        n_bins = group_levels(ranking);
    else
        n_bins = group_values(ranking, job->n_rows);
    ranking->scratch[ranking->n_values] = n_bins;
    bins->n_bins = n_bins + (ranking->counts[ranking->n_values] > 0);
    write_codes(*ranking, bins->codes);
    bins->zero_bin = ranking->scratch[ranking->zero_rank];
    if (ranking->rows)
        memcpy(bins->rows, ranking->rows, ranking->n_stored * sizeof *bins->rows);
    if (bins->kind == TREE_UNORDERED)
        record_level_bins(bins, ranking, job->layout->n_levels[column]);
    else
        record_bin_ranges(bins, ranking);
    if (bins->kind == TREE_MISSING_LAST)
        put_missing_first(bins, bins + 1, job->n_rows);
}

/* ---- Tall tables ---- */

static void bin_sample(void *data, size_t column, const tree_ranking *ranking) {
    const binning_job *job = data;
    if (ranking->n_values < MIN_SAMPLED_VALUES || job->layout->n_levels[column])
        return;
    tree_bins *bins = &job->binned->bins[job->binned->features.first[column]];
    uint32_t n_bins = ranking->scratch[ranking->n_values] =
        group_values(ranking, ranking->n_stored);
    bins->n_bins = n_bins + (bins->kind == TREE_MISSING_LAST);
    record_bin_ranges(bins, ranking);
    job->is_binned[column] = true;
}

/* Bins the columns of many values, and marks them. */
static bool bin_by_sample(gridtune_call *call, const gridtune_rows *rows, size_t spacing,
                          binning_job *job) {
    const tree_features *features = &job->binned->features;
    size_t n_columns = call->layout->n_columns, n_sampled = rows->n_rows / spacing, n_binned = 0;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    tree_bins **binned = arena_allocate(&arena, n_columns, sizeof(tree_bins *));
    job->is_binned = arena_allocate(&arena, n_columns, sizeof *job->is_binned);
    if (arena.failed)
        return false;
    const uint32_t *sample = spaced_sample(call, n_sampled, spacing);
    if (!sample)
        return false;
    if (!tree_rank_columns(call, rows, features,
                           (tree_part){.sample = sample, .n_sampled = n_sampled}, bin_sample, job))
        return false;
    for (size_t column = 0; column < n_columns; column++)
        if (job->is_binned[column])
            binned[n_binned++] = &job->binned->bins[features->first[column]];
    tree_search_bins(call, rows, binned, n_binned);
    for (size_t i = 0; i < n_binned; i++)
        if (binned[i]->kind == TREE_MISSING_LAST)
            put_missing_first(binned[i], binned[i] + 1, rows->n_rows);
    return true;
}

/* ---- All the features ---- */

/* The bytes of a feature's arrays, which lie in one block with those of the others. */
typedef struct array_sizes {
    size_t range;
    size_t rows;
    size_t codes;
} array_sizes;

static array_sizes sizes_for(tree_feature feature, size_t n_rows) {
    bool sparse = feature.n_stored < n_rows;
    return (array_sizes){
        .range = (smaller(feature.n_stored + 1, VALUE_BINS) + 2) * sizeof(double),
        .rows = sparse ? round_up(feature.n_stored * sizeof(uint32_t), sizeof(double)) : 0,
        .codes = round_up(feature.n_stored, sparse ? sizeof(double) : TREE_ROW_PADDING)};
}

static bool allocate_bins(gridtune_call *call, const gridtune_rows *rows, tree_binned *binned) {
    const tree_features *features = &binned->features;
    size_t n_rows = rows->n_rows, n_bytes = 0, n_codes = 0;
    for (size_t f = 0; f < features->count; f++) {
        array_sizes sizes = sizes_for(features->items[f], n_rows);
        n_bytes += 2 * sizes.range + sizes.rows;
        n_codes += sizes.codes;
    }
    double estimated = tree_bin_bytes(call->layout, n_rows, tree_n_entries(call->layout, rows));
    if (!check_memory_limit(call, fmin((double)(n_bytes + n_codes), estimated), "the binned rows",
                            "use fewer rows or columns"))
        return false;
    scope_arena arena = {call, GRIDTUNE_SPLIT, false};
    binned->bins = arena_allocate(&arena, features->count, sizeof *binned->bins);
    uint8_t *codes = arena_allocate(&arena, n_codes, 1);
    char *next = arena_allocate(&arena, n_bytes, 1);
    for (size_t f = 0; !arena.failed && f < features->count; f++) {
        tree_feature feature = features->items[f];
        array_sizes sizes = sizes_for(feature, n_rows);
        binned->bins[f] = (tree_bins){
            .column = feature.column,
            .kind = feature.kind,
            .n_stored = feature.n_stored,
            .rows = feature.n_stored < n_rows ? (uint32_t *)(next + 2 * sizes.range) : NULL,
            .codes = codes,
            .low = (double *)next + 1,
            .high = (double *)(next + sizes.range) + 1};
        codes += sizes.codes;
        next += 2 * sizes.range + sizes.rows;
        if (feature.kind == TREE_UNORDERED)
            binned->bins[f].key_bins = arena_allocate(
                &arena, (size_t)call->layout->n_levels[feature.column] + 1, sizeof(uint16_t));
    }
    return !arena.failed;
}

const tree_binned *tree_binned_of(gridtune_call *call, const gridtune_rows *rows,
                                  uint32_t unordered_from, bool may_sample) {
    tree_binned *binned = call->memo(call, GRIDTUNE_SPLIT, sizeof *binned);
    if (!binned || binned->bins)
        return binned;
    binning_job job = {.binned = binned, .layout = call->layout, .n_rows = rows->n_rows};
    if (!tree_list_features(call, rows, unordered_from, &binned->features))
        return NULL;
    if (!allocate_bins(call, rows, binned))
        return NULL;
    size_t spacing = smaller(rows->n_rows / MIN_SAMPLED_ROWS, MAX_SPACING);
    if (may_sample && !rows->starts && spacing >= MIN_SPACING &&
        !bin_by_sample(call, rows, spacing, &job))
        return NULL;
    if (!tree_rank_columns(call, rows, &binned->features, (tree_part){.is_skipped = job.is_binned},
                           bin_column, &job))
        return NULL;
    return binned;
}

const uint8_t *tree_row_bins(const tree_bins *bins, uint8_t *buffer, size_t n_rows) {
    if (!bins->rows)
        return bins->codes;
    memset(buffer, (int)bins->zero_bin, n_rows);
    for (size_t i = 0; i < bins->n_stored; i++)
        buffer[bins->rows[i]] = bins->codes[i];
    return buffer;
}
