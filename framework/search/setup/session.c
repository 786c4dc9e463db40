#include "search/setup/session.h"

#include "base/memory.h"
#include "base/random.h"
#include "data/load/load.h"
#include "data/resample/gap.h"
#include "metric/blend.h"
#include "options/given_grid.h"
#include "search/auto/auto.h"
#include "search/job/loss_metric.h"
#include "search/job/returned_scores.h"
#include "search/schedule/remote_model.h"
#include "search/schedule/resources.h"
#include "search/schedule/scheduler.h"
#include "space/grid/open_values.h"

#include <sys/stat.h>

enum {
    EARLY_RUNNERS = 8, /* these load while the frame is being built */
    TEST_STREAM = 1
};

static bool find_learners(gt_session *session, const char *models, GError **error) {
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
static bool read_request(gt_session *session, const char *values, bool single, GError **error) {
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

static bool force_task(gt_frame_settings *settings, gt_task task, const char *reason,
                       GError **error) {
    if (task == GT_TASK_UNKNOWN || task == settings->task)
        return true;
    if (settings->task != GT_TASK_UNKNOWN)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s is for %s, but %s is not; change one of them",
                       reason, gt_task_word(task), gt_spelled(settings->task_reason));
    settings->task = task;
    settings->task_reason = reason;
    return true;
}

static bool force_task_of_metrics(gt_frame_settings *settings, const gt_options *options,
                                  const char *reason, GError **error) {
    gt_task task = GT_TASK_UNKNOWN;
    if (!gt_metrics_task(options->metric, options->own_metrics, &task, error))
        return false;
    return force_task(settings, task, reason, error);
}

static size_t count_taking_row_numbers(const gt_result *result) {
    size_t count = 0;
    for (size_t m = 0; m < result->n_learners; m++)
        count += (result->learners[m].info->table.flags & GRIDTUNE_ROW_NUMBERS) != 0;
    return count;
}

static bool build_frame(gt_session *session, const gt_job *job, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    gt_frame_settings settings = options->frame;
    settings.date_order = options->read.date_order;
    settings.response_suffices =
        !result->is_auto &&
        (gt_returns_scores(result) || count_taking_row_numbers(result) == result->n_learners);
    session->n_table_rows = gt_table_n_rows(job->data);
    const char *typed = NULL;
    gt_task of_values =
        result->request ? gt_request_task(result->request, &typed) : GT_TASK_UNKNOWN;
    if (!force_task(&settings, of_values, typed, error))
        return false;
    g_autofree char *metric =
        g_strdup_printf(gt_spelled("--metric %s"), options->metric ? options->metric : "");
    if (!gt_returns_scores(result) && !force_task_of_metrics(&settings, options, metric, error))
        return false;
    if (options->costs && !force_task(&settings, GT_CLASSIFICATION, gt_spelled("--costs"), error))
        return false;
    result->frame = gt_frame_build(job->data, job->formula, &settings, &result->notes, error);
    if (!result->frame)
        return false;
    return gt_gap_parse(options->splits.gap, result->frame, &result->frame->gap, error);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static void warn_of_reuse(const gt_options *options, gt_result *result) {
    const char *files[] = {result->source, options->validation, options->test};
    for (size_t later = 1; later < G_N_ELEMENTS(files); later++)
        if (is_same_file(files[later], files[0]) || is_same_file(files[later], files[later - 1]))
            gt_warn(&result->notes, "same_file",
                    "%s is both fitted on and scored on, so its score is far too good; give other "
                    "rows, or use --holdout or --test-fraction.",
                    files[later]);
}

/* A model that takes row numbers must be able to tell the rows of two tables apart. */
static bool number_rows_from(gt_frame *frame, size_t first, GError **error) {
    uint32_t *numbers = GT_NEW(uint32_t, frame->n_rows, error);
    if (!numbers)
        return false;
    for (size_t i = 0; i < frame->n_rows; i++)
        numbers[i] = (uint32_t)first + frame->source_rows[i];
    frame->source_rows = gt_frame_adopt(frame, numbers);
    return true;
}

/* Adds the rows of a table, or of a file, to the frame's, and counts them. Rows that the final fit
 * `trains` on may bring new classes. */
static bool append_rows(gt_session *session, const gt_table *table, const char *path, bool trains,
                        size_t *count, GError **error) {
    gt_result *result = session->result;
    if (!table && !path)
        return true;
    gt_read_settings settings = session->options->read;
    settings.target = result->frame->design->response;
    g_autoptr(gt_table) read = table ? NULL : gt_table_read(path, &settings, error);
    table = table ? table : read;
    if (!table)
        return false;
    if (trains && !gt_design_add_classes(result->frame->design, table, error))
        return false;
    g_autoptr(gt_frame) more =
        gt_frame_apply(result->frame->design, table, true, &result->notes, error);
    if (!more)
        return false;
    if (more->n_rows == 0)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s has no row with a response",
                       gt_table_source(table));
    if (count_taking_row_numbers(result) > 0 &&
        !number_rows_from(more, session->n_table_rows, error))
        return false;
    session->n_table_rows += gt_table_n_rows(table);
    gt_frame *joined = gt_frame_join(result->frame, more, error);
    if (!joined)
        return false;
    gt_frame_free(result->frame);
    result->frame = joined;
    *count = more->n_rows;
    return true;
}

gt_splits *gt_session_split(const gt_session *session, gt_split_settings settings, uint64_t stream,
                            GError **error) {
    gt_frame unfolded = *session->result->frame;
    unfolded.folds = NULL;
    unfolded.n_folds = 0;
    settings.gap = session->options->splits.gap;
    return gt_splits_new(&unfolded, session->search_rows, (gt_subset){0}, &settings,
                         gt_random_derive(~session->options->seed, stream), NULL, error);
}

/* Reorders `rows` so that a share of `search_rows` comes last, as the test rows. Rows in a gap
 * of time before those are left out. */
static bool set_test_aside(gt_session *session, GError **error) {
    g_autoptr(gt_splits) splits =
        gt_session_split(session, (gt_split_settings){.holdout = session->options->test_fraction},
                         TEST_STREAM, error);
    if (!splits) {
        g_prefix_error(error, gt_spelled("--test-fraction: "));
        return false;
    }
    gt_subset test = gt_splits_held_out(splits, 0);
    size_t n_train = gt_splits_train(splits, 0, session->rows).n_rows;
    memcpy(session->rows + n_train, test.rows, test.n_rows * sizeof *test.rows);
    session->search_rows.n_rows = n_train;
    session->test.n_rows = test.n_rows;
    return true;
}

static bool divide_rows(gt_session *session, bool single, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    session->search_rows.n_rows = result->frame->n_rows;
    warn_of_reuse(options, result);
    if (!single && !append_rows(session, options->validation_data, options->validation, true,
                                &session->validation.n_rows, error))
        return false;
    if (!single && !append_rows(session, options->test_data, options->test, false,
                                &session->test.n_rows, error))
        return false;
    session->rows = GT_NEW(uint32_t, result->frame->n_rows, error);
    if (!session->rows)
        return false;
    for (size_t row = 0; row < result->frame->n_rows; row++)
        session->rows[row] = (uint32_t)row;
    if (!single && options->test_fraction > 0 && !set_test_aside(session, error))
        return false;
    session->search_rows.rows = session->rows;
    session->validation.rows = session->search_rows.rows + session->search_rows.n_rows;
    session->test.rows = session->validation.rows + session->validation.n_rows;
    result->n_rows = session->search_rows.n_rows + session->validation.n_rows;
    return true;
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

static bool open_space(gt_session *session, gt_learner *learner, bool single, GError **error) {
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
    return open_space(session, learner, false, error);
}

static bool open_portfolio(gt_session *session, GError **error) {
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

static bool set_up_predicting(gt_session *session, const gt_job *job, bool single, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    if (!build_frame(session, job, error))
        return false;
    /* Another candidate of a run is fitted on the rows that its winner was. */
    if (!divide_rows(session, single && !job->origin, error))
        return false;
    if (!gt_choose_metrics(result, options, error))
        return false;
    gt_worker_pool_set_frame(session->pool, result->frame);
    session->memory = gt_memory_for_fits(options, result->frame);
    if (result->is_auto)
        return open_portfolio(session, error);
    for (size_t m = 0; m < result->n_learners; m++)
        gt_notes_merge(&result->learners[m].notes, &result->notes);
    for (size_t m = 0; m < result->n_learners; m++)
        if (!open_space(session, &result->learners[m], single, error))
            return false;
    return gt_follow_loss(result, options, error);
}

/* For models that return scores. Any frame only decides the splits, so workers do not get it. */
static bool set_up_returning(gt_session *session, const gt_job *job, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    if (options->costs)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--costs needs predictions, and this model returns its own score");
    result->metrics = gt_returned_metrics(options, error);
    if (!result->metrics)
        return false;
    result->n_rows = job->data ? gt_table_n_rows(job->data) : 0;
    if (gt_has_columns(job)) {
        if (!build_frame(session, job, error))
            return false;
        if (!divide_rows(session, false, error))
            return false;
    }
    session->memory = gt_memory_for_fits(options, result->frame);
    const gt_design *design = result->frame ? result->frame->design : gt_empty_design();
    gt_space_settings settings = {.design = design,
                                  .p = design->n_variables,
                                  .levels = options->levels,
                                  .as_given = options->as_given};
    for (size_t m = 0; m < result->n_learners; m++) {
        gt_learner *learner = &result->learners[m];
        learner->space =
            gt_space_new(learner->info->schema, result->request, &settings, &result->notes, error);
        if (!learner->space)
            return false;
    }
    return true;
}

static bool check_job(const gt_job *job, GError **error) {
    const gt_options *options = job->options;
    if (!job->models)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "no model was named");
    if (options->halving && !job->data)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--halving samples the rows of the data, and there are none; use --race");
    if (job->data && options->splits.listed.n_rows_needed > gt_table_n_rows(job->data))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "a split lists a row past the end of the data, which have %zu",
                       gt_table_n_rows(job->data));
    if (options->splits.listed.count && (options->outer || options->test_fraction > 0))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "%s splits the rows anew, so it does not go with listed splits; use --test",
                       gt_spelled(options->outer ? "--outer" : "--test-fraction"));
    return true;
}

