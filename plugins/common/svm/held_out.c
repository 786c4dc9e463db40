#include "common/svm/held_out.h"

#include "common/arena.h"

/* Of the call's memory, for the kernel between the training rows and the held-out ones. */
#define KERNEL_SHARE 0.1

static bool is_listed(const gridtune_folds *folds, size_t fold, size_t row) {
    return !folds || folds->of_row[row] == fold;
}

bool held_out_list(gridtune_call *call, const fitted_svm *model, const gridtune_rows *rows,
                   const gridtune_folds *folds, size_t fold, size_t most, held_out_rows *held) {
    size_t n_listed = 0;
    for (size_t row = 0; row < rows->n_rows; row++)
        n_listed += is_listed(folds, fold, row);
    most = smaller(most, n_listed);
    *held = (held_out_rows){.width = kernel_padded(most)};
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    held->starts = arena_allocate(&arena, model->n_classes + 1, sizeof *held->starts);
    held->rows = arena_allocate(&arena, most, sizeof *held->rows);
    held->weights = arena_allocate(&arena, most, sizeof *held->weights);
    held->values =
        arena_allocate(&arena, svm_n_decisions(model->n_classes) * held->width, sizeof(double));
    if (arena.failed)
        return false;
    for (size_t a = 0, n_seen = 0; a < model->n_classes; a++) {
        for (uint32_t row = 0; row < rows->n_rows; row++) {
            if (rows->y[row] != model->classes[a] || !is_listed(folds, fold, row))
                continue;
            if (!is_sampled(n_seen++, n_listed, most))
                continue;
            held->rows[held->count] = row;
            held->weights[held->count++] = row_weight(rows, row);
        }
        held->starts[a + 1] = held->count;
    }
    return true;
}

static bool create_cache(gridtune_call *call, const fitted_svm *model, size_t width,
                         kernel_cache *cache) {
    kernel_cache_needs needs = {.source = &model->basis,
                                .n_panels = 1,
                                .widest = width,
                                .total_width = width,
                                .memory = (size_t)(KERNEL_SHARE * (double)call->memory),
                                .one_pass = model->n_classes <= 2};
    if (!kernel_cache_create(call, GRIDTUNE_CALL, &needs, cache))
        return false;
    kernel_cache_use(cache, &model->kernel);
    return true;
}

static bool create_panel(gridtune_call *call, const fitted_svm *model, const gridtune_rows *rows,
                         const held_out_rows *held, kernel_panel *panel) {
    kernel_rows source = kernel_rows_like(&model->basis, rows);
    return kernel_panel_create(call, GRIDTUNE_CALL, &source, held->rows, 0, held->count,
                               model->kernel.precision, panel);
}

bool held_out_decide_folds(gridtune_call *call, const fitted_svm *model,
                           const pair_calibration *pairs, held_out_rows *parts) {
    size_t widest = KERNEL_STRIDE;
    for (size_t fold = 0; fold < PLATT_FOLDS; fold++)
        widest = larger(widest, parts[fold].width);
    kernel_cache cache;
    if (!create_cache(call, model, widest, &cache))
        return false;
    for (size_t fold = 0; fold < PLATT_FOLDS; fold++) {
        held_out_rows *held = &parts[fold];
        kernel_panel panel;
        if (held->count == 0)
            continue;
        if (!create_panel(call, model, &model->basis.rows, held, &panel))
            return false;
        kernel_cache_clear(&cache);
        for (size_t d = 0; d < svm_n_decisions(model->n_classes); d++)
            svm_decision_values(&pairs[d].without_fold[fold], &cache, 0, &panel,
                                held->values + d * held->width);
        kernel_panel_release(call, &panel);
    }
    return true;
}

/* A class's place among the model's, or their number if it has none. */
static size_t place_of_class(const fitted_svm *model, uint32_t label) {
    size_t place = 0;
    while (place < model->n_classes && model->classes[place] != label)
        place++;
    return place;
}

/* The number of the decision between two of k classes, where a is less than b. */
static size_t decision_between(size_t k, size_t a, size_t b) {
    return a * (2 * k - a - 1) / 2 + b - a - 1;
}

/* The two models may differ in their classes, and in the order of them. */
bool held_out_decide(gridtune_call *call, const fitted_svm *model, const fitted_svm *inner,
                     const gridtune_rows *rows, held_out_rows *held) {
    kernel_cache cache;
    kernel_panel panel;
    if (held->count == 0)
        return true;
    if (!create_cache(call, inner, held->width, &cache))
        return false;
    if (!create_panel(call, inner, rows, held, &panel))
        return false;
    size_t k = model->n_classes;
    const svm_decision *decision = inner->decisions;
    for (size_t i = 0; i < inner->n_classes; i++)
        for (size_t j = i + 1; j < inner->n_classes; j++, decision++) {
            size_t a = place_of_class(model, inner->classes[i]);
            size_t b = place_of_class(model, inner->classes[j]);
            if (a == k || b == k)
                continue;
            double *values =
                held->values + decision_between(k, smaller(a, b), larger(a, b)) * held->width;
            svm_decision_values(decision, &cache, 0, &panel, values);
            for (size_t n = 0; a > b && n < held->count; n++)
                values[n] = -values[n];
        }
    return true;
}
