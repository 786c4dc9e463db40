/* docs/formats.md describes the stored bytes. */
#include "data/prepare/background.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "base/system/simd.h"
#include "data/frame/predictors.h"
#include "data/prepare/recipe_internal.h"

enum {
    MAX_ROWS = 32,
    MIN_ROWS = 8,
    MAX_VALUES = 8192, /* a wider table gets fewer rows, down to MIN_ROWS */
    DRAWS_PER_ROW = 16 /* the quantiles are those of a sample */
};

void gt_background_free(gt_background *background) {
    if (!background)
        return;
    gt_frame_free(background->rows);
    g_free(background->means);
    g_free(background);
}

/* A background whose rows are being filled in, through these arrays. */
typedef struct draft {
    gt_background *background;
    double *values;
    uint32_t *columns;
    double *entries;
} draft;

static void *new_array(gt_frame *frame, size_t count, size_t size, GError **error) {
    return gt_frame_adopt(frame, gt_allocate(count, size, error));
}

/* A sparse design has one row, with `n_entries`. Free the background even on failure. */
static bool start(draft *self, gt_design *design, size_t n_rows, size_t n_entries, GError **error) {
    self->background = g_new0(gt_background, 1);
    gt_frame *frame = self->background->rows = gt_frame_new(design);
    frame->n_rows = n_rows;
    frame->values = self->values =
        new_array(frame, design->n_dense, n_rows * sizeof(double), error);
    if (!frame->values)
        return false;
    if (design->sparse_width == 0 && n_entries == 0)
        return true;
    size_t *starts = gt_frame_adopt(frame, g_new0(size_t, 2));
    starts[1] = n_entries;
    frame->starts = starts;
    frame->columns = self->columns = new_array(frame, n_entries, sizeof(uint32_t), error);
    if (!frame->columns)
        return false;
    frame->entries = self->entries = new_array(frame, n_entries, sizeof(double), error);
    return frame->entries != NULL;
}

/* Returns the background if it was filled in, and otherwise frees it. */
static gt_background *finish(draft *self, bool is_filled, GError **error) {
    g_autoptr(gt_background) background = self->background;
    if (!is_filled)
        return NULL;
    gt_frame *frame = background->rows;
    gt_missing_counts *counts = new_array(frame, gt_frame_n_dense(frame), sizeof *counts, error);
    if (!counts)
        return NULL;
    for (size_t v = 0; v < gt_frame_n_dense(frame); v++)
        for (size_t i = 0; i < frame->n_rows; i++)
            counts[v].n_missing += isnan(gt_frame_values(frame, v)[i]) != 0;
    frame->missing_counts = counts;
    return g_steal_pointer(&background);
}

/* ---- Learning ---- */

static double weight_of(const gt_frame *frame, gt_subset train, size_t index) {
    return gt_frame_weight(frame, gt_subset_row(train, index));
}

/* Draws one row from each of `count` stretches of equal weight. */
static void draw_rows(const gt_frame *frame, gt_subset train, gt_random *random, uint32_t *drawn,
                      size_t count) {
    double total = 0;
    for (size_t i = 0; i < train.n_rows; i++)
        total += weight_of(frame, train, i);
    size_t index = 0;
    double passed = weight_of(frame, train, 0);
    for (size_t k = 0; k < count; k++) {
        double place = ((double)k + gt_random_unit(random)) / (double)count * total;
        while (passed <= place && index + 1 < train.n_rows)
            passed += weight_of(frame, train, ++index);
        drawn[k] = (uint32_t)gt_subset_row(train, index);
    }
}

/* Chooses `n_rows` of the drawn rows, at even ranks of `values`, in random order. */
static void choose_donors(const double *values, const uint32_t *drawn, size_t n_rows,
                          gt_random *random, uint32_t *donors) {
    gt_sort_item items[2 * MAX_ROWS * DRAWS_PER_ROW];
    for (size_t k = 0; k < n_rows * DRAWS_PER_ROW; k++)
        items[k] = gt_sort_item_of(values[drawn[k]], drawn[k]);
    gt_radix_sort(items, n_rows * DRAWS_PER_ROW);
    for (size_t i = 0; i < n_rows; i++)
        donors[i] = items[i * DRAWS_PER_ROW + DRAWS_PER_ROW / 2].row;
    gt_random_shuffle(random, donors, n_rows, n_rows);
}

