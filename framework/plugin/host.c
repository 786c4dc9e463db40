#include "plugin/host.h"

#include "base/compare.h"
#include "base/memory.h"
#include "metric/costs.h"

#include <math.h>
#include <stdlib.h>

#define PROBABILITY_SLACK 1e-6

static gt_call new_call(const gt_host *host, const gridtune_value *values, gt_memos *memos) {
    gt_call call = {
        .call = host->context, .memos = memos, .canceller = host->canceller, .cores = host->cores};
    call.host = host;
    call.last_words = host->last_words;
    call.call.values = values;
    call.notes = host->cell_notes;
    call.call.parameters = host->plugin->table.parameters;
    return call;
}

unsigned gt_supported_outputs(uint32_t flags, bool has_probabilities, size_t n_classes) {
    bool margins = n_classes == 2 && (has_probabilities || flags & GRIDTUNE_MARGINS);
    return (margins ? GT_OUTPUT_MARGINS : 0U) |
           (n_classes > 0 && has_probabilities ? GT_OUTPUT_PROBABILITIES : 0U);
}

void gt_inverse_class_weights(const gridtune_rows *rows, size_t n_classes, double *weights) {
    double total = 0;
    double present = 0;
    for (size_t i = 0; i < rows->n_rows; i++)
        weights[(size_t)rows->y[i]] += rows->weights ? rows->weights[i] : 1;
    for (size_t k = 0; k < n_classes; k++) {
        total += weights[k];
        present += weights[k] > 0;
    }
    for (size_t k = 0; k < n_classes; k++)
        weights[k] = weights[k] > 0 ? total / (present * weights[k]) : 1;
}

void gt_fold_class_weights(const gridtune_rows *rows, const double *class_weights,
                           double *weights) {
    for (size_t i = 0; i < rows->n_rows; i++)
        weights[i] = class_weights[(size_t)rows->y[i]] * (rows->weights ? rows->weights[i] : 1);
}

/* Sets the threads of the BLAS that the plugin links, if it does, and returns how many it had. */
static int swap_blas_threads(const gt_plugin *plugin, int threads) {
    if (!plugin->blas_threads)
        return threads;
    int had = plugin->blas_threads();
    if (had != threads)
        plugin->set_blas_threads(threads);
    return had;
}

/* rand() and BLAS's thread count belong to the whole process. A fit has them to itself, and hands
 * them back as they were. */
typedef struct process_state {
    int32_t random[32]; /* the size of the C library's own */
    char *callers_random;
    int callers_threads;
} process_state;

static GRecMutex process_lock;

static void borrow_process(process_state *state, const gt_host *host) {
    g_rec_mutex_lock(&process_lock);
    unsigned seed = (unsigned)(host->context.seed >> 32);
    state->callers_random = initstate(seed, (char *)state->random, sizeof state->random);
    state->callers_threads = swap_blas_threads(host->plugin, 1);
}

static void return_process(const process_state *state, const gt_host *host) {
    swap_blas_threads(host->plugin, state->callers_threads);
    setstate(state->callers_random);
    g_rec_mutex_unlock(&process_lock);
}

static bool adopt_model(gt_host *host, gt_call *call, const char *function, bool done,
                        GError **error) {
    host->has_model = gt_call_end(call, function, done, error);
    host->converged = !call->not_converged;
    if (!host->has_model)
        gt_host_end(host, GRIDTUNE_SPLIT);
    return host->has_model;
}

/* Ends the last model, and sets up a call that gets training rows. */
static gt_call training_call(gt_host *host, const gridtune_value *values,
                             const gridtune_rows *rows) {
    gt_host_end(host, GRIDTUNE_MODEL);
    gt_call call = new_call(host, values, &host->memos);
    call.training = rows;
    call.origin = host->origin;
    call.notes = host->context.kept ? &host->notes : host->cell_notes;
    return call;
}

