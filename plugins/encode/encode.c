/* The step "encode": replaces factors by statistics of their levels, and adds those of pairs.
 *
 * Each input column keeps its place, a factor as the mean of its first target. Then come the
 * factors' other statistics, the strongest factor first, and then the means of the pairs among ever
 * more of the strongest. So a narrower output is the start of a wider one. */
#include "encode/encode.h"

#include "base/radix_sort.h"
#include "common/arena.h"
#include "common/payload.h"

enum {
    COLUMNS,
    SMOOTHING
};

enum {
    N_FOLDS = 10
};

static const gridtune_parameter parameters[] = {
    {.name = "columns",
     .help = "how many columns to make; those past the first p hold counts and pairs of factors",
     .type = GRIDTUNE_INTEGER,
     .range = "p..100000",
     .initial = "4*p",
     .simpler = GRIDTUNE_LOWER,
     .sharing = GRIDTUNE_HIGHEST},
    {.name = "smoothing",
     .help = "rows at the common mean that each level gains",
     .range = "(0..1e9]",
     .initial = "2",
     .simpler = GRIDTUNE_HIGHER},
    {0}};

static const gridtune_citation citations[] = {
    {.role = "method",
     .authors = "Daniele Micci-Barreca",
     .title = "A preprocessing scheme for high-cardinality categorical attributes in "
              "classification and prediction problems",
     .journal = "ACM SIGKDD Explorations Newsletter",
     .year = "2001",
     .volume = "3",
     .pages = "27--32"},
    {0}};

typedef struct encoding {
    size_t n_factors; /* their terms come first */
    size_t n_terms;
    encode_term *terms;
} encoding;

static size_t count_factors(const gridtune_layout *layout) {
    size_t count = 0;
    for (size_t j = 0; layout->n_levels && j < layout->n_columns; j++)
        count += layout->n_levels[j] > 0;
    return count;
}

/* Past the input's columns, each term has as many as there are targets. */
static encoding *new_encoding(gridtune_call *call) {
    const gridtune_layout *layout = call->layout;
    size_t n_targets = encode_n_targets(layout->n_classes);
    size_t width = larger((size_t)call->values[COLUMNS].number, layout->n_columns);
    size_t n_fitting = (width - layout->n_columns + n_targets - 1) / n_targets;
    size_t n_factors = count_factors(layout);
    size_t n_terms = larger(n_factors, smaller(n_fitting, n_factors * (n_factors + 1) / 2));
    scope_arena arena = {.call = call, .scope = GRIDTUNE_MODEL};
    encoding *model = arena_allocate(&arena, 1, sizeof *model);
    encode_term *terms = arena_allocate(&arena, n_terms + 1, sizeof *terms);
    if (arena.failed)
        return NULL;
    *model = (encoding){n_factors, n_terms, terms};
    return model;
}

/* ---- Fitting ---- */

static bool learn_factors(const encode_training *training, encoding *model) {
    gridtune_call *call = training->call;
    scope_arena arena = {.call = call, .scope = GRIDTUNE_CALL};
    encode_term *terms = arena_allocate(&arena, model->n_factors + 1, sizeof *terms);
    gt_sort_item *ranking = arena_allocate(&arena, 2 * model->n_factors + 1, sizeof *ranking);
    if (arena.failed)
        return false;
    for (size_t j = 0, count = 0; count < model->n_factors; j++) {
        if (call->layout->n_levels[j] == 0)
            continue;
        double strength = 0;
        terms[count] = (encode_term){.first = j, .second = j};
        if (!encode_learn(training, &terms[count], &strength))
            return false;
        ranking[count] = gt_sort_item_of(-strength, count);
        count++;
    }
    gt_radix_sort(ranking, model->n_factors);
    for (size_t t = 0; t < model->n_factors; t++)
        model->terms[t] = terms[ranking[t].row];
    return true;
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **fitted) {
    encoding *model = *fitted = new_encoding(call);
    encode_training training;
    if (!model || !encode_training_init(&training, call, rows, call->values[SMOOTHING].number))
        return false;
    if (!learn_factors(&training, model))
        return false;
    encode_term *terms = model->terms;
    for (size_t t = model->n_factors, stronger = 0, weaker = 1; t < model->n_terms; t++) {
        terms[t] = (encode_term){.first = terms[stronger].first, .second = terms[weaker].first};
        if (!encode_learn(&training, &terms[t], NULL) || call->cancelled(call))
            return false;
        stronger = (stronger + 1) % weaker;
        weaker += stronger == 0;
    }
    return true;
}

/* ---- Transforming ---- */

/* `values` is NULL for a level that the training rows lack. */
static void place_values(const gridtune_layout *layout, const encoding *model, size_t term,
                         const float *values, size_t width, double *row) {
    size_t n_targets = encode_n_targets(layout->n_classes);
    bool is_factor = term < model->n_factors;
    if (is_factor && model->terms[term].first < width)
        row[model->terms[term].first] = values ? values[0] : 0;
    size_t start = layout->n_columns + term * n_targets;
    for (size_t k = 0; values && k < n_targets && start + k < width; k++)
        row[start + k] =
            is_factor && k + 1 == n_targets ? sqrtf(values[n_targets]) : values[k + is_factor];
}

