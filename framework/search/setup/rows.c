#include "search/setup/rows.h"

#include "base/memory.h"
#include "base/random.h"
#include "data/load/load.h"
#include "data/resample/gap.h"
#include "search/auto/auto.h"
#include "search/job/returned_scores.h"

#include <sys/stat.h>

enum {
    TEST_STREAM = 1
};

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

bool gt_session_build_frame(gt_session *session, const gt_job *job, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    gt_frame_settings settings = options->frame;
    settings.date_order = options->read.date_order;
    settings.response_suffices =
        !result->is_auto &&
        (gt_returns_scores(result) || count_taking_row_numbers(result) == result->n_learners);
    session->n_table_rows = gt_table_n_rows(job->data);
    if (result->is_auto && !gt_options_has(options, "max-levels"))
        settings.max_levels = gt_auto_max_levels(session->n_table_rows);
    const char *typed = NULL;
    gt_task of_values =
        result->request ? gt_request_task(result->request, &typed) : GT_TASK_UNKNOWN;
    if (!force_task(&settings, of_values, typed, error))
        return false;
    g_autofree char *metric =
        g_strconcat("the metric", options->metric ? " " : NULL, options->metric, NULL);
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
    if (!table && !read)
        return false;
    g_autofree gt_table *labelled =
        gt_table_labelled(table ? table : read, trains ? "the validation data" : "the test data");
    table = labelled;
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

bool gt_session_divide_rows(gt_session *session, bool single, GError **error) {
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
