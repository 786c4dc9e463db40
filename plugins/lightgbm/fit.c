/* Builds LightGBM's data set once for a group, and boosts on it. */
#include "common/work.h"
#include "lightgbm/c_locale.h"
#include "lightgbm/forest.h"
#include "lightgbm/library.h"
#include "lightgbm/lightgbm.h"
#include "lightgbm/pace.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIXED_SETTINGS "deterministic=true verbosity=-1 metric=None"

/* Left to itself, LightGBM picks a way to build histograms by timing both. Row by row is the
 * quicker when the columns are few, and a tree sees most of them. */
#define ROW_WISE_COLUMNS 128
#define ROW_WISE_FRACTION 0.7

/* LightGBM is told of enough threads that each has fewer entries than this. */
#define THREAD_ENTRIES 125000
#define MOST_THREADS 16

/* Upper bounds, in bytes. */
#define SETTING_SIZE 64
#define INDEX_SIZE 12
#define HEADER_TEXT 16384
#define COLUMN_TEXT 128
#define TREE_TEXT 320
#define LEAF_TEXT 200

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

/* LightGBM's reading of a number is not correctly rounded, so it gets the digits that were typed:
 * the fewest that name the number. */
static void append_number(settings *to, double number) {
    char digits[SETTING_SIZE];
    for (int n_digits = DBL_DIG; n_digits <= DBL_DECIMAL_DIG; n_digits++) {
        snprintf(digits, sizeof digits, "%.*g", n_digits, number);
        if (strtod(digits, NULL) == number)
            break;
    }
    append(to, "%s", digits);
}

static void append_parameter(settings *to, const gridtune_call *call, size_t place) {
    gridtune_value value = call->values[place];
    size_t n_classes = call->layout->n_classes;
    append(to, " %s=", lightgbm_parameters[place].name);
    if (place == OBJECTIVE && n_classes > 2)
        append(to, "multiclass num_class=%zu", n_classes);
    else if (place == OBJECTIVE && n_classes)
        append(to, "binary");
    else if (place == SEED && value.word)
        append(to, "%d", (int)(call->seed & INT32_MAX));
    else if (value.word)
        append(to, "%s", value.word);
    else if (lightgbm_parameters[place].type == GRIDTUNE_BOOLEAN)
        append(to, "%s", value.number != 0 ? "true" : "false");
    else
        append_number(to, value.number);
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

/* The last bits of a model depend on this, so it comes from the rows and not from the machine. */
static unsigned count_threads(const gridtune_call *call, const gridtune_rows *rows) {
    size_t n_entries =
        rows->x ? rows->n_rows * call->layout->n_columns : rows->starts[rows->n_rows];
    unsigned count = 1; /* a power of two divides evenly among most teams */
    while (count < MOST_THREADS && n_entries >= (size_t)count * THREAD_ENTRIES)
        count *= 2;
    return count;
}

static unsigned count_running(gridtune_call *call, const gridtune_rows *rows) {
    return (unsigned)smaller(call->cores(call), count_threads(call, rows));
}

/* The data set is told only of the keys, so it cannot depend on the fit that happens to build it.
 */
static const char *settings_text(gridtune_call *call, const gridtune_rows *rows, bool for_dataset) {
    const gridtune_layout *layout = call->layout;
    settings all = {.capacity = sizeof FIXED_SETTINGS + (LIGHTGBM_N_PARAMETERS + 3) * SETTING_SIZE +
                                (layout->n_levels ? layout->n_columns * INDEX_SIZE : 0)};
    all.text = call->allocate(call, GRIDTUNE_CALL, all.capacity, 1);
    if (!all.text)
        return NULL;
    append(&all, FIXED_SETTINGS " num_threads=%u", count_threads(call, rows));
    bool by_row = layout->n_columns <= ROW_WISE_COLUMNS &&
                  call->values[FEATURE_FRACTION].number >= ROW_WISE_FRACTION;
    if (!for_dataset)
        append(&all, by_row ? " force_row_wise=true" : " force_col_wise=true");
    locale_t callers = lightgbm_enter_c_locale();
    for (size_t place = 0; place < LIGHTGBM_N_PARAMETERS; place++)
        if (!for_dataset || lightgbm_parameters[place].sharing == GRIDTUNE_KEY)
            append_parameter(&all, call, place);
    lightgbm_leave_c_locale(callers);
    append_factors(&all, layout);
    return all.text;
}

/* Takes the status of a call into the library. Its message loses the path of its source file. */
static bool succeeds(gridtune_call *call, int status) {
    if (status == 0)
        return true;
    const char *message = lightgbm_open()->GetLastError();
    const char *path = strstr(message, " at /");
    size_t length = path ? (size_t)(path - message) : strcspn(message, "\n");
    call->fail(call, "LightGBM: %.*s", (int)length, message);
    return false;
}

static void free_dataset(void *dataset) {
    lightgbm_open()->DatasetFree(dataset);
}

static void free_booster(void *booster) {
    lightgbm_open()->BoosterFree(booster);
}

static bool set_field(gridtune_call *call, void *dataset, const char *field, const double *numbers,
                      size_t count) {
    float *narrow = call->allocate(call, GRIDTUNE_CALL, count, sizeof *narrow);
    if (!narrow)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (fabs(numbers[i]) > FLT_MAX)
            return call->fail(call, "%g is too large a %s for LightGBM; use smaller units",
                              numbers[i], field);
        narrow[i] = (float)numbers[i];
    }
    return succeeds(call, lightgbm_open()->DatasetSetField(dataset, field, narrow, (int)count,
                                                           LIGHTGBM_FLOAT32));
}

