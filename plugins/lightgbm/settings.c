#include "lightgbm/settings.h"

#include "common/monotone.h"
#include "lightgbm/lightgbm.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define FIXED_SETTINGS "deterministic=true verbosity=-1 metric=None"

/* Left to itself, LightGBM picks a way to build histograms by timing both. Row by row is the
 * quicker when the columns are few, and a tree sees most of them. */
#define ROW_WISE_COLUMNS 128
#define ROW_WISE_FRACTION 0.7

/* LightGBM is told of enough threads that each has fewer entries than this. */
#define THREAD_ENTRIES 125000
#define MAX_THREADS 16

/* Upper bounds, in bytes. */
#define SETTING_SIZE 64
#define INDEX_SIZE 12U
#define DIRECTION_SIZE 3U

/* A response with less spread is rescaled. */
#define MIN_SPREAD 0x1p-10

typedef struct settings {
    char *text;
    size_t length;
    size_t capacity;
} settings;

GRIDTUNE_PRINTF(2, 3) static void append(settings *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->text + to->length, to->capacity - to->length, format, arguments);
    va_end(arguments);
    to->length += strlen(to->text + to->length);
}

static void append_number(settings *to, double number) {
    append(to, "%s", format_number(number).digits);
}

/* What `auto` stands for. These are LightGBM's defaults, except that limits in rows are lowered
 * where they would bar most splits of a small table. They apply to the rescaled data as they are.
 */
static double automatic_value(const gridtune_call *call, size_t n_rows, size_t parameter) {
    switch (parameter) {
    case MIN_DATA_IN_LEAF:
        return fmin(20, ceil((double)n_rows / 4));
    case MIN_DATA_PER_GROUP:
        return fmin(100, ceil((double)n_rows / 10));
    case CAT_SMOOTH:
        return fmin(10, ceil((double)n_rows / 40));
    case MIN_SUM_HESSIAN_IN_LEAF:
        return 0.001;
    case CAT_L2:
        return 10;
    default: /* SEED */
        return (double)(call->seed & INT32_MAX);
    }
}

/* The size, in the user's terms, of a parameter's value of 1 on the rescaled data. */
static double unit_of(const gridtune_call *call, const booster_scaling *scaling, size_t parameter) {
    switch (parameter) {
    case MIN_GAIN_TO_SPLIT:
        return scaling->gain_unit;
    case LAMBDA_L1:
        return scaling->gain_unit / scaling->step_unit;
    case LAMBDA_L2:
    case CAT_L2:
    case MIN_SUM_HESSIAN_IN_LEAF:
        return booster_hessian_unit(scaling);
    case MAX_DELTA_STEP:
        return scaling->step_unit;
    case ALPHA:
        return is_word(call->values[OBJECTIVE], "huber") ? scaling->step_unit : 1;
    default:
        return 1;
    }
}

static void append_parameter(settings *to, const gridtune_call *call, size_t n_rows,
                             size_t parameter, double unit) {
    gridtune_value value = call->values[parameter];
    size_t n_classes = call->layout->n_classes;
    append(to, " %s=", lightgbm_parameters[parameter].name);
    if (parameter == OBJECTIVE && n_classes > 2)
        append(to, "multiclass num_class=%zu", n_classes);
    else if (parameter == OBJECTIVE && n_classes)
        append(to, "binary");
    else if (parameter == MAX_DROP && value.number == 0)
        append(to, "-1"); /* LightGBM documents 0 as no limit, but then drops one tree at most */
    else if (is_word(value, "auto"))
        append_number(to, automatic_value(call, n_rows, parameter));
    else if (value.word)
        append(to, "%s", value.word);
    else if (lightgbm_parameters[parameter].type == GRIDTUNE_BOOLEAN)
        append(to, "%s", value.number != 0 ? "true" : "false");
    else
        append_number(to, value.number / unit);
}

static void append_factors(settings *to, const gridtune_layout *layout) {
    const char *before = " categorical_feature=";
    for (size_t j = 0; layout->n_levels && j < layout->n_columns; j++) {
        if (layout->n_levels[j]) {
            append(to, "%s%zu", before, j);
            before = ",";
        }
    }
}

