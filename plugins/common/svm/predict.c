/* Rows are predicted a panel at a time. Each row has a vector lane to itself and sums its terms in
 * the model's order, so its neighbours cannot change it. */
#include "common/arena.h"
#include "common/scores.h"
#include "common/svm/model.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* A panel has this many rows, or fewer if very many classes would give it more decision values. */
#define MAX_PANEL_ROWS 512
#define MAX_PANEL_DECISIONS ((size_t)1 << 20)
#define MAX_KEPT_DECISIONS ((size_t)1 << 21)

/* So few rows would leave most lanes empty. */
#define FEW_ROWS 8

/* What one thread predicts with. */
typedef struct thread_workspace {
    kernel_cache cache;
    double *decisions; /* for each decision, the panel's width */
    uint32_t *votes;   /* for each class, the panel's width */
    double *coupling;  /* for svm_couple_probabilities */
} thread_workspace;

/* What lasts from one candidate to the next. */
typedef struct predict_cache {
    kernel_rows basis;
    size_t panel_rows;
    size_t n_panels;
    kernel_panel *panels[KERNEL_N_PRECISIONS];
    bool keeps_panels; /* each has a slot of its own in the caches */
    /* If there is room: each panel's latest decision values, and the serials that they are for. */
    double *decisions;
    size_t *serials;
    size_t n_workspaces;
    thread_workspace *workspaces;
} predict_cache;

typedef struct prediction {
    const fitted_svm *model;
    const predict_cache *shared;
    const gridtune_output *output;
    size_t n_known; /* the classes of the run, which a split may lack */
    atomic_size_t next_panel;
    atomic_bool overflowed;
} prediction;

/* Allocates all of a workspace but its cache, for up to `width` rows. */
static bool create_workspace(gridtune_call *call, gridtune_scope scope, const fitted_svm *model,
                             size_t width, thread_workspace *made) {
    size_t k = model->n_classes;
    scope_arena arena = {.call = call, .scope = scope};
    made->decisions = arena_allocate(&arena, svm_n_decisions(k), width * sizeof(double));
    made->votes = arena_allocate(&arena, k, width * sizeof(uint32_t));
    made->coupling = arena_allocate(&arena, svm_coupling_size(k), sizeof(double));
    return !arena.failed;
}

/* Many of a grid's higher costs have the solution of a lower one. */
static bool keep_decisions(gridtune_call *call, const fitted_svm *model, predict_cache *shared) {
    size_t count = shared->n_panels * svm_n_decisions(model->n_classes);
    if (!shared->keeps_panels || count * shared->panel_rows > MAX_KEPT_DECISIONS)
        return true;
    scope_arena arena = {.call = call, .scope = GRIDTUNE_SPLIT};
    shared->decisions = arena_allocate(&arena, count, shared->panel_rows * sizeof(double));
    shared->serials = arena_allocate(&arena, count, sizeof *shared->serials);
    return !arena.failed;
}

static bool create_predict_cache(gridtune_call *call, const fitted_svm *model, size_t n_rows,
                                 predict_cache *shared) {
    double memory = SVM_PREDICT_SHARE * (double)call->memory;
    shared->basis = model->basis;
    size_t fitting = MAX_PANEL_DECISIONS / (svm_n_decisions(model->n_classes) + 1);
    shared->panel_rows = smaller(kernel_padded(fitting + 1), MAX_PANEL_ROWS);
    shared->n_panels = (n_rows + shared->panel_rows - 1) / shared->panel_rows;
    shared->keeps_panels =
        model->searching && (double)model->basis.rows.n_rows * (double)n_rows <= memory;
    shared->n_workspaces = shared->keeps_panels ? 1 : smaller(call->lanes, shared->n_panels);
    size_t widest = kernel_padded(smaller(n_rows, shared->panel_rows));
    kernel_cache_needs needs = {.source = &shared->basis,
                                .n_panels = shared->keeps_panels ? shared->n_panels : 1,
                                .widest = widest,
                                .total_width =
                                    shared->keeps_panels ? kernel_padded(n_rows) : widest,
                                .memory = (size_t)memory / shared->n_workspaces,
                                .many_kernels = shared->keeps_panels,
                                .one_pass = !shared->keeps_panels && model->n_classes <= 2};
    shared->workspaces =
        call->allocate(call, GRIDTUNE_SPLIT, shared->n_workspaces, sizeof(thread_workspace));
    if (!shared->workspaces)
        return false;
    for (size_t s = 0; s < shared->n_workspaces; s++) {
        if (!kernel_cache_create(call, GRIDTUNE_SPLIT, &needs, &shared->workspaces[s].cache))
            return false;
        if (!create_workspace(call, GRIDTUNE_SPLIT, model, widest, &shared->workspaces[s]))
            return false;
    }
    return keep_decisions(call, model, shared);
}

