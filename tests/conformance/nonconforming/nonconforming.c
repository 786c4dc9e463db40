/* A nearest-centre classifier that uses all of the contract, and breaks it in the one way that the
 * variable FLAW names. */
#include <gridtune/plugin.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PULL,
    SHRINK,
    SHARPNESS,
    SHAPE
};

enum {
    MAX_CLASSES = 3,
    MAX_COLUMNS = 16
};

static gridtune_parameter parameters[] = {
    [PULL] = {.name = "pull", .range = "0..inf", .initial = "1", .sharing = GRIDTUNE_KEY},
    [SHRINK] = {.name = "shrink", .range = "0..1", .initial = "0.3"},
    [SHARPNESS] = {.name = "sharpness",
                   .type = GRIDTUNE_INTEGER,
                   .range = "1..9",
                   .initial = "6",
                   .sharing = GRIDTUNE_HIGHEST},
    [SHAPE] = {.name = "shape", .type = GRIDTUNE_CHOICE, .range = "round,odd", .initial = "round"},
    {0}};

typedef struct centres {
    size_t n_classes;
    double sharpness;
    double mass[MAX_CLASSES];
    double at[MAX_CLASSES][MAX_COLUMNS];
    bool ready;
} centres;

static bool flaw(const char *name) {
    const char *chosen = getenv("FLAW");
    return chosen && strcmp(chosen, name) == 0;
}

__attribute__((constructor)) static void spoil_table(void) {
    if (flaw("default-out-of-range"))
        parameters[SHRINK].initial = "2";
    if (flaw("crash-at-load"))
        abort();
}

static double cell(const gridtune_call *call, const gridtune_rows *rows, size_t i, size_t column) {
    if (rows->x) {
        double value = rows->x[i * call->layout->n_columns + column];
        return isnan(value) && !flaw("missing") ? 0 : value;
    }
    for (size_t e = rows->starts[i]; e < rows->starts[i + 1]; e++)
        if (rows->columns[e] == column + flaw("sparse") * 2)
            return rows->entries[e];
    return 0;
}

static void find_centres(gridtune_call *call, const gridtune_rows *rows, centres *found) {
    size_t p = call->layout->n_columns;
    for (size_t i = 0; i < rows->n_rows; i++) {
        size_t k = (size_t)rows->y[i];
        double weight = rows->weights && !flaw("weights") ? rows->weights[i] : 1;
        found->mass[k] += weight;
        for (size_t c = 0; c < p; c++)
            found->at[k][c] += weight * cell(call, rows, i, c);
    }
    double pull = call->values[PULL].number + (flaw("group") ? call->values[SHRINK].number : 0);
    for (size_t k = 0; k < MAX_CLASSES; k++)
        for (size_t c = 0; c < p && found->mass[k] > 0; c++)
            found->at[k][c] /= found->mass[k] + pull;
}

static double disturbance(const gridtune_call *call) {
    static int n_fits;
    return flaw("global") * ++n_fits + flaw("lanes") * (double)call->lanes +
           flaw("memory") * (call->memory < 1000000) + flaw("kept") * call->kept;
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    while (flaw("hang"))
        pause();
    if (flaw("crash-on-a-choice") && call->values[SHAPE].number == 1)
        abort();
    if (flaw("silent"))
        return false;
    centres *shared =
        call->memo(call, flaw("split") ? GRIDTUNE_SPLIT : GRIDTUNE_GROUP, sizeof *shared);
    double *last_pull =
        call->memo(call, flaw("split") ? GRIDTUNE_CALL : GRIDTUNE_SPLIT, sizeof *last_pull);
    centres *own = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *own);
    if (!own && flaw("allocation"))
        abort();
    if (!shared || !last_pull || !own)
        return false;
    /* The flaw lets one memo speak for another. */
    if (flaw("memos") ? *last_pull != call->values[PULL].number : !shared->ready)
        find_centres(call, rows, shared);
    shared->ready = true;
    *last_pull = call->values[PULL].number;

    *own = *shared;
    own->n_classes = call->layout->n_classes;
    own->sharpness = call->values[SHARPNESS].number;
    for (size_t k = 0; k < own->n_classes; k++) {
        own->at[k][0] *= 1 - call->values[SHRINK].number + 1e-9 * disturbance(call);
        if (call->class_weights && !flaw("class-weights"))
            own->mass[k] *= call->class_weights[k];
    }
    *model = own;
    return true;
}