static int create_dataset(const gridtune_rows *rows, size_t n_columns, const char *text,
                          void **dataset) {
    _Static_assert(sizeof *rows->starts == sizeof(int64_t), "the starts are passed as they are");
    const lightgbm_library *library = lightgbm_open();
    if (rows->x)
        return library->DatasetCreateFromMat(rows->x, LIGHTGBM_FLOAT64, (int32_t)rows->n_rows,
                                             (int32_t)n_columns, LIGHTGBM_ROW_MAJOR, text, NULL,
                                             dataset);
    return library->DatasetCreateFromCSR(rows->starts, LIGHTGBM_INT64, rows->columns, rows->entries,
                                         LIGHTGBM_FLOAT64, (int64_t)rows->n_rows + 1,
                                         (int64_t)rows->starts[rows->n_rows], (int64_t)n_columns,
                                         text, NULL, dataset);
}

static void *dataset_of(gridtune_call *call, const gridtune_rows *rows) {
    void **shared = call->memo(call, GRIDTUNE_GROUP, sizeof *shared);
    if (!shared || *shared)
        return shared ? *shared : NULL;
    const char *text = settings_text(call, rows, true);
    void *dataset = NULL;
    if (text && succeeds(call, create_dataset(rows, call->layout->n_columns, text, &dataset)) &&
        call->defer(call, GRIDTUNE_GROUP, free_dataset, dataset) &&
        set_field(call, dataset, "label", rows->y, rows->n_rows) &&
        (!rows->weights || set_field(call, dataset, "weight", rows->weights, rows->n_rows)))
        *shared = dataset;
    return *shared;
}

static bool is(gridtune_value value, const char *word) {
    return strcmp(value.word, word) == 0;
}

static bool bags_rows(const gridtune_value *values) {
    return values[BAGGING_FRACTION].number < 1 && values[BAGGING_FREQ].number > 0;
}

/* If rounds draw nothing at random, one that finds no split is followed by no other that does. */
static bool draws_at_random(const gridtune_value *values) {
    return !is(values[BOOSTING], "gbdt") || bags_rows(values) ||
           values[FEATURE_FRACTION].number < 1 || values[FEATURE_FRACTION_BYNODE].number < 1 ||
           values[EXTRA_TREES].number != 0;
}