static bool refuse_timeout(GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                   "--fit-timeout needs workers: a fit in the calling process cannot be stopped");
}

static bool set_up_auto(gt_session *session, const gt_job *job, bool single, GError **error) {
    if (single)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "auto tries many models, so it is for search; name one model to fit");
    if (!gt_check_scoring(session->result, job, single, error))
        return false;
    if (!gt_auto_check_options(job->options, job->values, error))
        return false;
    if (job->options->fit_timeout > 0 && job->options->workers == 0)
        return refuse_timeout(error);
    return set_up_predicting(session, job, false, error);
}

bool gt_session_open(gt_session *session, const gt_job *job, bool single, GError **error) {
    const gt_options *options = session->options = job->options;
    if (!check_job(job, error))
        return false;
    gt_result *result = session->result = g_new0(gt_result, 1);
    result->source = job->data ? g_strdup(gt_table_source(job->data)) : NULL;
    session->progress = gt_progress_start(options);
    session->pool =
        gt_worker_pool_new(&(gt_pool_settings){.n_workers = options->workers,
                                               .open_executor = options->open_executor,
                                               .timeout = options->fit_timeout,
                                               .watcher = gt_progress_watcher(&session->progress)});
    if (!gt_auto_is_named(job->models, &result->is_auto, error))
        return false;
    if (result->is_auto)
        return set_up_auto(session, job, single, error);
    if (!find_learners(session, job->models, error))
        return false;
    for (size_t m = 0; options->fit_timeout > 0 && m < result->n_learners; m++)
        if (gt_runs_in_caller(&result->learners[m].source, options->workers))
            return refuse_timeout(error);
    if (!read_request(session, job->values, single, error))
        return false;
    if (!gt_check_scoring(result, job, single, error))
        return false;
    if (gt_returns_scores(result))
        return set_up_returning(session, job, error);
    return set_up_predicting(session, job, single, error);
}

