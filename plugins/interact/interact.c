/* The step "interact": keeps the columns, and adds sums, differences, products and ratios of pairs
 * of them, the most telling first. So a narrower output is the start of a wider one. */
#include "interact/interact.h"

#include "common/arena.h"
#include "common/payload.h"

/* Of a term's size, so that a model can still square it. */
#define MAX_VALUE 1e150

static const gridtune_parameter parameters[] = {
    {.name = "columns",
     .help = "how many columns to make; those past the first p are terms of two columns",
     .type = GRIDTUNE_INTEGER,
     .range = "p..100000",
     .initial = "2*p",
     .simpler = GRIDTUNE_LOWER,
     .sharing = GRIDTUNE_HIGHEST},
    {0}};

typedef struct interactions {
    size_t n_terms;
    const interact_term *terms;
} interactions;

static size_t n_terms_wanted(const gridtune_call *call) {
    size_t n_columns = call->layout->n_columns;
    return larger((size_t)call->values[0].number, n_columns) - n_columns;
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **fitted) {
    size_t count = n_terms_wanted(call);
    scope_arena arena = {.call = call, .scope = GRIDTUNE_MODEL};
    interactions *model = *fitted = arena_allocate(&arena, 1, sizeof *model);
    interact_term *terms = arena_allocate(&arena, count, sizeof *terms);
    if (arena.failed || (count > 0 && !interact_rank_terms(call, rows, terms, &count)))
        return false;
    *model = (interactions){count, terms};
    return true;
}

static bool transform(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                      size_t width, double *output) {
    const interactions *model = fitted;
    size_t n_columns = call->layout->n_columns, n_kept = smaller(n_columns, width);
    size_t n_terms = smaller(model->n_terms, width - n_kept);
    for (size_t i = 0; i < rows->n_rows; i++) {
        const double *row = rows->x + i * n_columns;
        memcpy(output + i * width, row, n_kept * sizeof *output);
        for (size_t t = 0; t < n_terms; t++) {
            interact_term term = model->terms[t];
            double value = interact_value(term, row[term.first], row[term.second]);
            output[i * width + n_kept + t] =
                fabs(value) > MAX_VALUE ? copysign(MAX_VALUE, value) : value;
        }
    }
    return true;
}

static bool save(gridtune_call *call, const void *fitted) {
    const interactions *model = fitted;
    payload_count(call, model->n_terms);
    payload_array(call, model->terms, model->n_terms, sizeof *model->terms);
    return true;
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **loaded) {
    interactions *model = *loaded = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *model);
    if (!model)
        return false;
    gt_reader reader = {.next = bytes, .left = size};
    model->n_terms = gt_read_count(&reader);
    model->terms = gt_read_array(&reader, model->n_terms, sizeof *model->terms);
    if (reader.failed || reader.left > 0)
        return payload_damaged(call);
    for (size_t t = 0; t < model->n_terms; t++) {
        interact_term term = model->terms[t];
        if (term.first >= call->layout->n_columns || term.second >= call->layout->n_columns ||
            term.operation >= INTERACT_N_OPERATIONS || !isfinite(term.factor))
            return payload_damaged(call);
    }
    return true;
}

static void describe_term(gridtune_call *call, interact_term term) {
    const char *const *names = call->layout->names;
    const char *a = names ? names[term.first] : "a column";
    const char *b = names ? names[term.second] : "another";
    char sign = term.factor < 0 ? '-' : '+';
    if (term.operation == INTERACT_PRODUCT)
        call->print(call, "%s * %s\n", a, b);
    else if (term.operation == INTERACT_SHARE)
        call->print(call, "%s / (%s + %s)\n", a, a, b);
    else if (fabs(term.factor) == 1)
        call->print(call, "%s %c %s\n", a, sign, b);
    else
        call->print(call, "%s %c %.4g * %s\n", a, sign, fabs(term.factor), b);
}

static bool describe(gridtune_call *call, const void *fitted) {
    const interactions *model = fitted;
    call->print(call, "Added %zu terms\n", model->n_terms);
    for (size_t t = 0; t < model->n_terms; t++) {
        call->print(call, "  interact%zu = ", t + 1);
        describe_term(call, model->terms[t]);
    }
    return true;
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "interact",
    .version = "1",
    .title = "Sums, differences, products and ratios of pairs of columns",
    .about = "Keeps the columns, and adds the terms of two numeric columns that best explain what "
             "single columns leave of the response. Choose it when a total, a difference or a "
             "ratio may matter, which trees and small networks are slow to learn.",
    .flags = GRIDTUNE_STEP | GRIDTUNE_ADDS_COLUMNS | GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES |
             GRIDTUNE_WEIGHTS | GRIDTUNE_MISSING | GRIDTUNE_FACTORS | GRIDTUNE_CONTRASTS |
             GRIDTUNE_ANY_ISA,
    .parameters = parameters,
    .width = "columns",
    .fit = fit,
    .transform = transform,
    .save = save,
    .load = load,
    .describe = describe,
};