bool gt_host_resample(gt_host *host, const gridtune_value *values, const gridtune_rows *rows,
                      const gridtune_draw **draws, size_t *n_draws, GError **error) {
    gt_call call = training_call(host, values, rows);
    process_state state;
    borrow_process(&state, host);
    bool done = host->plugin->table.resample(gt_call_begin(&call), rows, draws, n_draws);
    return_process(&state, host);
    host->converged = !call.not_converged;
    return gt_call_end(&call, "resample", done, error);
}

bool gt_host_transform(const gt_host *host, const gridtune_value *values, const gridtune_rows *rows,
                       size_t width, double *output, GError **error) {
    gridtune_rows columns = *rows;
    columns.y = columns.weights = NULL;
    g_auto(gt_memos) memos = {0};
    gt_call call = new_call(host, values, &memos);
    bool done =
        host->plugin->table.transform(gt_call_begin(&call), host->model, &columns, width, output);
    return gt_call_end(&call, "transform", done, error);
}

bool gt_host_transform_training(const gt_host *host, const gridtune_value *values,
                                const gridtune_rows *rows, size_t width, double *output,
                                GError **error) {
    const gridtune_plugin *table = &host->plugin->table;
    if (!table->transform_training)
        return gt_host_transform(host, values, rows, width, output, error);
    g_auto(gt_memos) memos = {0};
    gt_call call = new_call(host, values, &memos);
    call.training = rows;
    call.origin = host->origin;
    bool done = table->transform_training(gt_call_begin(&call), host->model, rows, width, output);
    return gt_call_end(&call, "transform_training", done, error);
}

bool gt_host_fit(gt_host *host, const gridtune_value *values, const gridtune_rows *rows,
                 GError **error) {
    gt_call call = training_call(host, values, rows);
    process_state state;
    borrow_process(&state, host);
    bool done = host->plugin->table.fit(gt_call_begin(&call), rows, &host->model);
    return_process(&state, host);
    return adopt_model(host, &call, "fit", done, error);
}

bool gt_host_fit_inner(gt_host *host, const gridtune_value *values, const gridtune_inner_rows *rows,
                       gt_inner_body *body, void *data, GError **error) {
    gt_call call = training_call(host, values, &rows->train);
    call.notes = NULL;
    process_state state;
    borrow_process(&state, host);
    bool done = body(gt_call_begin(&call), rows, data);
    return_process(&state, host);
    done = gt_call_end(&call, "fit", done, error);
    gt_host_end(host, done ? GRIDTUNE_MODEL : GRIDTUNE_SPLIT);
    return done;
}

bool gt_host_evaluate(gt_host *host, const gridtune_value *values, const gridtune_split *split,
                      gt_predictions *scores, GError **error) {
    scores->numbers = GT_NEW(double, scores->n_rows, error);
    if (!scores->numbers)
        return false;
    for (size_t i = 0; i < scores->n_rows; i++)
        scores->numbers[i] = NAN;
    gt_call call = new_call(host, values, &host->memos);
    process_state state;
    borrow_process(&state, host);
    bool done =
        host->plugin->table.evaluate(gt_call_begin(&call), split, scores->n_rows, scores->numbers);
    return_process(&state, host);
    host->converged = !call.not_converged;
    if (gt_call_end(&call, "evaluate", done, error))
        return true;
    gt_host_end(host, GRIDTUNE_SPLIT);
    return false;
}

bool gt_host_load(gt_host *host, const gridtune_value *values, const void *bytes, size_t size,
                  GError **error) {
    gt_call call = new_call(host, values, &host->memos);
    bool done = host->plugin->table.load(gt_call_begin(&call), bytes, size, &host->model);
    return adopt_model(host, &call, "load", done, error);
}

static bool check_probabilities(const double *row, size_t n_classes, GError **error) {
    double sum = 0;
    for (size_t k = 0; k < n_classes; k++) {
        if (!(row[k] >= 0 && row[k] <= 1 + PROBABILITY_SLACK))
            return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "the model gave a probability of %g",
                           row[k]);
        sum += row[k];
    }
    if (fabs(sum - 1) > PROBABILITY_SLACK)
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "the model gave probabilities that sum to %g",
                       sum);
    return true;
}

