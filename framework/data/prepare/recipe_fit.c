/* Fits a recipe to training rows: the values to impute, the levels seen, the target encodings and
 * the scaling. */
#include "data/prepare/recipe_internal.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/number.h"
#include "data/prepare/statistics.h"

#define RAREST_SHARE 0.1
/* A full sparse column is centred if its mean is more than this many standard deviations from 0. */
#define FARTHEST_MEAN 10

G_STATIC_ASSERT(GT_SCALED_TOGETHER >=
                3); /* a column, and the scratch for its median or polynomials */

typedef struct fit_state {
    gt_recipe *recipe;
    const gt_frame *frame;
    gt_subset train;
    double *weights; /* of the training rows; NULL if all are 1 */
    double *values;  /* room for GT_SCALED_TOGETHER columns of them */
    GError **error;
} fit_state;

static double weight_of(const fit_state *state, size_t index) {
    return state->weights ? state->weights[index] : 1;
}

static void learn_levels(const fit_state *state, size_t variable, double *sizes) {
    gt_recipe *recipe = state->recipe;
    size_t start = recipe->level_starts[variable];
    size_t n_coded = recipe->level_starts[variable + 1] - start;
    size_t n_named = recipe->design->dense[variable].levels.count;
    const double *values = gt_frame_values(state->frame, variable);
    sizes += start;
    for (size_t i = 0; i < state->train.n_rows; i++) {
        double code = values[gt_subset_row(state->train, i)];
        if (code < (double)n_named)
            sizes[(size_t)code] += weight_of(state, i);
        else if (isnan(code) && n_coded > n_named)
            sizes[n_named] += weight_of(state, i);
    }
    for (size_t level = 0; level < n_coded; level++)
        recipe->seen[start + level] = sizes[level] > 0;
    recipe->fills[variable] = (double)gt_argmax(sizes, n_coded);
}

static bool learn_fills(const fit_state *state, bool for_new_data) {
    gt_recipe *recipe = state->recipe;
    const gt_design *design = recipe->design;
    size_t n_rows = state->train.n_rows;
    g_autofree double *sizes = GT_NEW(double, recipe->level_starts[design->n_dense], state->error);
    if (!sizes)
        return false;
    for (size_t v = 0; v < design->n_dense; v++) {
        bool may_be_missing = for_new_data || state->frame->missing_counts[v].n_missing > 0;
        if (design->dense[v].levels.count > 0)
            learn_levels(state, v, sizes);
        else if (may_be_missing && !(recipe->flags & GRIDTUNE_MISSING))
            recipe->fills[v] = gt_median_of(
                gt_subset_gather(gt_frame_values(state->frame, v), state->train, state->values),
                state->weights, n_rows, state->values + n_rows);
    }
    return true;
}

/* As in R, the rows' weights play no part. */
static bool learn_polynomials(const fit_state *state) {
    gt_recipe *recipe = state->recipe;
    const gt_design *design = recipe->design;
    bool imputes = !(recipe->flags & GRIDTUNE_MISSING);
    for (size_t v = 0; v < design->n_dense; v++) {
        if (!recipe->bases[v])
            continue;
        double *values =
            gt_subset_gather(gt_frame_values(state->frame, v), state->train, state->values);
        size_t count = 0;
        for (size_t i = 0; i < state->train.n_rows; i++)
            if (imputes || !isnan(values[i]))
                values[count++] = isnan(values[i]) ? recipe->fills[v] : values[i];
        const gt_expression *expression = design->dense[v].expression;
        if (!gt_poly_fit(recipe->bases[v], expression->count, values, count, values + count))
            return GT_FAIL(state->error, GRIDTUNE_BAD_INPUT,
                           "the values in %s are too large; divide them by a constant",
                           expression->text);
    }
    return true;
}

static bool set_scaling(const fit_state *state, size_t column, gt_scaling scaling) {
    gt_recipe *recipe = state->recipe;
    recipe->constant[column] = scaling.spread == 0;
    recipe->spread[column] = scaling.spread == 0 ? 1 : scaling.spread;
    recipe->center[column] = scaling.center;
    if (!isfinite(scaling.center) || !isfinite(scaling.spread))
        return GT_FAIL(state->error, GRIDTUNE_BAD_INPUT,
                       "the values of %s are too large to standardise; divide them by a constant",
                       recipe->columns.count > 0 ? recipe->columns.names[column]
                                                 : "a sparse column");
    return true;
}

