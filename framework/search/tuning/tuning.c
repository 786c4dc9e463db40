#include "search/tuning/tuning.h"

#include "base/memory.h"
#include "base/system/clock.h"
#include "data/table/text.h"
#include "search/auto/auto.h"
#include "search/job/returned_scores.h"
#include "search/schedule/resources.h"
#include "search/schedule/scheduler.h"
#include "search/strategy/tuner.h"
#include "search/tuning/forecast.h"

#include <math.h>

gt_cell_recorder gt_tuning_recorder(gt_session *session, gt_rung rung, size_t part) {
    const gt_frame *frame = session->result->frame;
    return (gt_cell_recorder){.score_table = rung.score_table,
                              .store = rung.store,
                              .splits = rung.splits,
                              .source_rows = frame ? frame->source_rows : NULL,
                              .journal = session->journal,
                              .progress = &session->progress,
                              .place.part = part};
}

/* ---- Time ---- */

static const gt_trial *leader_so_far(const gt_ladder *ladder) {
    return gt_score_table_leader(ladder->rungs[gt_ladder_deciding_rung(ladder)].score_table);
}

static void update_reserve(const gt_tuning *tuning) {
    gt_session *session = tuning->session;
    const gt_result *result = session->result;
    bool refits = tuning->part == 0 && gt_session_makes_model(session);
    const gt_trial *leader = refits ? leader_so_far(tuning->ladder) : NULL;
    if (leader)
        session->reserve = gt_budget_reserve(session, gt_learner_of(result, leader),
                                             gt_fit_cost_of(tuning->ladder, leader));
}

/* Each model, in each part, gets an equal share of the time that is left when it starts. */
static double find_deadline(const gt_tuning *tuning, size_t model, double started) {
    const gt_session *session = tuning->session;
    if (session->options->time_budget <= 0)
        return INFINITY;
    update_reserve(tuning);
    size_t n_parts = session->options->outer + 1 - tuning->part;
    size_t n_turns = n_parts * session->result->n_learners - model;
    return started + (gt_budget_end(session) - session->reserve - started) / (double)n_turns;
}

/* ---- One model ---- */

/* Whether the fit that scores the winner is the one that the final fit would repeat. */
static bool keeps_leading_model(const gt_tuning *tuning, const gt_learner *learner, size_t rung) {
    const gt_session *session = tuning->session;
    return session->options->no_refit && tuning->part == 0 && rung == 0 &&
           gt_session_makes_model(session) && !gt_session_blends(session) &&
           gt_gives_scored_models(learner);
}

/* The model records its number of training rows, which a gap in time leaves below `max_train`. */
static bool request_leading_model(gt_session *session, gt_scheduler *scheduler, GError **error) {
    const gt_splits *splits = session->result->splits;
    g_autofree uint32_t *rows = GT_NEW(uint32_t, splits->max_train, error);
    if (!rows)
        return false;
    scheduler->leading = &session->leading;
    scheduler->final_fit = gt_session_final_fit(session, scheduler->learner, NULL);
    scheduler->final_fit.train = (gt_subset){.n_rows = gt_splits_train(splits, 0, rows).n_rows};
    return true;
}

static bool run_batch(gt_tuning *tuning, gt_learner *learner, gt_batch batch, bool *stopped,
                      GError **error) {
    gt_session *session = tuning->session;
    if (!gt_ladder_open(tuning->ladder, batch.rung, error))
        return false;
    g_autofree gt_trial **twins = GT_NEW(gt_trial *, batch.n_trials, error);
    if (!twins)
        return false;
    for (size_t i = 0; i < batch.n_trials; i++)
        twins[i] = gt_ladder_twin(tuning->ladder, batch.rung, batch.trials[i]);
    gt_rung rung = tuning->ladder->rungs[batch.rung];
    gt_scheduler scheduler = {.pool = session->pool,
                              .progress = &session->progress,
                              .learner = learner,
                              .recorder = gt_tuning_recorder(session, rung, tuning->part),
                              .memory = session->memory,
                              .notes = &session->result->notes};
    bool is_whole = batch.rung == 0 || gt_session_blends(session);
    scheduler.recorder.outputs = is_whole ? learner->outputs : session->result->metrics->outputs;
    scheduler.recorder.place.sample = batch.rung ? rung.n_rows : 0;
    if (keeps_leading_model(tuning, learner, batch.rung) &&
        !request_leading_model(session, &scheduler, error))
        return false;
    session->progress.n_to_come = batch.cells_to_come;
    bool done = gt_schedule(&scheduler, twins, batch.n_trials, batch.n_splits, error);
    *stopped = scheduler.stopped;
    return done;
}