static bool finish_classes(const gridtune_output *output, size_t n_rows, size_t n_classes,
                           bool from_probabilities, GError **error) {
    for (size_t i = 0; i < n_rows; i++) {
        const double *row = output->probabilities ? output->probabilities + i * n_classes : NULL;
        if (row && !check_probabilities(row, n_classes, error))
            return false;
        if (row && from_probabilities) {
            output->values[i] = (double)gt_argmax(row, n_classes);
            if (output->margins)
                output->margins[i] = row[1];
        }
        double label = output->values[i];
        if (!(label >= 0 && label < (double)n_classes && label == (double)(size_t)label))
            return GT_FAIL(error, GRIDTUNE_FIT_FAILED,
                           "the model predicted %g, which is no class's number", label);
        if (output->margins && !isfinite(output->margins[i]))
            return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "the model gave a decision value of %g",
                           output->margins[i]);
    }
    return true;
}

static bool finish_responses(double *values, size_t n_rows, const gridtune_layout *layout,
                             GError **error) {
    for (size_t i = 0; i < n_rows; i++) {
        values[i] = values[i] * layout->response_spread + layout->response_center;
        if (!isfinite(values[i]))
            return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "the model predicted %g", values[i]);
    }
    return true;
}

/* Calls the plugin, checks its answer, and completes what the plugin leaves to the host. */
static bool fill_predictions(const gt_host *host, gt_predict_request *request,
                             gt_predictions predictions, bool from_probabilities, GError **error) {
    const gridtune_layout *layout = host->context.layout;
    gridtune_rows rows = *request->rows;
    rows.y = rows.weights = NULL;
    gridtune_output output = gt_predictions_parts(predictions);
    gt_call call = new_call(host, request->values, request->memos);
    bool done = true;
    if (rows.n_rows > 0)
        done = host->plugin->table.predict(gt_call_begin(&call), host->model, &rows, &output);
    request->converged = host->converged && !call.not_converged;
    if (!gt_call_end(&call, "predict", done, error))
        return false;
    if (layout->n_classes)
        return finish_classes(&output, rows.n_rows, layout->n_classes, from_probabilities, error);
    return finish_responses(output.values, rows.n_rows, layout, error);
}

bool gt_host_predict(const gt_host *host, gt_predict_request *request, gt_predictions *predictions,
                     GError **error) {
    const gridtune_layout *layout = host->context.layout;
    bool from_probabilities = host->supported_outputs & GT_OUTPUT_PROBABILITIES &&
                              !(host->plugin->table.flags & GRIDTUNE_MARGINS);
    *predictions = (gt_predictions){.n_rows = request->rows->n_rows,
                                    .n_classes = layout->n_classes,
                                    .outputs = request->outputs |
                                               (from_probabilities ? GT_OUTPUT_PROBABILITIES : 0U)};
    predictions->numbers = GT_NEW(double, gt_predictions_count(*predictions), error);
    if (!predictions->numbers)
        return false;
    if (fill_predictions(host, request, *predictions, from_probabilities, error))
        return true;
    gt_memos_clear(request->memos);
    g_clear_pointer(&predictions->numbers, g_free);
    return false;
}

gt_predictions gt_predictions_duplicate(gt_predictions predictions, GError **error) {
    gt_predictions copy = predictions;
    copy.numbers = GT_NEW(double, gt_predictions_count(copy), error);
    if (copy.numbers)
        gt_predictions_copy(copy, 0, predictions);
    return copy;
}

