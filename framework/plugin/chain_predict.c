/* Predicts with a chain. What each stage made of the rows is kept for the next candidate, for as
 * long as the stage's serial numbers stay the same. */
#include "plugin/chain.h"

#include "base/memory.h"
#include "data/prepare/background.h"

/* The split's memo. */
typedef struct predict_cache {
    size_t n_stages;
    gt_memos of_model; /* those of the model's `predict` */
    gt_stage_rows stages[];
} predict_cache;

static void clear_cache(void *data) {
    predict_cache *cache = data;
    gt_memos_clear(&cache->of_model);
    for (size_t s = 0; s < cache->n_stages; s++)
        gt_memos_clear(&cache->stages[s].memos);
}

static void end_model(void *memos) {
    gt_memos_end(memos, GRIDTUNE_MODEL);
}

static void end_group(void *memos) {
    gt_memos_end(memos, GRIDTUNE_GROUP);
}

static predict_cache *cache_of(gridtune_call *call, size_t n_stages) {
    predict_cache *cache =
        call->memo(call, GRIDTUNE_SPLIT, sizeof *cache + n_stages * sizeof(gt_stage_rows));
    if (!cache)
        return NULL;
    if (cache->n_stages == 0 && !call->defer(call, GRIDTUNE_SPLIT, clear_cache, cache))
        return NULL;
    cache->n_stages = n_stages;
    if (!gt_chain_tie_scope(call, GRIDTUNE_GROUP, end_group, &cache->of_model))
        return NULL;
    return gt_chain_tie_scope(call, GRIDTUNE_MODEL, end_model, &cache->of_model) ? cache : NULL;
}

/* A step that resamples lets the rows through as they are, so they need no scaling for it. */
static bool prepare_input(gridtune_call *call, const gt_stage *stage, const gridtune_rows *source,
                          size_t n_columns, gt_stage_rows *own) {
    if (own->input_serial == stage->input_serial)
        return true;
    gt_memos_clear(&own->memos);
    own->input_serial = stage->input_serial;
    gt_rows_arena arena = gt_chain_arena(call, &own->memos, GRIDTUNE_SPLIT);
    gt_rows_scaling scaling =
        stage->host.plugin->table.resample ? (gt_rows_scaling){0} : stage->scaling;
    return gt_rows_narrow(&arena, source, n_columns, stage->input.layout.n_columns, &scaling,
                          &own->input);
}

static bool prepare_output(gridtune_call *call, const gt_stage *stage, gt_stage_rows *own) {
    if (own->output_serial == stage->output_serial)
        return true;
    gt_memos_end(&own->memos, GRIDTUNE_MODEL);
    own->output_serial = stage->output_serial;
    own->output = own->input;
    if (stage->host.plugin->table.resample)
        return true;
    return gt_stage_transform(call, stage, &own->input, &own->memos, &own->output);
}

static void copy_part(double *to, const double *from, size_t count) {
    if (to && from)
        memcpy(to, from, count * sizeof *to);
}

static bool ask_model(gridtune_call *call, const gt_fitted_chain *fitted, predict_cache *cache,
                      const gridtune_output *output) {
    size_t index = fitted->chain->n_steps;
    const gridtune_value *values = gt_chain_model_values(call);
    if (!values)
        return false;
    gt_host host = gt_stage_host(call, &fitted->stages[index]);
    gt_predict_request request = {.values = values,
                                  .rows = &cache->stages[index].input,
                                  .outputs = (output->margins ? GT_OUTPUT_MARGINS : 0U) |
                                             (output->probabilities ? GT_OUTPUT_PROBABILITIES : 0U),
                                  .memos = &cache->of_model};
    gt_predictions predictions = {0};
    if (!gt_host_predict(&host, &request, &predictions, gt_call_error(call)))
        return false;
    gridtune_output parts = gt_predictions_parts(predictions);
    copy_part(output->values, parts.values, predictions.n_rows);
    copy_part(output->margins, parts.margins, predictions.n_rows);
    copy_part(output->probabilities, parts.probabilities,
              predictions.n_rows * predictions.n_classes);
    g_free(predictions.numbers);
    if (!request.converged)
        call->not_converged(call);
    return true;
}

bool gt_chain_pass_rows(gridtune_call *call, const gt_fitted_chain *fitted, size_t first,
                        const gridtune_rows *rows, size_t n_columns, gt_stage_rows *passed) {
    size_t n_steps = fitted->chain->n_steps;
    for (size_t s = first; s < n_steps; s++) {
        const gt_stage *stage = &fitted->stages[s];
        if (!prepare_input(call, stage, rows, n_columns, &passed[s]))
            return false;
        if (!prepare_output(call, stage, &passed[s]))
            return gt_chain_blame(call, stage);
        rows = &passed[s].output;
        n_columns = stage->output.layout.n_columns;
    }
    return prepare_input(call, &fitted->stages[n_steps], rows, n_columns, &passed[n_steps]);
}

/* Leaves the model's input in the cache's last stage. */
static bool run_steps(gridtune_call *call, const gt_fitted_chain *fitted, const gridtune_rows *rows,
                      predict_cache *cache) {
    return gt_chain_pass_rows(call, fitted, 0, rows, call->layout->n_columns, cache->stages);
}

bool gt_chain_predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                      const gridtune_output *output) {
    const gt_fitted_chain *fitted = model;
    size_t n_steps = fitted->chain->n_steps;
    predict_cache *cache = cache_of(call, n_steps + 1);
    if (!cache)
        return false;
    if (cache->stages[n_steps].input_serial != fitted->stages[n_steps].input_serial)
        gt_memos_clear(&cache->of_model);
    if (!run_steps(call, fitted, rows, cache))
        return false;
    return ask_model(call, fitted, cache, output);
}

double *gt_chain_means(const gt_fitted_chain *fitted, size_t n_columns, GError **error) {
    const gt_step_rows *input = &fitted->stages[fitted->chain->n_steps].input;
    g_autofree double *of_inputs = gt_column_means(&input->rows, input->layout.n_columns, error);
    double *means = of_inputs ? GT_NEW(double, n_columns, error) : NULL;
    for (size_t j = 0; means && j < input->layout.n_columns; j++)
        means[gt_chain_source_column(fitted, j)] = of_inputs[j];
    return means;
}

/* The table has this function only if each of the model's columns stands for one of the chain's. */
bool gt_chain_explain(gridtune_call *call, const void *model, const gridtune_rows *rows,
                      gridtune_shapley *shapley) {
    const gt_fitted_chain *fitted = model;
    size_t index = fitted->chain->n_steps;
    gt_host host = gt_stage_host(call, &fitted->stages[index]);
    size_t width = host.context.layout->n_columns;
    const gridtune_value *values = gt_chain_model_values(call);
    uint32_t *predictor_of = call->allocate(call, GRIDTUNE_CALL, width, sizeof *predictor_of);
    double *means = call->allocate(call, GRIDTUNE_CALL, width, sizeof *means);
    predict_cache *cache = cache_of(call, index + 1);
    if (!values || !predictor_of || !means || !cache)
        return false;
    for (size_t j = 0; j < width; j++) {
        size_t source = gt_chain_source_column(fitted, j);
        predictor_of[j] = shapley->predictor_of[source];
        means[j] = shapley->means[source];
    }
    if (!run_steps(call, fitted, rows, cache))
        return false;
    gridtune_shapley own = *shapley;
    own.predictor_of = predictor_of;
    own.means = means;
    if (!gt_host_explain(&host, values, &cache->stages[index].input, &own, gt_call_error(call)))
        return false;
    shapley->base = own.base;
    shapley->total = own.total;
    return true;
}
