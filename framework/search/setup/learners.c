#include "search/setup/learners.h"

#include "metric/blend.h"
#include "options/given_grid.h"
#include "search/schedule/resources.h"
#include "space/grid/open_values.h"

enum {
    EARLY_RUNNERS = 8 /* these load while the frame is being built */
};

bool gt_session_find_learners(gt_session *session, const char *models, GError **error) {
    gt_result *result = session->result;
    bool is_one_path = strchr(models, '/') && g_file_test(models, G_FILE_TEST_EXISTS);
    g_auto(GStrv) names = g_strsplit(models, ",", is_one_path ? 1 : -1);
    if (!names[0])
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "no model was named");
    result->n_learners = g_strv_length(names);
    result->learners = g_new0(gt_learner, result->n_learners);
    for (size_t m = 0; m < result->n_learners; m++)
        if (!gt_source_find(g_strstrip(names[m]), &session->options->plugins,
                            &result->learners[m].source, error))
            return false;
    return true;
}

static bool load_infos(gt_session *session, bool single, GError **error) {
    gt_result *result = session->result;
    if (single && result->n_learners > 1)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "fit takes one model; search compares several");
    /* The first goes last, so that its runners can stay. */
    for (size_t m = result->n_learners; m-- > 0;) {
        gt_learner *learner = &result->learners[m];
        /* A worker program may be slow to start, so all of its copies start together. */
        size_t n_early = learner->source.program ? SIZE_MAX : EARLY_RUNNERS;
        if (!gt_worker_pool_use(session->pool, &learner->source, &learner->info,
                                m == 0 && !single ? n_early : 1, error))
            return false;
        const char *name = learner->info->table.name;
        for (size_t other = m + 1; other < result->n_learners; other++)
            if (strcmp(name, result->learners[other].info->table.name) == 0)
                return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "the model %s is named twice", name);
        if (session->options->save && !learner->info->can_save && !learner->info->evaluates)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "%s cannot save its models, as its plugin has no save and load; leave "
                           "out --save",
                           name);
    }
    return true;
}

/* The values come first, since an open plugin is loaded with their names. */
bool gt_session_read_request(gt_session *session, const char *values, bool single, GError **error) {
    gt_result *result = session->result;
    g_autoptr(gt_grid) grid = gt_given_grid(values, session->options, error);
    if (!grid)
        return false;
    for (size_t m = 0; m < result->n_learners; m++)
        result->learners[m].source.open_parameters = gt_grid_open_parameters(grid);
    if (!load_infos(session, single, error))
        return false;
    g_autofree const gt_schema **schemas = g_new(const gt_schema *, result->n_learners);
    for (size_t m = 0; m < result->n_learners; m++)
        schemas[m] = result->learners[m].info->schema;
    result->request =
        gt_request_from_grid(g_steal_pointer(&grid), schemas, result->n_learners, error);
    return result->request != NULL;
}

static bool choose_outputs(gt_learner *learner, const gt_metrics *metrics, bool for_report,
                           bool for_blend, GError **error) {
    const gridtune_plugin *table = &learner->info->table;
    g_autofree char *lacking = NULL;
    unsigned supported_outputs =
        gt_supported_outputs(table->flags, gt_space_has_probabilities(learner->space, &lacking),
                             learner->space->design->n_classes);
    for (size_t i = 0; i < metrics->count; i++)
        if (metrics->items[i]->outputs & ~supported_outputs)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "the metric %s needs probabilities, which %s does not give%s%s; choose "
                           "another metric",
                           metrics->items[i]->name, table->name, lacking ? " with " : "",
                           lacking ? lacking : "");
    unsigned expensive = gt_calibrates(table->flags) ? GT_OUTPUT_PROBABILITIES : 0U;
    learner->outputs = metrics->outputs | (for_report ? supported_outputs & ~expensive : 0U);
    learner->outputs |= for_blend ? gt_blended_output(supported_outputs) : 0U;
    return true;
}

bool gt_session_open_space(gt_session *session, gt_learner *learner, bool single, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    const gridtune_plugin *table = &learner->info->table;
    gt_task task = result->frame->design->task;
    if (!gt_schema_serves(learner->info->schema, task))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s does no %s, and this is one: %s", table->name,
                       gt_task_word(task), result->frame->design->task_reason);
    if (result->frame->weights && !(table->flags & GRIDTUNE_WEIGHTS))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s cannot weight rows; leave out --weight-column, or choose another model",
                       table->name);
    gt_subset fitted = {result->n_rows, session->rows};
    if (!gt_prepared_size(result->frame, fitted, table->name, table->flags, session->memory,
                          &learner->shape, &learner->notes, error))
        return false;
    gt_space_settings settings = {.design = result->frame->design,
                                  .p = learner->shape.n_columns,
                                  .units = gt_units_of(result->frame, session->search_rows),
                                  .levels = options->levels,
                                  .as_given = options->as_given || result->is_auto,
                                  .single = single};
    learner->space =
        gt_space_new(learner->info->schema, result->request, &settings, &learner->notes, error);
    if (!result->is_auto)
        gt_notes_merge(&result->notes, &learner->notes);
    if (!learner->space)
        return false;
    bool has_room = result->n_rows * (result->frame->design->n_classes + 2) <=
                    gt_prediction_cap(options, result->frame);
    return choose_outputs(learner, result->metrics,
                          has_room && (options->out || options->from || options->probabilities),
                          gt_session_blends(session), error);
}

static bool open_suggested(void *user, gt_learner *learner, GError **error) {
    gt_session *session = user;
    gt_notes_merge(&learner->notes, &session->result->notes);
    return gt_session_open_space(session, learner, false, error);
}

bool gt_session_open_portfolio(gt_session *session, GError **error) {
    gt_result *result = session->result;
    gt_portfolio_input input = {.options = session->options,
                                .pool = session->pool,
                                .frame = result->frame,
                                .rows = {result->n_rows, session->rows},
                                .metrics = result->metrics,
                                .memory = session->memory,
                                .notes = &result->notes,
                                .open_learner = open_suggested,
                                .user = session};
    session->portfolio = gt_portfolio_new(&input, &result->learners, &result->n_learners, error);
    if (!session->portfolio)
        return false;
    /* Each would say much the same of the data. */
    gt_notes_merge(&result->notes, &result->learners[0].notes);
    return true;
}