/* A predictor's variables share their donors, so that `x` and `log(x)` agree. A text's words do
 * not, so that no text is kept. */
static bool learn_dense(draft *self, const gt_frame *frame, gt_subset train, uint64_t seed,
                        GError **error) {
    size_t n_rows = MAX_ROWS;
    while (n_rows > MIN_ROWS && n_rows * gt_frame_n_dense(frame) > MAX_VALUES)
        n_rows /= 2;
    if (!start(self, frame->design, n_rows, 0, error))
        return false;
    g_autoptr(gt_predictors) predictors = gt_predictors_new(frame->design, error);
    if (!predictors)
        return false;
    gt_random random = {seed};
    uint32_t drawn[MAX_ROWS * DRAWS_PER_ROW];
    uint32_t donors[MAX_ROWS];
    draw_rows(frame, train, &random, drawn, n_rows * DRAWS_PER_ROW);
    for (size_t p = 0; p < predictors->count; p++) {
        gt_inputs inputs = gt_predictors_inputs(predictors, p, p + 1);
        for (size_t i = inputs.first; i < inputs.end; i++) {
            size_t v = inputs.variables[i];
            const double *values = gt_frame_values(frame, v);
            if (i == inputs.first || gt_expression_is_word(frame->design->dense[v].expression))
                choose_donors(values, drawn, n_rows, &random, donors);
            gt_subset_gather(values, (gt_subset){n_rows, donors}, self->values + v * n_rows);
        }
    }
    return true;
}

typedef struct column_tally {
    size_t count;
    double mean; /* of its entries */
} column_tally;

static bool learn_sparse(draft *self, const gt_frame *frame, gt_subset train, GError **error) {
    size_t width = frame->design->sparse_width;
    g_autofree column_tally *tallies = GT_NEW(column_tally, width, error);
    if (!tallies)
        return false;
    size_t n_common = 0;
    for (size_t i = 0; i < train.n_rows; i++) {
        size_t row = gt_subset_row(train, i);
        for (size_t e = frame->starts[row]; e < frame->starts[row + 1]; e++) {
            column_tally *tally = &tallies[frame->columns[e]];
            double count = (double)++tally->count;
            tally->mean += frame->entries[e] / count - tally->mean / count;
            n_common += tally->count == train.n_rows / 2 + 1;
        }
    }
    if (!start(self, frame->design, 1, n_common, error))
        return false;
    for (size_t j = 0, e = 0; e < n_common; j++) {
        if (tallies[j].count <= train.n_rows / 2)
            continue;
        self->columns[e] = (uint32_t)j;
        self->entries[e++] = tallies[j].mean;
    }
    return true;
}

gt_background *gt_background_learn(const gt_frame *frame, gt_subset train, uint64_t seed,
                                   GError **error) {
    draft self = {0};
    bool is_filled = frame->starts ? learn_sparse(&self, frame, train, error)
                                   : learn_dense(&self, frame, train, seed, error);
    return finish(&self, is_filled, error);
}

gt_background *gt_background_of_recipe(const gt_recipe *recipe, GError **error) {
    const gt_design *design = recipe->design;
    draft self = {0};
    bool is_filled = start(&self, recipe->design, 1, 0, error);
    for (size_t v = 0; is_filled && v < design->n_dense; v++) {
        size_t n_levels = design->dense[v].levels.count;
        bool is_missing = n_levels > 0 && recipe->fills[v] >= (double)n_levels;
        self.values[v] = is_missing ? NAN : recipe->fills[v];
    }
    return finish(&self, is_filled, error);
}

GT_VECTORISED static void add_dense_row(const double *x, size_t n_columns, double weight,
                                        double *restrict sums, double *restrict absent) {
    for (size_t j = 0; j < n_columns; j++) {
        sums[j] += weight * (isnan(x[j]) ? 0 : x[j]);
        absent[j] += isnan(x[j]) ? weight : 0;
    }
}