static bool tune_model(gt_tuning *tuning, size_t model, GError **error) {
    gt_session *session = tuning->session;
    gt_progress *progress = &session->progress;
    gt_learner *learner = &session->result->learners[model];
    g_autoptr(gt_tuner) tuner =
        gt_tuner_new(tuning->ladder, learner->space, session->options, tuning->notes);
    double started = gt_now();
    for (bool is_first = true;; is_first = false) {
        double deadline = find_deadline(tuning, model, started);
        gt_batch batch;
        if (!gt_tuner_ask(tuner, deadline, &batch, error))
            return false;
        if (batch.n_trials == 0)
            return true;
        if (is_first && tuning->part == 0 && batch.rung == 0 &&
            !gt_forecast_cell(session, learner, tuning->ladder->rungs[0].splits, batch,
                              &progress->cell_forecast, error))
            return false;
        progress->deadline = batch.deadline > 0 ? fmin(batch.deadline, deadline) : deadline;
        bool stopped = false;
        if (!run_batch(tuning, learner, batch, &stopped, error))
            return false;
        stopped &= progress->cancelled || gt_now() >= deadline;
        session->result->out_of_time |= stopped && !progress->cancelled;
        gt_tuner_tell(tuner, stopped);
    }
}

/* ---- What was left out ---- */

static size_t count_complete(const gt_ladder *ladder, size_t rung, const gt_space *space) {
    const gt_score_table *table = ladder->rungs[rung].score_table;
    size_t count = 0;
    for (size_t i = 0; table && i < table->trials->len; i++) {
        const gt_trial *trial = table->trials->pdata[i];
        count += trial->space == space && trial->status == GT_OK;
    }
    return count;
}

typedef struct tally {
    size_t n_trials;
    size_t n_skipped;
    size_t n_unscored;               /* of those, the ones that no sample scored either */
    size_t n_ended_on[GT_MAX_RUNGS]; /* the highest rung on which each of the rest is complete */
} tally;

static tally count_trials(const gt_ladder *ladder, const gt_space *space) {
    const GPtrArray *trials = ladder->rungs[0].score_table->trials;
    tally counts = {.n_ended_on = {count_complete(ladder, 0, space)}};
    for (size_t i = 0; i < trials->len; i++) {
        const gt_trial *trial = trials->pdata[i];
        if (trial->space != space)
            continue;
        counts.n_trials++;
        counts.n_skipped += trial->status == GT_SKIPPED;
        counts.n_unscored += trial->status == GT_SKIPPED && trial->sample_rows == 0;
        for (size_t rung = 1; rung < ladder->n_rungs; rung++)
            counts.n_ended_on[rung] += trial->sample_rows == ladder->rungs[rung].n_rows;
    }
    return counts;
}

/* "of 90 candidates, 10 were scored in full, 20 on 8000 rows, 60 on 2666 rows" */
static char *describe_tally(const gt_ladder *ladder, const tally *counts) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "of %zu candidate%s, %zu %s scored in full", counts->n_trials,
                    gt_plural(counts->n_trials), counts->n_ended_on[0],
                    counts->n_ended_on[0] == 1 ? "was" : "were");
    for (size_t rung = 1; rung < ladder->n_rungs; rung++)
        if (counts->n_ended_on[rung])
            g_string_append_printf(text, ", %zu on %zu training rows", counts->n_ended_on[rung],
                                   ladder->rungs[rung].n_rows);
    if (counts->n_unscored)
        g_string_append_printf(text, ", and %zu %s left out or not finished", counts->n_unscored,
                               counts->n_unscored == 1 ? "was" : "were");
    return g_string_free(text, FALSE);
}

static void explain_model(const gt_tuning *tuning, const gt_learner *learner, bool was_stopped) {
    gt_session *session = tuning->session;
    const char *model = learner->info->table.name;
    tally counts = count_trials(tuning->ladder, learner->space);
    g_autofree char *text = describe_tally(tuning->ladder, &counts);
    size_t n_sampled = 0;
    for (size_t rung = 1; rung < tuning->ladder->n_rungs; rung++)
        n_sampled += counts.n_ended_on[rung];
    if (was_stopped || counts.n_skipped > 0) {
        session->result->out_of_time = true;
        gt_warn(tuning->notes, "out_of_time",
                "Time ran out for %s: %s; raise --time-budget to search further.", model, text);
    } else if (n_sampled > 0) {
        gt_remark(tuning->notes, "halved", "%s: %s.", model, text);
    } else if (session->options->halving) {
        gt_remark(tuning->notes, "no_halving", "%s: halving dropped nothing, because %s.", model,
                  gt_halving_first_rung(tuning->ladder, INFINITY) == 0
                      ? "the rows are too few for a sample"
                      : "too few fits were needed to rank them");
    }
}