static double nearness(gridtune_call *call, const centres *own, const gridtune_rows *rows, size_t i,
                       size_t k) {
    double distance = 0;
    for (size_t c = 0; c < call->layout->n_columns; c++)
        distance += pow(cell(call, rows, i, c) - own->at[k][c], 2);
    double sharpness = flaw("axis") ? own->sharpness : call->values[SHARPNESS].number;
    return own->mass[k] *
           pow(1 + distance, -sharpness - flaw("batch") * 1e-9 * (double)rows->n_rows);
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    const centres *own = model;
    size_t n = call->layout->n_classes;
    if (own->n_classes != n)
        abort();
    /* A back end that numbers only the classes that it has met. */
    size_t shift = flaw("order") || (flaw("absent-class") && own->mass[0] == 0) ? n - 1 : 0;
    for (size_t i = 0; i < rows->n_rows; i++) {
        double *row = output->probabilities + i * n;
        double total = 0;
        for (size_t k = 0; k < n; k++)
            total += row[(k + shift) % n] = nearness(call, own, rows, i, k);
        for (size_t k = 0; k < n && !flaw("sum"); k++)
            row[k] /= total;
    }
    return true;
}

static bool save(gridtune_call *call, const void *model) {
    centres copy = *(const centres *)model;
    if (flaw("rounding"))
        copy.at[0][0] = (float)copy.at[0][0];
    call->write(call, &copy, sizeof copy);
    return true;
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    const centres *own = bytes;
    if (size != sizeof *own || (own->n_classes != call->layout->n_classes && !flaw("trusting")))
        return call->fail(call, "these are not its bytes");
    *model = (void *)own;
    return true;
}

static bool describe(gridtune_call *call, const void *model) {
    (void)model;
    if (call->layout->names || !flaw("mute"))
        call->print(call, "Nearest centre\n");
    return true;
}

static bool importance(gridtune_call *call, const void *model, double *of_columns) {
    (void)call, (void)model;
    of_columns[0] = flaw("importance") ? NAN : 1;
    return true;
}

/* It credits the whole probability to the predictor of the first column. */
static bool explain(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    gridtune_shapley *shapley) {
    size_t n = call->layout->n_classes;
    double *all = call->allocate(call, GRIDTUNE_CALL, rows->n_rows * n, sizeof *all);
    if (!all || !predict(call, model, rows, &(gridtune_output){.probabilities = all}))
        return false;
    size_t stride = flaw("columns") ? call->layout->n_columns : shapley->n_predictors;
    for (size_t i = 0; i < rows->n_rows; i++)
        shapley->values[i * stride + shapley->predictor_of[0]] =
            all[i * n + (flaw("label") ? 1 : shapley->label)];
    shapley->total = flaw("total") ? GRIDTUNE_TOTAL_LOG_ODDS : GRIDTUNE_TOTAL_PROBABILITY;
    return true;
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    (void)call, (void)n_rows;
    return (gridtune_demand){.cost = flaw("estimate") ? INFINITY : (double)n_entries};
}

static bool export_model(gridtune_call *call, const void *model) {
    return flaw("export") || save(call, model);
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "nonconforming",
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_PROBABILITIES | GRIDTUNE_WEIGHTS |
             GRIDTUNE_CLASS_WEIGHTS | GRIDTUNE_SPARSE | GRIDTUNE_MISSING,
    .parameters = parameters,
    .fit = fit,
    .predict = predict,
    .save = save,
    .load = load,
    .describe = describe,
    .importance = importance,
    .explain = explain,
    .estimate = estimate,
    .export_model = export_model,
};
