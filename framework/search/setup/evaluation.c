#include "search/setup/evaluation.h"

#include "data/resample/unseen_levels.h"
#include "search/auto/attempt_log.h"
#include "search/auto/effort.h"
#include "search/job/destination.h"
#include "search/job/returned_scores.h"
#include "search/schedule/resources.h"
#include "search/schedule/scheduler.h"
#include "search/setup/rows.h"
#include "search/strategy/tuner.h"

#include <math.h>

/* No search records cells faster. */
#define MAX_CELLS_A_SECOND 5e5

enum {
    OUTER_STREAM = 2,
    FOLDS_FOR_LOO = 10
};

static bool has_test(const gt_options *options) {
    return options->test || options->test_data || options->test_fraction > 0;
}

bool gt_check_evaluation_options(const gt_options *options, GError **error) {
    if ((options->test || options->test_data) && options->test_fraction > 0)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "give --test or --test-fraction, not both");
    if (options->outer && (options->validation || options->validation_data))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--outer splits the rows anew, so it does not go with --validation; use "
                       "--test");
    return true;
}

static bool open_outer_table(gt_session *session, GError **error) {
    gt_result *result = session->result;
    gt_split_settings settings = {.cv = session->options->outer};
    result->outer_params = g_ptr_array_new_with_free_func(g_free);
    result->outer_splits = gt_session_split(session, settings, OUTER_STREAM, error);
    if (!result->outer_splits)
        return false;
    result->outer = gt_score_table_new(result->metrics, result->outer_splits->count);
    result->outer_predictions =
        gt_prediction_store_new(result->outer, result->frame, result->outer_splits, NULL, error);
    return result->outer_predictions != NULL;
}

static bool open_score_table(gt_session *session, size_t n_splits, GError **error) {
    gt_result *result = session->result;
    for (size_t m = 0; !result->is_auto && m < result->n_learners; m++)
        if (!gt_tuner_check(result->learners[m].space, session->options, n_splits, error))
            return false;
    result->score_table = gt_score_table_new(result->metrics, n_splits);
    return true;
}

static bool make_splits(gt_session *session, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    if (result->frame)
        result->splits =
            gt_splits_new(result->frame, session->search_rows, session->validation,
                          &session->split_settings, options->seed, &result->notes, error);
    else
        result->splits = gt_split_bare_rows(result->n_rows, options, error);
    return result->splits != NULL;
}

static bool count_candidates(const gt_session *session, double *total, GError **error) {
    *total = session->portfolio ? GT_MAX_STORED_TRIALS : 0;
    for (size_t m = 0; !session->portfolio && m < session->result->n_learners; m++) {
        double count = 0;
        if (!gt_tuner_count(session->result->learners[m].space, session->options, &count, error))
            return false;
        *total += count;
    }
    return true;
}

/* Under a time budget, the mere table for leave-one-out on many rows may be too large. */
static bool replace_hopeless_loo(gt_session *session, double n_candidates, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    size_t n_splits = result->splits->count;
    if (!options->splits.loo || options->time_budget <= 0 || !result->frame ||
        n_splits <= FOLDS_FOR_LOO ||
        n_candidates * (double)n_splits <=
            fmin(GT_MAX_CELLS, MAX_CELLS_A_SECOND * options->time_budget))
        return true;
    gt_warn(&result->notes, "out_of_time",
            "Leave-one-out would need %zu fits of each candidate, so %d folds were used; raise "
            "--time-budget, or give fewer values.",
            n_splits, FOLDS_FOR_LOO);
    session->split_settings = (gt_split_settings){.cv = FOLDS_FOR_LOO};
    g_clear_pointer(&result->splits, gt_splits_free);
    return make_splits(session, error);
}

/* The stored predictions, the leaders' where not all outputs are stored, and those of samples count
 * as memory. */
static void cap_predictions(gt_session *session, double n_candidates) {
    const gt_result *result = session->result;
    size_t cap = gt_prediction_cap(session->options, result->frame);
    gt_prediction_store_set_cap(result->predictions, cap);
    unsigned outputs = gt_result_outputs(result);
    size_t size = gt_out_of_fold_size(gt_prediction_store_rows(result->predictions), outputs);
    double n_numbers = fmin(n_candidates * (double)size, 2 * (double)cap);
    if (session->options->halving || session->options->time_budget > 0)
        n_numbers += fmin(n_candidates * (double)size, (double)cap / 2);
    session->memory -= MIN((size_t)n_numbers * sizeof(double), session->memory / 2);
}

/* They may follow the time budget, so a run that resumes keeps those that it began with. */
static bool choose_auto_splits(gt_session *session, const gt_origin *origin, GError **error) {
    const gt_options *options = session->options;
    const gt_frame *frame = session->result->frame;
    if (session->validation.n_rows > 0 || gt_auto_is_given_splits(&options->splits, frame))
        return true;
    session->split_settings = gt_auto_splits(session->portfolio, options, frame);
    g_autoptr(gt_journal) earlier =
        origin && !origin->is_out ? gt_journal_copy(origin->home) : NULL;
    if (earlier && !gt_attempt_log_read_splits(earlier, &session->split_settings, error))
        return false;
    if (!options->out || options->force || !gt_destination_holds_search(options->out))
        return true;
    g_autoptr(gt_journal) own = gt_journal_open(options->out, false, error);
    return own && gt_attempt_log_read_splits(own, &session->split_settings, error);
}

bool gt_set_up_evaluation(gt_session *session, const gt_job *job, GError **error) {
    const gt_options *options = session->options;
    gt_result *result = session->result;
    session->split_settings = options->splits;
    if (!job->data)
        return open_score_table(session, MAX(options->splits.repeats, 1), error);
    if (!gt_returns_scores(result) && !gt_check_scorable(result->frame, error))
        return false;
    if (result->is_auto && !choose_auto_splits(session, job->origin, error))
        return false;
    if (!make_splits(session, error))
        return false;
    double n_candidates = 0;
    if (!count_candidates(session, &n_candidates, error))
        return false;
    if (!replace_hopeless_loo(session, n_candidates, error))
        return false;
    if (!open_score_table(session, result->splits->count, error))
        return false;
    if (gt_returns_scores(result)) {
        result->score_table->times_held_out = gt_splits_times_held_out(result->splits);
        return true;
    }
    if (!gt_warn_of_unseen_levels(result->frame, result->splits, &result->notes, error))
        return false;
    result->predictions = gt_prediction_store_new(result->score_table, result->frame,
                                                  result->splits, &result->notes, error);
    if (!result->predictions)
        return false;
    cap_predictions(session, n_candidates);
    if (options->no_refit && result->splits->count > 1 && (options->save || has_test(options)))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--no-refit leaves no model to %s unless there is one split, as with "
                       "--holdout",
                       options->save ? "save" : "test");
    if (options->outer && !open_outer_table(session, error)) {
        g_prefix_error(error, gt_spelled("--outer: "));
        return false;
    }
    return true;
}
