#include "worker/runner.h"

#include "base/system/clock.h"
#include "plugin/plugin_info.h"
#include "worker/model_transfer.h"
#include "worker/prepared_split.h"
#include "worker/suggestions.h"

#include <math.h>

struct gt_runner {
    gt_transport *transport;
    gt_check_handler check;
    gt_plugin *plugin;
    size_t n_values;
    gridtune_value *values; /* of the fit or the cell at hand */
    gt_frame *frame;
    gt_prepared_split split;
    gt_host host;
    gt_model *opened; /* if set, it makes the predictions for new rows */
    gt_memos predict_memos;
    gt_notes cell_notes; /* the plugin's warnings since the last cell */
    gt_writer reply;     /* reused from one to the next */
};

/* What `predict` gave last. It serves all cells that differ only in their threshold. */
typedef struct prediction {
    gt_predictions predictions;
    bool converged;
    GError *failure;
} prediction;

static void clear_prediction(prediction *last) {
    g_clear_pointer(&last->predictions.numbers, g_free);
    g_clear_error(&last->failure);
}

static gt_writer *new_reply(gt_runner *runner) {
    runner->reply.size = 0;
    runner->reply.failed = false;
    return &runner->reply;
}

static void send_reply(gt_runner *runner) {
    runner->transport->send(runner->transport, &runner->reply);
}

static void send_warnings(gt_runner *runner) {
    const gridtune_warning *warning = NULL;
    for (size_t i = 0; (warning = gt_note_at(runner->cell_notes.warnings, i)); i++) {
        gt_warning_write(new_reply(runner), warning->message);
        send_reply(runner);
    }
    gt_notes_clear(&runner->cell_notes);
}

static void send_failure(gt_runner *runner, gt_message_kind kind, const GError *failure) {
    send_warnings(runner);
    gt_failure_write(new_reply(runner), kind, failure);
    send_reply(runner);
}

static void send_last_words(void *user, const char *text) {
    gt_transport *transport = user;
    g_auto(gt_writer) message = {0};
    gt_last_words_write(&message, text);
    transport->send(transport, &message);
}

static void send_cell(gt_runner *runner, const prediction *last, unsigned outputs, double threshold,
                      double seconds) {
    if (last->failure) {
        send_failure(runner, GT_REPLY_FAILED_CELL, last->failure);
        return;
    }
    gt_cell_reply cell = {
        .predictions = last->predictions, .converged = last->converged, .seconds = seconds};
    g_autofree double *copy = NULL;
    /* There is no frame behind a plugin's own scores, or behind a model that was opened. */
    if (runner->frame && gt_host_chooses_classes(runner->frame->design, threshold)) {
        g_autoptr(GError) failure = NULL;
        cell.predictions = gt_predictions_duplicate(last->predictions, &failure);
        copy = cell.predictions.numbers;
        if (!copy) {
            send_failure(runner, GT_REPLY_FAILED_CELL, failure);
            return;
        }
        gt_choose_classes(cell.predictions, runner->frame->design, threshold);
    }
    /* Probabilities come last, so this cuts off any that are not wanted. */
    cell.predictions.outputs = outputs;
    send_warnings(runner);
    gt_cell_reply_write(new_reply(runner), &cell);
    send_reply(runner);
}

static void end_scope(gt_runner *runner, gridtune_scope scope) {
    gt_memos_end(&runner->predict_memos, scope);
    gt_host_end(&runner->host, scope);
}

/* ---- Fits ---- */

static bool prepare_split(gt_runner *runner, const gt_task_header *task, GError **error) {
    if (!runner->frame) {
        gt_reader packed = runner->transport->packed_frame(runner->transport);
        runner->frame = gt_frame_view(&packed, error);
        if (!runner->frame)
            return false;
    }
    if (gt_prepared_split_is_current(&runner->split, task))
        return true;
    end_scope(runner, GRIDTUNE_SPLIT);
    return gt_prepared_split_prepare(&runner->split, runner->frame, runner->plugin->table.flags,
                                     task, error);
}