/* ---- All the models ---- */

static bool tune_models(gt_tuning *tuning, GError **error) {
    gt_session *session = tuning->session;
    gt_result *result = session->result;
    gt_progress *progress = &session->progress;
    for (size_t m = 0; m < result->n_learners && !progress->cancelled; m++) {
        /* A model is owed whatever the budget, and so is the score that chooses it. */
        bool is_last_chance = m + 1 == result->n_learners && tuning->part == 0 &&
                              session->options->time_budget > 0 && !gt_returns_scores(result);
        if (is_last_chance && !leader_so_far(tuning->ladder))
            progress->first_score_deadline = gt_now() + gt_budget_last_resort(session->options);
        bool was_out_of_time = result->out_of_time;
        result->out_of_time = false;
        if (!tune_model(tuning, m, error))
            return false;
        if (!progress->cancelled)
            explain_model(tuning, &result->learners[m], result->out_of_time);
        result->out_of_time |= was_out_of_time;
    }
    return true;
}

/* Each part gets an equal share of the time that is left when it starts. */
static bool tune_auto(gt_tuning *tuning, GError **error) {
    gt_session *session = tuning->session;
    const gt_options *options = session->options;
    double now = gt_now();
    double n_parts = (double)(options->outer + 1 - tuning->part);
    gt_auto_search search = {
        .portfolio = session->portfolio,
        .ladder = tuning->ladder,
        .scheduler = {.pool = session->pool,
                      .progress = &session->progress,
                      .recorder =
                          gt_tuning_recorder(session, tuning->ladder->rungs[0], tuning->part),
                      .memory = session->memory,
                      .notes = &session->result->notes},
        .prediction_cap = gt_prediction_cap(options, session->result->frame),
        .refits = gt_session_makes_model(session),
        .deadline = now + (gt_budget_end(session) - session->reserve - now) / n_parts,
        .last_resort = tuning->part == 0 ? gt_budget_last_resort(options) : 0};
    bool done = gt_auto_run(&search, error);
    tuning->rung = search.rung;
    if (tuning->part == 0)
        session->reserve = search.final_seconds;
    return done;
}

/* The twins on the rung that decides stand for the trials from now on. */
static bool decide_on_sample(gt_tuning *tuning, GError **error) {
    gt_ladder *ladder = tuning->ladder;
    tuning->rung = gt_ladder_deciding_rung(ladder);
    if (!gt_ladder_open(ladder, tuning->rung, error))
        return false;
    const GPtrArray *twins = ladder->rungs[tuning->rung].score_table->trials;
    for (size_t i = 0; tuning->rung > 0 && i < twins->len; i++) {
        gt_trial *twin = twins->pdata[i];
        if (twin->status == GT_SKIPPED)
            gt_ladder_note_last_sample(ladder, tuning->rung, twin);
    }
    return true;
}

static bool choose_winner(gt_tuning *tuning, GError **error) {
    const gt_session *session = tuning->session;
    bool is_cut_short = session->result->out_of_time || session->progress.cancelled;
    if (is_cut_short && !session->portfolio && !decide_on_sample(tuning, error))
        return false;
    gt_score_table *table = tuning->ladder->rungs[tuning->rung].score_table;
    tuning->best = gt_select(table, session->options->select);
    if (!tuning->best && is_cut_short)
        tuning->best = gt_score_table_leader(table);
    if (tuning->best && session->options->time_budget > 0)
        tuning->cost = gt_fit_cost_of(tuning->ladder, tuning->best);
    return true;
}

bool gt_tune(gt_tuning *tuning, GError **error) {
    gt_progress *progress = &tuning->session->progress;
    gt_progress_watch(progress, tuning->ladder->rungs[0].score_table);
    g_autoptr(GError) failure = NULL;
    bool done = (tuning->session->portfolio ? tune_auto : tune_models)(tuning, &failure);
    progress->deadline = INFINITY;
    progress->first_score_deadline = 0;
    progress->n_to_come = 0;
    gt_progress_watch(progress, tuning->session->result->score_table);
    /* A cancel that came while a runner was being asked something is no error of the search's. */
    if (!done && failure->code != GRIDTUNE_CANCELLED) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return choose_winner(tuning, error);
}
