#include "common/svm/calibration.h"

#include "common/svm/held_out.h"

_Static_assert(GRIDTUNE_INNER_SPLITS == PLATT_FOLDS, "either way there are as many parts");

/* The decision values that a part may hold. With very many classes, it samples its rows. */
#define MAX_VALUES ((size_t)1 << 22)

static size_t rows_for_sigmoids(size_t n_classes) {
    return larger(MAX_VALUES / svm_n_decisions(n_classes), svm_sharpness_rows(n_classes));
}

/* Appends the points of one class's rows, and returns how many there are now. */
static size_t add_points(const held_out_rows *held, size_t decision, size_t block, double sign,
                         platt_point *points, size_t count) {
    for (size_t i = held->starts[block]; i < held->starts[block + 1]; i++)
        points[count++] = (platt_point){.decision = held->values[decision * held->width + i],
                                        .weight = sign * held->weights[i]};
    return count;
}

static bool fit_sigmoids(gridtune_call *call, size_t n_classes, const held_out_rows *parts,
                         pair_calibration *pairs) {
    size_t n_rows = 1;
    for (size_t part = 0; part < PLATT_FOLDS; part++)
        n_rows += parts[part].count;
    platt_point *points = call->allocate(call, GRIDTUNE_CALL, n_rows, sizeof *points);
    if (!points)
        return false;
    for (size_t a = 0, d = 0; a < n_classes; a++)
        for (size_t b = a + 1; b < n_classes; b++, d++) {
            size_t count = 0;
            for (const held_out_rows *held = parts; held < parts + PLATT_FOLDS; held++) {
                if (held->count == 0)
                    continue;
                count = add_points(held, d, a, 1, points, count);
                count = add_points(held, d, b, -1, points, count);
            }
            pairs[d].sigmoid = platt_fit(points, count);
        }
    return true;
}

/* The sharpness goes into the sigmoids, so that the model stays one that LIBSVM can run. */
static bool set_sigmoids(gridtune_call *call, const pair_calibration *pairs,
                         const held_out_rows *parts, fitted_svm *model) {
    double sharpness = 1;
    if (model->n_classes > 2 &&
        !svm_fit_sharpness(call, model->n_classes, pairs, parts, &sharpness))
        return false;
    for (size_t d = 0; d < svm_n_decisions(model->n_classes); d++) {
        model->decisions[d].slope = sharpness * pairs[d].sigmoid.slope;
        model->decisions[d].intercept = sharpness * pairs[d].sigmoid.intercept;
    }
    return true;
}

bool svm_calibrate_on_folds(gridtune_call *call, const gridtune_folds *folds,
                            pair_calibration *pairs, bool has_sigmoids, fitted_svm *model) {
    size_t k = model->n_classes;
    held_out_rows parts[PLATT_FOLDS] = {0};
    if (k < 2 || (k == 2 && has_sigmoids))
        return set_sigmoids(call, pairs, parts, model);
    size_t most = has_sigmoids ? svm_sharpness_rows(k) : rows_for_sigmoids(k);
    for (size_t fold = platt_first_fold(folds); fold < folds->count; fold++)
        if (!held_out_list(call, model, &model->basis.rows, folds, fold, most, &parts[fold]))
            return false;
    if (!held_out_decide_folds(call, model, pairs, parts))
        return false;
    if (!has_sigmoids && !fit_sigmoids(call, k, parts, pairs))
        return false;
    return set_sigmoids(call, pairs, parts, model);
}

/* ---- Behind steps that saw the response ---- */

typedef struct inner_fit {
    gridtune_call *outer;
    svm_fit_function *fit;
    const fitted_svm *model;
    held_out_rows *held;
} inner_fit;

static bool decide_inner_split(gridtune_call *inner, const gridtune_inner_rows *rows, void *data) {
    const inner_fit *job = data;
    void *fitted = NULL;
    inner->probabilities = false;
    if (!job->fit(inner, &rows->train, &fitted))
        return false;
    if (!held_out_list(job->outer, job->model, &rows->held_out, NULL, 0,
                       rows_for_sigmoids(job->model->n_classes), job->held))
        return false;
    return held_out_decide(inner, job->model, fitted, &rows->held_out, job->held);
}

bool svm_calibrate_on_inner_splits(gridtune_call *call, svm_fit_function *fit, fitted_svm *model) {
    if (!model->calibrated || model->n_classes < 2 || !gridtune_has_inner_splits(call))
        return true;
    held_out_rows parts[PLATT_FOLDS] = {0};
    for (size_t part = 0; part < PLATT_FOLDS; part++)
        if (!call->inner_split(call, part, decide_inner_split,
                               &(inner_fit){call, fit, model, &parts[part]}))
            return false;
    pair_calibration *pairs =
        call->allocate(call, GRIDTUNE_CALL, svm_n_decisions(model->n_classes), sizeof *pairs);
    if (!pairs || !fit_sigmoids(call, model->n_classes, parts, pairs))
        return false;
    return set_sigmoids(call, pairs, parts, model);
}