static void copy_input(const gridtune_call *call, const gridtune_rows *rows, size_t width,
                       double *output) {
    size_t n_columns = call->layout->n_columns;
    for (size_t i = 0; i < rows->n_rows; i++)
        memcpy(output + i * width, rows->x + i * n_columns,
               smaller(n_columns, width) * sizeof *output);
}

static bool transform(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                      size_t width, double *output) {
    const encoding *model = fitted;
    const gridtune_layout *layout = call->layout;
    copy_input(call, rows, width, output);
    for (size_t t = 0; t < model->n_terms; t++) {
        for (size_t i = 0; i < rows->n_rows; i++) {
            const double *row = rows->x + i * layout->n_columns;
            place_values(layout, model, t, encode_find(&model->terms[t], layout, row), width,
                         output + i * width);
        }
    }
    return true;
}

static bool transform_training(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                               size_t width, double *output) {
    const encoding *model = fitted;
    copy_input(call, rows, width, output);
    encode_training training;
    if (!encode_training_init(&training, call, rows, call->values[SMOOTHING].number))
        return false;
    size_t stride = training.n_targets + 1;
    const gridtune_folds *folds = call->inner_folds(call, GRIDTUNE_CALL, N_FOLDS);
    float *values = call->allocate(call, GRIDTUNE_CALL, rows->n_rows, stride * sizeof *values);
    if (!folds || !values)
        return false;
    for (size_t t = 0; t < model->n_terms; t++) {
        if (!encode_cross_fit(&training, &model->terms[t], folds, values))
            return false;
        for (size_t i = 0; i < rows->n_rows; i++)
            place_values(call->layout, model, t, values + i * stride, width, output + i * width);
    }
    return true;
}

/* ---- Saving ---- */

static bool save(gridtune_call *call, const void *fitted) {
    const encoding *model = fitted;
    size_t stride = encode_n_targets(call->layout->n_classes) + 1;
    for (const encode_term *term = model->terms; term < model->terms + model->n_terms; term++) {
        payload_count(call, term->first);
        payload_count(call, term->second);
        payload_count(call, term->n_levels);
        payload_array(call, term->keys, term->n_levels, sizeof *term->keys);
        payload_array(call, term->values, term->n_levels, stride * sizeof *term->values);
    }
    return true;
}

static bool is_factor(const gridtune_layout *layout, size_t column) {
    return column < layout->n_columns && layout->n_levels[column] > 0;
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **loaded) {
    encoding *model = *loaded = new_encoding(call);
    if (!model)
        return false;
    size_t stride = encode_n_targets(call->layout->n_classes) + 1;
    gt_reader reader = {.next = bytes, .left = size};
    for (encode_term *term = model->terms; term < model->terms + model->n_terms; term++) {
        term->first = gt_read_count(&reader);
        term->second = gt_read_count(&reader);
        term->n_levels = gt_read_count(&reader);
        term->keys = gt_read_array(&reader, term->n_levels, sizeof *term->keys);
        term->values = gt_read_array(&reader, term->n_levels, stride * sizeof *term->values);
        if (reader.failed || term->n_levels == 0 || !is_factor(call->layout, term->first) ||
            !is_factor(call->layout, term->second))
            return payload_damaged(call);
    }
    if (reader.left > 0)
        return payload_damaged(call);
    return true;
}

static bool describe(gridtune_call *call, const void *fitted) {
    const encoding *model = fitted;
    call->print(call, "Encoded %zu factors, and %zu pairs of them\n", model->n_factors,
                model->n_terms - model->n_factors);
    return true;
}

/* At worst, every row has a level of its own in each term. */
static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    (void)n_entries;
    double n_numbers = (double)n_rows * call->values[COLUMNS].number;
    return (gridtune_demand){.bytes = 16 * n_numbers + 40 * (double)n_rows, .cost = n_numbers};
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "encode",
    .version = "1",
    .title = "Mean responses of factors' levels, and of pairs of factors",
    .about = "Replaces each factor by its level's mean response and size, and adds the mean "
             "response of each combination of two factors. Choose it when factors have many "
             "levels and act together, as a user and a product do.",
    .citations = citations,
    .flags = GRIDTUNE_STEP | GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_WEIGHTS |
             GRIDTUNE_MISSING | GRIDTUNE_FACTORS | GRIDTUNE_ALL_LEVELS | GRIDTUNE_CONTRASTS |
             GRIDTUNE_ANY_ISA,
    .parameters = parameters,
    .width = "columns",
    .fit = fit,
    .transform = transform,
    .transform_training = transform_training,
    .save = save,
    .load = load,
    .describe = describe,
    .estimate = estimate,
};