gt_refit gt_session_refit(const gt_session *session, gt_learner *learner,
                          const gridtune_value *values) {
    const gt_options *options = session->options;
    bool in_order = session->options->test_fraction == 0;
    return (gt_refit){
        .learner = learner,
        .design = session->result->frame->design,
        .values = values,
        .train = {.n_rows = session->result->n_rows, .rows = in_order ? NULL : session->rows},
        .seed = gt_split_seed(options->seed, 0, GT_NONE),
        .memory = session->memory,
        .timeout = options->fit_timeout,
        .keep = true,
        .calibrate = !options->no_calibration};
}

gt_model *gt_session_take_model(gt_session *session, gt_refit *fit) {
    const gt_plugin_info *info = fit->learner->info;
    if (gt_model_stays_in_worker(fit->learner))
        fit->model->remote =
            gt_remote_model_new(g_steal_pointer(&session->pool), fit->values, info->schema->n_own);
    gt_notes_merge(&fit->model->notes, &fit->learner->notes);
    return g_steal_pointer(&fit->model);
}

void gt_session_clear(gt_session *session) {
    g_clear_pointer(&session->pool, gt_worker_pool_free);
    if (session->given_up && session->journal)
        gt_journal_replace(session->journal, session->given_up, NULL);
    g_clear_pointer(&session->given_up, gt_journal_close);
    g_clear_pointer(&session->journal, gt_journal_close);
    g_clear_pointer(&session->portfolio, gt_portfolio_free);
    g_clear_pointer(&session->result, gt_result_free);
    g_clear_pointer(&session->rows, g_free);
    gt_progress_clear(&session->progress);
}