static bool create_panels(gridtune_call *call, const gridtune_rows *rows,
                          kernel_precision precision, predict_cache *shared) {
    kernel_rows source = kernel_rows_like(&shared->basis, rows);
    kernel_panel *panels = call->allocate(call, GRIDTUNE_SPLIT, shared->n_panels, sizeof *panels);
    if (!panels)
        return false;
    for (size_t p = 0; p < shared->n_panels; p++)
        if (!kernel_panel_create(call, GRIDTUNE_SPLIT, &source, NULL, p * shared->panel_rows,
                                 smaller(shared->panel_rows, rows->n_rows - p * shared->panel_rows),
                                 precision, &panels[p]))
            return false;
    shared->panels[precision] = panels;
    return true;
}

void svm_decision_values(const svm_decision *decision, kernel_cache *cache, size_t slot,
                         const kernel_panel *panel, double *values) {
    for (size_t j = 0; j < panel->width; j++)
        values[j] = -decision->offset;
    kernel_cache_accumulate(cache, slot, panel, decision->vectors, decision->coefficients,
                            decision->n_terms, values);
}

/* A decision of 0 votes for the later class, and a tied vote goes to the earlier one. */
static void vote(const fitted_svm *model, const kernel_panel *panel, thread_workspace *workspace,
                 double *labels) {
    size_t width = panel->width;
    memset(workspace->votes, 0, model->n_classes * width * sizeof *workspace->votes);
    const double *decisions = workspace->decisions;
    for (size_t a = 0; a < model->n_classes; a++)
        for (size_t b = a + 1; b < model->n_classes; b++, decisions += width)
            for (size_t j = 0; j < width; j++) {
                workspace->votes[a * width + j] += decisions[j] > 0;
                workspace->votes[b * width + j] += !(decisions[j] > 0);
            }
    for (size_t j = 0; j < panel->count; j++) {
        size_t best = 0;
        for (size_t a = 1; a < model->n_classes; a++)
            best = workspace->votes[a * width + j] > workspace->votes[best * width + j] ? a : best;
        labels[j] = model->classes[best];
    }
}

/* `decisions` holds one row's, `width` apart. */
static void find_probabilities(const fitted_svm *model, const double *decisions, size_t width,
                               double *work, double *probabilities) {
    size_t k = model->n_classes;
    for (size_t d = 0; d < svm_n_decisions(k); d++)
        work[d] =
            -(model->decisions[d].slope * decisions[d * width] + model->decisions[d].intercept);
    const double *coupled = svm_couple_probabilities(k, work);
    for (size_t a = 0; a < k; a++)
        probabilities[model->classes[a]] = coupled[a];
}

static void write_outputs(prediction *work, size_t first, const kernel_panel *panel,
                          thread_workspace *workspace) {
    const fitted_svm *model = work->model;
    const gridtune_output *output = work->output;
    if (!all_finite(workspace->decisions, svm_n_decisions(model->n_classes) * panel->width))
        work->overflowed = true;
    if (output->values && model->n_classes == 0)
        memcpy(output->values + first, workspace->decisions, panel->count * sizeof(double));
    else if (output->values)
        vote(model, panel, workspace, output->values + first);
    for (size_t j = 0; output->margins && work->n_known == 2 && j < panel->count; j++) {
        double for_first = model->n_classes == 2 ? workspace->decisions[j] : 1;
        output->margins[first + j] = model->classes[0] == 1 ? for_first : -for_first;
    }
    for (size_t j = 0; output->probabilities && j < panel->count; j++)
        find_probabilities(model, workspace->decisions + j, panel->width, workspace->coupling,
                           output->probabilities + (first + j) * work->n_known);
}