void gt_choose_classes(gt_predictions predictions, const gt_design *design, double threshold) {
    gridtune_output parts = gt_predictions_parts(predictions);
    if (!parts.probabilities || !gt_host_chooses_classes(design, threshold))
        return;
    size_t n = design->n_classes;
    size_t positive = design->positive;
    for (size_t i = 0; i < predictions.n_rows; i++) {
        const double *row = parts.probabilities + i * n;
        if (isnan(threshold))
            parts.values[i] = (double)gt_cheapest_class(design->costs, row, n);
        else
            parts.values[i] = (double)(row[positive] >= threshold ? positive : 1 - positive);
    }
}

bool gt_host_write(const gt_host *host, const char *name,
                   bool (*function)(gridtune_call *, const void *), const gridtune_value *values,
                   gt_writer *output, GError **error) {
    g_auto(gt_memos) memos = {0};
    gt_call call = new_call(host, values, &memos);
    call.output = output;
    return gt_call_end(&call, name, function(gt_call_begin(&call), host->model), error);
}

bool gt_host_importance(const gt_host *host, const gridtune_value *values, double *of_columns,
                        GError **error) {
    g_auto(gt_memos) memos = {0};
    gt_call call = new_call(host, values, &memos);
    bool done = host->plugin->table.importance(gt_call_begin(&call), host->model, of_columns);
    return gt_call_end(&call, "importance", done, error);
}

static bool suits_layout(gridtune_total total, const gridtune_layout *layout) {
    if (layout->n_classes > 0)
        return total >= GRIDTUNE_TOTAL_LOG_ODDS && total <= GRIDTUNE_TOTAL_MARGIN;
    bool is_scaled = layout->response_center != 0 || layout->response_spread != 1;
    return total == GRIDTUNE_TOTAL_RESPONSE || (total == GRIDTUNE_TOTAL_LOG_RESPONSE && !is_scaled);
}

static bool finish_shapley(gridtune_shapley *shapley, size_t n_rows, const gridtune_layout *layout,
                           GError **error) {
    if (!suits_layout(shapley->total, layout))
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED,
                       "explain gave a kind of total that such a model cannot have");
    shapley->base = shapley->base * layout->response_spread + layout->response_center;
    bool is_finite = isfinite(shapley->base);
    for (size_t i = 0; i < n_rows * shapley->n_predictors; i++) {
        shapley->values[i] *= layout->response_spread;
        is_finite &= isfinite(shapley->values[i]) != 0;
    }
    if (!is_finite)
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "explain gave a value that is not finite");
    return true;
}

bool gt_host_explain(const gt_host *host, const gridtune_value *values, const gridtune_rows *rows,
                     gridtune_shapley *shapley, GError **error) {
    if (!host->plugin->table.explain)
        return true;
    gridtune_rows columns = *rows;
    columns.y = columns.weights = NULL;
    g_auto(gt_memos) memos = {0};
    gt_call call = new_call(host, values, &memos);
    bool done = host->plugin->table.explain(gt_call_begin(&call), host->model, &columns, shapley);
    if (!gt_call_end(&call, "explain", done, error))
        return false;
    if (shapley->total == GRIDTUNE_TOTAL_NONE)
        return true;
    return finish_shapley(shapley, rows->n_rows, host->context.layout, error);
}

gridtune_demand gt_host_estimate(const gt_host *host, const gridtune_value *values, size_t n_rows,
                                 size_t n_entries) {
    g_auto(gt_memos) memos = {0};
    gt_call call = new_call(host, values, &memos);
    gridtune_demand demand = host->plugin->table.estimate(gt_call_begin(&call), n_rows, n_entries);
    gt_call_end(&call, "estimate", true, NULL);
    return (gridtune_demand){.bytes = fmax(demand.bytes, 0), .cost = fmax(demand.cost, 0)};
}

void gt_host_end(gt_host *host, gridtune_scope scope) {
    if (host->has_model && host->plugin->table.destroy)
        host->plugin->table.destroy(host->model);
    host->model = NULL;
    host->has_model = false;
    gt_notes_clear(&host->notes);
    gt_memos_end(&host->memos, scope);
}

void gt_host_clear(gt_host *host) {
    gt_host_end(host, GRIDTUNE_SPLIT);
}