static void set_context(gt_runner *runner, const gt_task_header *task, gt_fit_request request) {
    uint32_t flags = runner->plugin->table.flags;
    runner->host.cores = runner->transport->cores;
    runner->host.origin = (gt_row_origin){runner->frame, runner->split.train_rows};
    runner->host.has_inverse_weights = runner->split.weighting == GT_WEIGHTS_INVERSE;
    runner->host.supported_outputs = request.supported_outputs;
    runner->host.context = (gridtune_call){
        .layout = gt_recipe_layout(runner->split.recipe),
        .class_weights = flags & GRIDTUNE_CLASS_WEIGHTS ? runner->split.class_weights : NULL,
        .seed = task->seed,
        .memory = task->memory,
        .lanes = task->lanes,
        .probabilities = request.supported_outputs & GT_OUTPUT_PROBABILITIES &&
                         (request.probabilities || !gt_calibrates(flags)),
        .kept = task->keep || task->may_keep};
}

/* `*seconds` is the time in the plugin alone. It stays 0 for a fit that is kept, whose cell then
 * shows how quickly the model predicts. */
static bool fit(gt_runner *runner, const gt_task_header *task, gt_fit_request request,
                double *seconds, GError **error) {
    end_scope(runner, task->share ? GRIDTUNE_MODEL : GRIDTUNE_SPLIT);
    if (!prepare_split(runner, task, error))
        return false;
    set_context(runner, task, request);
    double started = gt_now();
    if (!gt_host_fit(&runner->host, runner->values, &runner->split.train, error)) {
        end_scope(runner, GRIDTUNE_SPLIT);
        return false;
    }
    if (task->keep)
        return gt_model_send(runner->transport, &runner->host, runner->frame, &runner->split,
                             runner->values, error);
    *seconds = gt_now() - started;
    /* The host holds the warnings of a fit that may be kept, for its model. */
    if (task->may_keep && task->send_warnings)
        gt_notes_merge(&runner->cell_notes, &runner->host.notes);
    return true;
}

static void predict(gt_runner *runner, const gridtune_rows *rows, unsigned outputs,
                    prediction *last) {
    clear_prediction(last);
    gt_predict_request request = {.values = runner->values,
                                  .rows = rows,
                                  .outputs = outputs,
                                  .memos = &runner->predict_memos};
    if (gt_host_predict(&runner->host, &request, &last->predictions, &last->failure))
        gt_untrained_apply(&runner->split.untrained,
                           gt_predictions_parts(last->predictions).probabilities, rows->n_rows,
                           last->predictions.n_classes);
    last->converged = request.converged;
}

static void answer_cell(gt_runner *runner, const gt_task_header *task, gt_cell_request cell,
                        const gridtune_rows *rows, double share_of_fit, prediction *last) {
    double started = gt_now();
    bool is_chosen = gt_host_chooses_classes(runner->frame->design, cell.threshold);
    unsigned needed = task->outputs | (is_chosen ? GT_OUTPUT_PROBABILITIES : 0U);
    if (!cell.repeat || needed & ~last->predictions.outputs)
        predict(runner, rows, needed, last);
    send_cell(runner, last, task->outputs, cell.threshold, share_of_fit + gt_now() - started);
}

static void answer_fit(gt_runner *runner, const gt_task_header *task, gt_reader *message) {
    gt_fit_request request = gt_fit_request_read(message, runner->values, runner->n_values);
    g_autoptr(GError) failure = NULL;
    double seconds = 0;
    if (!fit(runner, task, request, &seconds, &failure))
        send_failure(runner, GT_REPLY_FAILURE, failure);
    prediction last = {0};
    for (size_t i = 0; i < request.n_cells; i++) {
        /* The cells of a failed fit are read too, to reach the next fit. */
        gt_cell_request cell = gt_cell_request_read(message, runner->values, runner->n_values);
        if (!failure)
            answer_cell(runner, task, cell, runner->split.held_out,
                        seconds / (double)request.n_cells, &last);
    }
    clear_prediction(&last);
}