/* LightGBM's own words for these are the text of a failed assertion. */
static bool check_request(gridtune_call *call, const gridtune_rows *rows) {
    const gridtune_value *values = call->values;
    if (rows->n_rows >= INT32_MAX || call->layout->n_columns >= INT32_MAX)
        return call->fail(call, "LightGBM takes fewer than %d rows and columns", INT32_MAX);
    if (is(values[BOOSTING], "rf") && !bags_rows(values) && values[FEATURE_FRACTION].number == 1)
        return call->fail(call, "boosting=rf needs a bagging_fraction or feature_fraction below 1");
    if (values[TOP_RATE].number + values[OTHER_RATE].number > 1)
        return call->fail(call, "top_rate and other_rate add up to more than 1; lower either");
    if (is(values[OBJECTIVE], "quantile") && values[ALPHA].number >= 1)
        return call->fail(call, "objective=quantile needs an alpha below 1");
    return true;
}

static bool boost(gridtune_call *call, const gridtune_rows *rows, void *booster, size_t n_updates,
                  uint32_t *rounds_after) {
    const lightgbm_library *library = lightgbm_open();
    bool random = draws_at_random(call->values);
    int found_no_split = 0;
    int n_rounds = 0;
    pace kept = {0};
    for (size_t i = 0; i < n_updates; i++) {
        if (random || !found_no_split) {
            library->team->most_threads = pace_round(&kept, count_running(call, rows));
            if (call->cancelled(call) ||
                !succeeds(call, library->BoosterUpdateOneIter(booster, &found_no_split)) ||
                !succeeds(call, library->BoosterGetCurrentIteration(booster, &n_rounds)))
                return false;
        }
        rounds_after[i] = (uint32_t)n_rounds;
    }
    return true;
}

/* Asking for the text's size costs as much as getting it, so the first try has room to spare. */
static const char *model_text(gridtune_call *call, void *booster, size_t n_rows, size_t n_rounds) {
    const gridtune_layout *layout = call->layout;
    size_t n_trees = n_rounds * (layout->n_classes > 2 ? layout->n_classes : 1);
    double rows_in_leaf = fmax(call->values[MIN_DATA_IN_LEAF].number, 1);
    size_t n_leaves = (size_t)fmin(call->values[NUM_LEAVES].number, (double)n_rows / rows_in_leaf);
    int64_t size = (int64_t)(HEADER_TEXT + layout->n_columns * COLUMN_TEXT +
                             n_trees * (TREE_TEXT + n_leaves * LEAF_TEXT));
    for (;;) {
        int64_t capacity = size;
        char *text = call->allocate(call, GRIDTUNE_MODEL, (size_t)capacity, 1);
        if (!text ||
            !succeeds(call, lightgbm_open()->BoosterSaveModelToString(
                                booster, 0, 0, LIGHTGBM_COUNT_SPLITS, capacity, &size, text)))
            return NULL;
        if (size <= capacity)
            return text;
        call->release(call, text);
    }
}

bool lightgbm_fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    const lightgbm_library *library = lightgbm_open();
    if (!library)
        return call->fail(call, "%s", lightgbm_unavailable());
    library->team->most_threads = count_running(call, rows);
    void *dataset = check_request(call, rows) ? dataset_of(call, rows) : NULL;
    const char *choices = dataset ? settings_text(call, rows, false) : NULL;
    void *booster = NULL;
    if (!choices || !succeeds(call, library->BoosterCreate(dataset, choices, &booster)) ||
        !call->defer(call, GRIDTUNE_CALL, free_booster, booster))
        return false;

    size_t n_updates = (size_t)call->values[NUM_ITERATIONS].number;
    uint32_t *rounds_after = call->allocate(call, GRIDTUNE_MODEL, n_updates, sizeof *rounds_after);
    if (!rounds_after || !boost(call, rows, booster, n_updates, rounds_after))
        return false;
    const char *text = model_text(call, booster, rows->n_rows, rounds_after[n_updates - 1]);
    lightgbm_forest *forest = text ? lightgbm_read_forest(call, text) : NULL;
    if (!forest)
        return false;
    forest->n_updates = n_updates;
    forest->rounds_after = rounds_after;
    if (!forest->n_slots)
        call->warn(call, "LightGBM found no split, so every row gets the same prediction; lower "
                         "min_data_in_leaf or, for factors, min_data_per_group.");
    *model = forest;
    return true;
}