static bool keeps_missing_values(const fit_state *state) {
    if (!(state->recipe->flags & GRIDTUNE_MISSING))
        return false;
    for (size_t v = 0; v < gt_frame_n_dense(state->frame); v++)
        if (state->frame->missing_counts[v].n_missing > 0)
            return true;
    return false;
}

static bool scale_dense(const fit_state *state) {
    const gt_columns *columns = &state->recipe->columns;
    size_t n_rows = state->train.n_rows;
    gt_recipe_input input = {state->frame, state->train, .is_training = true};
    bool may_have_missing = keeps_missing_values(state);
    for (size_t j = 0; j < columns->count;) {
        size_t batch[GT_SCALED_TOGETHER];
        size_t count = 0;
        for (; j < columns->count && count < GT_SCALED_TOGETHER; j++) {
            state->recipe->spread[j] = 1;
            if (!gt_columns_is_numeric(columns, j))
                continue;
            gt_recipe_column(state->recipe, input, j, 0, n_rows, state->values + count * n_rows);
            batch[count++] = j;
        }
        gt_scaling scalings[GT_SCALED_TOGETHER];
        if (count > 0)
            gt_scalings_of(state->values, state->weights, n_rows, may_have_missing, scalings);
        for (size_t k = 0; k < count; k++)
            if (!set_scaling(state, batch[k], scalings[k]))
                return false;
    }
    return true;
}

/* The moments of a column's stored entries, kept up to date as in West (1979). */
typedef struct running_moments {
    double weight;
    double mean;
    double squares;
} running_moments;

static void add_entry(running_moments *column, double value, double weight) {
    double deviation = value - column->mean;
    column->weight += weight;
    column->mean += deviation * (weight / column->weight);
    column->squares += weight * deviation * (value - column->mean);
}

/* The spread is about the mean, as for dense data, but the mean is not taken off. Standardised, a
 * word that one row in n has would be sqrt(n) there and drown the others, so a rare column gets
 * about the spread that it would have if RAREST_SHARE of the rows had it. */
static double sparse_spread(running_moments column, double total) {
    if (column.weight == 0)
        return 0;
    double rarity = fmax(1, RAREST_SHARE * total / column.weight);
    if (column.weight < total)
        add_entry(&column, 0, total - column.weight);
    double spread = gt_spread_of(fabs(column.squares), total);
    return gt_is_rounding_noise(spread, column.mean) ? 0 : spread * sqrt(rarity);
}

/* Only a column with no zeros, such as a time, is ever centred, so rows stay as sparse as before.
 */
static gt_scaling sparse_scaling(running_moments column, double total) {
    double spread = sparse_spread(column, total);
    bool is_far = spread > 0 && fabs(column.mean) > FARTHEST_MEAN * spread;
    return (gt_scaling){.center = is_far && column.weight == total ? column.mean : 0,
                        .spread = spread};
}

static bool scale_sparse(const fit_state *state) {
    const gt_frame *frame = state->frame;
    size_t width = state->recipe->layout.n_columns;
    g_autofree running_moments *columns = GT_NEW(running_moments, width, state->error);
    if (!columns)
        return false;
    double total = 0;
    for (size_t i = 0; i < state->train.n_rows; i++) {
        size_t row = gt_subset_row(state->train, i);
        for (size_t k = frame->starts[row]; k < frame->starts[row + 1]; k++)
            add_entry(&columns[frame->columns[k]], frame->entries[k], weight_of(state, i));
        total += weight_of(state, i);
    }
    for (size_t j = 0; j < width; j++)
        if (!set_scaling(state, j, sparse_scaling(columns[j], total)))
            return false;
    gt_recipe_list_centred(state->recipe);
    return true;
}