/* Answers as a fit that is kept does, from the last fit's model. */
static void answer_fitted(gt_runner *runner, const gt_task_header *task, gt_reader *message) {
    gt_fit_request_read(message, runner->values, runner->n_values);
    gt_cell_request cell = gt_cell_request_read(message, runner->values, runner->n_values);
    g_autoptr(GError) failure = NULL;
    g_autoptr(gridtune_rows) rows =
        gt_recipe_apply(runner->split.recipe, runner->frame, task->held_out, &failure);
    if (!rows || !gt_model_send(runner->transport, &runner->host, runner->frame, &runner->split,
                                runner->values, &failure)) {
        send_failure(runner, GT_REPLY_FAILURE, failure);
        return;
    }
    prediction result = {0};
    gt_memos_clear(&runner->predict_memos);
    answer_cell(runner, task, cell, rows, 0, &result);
    gt_memos_clear(&runner->predict_memos);
    clear_prediction(&result);
}

static bool evaluate(gt_runner *runner, const gt_task_header *task, gt_predictions *scores,
                     GError **error) {
    static const gridtune_layout no_columns = {.response_spread = 1, .weight_unit = 1};
    const gt_prepared_split *rows = &runner->split;
    if (!gt_writer_check(&rows->indices, error))
        return false;
    end_scope(runner, task->share ? GRIDTUNE_MODEL : GRIDTUNE_SPLIT);
    runner->host.cores = runner->transport->cores;
    runner->host.context = (gridtune_call){
        .layout = &no_columns, .seed = task->seed, .memory = task->memory, .lanes = task->lanes};
    gridtune_split split = {.index = task->split,
                            .n_train = rows->train_rows.n_rows,
                            .train = rows->train_rows.rows,
                            .n_held_out = rows->held_out_rows.n_rows,
                            .held_out = rows->held_out_rows.rows};
    return gt_host_evaluate(&runner->host, runner->values, &split, scores, error);
}

/* A plugin that returns scores is called once for each cell, and they are sent as its numbers. */
static void answer_evaluations(gt_runner *runner, const gt_task_header *task, gt_reader *message) {
    gt_fit_request request = gt_fit_request_read(message, runner->values, runner->n_values);
    for (size_t i = 0; i < request.n_cells; i++) {
        gt_cell_request_read(message, runner->values, runner->n_values);
        prediction scores = {.predictions = {.n_rows = task->n_scores}};
        double started = gt_now();
        evaluate(runner, task, &scores.predictions, &scores.failure);
        scores.converged = runner->host.converged;
        send_cell(runner, &scores, 0, NAN, gt_now() - started);
        clear_prediction(&scores);
    }
}

static void answer_fits(gt_runner *runner, gt_reader *message) {
    gt_task_header task = gt_task_header_read(message);
    runner->host.cell_notes = task.send_warnings ? &runner->cell_notes : NULL;
    if (task.new_split) {
        end_scope(runner, GRIDTUNE_SPLIT);
        gt_prepared_split_assign(&runner->split, task.train, task.held_out);
    } else if (task.new_group) {
        end_scope(runner, GRIDTUNE_GROUP);
    }
    while (message->left > 0 && !message->failed) {
        if (runner->plugin->table.evaluate)
            answer_evaluations(runner, &task, message);
        else if (task.is_fitted)
            answer_fitted(runner, &task, message);
        else
            answer_fit(runner, &task, message);
    }
}

/* ---- Other requests ---- */

static void answer_estimates(gt_runner *runner, gt_reader *message) {
    gt_estimate_request request = gt_estimate_request_read(message);
    gridtune_layout layout = {.n_columns = request.n_columns,
                              .n_classes = request.n_classes,
                              .n_levels = request.n_levels,
                              .response_spread = 1};
    gt_host host = {.plugin = runner->plugin,
                    .context = {.layout = &layout,
                                .memory = request.memory,
                                .probabilities = request.probabilities}};
    gt_writer *reply = new_reply(runner);
    gt_write_count(reply, GT_REPLY_ESTIMATES);
    for (size_t i = 0; i < request.n_fits; i++) {
        gt_values_read(message, runner->values, runner->n_values);
        gt_estimate_write(
            reply, gt_host_estimate(&host, runner->values, request.n_rows, request.n_entries));
    }
    send_reply(runner);
}

