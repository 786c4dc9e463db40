#include "search/job/returned_scores.h"

#include "base/memory.h"
#include "options/spelling.h"

/* ---- Checking ---- */

typedef struct option_use {
    const char *name;
    bool given;
} option_use;

static bool refuse_given(const option_use *uses, size_t count, const char *model,
                         const char *reason, GError **error) {
    for (size_t i = 0; i < count; i++)
        if (uses[i].given)
            return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "%s %s; leave out %s", model, reason,
                           gt_spelled(uses[i].name));
    return true;
}

static bool check_needs_no_model(const gt_options *options, const char *model, GError **error) {
    const option_use uses[] = {{"--save", options->save != NULL},
                               {"--validation", options->validation || options->validation_data},
                               {"--test", options->test || options->test_data},
                               {"--test-fraction", options->test_fraction > 0},
                               {"--outer", options->outer > 0},
                               {"--ensemble", options->ensemble}};
    return refuse_given(uses, G_N_ELEMENTS(uses), model,
                        "returns scores, and makes no model to keep or to score on other rows",
                        error);
}

static bool check_needs_no_columns(const gt_job *job, const char *model, GError **error) {
    const gt_frame_settings *frame = &job->options->frame;
    const option_use uses[] = {{"the formula", job->formula != NULL},
                               {"--target", frame->target != NULL},
                               {"--drop", frame->drop != NULL},
                               {"--group-column", frame->group_column != NULL},
                               {"--time-column", frame->time_column != NULL},
                               {"--fold-column", frame->fold_column != NULL}};
    return refuse_given(uses, G_N_ELEMENTS(uses), model, "was given no columns of data", error);
}

static bool check_needs_no_rows(const gt_split_settings *splits, const char *model,
                                GError **error) {
    const option_use uses[] = {{"--cv", splits->cv > 0},
                               {"--holdout", splits->holdout > 0},
                               {"--loo", splits->loo},
                               {"--bootstrap", splits->bootstrap > 0},
                               {"the listed splits", splits->listed.count > 0}};
    return refuse_given(uses, G_N_ELEMENTS(uses), model, "was given no data to split", error);
}

static bool check_returning(const gt_job *job, const char *model, bool single, GError **error) {
    const gt_options *options = job->options;
    if (single)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "%s returns scores, and makes no model to fit; use search", model);
    if (!check_needs_no_model(options, model, error))
        return false;
    if (options->frame.weight_column)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "%s returns scores, and gets no weights; leave out --weight-column", model);
    if (!gt_has_columns(job) && !check_needs_no_columns(job, model, error))
        return false;
    if (!job->data)
        return check_needs_no_rows(&options->splits, model, error);
    return true;
}

static bool check_predicting(const gt_job *job, const char *model, GError **error) {
    if (!job->data)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "%s needs data to fit", model);
    if (job->options->maximize)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "%s is scored by a metric, which has its own direction; leave out "
                       "--maximize",
                       model);
    return true;
}

static bool check_own_metrics(const GArray *own, const char *model, bool evaluates,
                              GError **error) {
    for (size_t i = 0; own && i < own->len; i++) {
        const gridtune_metric *metric = &g_array_index(own, gridtune_metric, i);
        if (evaluates && metric->score)
            return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                           "the metric %s needs predictions, and %s returns only scores",
                           metric->name, model);
        if (!evaluates && !metric->score)
            return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                           "the metric %s has no function, and %s returns no scores of its own",
                           metric->name, model);
    }
    return true;
}

bool gt_check_scoring(const gt_result *result, const gt_job *job, bool single, GError **error) {
    if (result->is_auto)
        return check_own_metrics(job->options->own_metrics, "auto", false, error) &&
               check_predicting(job, "auto", error);
    const gt_plugin_info *first = result->learners[0].info;
    for (size_t m = 1; m < result->n_learners; m++) {
        const gt_plugin_info *other = result->learners[m].info;
        if (other->evaluates != first->evaluates)
            return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                           "%s returns scores of its own, so it cannot be compared with %s; "
                           "search them one at a time",
                           (first->evaluates ? first : other)->table.name,
                           (first->evaluates ? other : first)->table.name);
    }
    if (!check_own_metrics(job->options->own_metrics, first->table.name, first->evaluates, error))
        return false;
    if (first->evaluates)
        return check_returning(job, first->table.name, single, error);
    return check_predicting(job, first->table.name, error);
}

/* ---- The scores ---- */

bool gt_has_columns(const gt_job *job) {
    return job->data && gt_table_n_columns(job->data) > 0;
}

const gt_design *gt_empty_design(void) {
    static const gt_design empty = {.task = GT_TASK_UNKNOWN};
    return &empty;
}

/* A score that is named after a built-in metric, such as "accuracy", has that one's direction. */
static bool is_higher_better(const char *name) {
    gt_design design = {.n_classes = 2};
    if (!gt_metrics_task(name, NULL, &design.task, NULL))
        return false;
    g_autoptr(gt_metrics) metrics = gt_metrics_new(name, NULL, &design, NULL);
    return metrics && metrics->items[0]->higher_is_better;
}

static bool add_named_scores(GArray *scores, const char *names, GError **error) {
    g_auto(GStrv) words = g_strsplit(names, ",", -1);
    for (char **word = words; *word; word++) {
        if (!*g_strstrip(*word))
            return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "--metric has an empty name: \"%s\"", names);
        gridtune_metric score = {.name = g_intern_string(*word),
                                 .higher_is_better = is_higher_better(*word)};
        g_array_append_val(scores, score);
    }
    return true;
}

gt_metrics *gt_returned_metrics(const gt_options *options, GError **error) {
    const GArray *own = options->own_metrics;
    bool named = options->metric && *options->metric;
    g_autoptr(GArray) scores = g_array_new(FALSE, FALSE, sizeof(gridtune_metric));
    if (own && named) {
        gt_set_error(error, GRIDTUNE_BAD_USAGE,
                     "the scores come in the order in which they were added; leave out --metric");
        return NULL;
    }
    if (own)
        g_array_append_vals(scores, own->data, own->len);
    else if (!add_named_scores(scores, named ? options->metric : "score", error))
        return NULL;
    g_array_index(scores, gridtune_metric, 0).higher_is_better |= options->maximize;
    g_autoptr(gt_metrics) metrics = gt_metrics_new(NULL, scores, gt_empty_design(), error);
    if (metrics && metrics->count < scores->len) {
        gt_set_error(error, GRIDTUNE_BAD_USAGE, "two scores have the same name; rename one");
        return NULL;
    }
    return g_steal_pointer(&metrics);
}

/* ---- The splits ---- */

gt_splits *gt_split_bare_rows(size_t n_rows, const gt_options *options, GError **error) {
    g_autofree uint32_t *rows = GT_NEW(uint32_t, n_rows, error);
    if (!rows)
        return NULL;
    for (size_t row = 0; row < n_rows; row++)
        rows[row] = (uint32_t)row;
    gt_design design = *gt_empty_design();
    gt_frame frame = {.design = &design, .n_rows = n_rows, .source_rows = rows};
    return gt_splits_new(&frame, (gt_subset){.n_rows = n_rows, .rows = rows}, (gt_subset){0},
                         &options->splits, options->seed, NULL, error);
}
