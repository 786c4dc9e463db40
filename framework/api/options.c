/* The public calls that set options, cancel work, and list what can be set. */
#include "api/entry.h"
#include "base/system/clock.h"
#include "data/formula/expression.h"
#include "metric/metric.h"
#include "options/cancel.h"
#include "options/option_table.h"

#include <math.h>
#include <string.h>

gridtune_options *gridtune_options_new(void) {
    gt_options *options = g_new(gt_options, 1);
    *options = gt_options_default();
    return options;
}

void gridtune_options_free(gridtune_options *options) {
    if (!options)
        return;
    gt_options_clear(options);
    g_free(options);
}

gridtune_status gridtune_options_set(gridtune_options *options, const char *name, const char *value,
                                     gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    if (gt_is_given(&entry, options, "handle of the options") &&
        gt_is_given(&entry, name, "option's name") && gt_is_given(&entry, value, "option's value"))
        gt_options_set(options, name, value, &entry.error);
    return gt_leave(entry, error);
}

gridtune_status gridtune_options_set_number(gridtune_options *options, const char *name,
                                            double value, gridtune_error **error) {
    g_autofree char *text = value == floor(value) ? g_strdup_printf("%.0f", value)
                                                  : g_strdup(gt_number_format(value).text);
    return gridtune_options_set(options, name, text, error);
}

void gridtune_options_set_spelling(gridtune_options *options, gridtune_spelling spelling) {
    options->spelling = spelling;
}

gridtune_status gridtune_options_add_split(gridtune_options *options, const size_t *train,
                                           size_t n_train, const size_t *held_out,
                                           size_t n_held_out, gridtune_error **error) {
    gt_entry entry = gt_enter_with(options);
    if (gt_is_given(&entry, options, "handle of the options"))
        gt_row_lists_add_split(&options->splits.listed, train, n_train, held_out, n_held_out,
                               &entry.error);
    return gt_leave(entry, error);
}

void gridtune_options_set_validation(gridtune_options *options, const gridtune_data *data) {
    options->validation_data = data;
}

void gridtune_options_set_test(gridtune_options *options, const gridtune_data *data) {
    options->test_data = data;
}

void gridtune_options_set_progress(gridtune_options *options, gridtune_progress_fn report,
                                   void *user) {
    options->progress = report;
    options->progress_user = user;
}

void gridtune_options_start_clock(gridtune_options *options) {
    options->clock_started = gt_now();
}

void gridtune_options_set_warning(gridtune_options *options, gridtune_warning_fn warn, void *user) {
    options->style.warn = warn;
    options->style.warn_user = user;
}

void gridtune_options_add_metric(gridtune_options *options, const gridtune_metric *metric) {
    if (!options->own_metrics)
        options->own_metrics = g_array_new(FALSE, FALSE, sizeof *metric);
    gridtune_metric copy = *metric;
    /* A result names its metrics, and may outlive both the options and the caller's text. */
    copy.name = g_intern_string(metric->name);
    g_array_append_val(options->own_metrics, copy);
}

void gridtune_options_add_plugin(gridtune_options *options, const struct gridtune_plugin *table) {
    if (!options->plugins.own)
        options->plugins.own = g_array_new(false, false, sizeof table);
    g_array_append_val(options->plugins.own, table);
}

/* ---- Cancelling ---- */

/* Only a lock-free flag may be set from a signal handler. */
G_STATIC_ASSERT(ATOMIC_BOOL_LOCK_FREE == 2);

gridtune_cancel_token *gridtune_cancel_token_new(void) {
    return g_new0(gridtune_cancel_token, 1);
}

void gridtune_cancel_token_free(gridtune_cancel_token *token) {
    g_free(token);
}

void gridtune_options_set_cancel_token(gridtune_options *options, gridtune_cancel_token *token) {
    options->cancel = token;
}

void gridtune_cancel(gridtune_cancel_token *token) {
    atomic_store(&token->cancelled, true);
}

void gridtune_cancel_token_reset(gridtune_cancel_token *token) {
    atomic_store(&token->cancelled, false);
}

/* ---- For front ends ---- */

const gridtune_option *gridtune_option_at(size_t index) {
    const gt_option *option = gt_option_at(index);
    return option ? &option->about : NULL;
}

const gridtune_option *gridtune_option_meant(const char *name) {
    const gt_option *option = gt_option_meant(name);
    return option ? &option->about : NULL;
}

const char *gridtune_metric_name(size_t index) {
    const gt_metric *metric = gt_metric_at(index);
    return metric ? metric->name : NULL;
}

bool gridtune_can_compute(const char *variable) {
    gt_entry entry = gt_enter();
    gt_expression_free(gt_expression_parse(variable, &entry.error));
    return gt_leave(entry, NULL) == GRIDTUNE_OK;
}

gridtune_status gridtune_find_name(const char *kind, const char *given, const char *const *known,
                                   size_t n_known, size_t *index, gridtune_error **error) {
    for (*index = 0; *index < n_known; ++*index)
        if (strcmp(known[*index], given) == 0)
            return GRIDTUNE_OK;
    gt_entry entry = gt_enter();
    g_autofree char *hint = gt_suggest(given, known, n_known);
    gt_set_error(&entry.error, GRIDTUNE_BAD_USAGE, "there is no %s \"%s\"%s", kind, given, hint);
    return gt_leave(entry, error);
}