static void predict_frame(gt_runner *runner, const gt_frame *frame, unsigned outputs,
                          prediction *result) {
    g_autoptr(gridtune_rows) rows = gt_recipe_apply(
        runner->split.recipe, frame, (gt_subset){.n_rows = frame->n_rows}, &result->failure);
    if (!rows)
        return;
    gt_memos_clear(&runner->predict_memos);
    predict(runner, rows, outputs, result);
    gt_memos_clear(&runner->predict_memos);
}

static void answer_prediction(gt_runner *runner, gt_reader *message) {
    prediction result = {0};
    unsigned outputs = 0;
    g_autoptr(gt_frame) frame = gt_prediction_request_read(message, &outputs, runner->values,
                                                           runner->n_values, &result.failure);
    if (frame && runner->opened)
        gt_model_predict(runner->opened, frame, outputs, NAN, 1, runner->transport->canceller,
                         &result.predictions, &result.failure);
    else if (frame)
        predict_frame(runner, frame, outputs, &result);
    send_cell(runner, &result, outputs, NAN, NAN);
    clear_prediction(&result);
}

static void answer_open(gt_runner *runner, gt_reader *message) {
    prediction none = {0};
    gt_model_free(runner->opened);
    runner->opened = gt_open_request_read(message, &none.failure);
    send_cell(runner, &none, 0, NAN, NAN);
    clear_prediction(&none);
}

/* ---- The runner ---- */

static bool load_plugin(gt_runner *runner, const gt_source *source, GError **error) {
    runner->plugin = gt_plugin_load(source, error);
    if (!runner->plugin)
        return false;
    const gridtune_plugin *table = &runner->plugin->table;
    const char *reason = table->unavailable ? table->unavailable() : NULL;
    if (reason)
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "%s cannot be used: %s", table->name, reason);
    return true;
}

gt_runner *gt_runner_open(const gt_source *source, gt_transport *transport,
                          gt_check_handler check) {
    gt_runner *runner = g_new0(gt_runner, 1);
    runner->transport = transport;
    runner->check = check;
    g_autoptr(GError) failure = NULL;
    if (!load_plugin(runner, source, &failure)) {
        send_failure(runner, GT_REPLY_FAILURE, failure);
        gt_runner_close(runner);
        return NULL;
    }
    while (runner->plugin->table.parameters[runner->n_values].name)
        runner->n_values++;
    runner->values = g_new0(gridtune_value, runner->n_values + 1);
    runner->host = (gt_host){.plugin = runner->plugin,
                             .last_words = {.send = send_last_words, .user = transport},
                             .canceller = transport->canceller};
    gt_writer *reply = new_reply(runner);
    gt_write_count(reply, GT_REPLY_INFO);
    gt_plugin_info_write(&runner->plugin->table, reply);
    send_reply(runner);
    return runner;
}

void gt_runner_handle(gt_runner *runner, gt_reader request) {
    switch (gt_message_kind_read(&request)) {
    case GT_REQUEST_FITS:
        answer_fits(runner, &request);
        break;
    case GT_REQUEST_ESTIMATES:
        answer_estimates(runner, &request);
        break;
    case GT_REQUEST_PREDICTION:
        answer_prediction(runner, &request);
        break;
    case GT_REQUEST_SUGGESTIONS:
        gt_suggestions_answer(&runner->plugin->table, &request, new_reply(runner));
        send_reply(runner);
        break;
    case GT_REQUEST_OPEN:
        answer_open(runner, &request);
        break;
    case GT_REQUEST_CHECK:
        runner->check(runner->plugin, runner->transport, &request);
        break;
    default:
        break;
    }
}

void gt_runner_close(gt_runner *runner) {
    if (!runner)
        return;
    end_scope(runner, GRIDTUNE_SPLIT);
    gt_prepared_split_clear(&runner->split);
    g_clear_pointer(&runner->frame, gt_frame_free);
    gt_model_free(runner->opened);
    gt_writer_clear(&runner->reply);
    g_free(runner->values);
    gt_plugin_free(runner->plugin);
    g_free(runner);
}
