/* A step that saw the response has fitted every training row a little, so a model behind it cannot
 * hold any of them out. For such a model the chain divides the rows before the first of those
 * steps, and fits the rest of the steps again on each inner split. The splits stay for the next
 * candidate, as the chain's own stages do, if there is memory for them. */
#include "plugin/chain.h"

/* The inner splits may take this part of the model's memory. */
#define MEMORY_DIVISOR 4

typedef struct inner_split {
    gt_memos memos;
    gt_fitted_chain *fitted; /* NULL until the split is made; its first stages stay empty */
    gt_step_rows train;
    gt_step_rows held_out;
    gt_stage_rows *passed; /* the held-out rows, at each stage */
    gridtune_inner_rows rows;
    uint64_t rows_serial; /* of the model's input, from which `rows` were made */
} inner_split;

typedef struct gt_inner_splits {
    const gridtune_folds *folds;
    inner_split splits[GRIDTUNE_INNER_SPLITS];
} gt_inner_splits;

/* The number of steps if none sees the response. */
static size_t first_supervised(const gt_chain *chain) {
    size_t s = 0;
    while (s < chain->n_steps && chain->parts[s].plugin->table.flags & GRIDTUNE_UNSUPERVISED)
        s++;
    return s;
}

/* ---- Making the splits ---- */

static void clear_split(inner_split *split) {
    for (size_t s = 0; split->passed && s <= split->fitted->chain->n_steps; s++)
        gt_memos_clear(&split->passed[s].memos);
    gt_memos_clear(&split->memos);
    *split = (inner_split){0};
}

static void clear_splits(void *data) {
    gt_inner_splits *inner = data;
    for (size_t i = 0; i < GRIDTUNE_INNER_SPLITS; i++)
        clear_split(&inner->splits[i]);
}

/* They last as long as the stage's input. */
static bool divide_rows(const gt_chain_job *job, gt_stage *stage) {
    GError **error = gt_call_error(job->call);
    gt_inner_splits *inner =
        gt_memos_allocate(&stage->memos, GRIDTUNE_SPLIT, 1, sizeof *inner, error);
    if (!inner || !gt_memos_defer(&stage->memos, GRIDTUNE_SPLIT, clear_splits, inner, error))
        return false;
    gt_inner_request request = {.rows = &job->source->rows,
                                .origin = job->source->origin,
                                .n_classes = job->source->layout.n_classes,
                                .n_folds = GRIDTUNE_INNER_SPLITS,
                                .seed = job->call->seed};
    inner->folds = gt_make_inner_folds(&request, &stage->memos, GRIDTUNE_SPLIT, error);
    stage->inner = inner->folds ? inner : NULL;
    return stage->inner != NULL;
}

static bool make_split(const gt_chain_job *job, const gridtune_folds *folds, size_t fold,
                       inner_split *split) {
    size_t n_rows = job->source->rows.n_rows;
    gt_rows_arena arena = gt_chain_arena(job->call, &split->memos, GRIDTUNE_SPLIT);
    uint32_t *rows = gt_rows_allocate(&arena, 2 * n_rows, sizeof *rows);
    if (!rows)
        return false;
    gt_subset train = {.rows = rows};
    gt_subset held_out = {.rows = rows + n_rows};
    for (uint32_t row = 0; row < n_rows; row++) {
        if (gridtune_fold_trains_on(folds, fold, row))
            rows[train.n_rows++] = row;
        else if (folds->of_row[row] == fold)
            rows[n_rows + held_out.n_rows++] = row;
    }
    if (!gt_rows_pick(&arena, job->source, job->width, train, &split->train))
        return false;
    if (!gt_rows_pick(&arena, job->source, job->width, held_out, &split->held_out))
        return false;
    split->fitted = gt_fitted_chain_new(job->call, &split->memos, GRIDTUNE_SPLIT);
    if (!split->fitted)
        return false;
    split->passed =
        gt_rows_allocate(&arena, split->fitted->chain->n_steps + 1, sizeof *split->passed);
    return split->passed != NULL;
}

/* ---- The model's rows ---- */

static void sum_by_class(const gridtune_rows *rows, double *totals) {
    for (size_t i = 0; i < rows->n_rows; i++)
        totals[(size_t)rows->y[i]] += rows->weights ? rows->weights[i] : 1;
}

/* Resampling and class weights have changed what each class of the training rows counts for. The
 * held-out rows follow, so that they are judged by the loss that the model minimises. */
static bool weigh_held_out(gt_rows_arena *arena, size_t n_classes, inner_split *split) {
    gridtune_rows *held_out = &split->rows.held_out;
    double *before = gt_rows_allocate(arena, 2 * n_classes, sizeof *before);
    double *weights = gt_rows_allocate(arena, held_out->n_rows, sizeof *weights);
    if (arena->failed)
        return false;
    double *factors = before + n_classes;
    sum_by_class(&split->train.rows, before);
    sum_by_class(&split->rows.train, factors);
    bool changed = false;
    for (size_t k = 0; k < n_classes; k++) {
        factors[k] = factors[k] > 0 ? factors[k] / before[k] : 1;
        changed |= factors[k] != 1;
    }
    gt_fold_class_weights(held_out, factors, weights);
    held_out->weights = changed ? weights : held_out->weights;
    return true;
}