static void decide(const prediction *work, size_t p, const kernel_panel *panel,
                   thread_workspace *workspace) {
    const predict_cache *shared = work->shared;
    size_t n_decisions = svm_n_decisions(work->model->n_classes);
    size_t *serials = shared->serials ? shared->serials + p * n_decisions : NULL;
    if (serials)
        workspace->decisions = shared->decisions + p * n_decisions * shared->panel_rows;
    for (size_t d = 0; d < n_decisions; d++) {
        const svm_decision *decision = &work->model->decisions[d];
        if (serials && decision->serial && serials[d] == decision->serial)
            continue;
        svm_decision_values(decision, &workspace->cache, shared->keeps_panels ? p : 0, panel,
                            workspace->decisions + d * panel->width);
        if (serials)
            serials[d] = decision->serial;
    }
}

static void predict_panels(void *data, size_t item, size_t lane) {
    (void)lane;
    prediction *work = data;
    const predict_cache *shared = work->shared;
    thread_workspace *workspace = &shared->workspaces[item];
    kernel_cache_use(&workspace->cache, &work->model->kernel);
    for (size_t p = work->next_panel++; p < shared->n_panels; p = work->next_panel++) {
        const kernel_panel *panel = &shared->panels[work->model->kernel.precision][p];
        if (!shared->keeps_panels)
            kernel_cache_clear(&workspace->cache);
        decide(work, p, panel, workspace);
        write_outputs(work, p * shared->panel_rows, panel, workspace);
    }
}

/* Predicts with the support vectors in the vector lanes, in place of the rows. The kernel is
 * symmetric to the bit, and the terms are summed in the same order, so the answers are the same. */
static bool predict_few(gridtune_call *call, prediction *work, const gridtune_rows *rows) {
    const fitted_svm *model = work->model;
    const kernel_panel *panel = &model->panel;
    const kernel_routines *routines = kernel_routines_for(panel->precision);
    kernel_rows source = kernel_rows_like(&model->basis, rows);
    kernel_batch batch;
    thread_workspace workspace;
    if (!kernel_batch_create(call, GRIDTUNE_CALL, &source, &batch))
        return false;
    if (!create_workspace(call, GRIDTUNE_CALL, model, 1, &workspace))
        return false;
    batch.out[0] = call->allocate(call, GRIDTUNE_CALL, panel->width, sizeof(double));
    if (!batch.out[0])
        return false;
    batch.count = 1;
    for (uint32_t row = 0; row < rows->n_rows; row++) {
        batch.rows[0] = row;
        kernel_batch_prepare(&batch, panel->precision);
        for (size_t tile = 0; tile < kernel_panel_n_tiles(panel); tile++)
            kernel_panel_measure(panel, tile, kernel_measure_of(model->kernel.kind), &batch, 0, 1,
                                 tile * panel->tile);
        routines->apply(&model->kernel, batch.out[0], panel->width, batch.out[0]);
        for (size_t d = 0; d < svm_n_decisions(model->n_classes); d++) {
            const svm_decision *decision = &model->decisions[d];
            workspace.decisions[d] =
                routines->combine(batch.out[0], decision->vectors, decision->coefficients,
                                  decision->n_terms, -decision->offset);
        }
        write_outputs(work, row, &(kernel_panel){.count = 1, .width = 1}, &workspace);
    }
    return true;
}

static bool predict_many(gridtune_call *call, prediction *work, const gridtune_rows *rows) {
    predict_cache *shared = call->memo(call, GRIDTUNE_SPLIT, sizeof *shared);
    kernel_precision precision = work->model->kernel.precision;
    if (!shared)
        return false;
    if (!shared->workspaces && !create_predict_cache(call, work->model, rows->n_rows, shared))
        return false;
    if (!shared->panels[precision] && !create_panels(call, rows, precision, shared))
        return false;
    work->shared = shared;
    call->parallel(call, shared->n_workspaces, predict_panels, work);
    return true;
}

bool fitted_svm_predict(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                        const gridtune_output *output) {
    const fitted_svm *model = fitted;
    if (output->probabilities && !model->calibrated)
        return call->fail(call, "this model was fitted without probabilities");
    if (rows->n_rows == 0)
        return true;
    prediction work = {.model = model, .output = output, .n_known = call->layout->n_classes};
    bool few = rows->n_rows <= FEW_ROWS && model->panel.width > 0;
    bool done = few ? predict_few(call, &work, rows) : predict_many(call, &work, rows);
    if (!done)
        return false;
    if (work.overflowed)
        return call->fail(call,
                          "a row's values are so large that the kernel overflows; correct them "
                          "or leave the row out");
    return true;
}