unsigned lightgbm_count_threads(const gridtune_call *call, const gridtune_rows *rows) {
    size_t n_entries =
        rows->x ? rows->n_rows * call->layout->n_columns : rows->starts[rows->n_rows];
    unsigned count = 1; /* a power of two divides evenly among most numbers of cores */
    while (count < MAX_THREADS && n_entries >= (size_t)count * THREAD_ENTRIES)
        count *= 2;
    return count;
}

/* Starts with what the data set and the booster have in common. LightGBM takes the first value of a
 * repeated name, so `overrides` go in front. */
static settings start_settings(gridtune_call *call, const gridtune_rows *rows,
                               const char *overrides) {
    const gridtune_layout *layout = call->layout;
    settings all = {.capacity =
                        strlen(overrides) + sizeof FIXED_SETTINGS +
                        (LIGHTGBM_N_PARAMETERS + 4) * SETTING_SIZE +
                        layout->n_columns * (DIRECTION_SIZE + (layout->n_levels ? INDEX_SIZE : 0))};
    all.text = call->allocate(call, GRIDTUNE_CALL, all.capacity, 1);
    if (!all.text)
        return all;
    append(&all, "%s " FIXED_SETTINGS " num_threads=%u", overrides,
           lightgbm_count_threads(call, rows));
    append_factors(&all, layout);
    return all;
}

const char *lightgbm_dataset_settings(gridtune_call *call, const gridtune_rows *rows) {
    settings all = start_settings(call, rows, "");
    if (!all.text)
        return NULL;
    for (size_t parameter = 0; parameter < LIGHTGBM_N_PARAMETERS; parameter++)
        if (lightgbm_parameters[parameter].sharing == GRIDTUNE_KEY)
            append_parameter(&all, call, rows->n_rows, parameter, 1);
    return all.text;
}

const char *lightgbm_booster_settings(gridtune_call *call, const gridtune_rows *rows,
                                      const booster_scaling *scaling, const char *overrides) {
    settings all = start_settings(call, rows, overrides);
    if (!all.text)
        return NULL;
    int8_t *directions = NULL;
    if (!monotone_parse(call, call->values[MONOTONE].word, &directions))
        return NULL;
    for (size_t j = 0; directions && j < call->layout->n_columns; j++)
        append(&all, "%s%d", j ? "," : " monotone_constraints=", directions[j]);
    bool by_row = call->layout->n_columns <= ROW_WISE_COLUMNS &&
                  call->values[FEATURE_FRACTION].number >= ROW_WISE_FRACTION;
    append(&all, by_row ? " force_row_wise=true" : " force_col_wise=true");
    for (size_t parameter = 0; parameter <= SEED; parameter++)
        append_parameter(&all, call, rows->n_rows, parameter, unit_of(call, scaling, parameter));
    append(&all, " fair_c="); /* LightGBM's default of 1, in the response's units */
    append_number(&all, 1 / scaling->step_unit);
    return all.text;
}

booster_scaling lightgbm_choose_scaling(const gridtune_call *call,
                                        const booster_magnitudes *sizes) {
    gridtune_value objective = call->values[OBJECTIVE];
    booster_loss loss = {.kind = LOSS_LOG_LINK, .min_spread = MIN_SPREAD};
    if (call->layout->n_classes || is_word(objective, "mape")) /* it divides by max(1, |y|) */
        loss.kind = LOSS_UNSCALABLE;
    else if (is_word(objective, "poisson"))
        loss.degree = 1;
    else if (is_word(objective, "tweedie"))
        loss.degree = 2 - call->values[TWEEDIE_VARIANCE_POWER].number;
    else if (is_word(objective, "regression_l1") || is_word(objective, "quantile"))
        loss.kind = LOSS_ABSOLUTE;
    else if (!is_word(objective, "gamma"))
        loss.kind = LOSS_SQUARED;
    return booster_choose_scaling(sizes, loss);
}

double lightgbm_max_leaves(const gridtune_call *call, size_t n_rows) {
    const gridtune_value *values = call->values;
    double rows_in_leaf = values[MIN_DATA_IN_LEAF].word
                              ? automatic_value(call, n_rows, MIN_DATA_IN_LEAF)
                              : values[MIN_DATA_IN_LEAF].number;
    double leaves = fmin(values[NUM_LEAVES].number, (double)n_rows / fmax(rows_in_leaf, 1));
    if (values[MAX_DEPTH].number > 0)
        leaves = fmin(leaves, exp2(values[MAX_DEPTH].number));
    return fmax(leaves, 2);
}