static bool prepare_rows(gt_chain_job job, size_t first, inner_split *split) {
    size_t n_steps = job.fitted->chain->n_steps;
    gt_stage *model = &split->fitted->stages[n_steps];
    job.fitted = split->fitted;
    job.source = &split->train;
    if (!gt_chain_fit_steps(job, first))
        return false;
    if (split->rows_serial == model->input_serial)
        return true;
    if (!gt_chain_pass_rows(job.call, split->fitted, first, &split->held_out.rows, job.width,
                            split->passed))
        return false;
    split->rows_serial = model->input_serial;
    gridtune_inner_rows *rows = &split->rows;
    rows->train = model->input.rows;
    rows->held_out = split->passed[n_steps].input;
    const gridtune_layout *layout = &model->input.layout;
    gt_rows_arena arena = gt_chain_arena(job.call, &model->memos, GRIDTUNE_SPLIT);
    if (layout->n_classes > 0 && !weigh_held_out(&arena, layout->n_classes, split))
        return false;
    return gt_rows_join(&arena, &rows->train, &rows->held_out, layout->n_columns, &rows->both);
}

/* ---- The service ---- */

static double count_entries(const gt_step_rows *rows) {
    size_t n_rows = rows->rows.n_rows;
    return (double)(rows->rows.starts ? rows->rows.starts[n_rows]
                                      : n_rows * rows->layout.n_columns);
}

/* What the model expects to take on a split's rows. */
static double model_bytes(gridtune_call *call) {
    const gt_call *fit = gt_call_of(call);
    size_t n_rows = fit->training->n_rows;
    if (!fit->host->plugin->table.estimate)
        return 0;
    return gt_host_estimate(fit->host, call->values, n_rows, n_rows * call->layout->n_columns)
        .bytes;
}

static bool run_body(const gt_chain_job *job, gridtune_call *call, inner_split *split,
                     gt_inner_body *body, void *data) {
    gt_stage *model = &split->fitted->stages[split->fitted->chain->n_steps];
    double of_model = model_bytes(call);
    double of_rows =
        (count_entries(job->source) + 2 * count_entries(&model->input)) * sizeof(double) +
        (double)gt_chain_held_bytes(split->fitted);
    size_t for_all = call->memory / MEMORY_DIVISOR;
    size_t for_each = for_all / GRIDTUNE_INNER_SPLITS;
    bool stays = !call->kept && of_model + of_rows <= (double)for_each;
    model->host = gt_stage_host(job->call, model);
    model->host.context.memory =
        stays ? for_each : (size_t)CLAMP(of_model, (double)for_all, (double)call->memory);
    bool done = gt_host_fit_inner(&model->host, call->values, &split->rows, body, data,
                                  gt_call_error(job->call));
    if (!stays)
        clear_split(split);
    return done;
}

/* `job` starts at the step `first`. */
static bool run_split(const gt_chain_job *job, size_t first, gridtune_call *call, size_t index,
                      gt_inner_body *body, void *data) {
    gt_stage *stage = &job->fitted->stages[first];
    if (!stage->inner && !divide_rows(job, stage))
        return false;
    const gridtune_folds *folds = stage->inner->folds;
    if (folds->count < 2 || index >= folds->count - folds->in_time)
        return true;
    inner_split *split = &stage->inner->splits[index];
    bool done = split->fitted || make_split(job, folds, folds->count - 1 - index, split);
    if (done && prepare_rows(*job, first, split))
        return run_body(job, call, split, body, data);
    clear_split(split);
    return false;
}

static bool serve_inner_split(gridtune_call *call, size_t index, gt_inner_body *body, void *data) {
    const gt_chain_job *whole = gt_call_of(call)->host->inner_data;
    gt_chain_job job = *whole;
    size_t first = first_supervised(job.fitted->chain);
    job.source = first > 0 ? &job.fitted->stages[first - 1].output : job.source;
    job.width = job.fitted->stages[first].input.layout.n_columns;
    if (run_split(&job, first, call, index, body, data))
        return true;
    /* The stages report to the chain's call, but it is the model's that is to fail. */
    g_propagate_prefixed_error(gt_call_error(call), g_steal_pointer(&gt_call_of(job.call)->error),
                               "on an inner split of the training rows: ");
    return false;
}

void gt_chain_offer_inner_splits(gt_chain_job *job, gt_host *model) {
    const gt_chain *chain = job->fitted->chain;
    if (first_supervised(chain) == chain->n_steps)
        return;
    model->context.inner_split = serve_inner_split;
    model->inner_data = job;
}

void gt_chain_end_group(void *fitted) {
    gt_fitted_chain *own = fitted;
    size_t n_steps = own->chain->n_steps;
    gt_inner_splits *inner = own->stages[first_supervised(own->chain)].inner;
    gt_host_end(&own->stages[n_steps].host, GRIDTUNE_GROUP);
    for (size_t i = 0; inner && i < GRIDTUNE_INNER_SPLITS; i++)
        if (inner->splits[i].fitted)
            gt_host_end(&inner->splits[i].fitted->stages[n_steps].host, GRIDTUNE_GROUP);
}