double *gt_column_means(const gridtune_rows *rows, size_t n_columns, GError **error) {
    g_autofree double *absent = GT_NEW(double, n_columns, error); /* the weight without a value */
    if (!absent)
        return NULL;
    double *sums = GT_NEW(double, n_columns, error);
    if (!sums)
        return NULL;
    double total = 0;
    for (size_t i = 0; i < rows->n_rows; i++) {
        double weight = rows->weights ? rows->weights[i] : 1;
        total += weight;
        if (rows->x) {
            add_dense_row(rows->x + i * n_columns, n_columns, weight, sums, absent);
            continue;
        }
        for (size_t e = rows->starts[i]; e < rows->starts[i + 1]; e++)
            sums[rows->columns[e]] += weight * rows->entries[e];
    }
    for (size_t j = 0; j < n_columns; j++) {
        double mean = sums[j] / (total - absent[j]);
        sums[j] = isfinite(mean) ? mean : 0;
    }
    return sums;
}

/* ---- Storing ---- */

void gt_background_write(const gt_background *background, const gt_recipe *recipe,
                         gt_writer *writer) {
    const gt_frame *frame = background->rows;
    size_t n_entries = frame->starts ? frame->starts[1] : 0;
    size_t n_means = background->means ? recipe->layout.n_columns : 0;
    gt_write_count(writer, frame->n_rows);
    gt_write_count(writer, n_entries);
    gt_write_count(writer, n_means);
    gt_write_array(writer, frame->values, gt_frame_n_dense(frame) * frame->n_rows, sizeof(double));
    gt_write_array(writer, frame->columns, n_entries, sizeof(uint32_t));
    gt_write_array(writer, frame->entries, n_entries, sizeof(double));
    gt_write_array(writer, background->means, n_means, sizeof(double));
}

static bool refuse(GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "the stored summary of the training rows is damaged");
}

static bool is_valid_value(double value, size_t n_levels) {
    if (isnan(value))
        return true;
    if (n_levels == 0)
        return isfinite(value);
    return value >= 0 && value <= (double)n_levels && value == floor(value);
}

static bool read_values(draft *self, gt_reader *reader) {
    const gt_frame *frame = self->background->rows;
    size_t count = gt_frame_n_dense(frame) * frame->n_rows;
    const double *values = gt_read_array(reader, count, sizeof *values);
    for (size_t i = 0; values && i < count; i++) {
        if (!is_valid_value(values[i], frame->design->dense[i / frame->n_rows].levels.count))
            return false;
        self->values[i] = values[i];
    }
    return values != NULL;
}

static bool read_entries(draft *self, gt_reader *reader, size_t count) {
    const uint32_t *columns = gt_read_array(reader, count, sizeof *columns);
    const double *entries = gt_read_array(reader, count, sizeof *entries);
    if (!columns || !entries)
        return false;
    for (size_t e = 0; e < count; e++) {
        if (columns[e] >= self->background->rows->design->sparse_width || !isfinite(entries[e]) ||
            (e > 0 && columns[e] <= columns[e - 1]))
            return false;
        self->columns[e] = columns[e];
        self->entries[e] = entries[e];
    }
    return true;
}

static bool read_means(gt_background *background, gt_reader *reader, size_t count, GError **error) {
    const double *means = gt_read_array(reader, count, sizeof *means);
    if (!means || !gt_are_finite(means, count))
        return refuse(error);
    background->means = GT_NEW(double, count, error);
    if (!background->means)
        return false;
    memcpy(background->means, means, count * sizeof *means);
    return true;
}

static bool read_draft(draft *self, const gt_recipe *recipe, gt_reader *reader, GError **error) {
    gt_design *design = recipe->design;
    size_t n_rows = gt_read_count(reader);
    size_t n_entries = gt_read_count(reader);
    size_t n_means = gt_read_count(reader);
    if (n_rows == 0 || n_rows > (design->sparse_width ? 1 : MAX_ROWS) ||
        n_entries > MIN(design->sparse_width, reader->left) ||
        (n_means && n_means != recipe->layout.n_columns))
        return refuse(error);
    if (!start(self, design, n_rows, n_entries, error))
        return false;
    bool is_valid =
        self->columns ? read_entries(self, reader, n_entries) : read_values(self, reader);
    if (!is_valid)
        return refuse(error);
    return n_means ? read_means(self->background, reader, n_means, error) : true;
}

gt_background *gt_background_read(const gt_recipe *recipe, gt_reader *reader, GError **error) {
    draft self = {0};
    bool is_filled = read_draft(&self, recipe, reader, error);
    return finish(&self, is_filled, error);
}