static bool scale_response(const fit_state *state) {
    gridtune_layout *layout = &state->recipe->layout;
    if (!(state->recipe->flags & GRIDTUNE_SCALE_RESPONSE) || layout->n_classes > 0)
        return true;
    gt_scaling scalings[GT_SCALED_TOGETHER];
    gt_scalings_of(gt_subset_gather(state->frame->y, state->train, state->values), state->weights,
                   state->train.n_rows, false, scalings);
    gt_scaling scaling = scalings[0];
    layout->response_center = scaling.center;
    layout->response_spread = scaling.spread == 0 ? 1 : scaling.spread;
    if (!isfinite(scaling.center) || !isfinite(scaling.spread))
        return GT_FAIL(state->error, GRIDTUNE_BAD_INPUT,
                       "the response is too large to standardise; divide it by a constant");
    return true;
}

/* Weights that average less than 1 cannot be counts of copies, so only their ratios matter. They
 * are brought up to a mean of 1, at which a model's penalties and limits have their usual effect.
 */
static void scale_weights(const fit_state *state) {
    if (!state->weights)
        return;
    size_t n_rows = state->train.n_rows;
    double total = 0;
    for (size_t i = 0; i < n_rows; i++)
        total += state->weights[i];
    if (total >= (double)n_rows)
        return;
    double unit = state->recipe->layout.weight_unit = total / (double)n_rows;
    for (size_t i = 0; i < n_rows; i++)
        state->weights[i] /= unit;
}

static gt_recipe *learn(const gt_frame *frame, gt_subset train, uint32_t flags, bool scale,
                        bool for_new_data, GError **error) {
    scale = scale && !(flags & GRIDTUNE_ROW_NUMBERS);
    g_autoptr(gt_recipe) recipe = gt_recipe_new(frame->design, flags, scale, error);
    if (!recipe)
        return NULL;
    g_autofree double *scratch = GT_NEW(double, (GT_SCALED_TOGETHER + 1) * train.n_rows, error);
    if (!scratch)
        return NULL;
    fit_state state = {
        .recipe = recipe,
        .frame = frame,
        .train = train,
        .weights = frame->weights ? gt_subset_gather(frame->weights, train,
                                                     scratch + GT_SCALED_TOGETHER * train.n_rows)
                                  : NULL,
        .values = scratch,
        .error = error};
    scale_weights(&state);
    if (!learn_fills(&state, for_new_data))
        return NULL;
    if (!learn_polynomials(&state))
        return NULL;
    if (recipe->encoder && !gt_target_encoder_fit(recipe->encoder, frame, train, error))
        return NULL;
    if (!scale)
        return g_steal_pointer(&recipe);
    bool scaled = recipe->columns.count > 0 ? scale_dense(&state) : scale_sparse(&state);
    if (!scaled)
        return NULL;
    if (!scale_response(&state))
        return NULL;
    return g_steal_pointer(&recipe);
}

gt_recipe *gt_recipe_learn(const gt_frame *frame, gt_subset train, uint32_t flags, bool scale,
                           GError **error) {
    return learn(frame, train, flags, scale, true, error);
}

gt_recipe *gt_recipe_learn_for_frame(const gt_frame *frame, gt_subset train, uint32_t flags,
                                     bool scale, GError **error) {
    return learn(frame, train, flags, scale, false, error);
}

/* A size just below a power of ten, as the spread of standardised data can be, is rounded up to it.
 */
static int exponent_of(double size) {
    return size > 0 && isfinite(size) ? (int)floor(log10(size) + 1e-6) : 0;
}

gt_units gt_units_of(const gt_frame *frame, gt_subset rows) {
    running_moments response = {0};
    for (size_t i = 0; i < rows.n_rows; i++) {
        size_t row = gt_subset_row(rows, i);
        add_entry(&response, frame->y[row], gt_frame_weight(frame, row));
    }
    double mean_weight = response.weight / (double)rows.n_rows;
    double spread = gt_spread_of(response.squares / mean_weight, (double)rows.n_rows);
    bool varies = frame->design->n_classes == 0 && !gt_is_rounding_noise(spread, response.mean);
    return (gt_units){.response_exponent = varies ? exponent_of(spread) : 0,
                      .weight_exponent = exponent_of(fmax(mean_weight, 1))};
}
