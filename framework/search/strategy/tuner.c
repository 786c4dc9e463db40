#include "search/strategy/tuner.h"

#include "base/system/clock.h"
#include "space/syntax/numbers.h"

#include <math.h>

/* At the pace of its past rounds, a study that needs no more of the time that is left fits. */
#define FITTING_SHARE 0.8

typedef enum stage {
    BUDGET,
    HALVING,
    RACE,
    IN_FULL,
    BETWEEN_ROUNDS
} stage;

static const gt_pruner_impl *const pruners[IN_FULL] = {
    [BUDGET] = &gt_budget_pruner, [HALVING] = &gt_halving_pruner, [RACE] = &gt_race_pruner};

static const gt_strategy_impl *const strategies[] = {
    [GT_STRATEGY_GRID] = &gt_grid_strategy,
    [GT_STRATEGY_RANDOM] = &gt_random_strategy,
    [GT_STRATEGY_TPE] = &gt_tpe_strategy,
};

struct gt_tuner {
    gt_study study;
    const gt_strategy_impl *strategy; /* NULL once the study is over */
    void *strategy_state;
    bool races;
    stage stage;
    void *pruner_state;
    GPtrArray *contenders; /* the round's trials that have come to this stage */
    bool is_behind;        /* some round has left trials unfinished for want of time */
    size_t round_start;    /* the round at hand is the study's trials from this one on */
};

/* ---- Checking ---- */

static bool check_options(const gt_options *options, GError **error) {
    if (options->strategy == GT_STRATEGY_GRID && options->trials)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "--trials needs --strategy random or tpe");
    if (options->strategy != GT_STRATEGY_TPE && options->batch)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "--batch needs --strategy tpe");
    if (options->strategy != GT_STRATEGY_GRID && options->grid)
        return GT_FAIL(
            error, GRIDTUNE_BAD_USAGE,
            "--grid lists the candidates, and --strategy would draw them; give only one");
    return true;
}

bool gt_tuner_count(const gt_space *space, const gt_options *options, double *n_candidates,
                    GError **error) {
    if (!check_options(options, error))
        return false;
    return strategies[options->strategy]->count(space, options, n_candidates, error);
}

bool gt_tuner_check(const gt_space *space, const gt_options *options, size_t n_splits,
                    GError **error) {
    double size = 0;
    if (!gt_tuner_count(space, options, &size, error))
        return false;
    const char *model = space->schema->table->name;
    if (size > (double)GT_MAX_CANDIDATES)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s: the trials would give %.15g candidates, and the limit is %zu; lower "
                       "--trials, or give fewer values of the parameters that one fit answers",
                       model, size, GT_MAX_CANDIDATES);
    if (size * (double)n_splits > GT_MAX_CELLS)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s: %.15g candidates on %zu splits would need %.15g scores, and the limit "
                       "is %.15g; give fewer values or fewer splits",
                       model, size, n_splits, size * (double)n_splits, GT_MAX_CELLS);
    return true;
}

/* ---- Strategies and rounds ---- */

static void use_strategy(gt_tuner *tuner, const gt_strategy_impl *strategy) {
    if (tuner->strategy)
        tuner->strategy->destroy(tuner->strategy_state);
    tuner->strategy = strategy;
    tuner->strategy_state = strategy ? strategy->start(&tuner->study) : NULL;
}

static void end_strategy(gt_tuner *tuner) {
    if (tuner->strategy->explain)
        tuner->strategy->explain(tuner->strategy_state);
    use_strategy(tuner, tuner->strategy == &gt_refine_strategy ? NULL : &gt_refine_strategy);
}

static bool needs_budgeting(const gt_tuner *tuner) {
    const gt_study *study = &tuner->study;
    if (!isfinite(study->deadline))
        return false;
    /* With no samples it could only reorder the round, and drawn rounds are spread already. */
    if (study->ladder->n_rungs == 1)
        return !tuner->races && study->trials_to_come == 0;
    if (tuner->round_start == 0 || tuner->is_behind)
        return true;
    double now = gt_now();
    double n_left = (double)(study->trials->len - tuner->round_start + study->trials_to_come);
    return (now - study->started) * n_left / (double)tuner->round_start >
           FITTING_SHARE * (study->deadline - now);
}

static bool stage_applies(const gt_tuner *tuner) {
    if (tuner->stage == BUDGET)
        return needs_budgeting(tuner);
    if (tuner->stage == HALVING)
        return tuner->study.options->halving;
    return tuner->stage == IN_FULL || tuner->races;
}

/* Gives the round's trials that are still running to the first stage from here on that applies. */
static bool start_stage(gt_tuner *tuner, GError **error) {
    const GPtrArray *trials = tuner->study.trials;
    g_ptr_array_set_size(tuner->contenders, 0);
    for (size_t i = tuner->round_start; i < trials->len; i++) {
        gt_trial *trial = trials->pdata[i];
        if (trial->status != GT_DROPPED && (trial->n_failed == 0 || tuner->stage != HALVING))
            g_ptr_array_add(tuner->contenders, trial);
    }
    if (tuner->contenders->len == 0)
        tuner->stage = IN_FULL;
    while (!stage_applies(tuner))
        tuner->stage++;
    if (tuner->stage == IN_FULL)
        return true;
    tuner->pruner_state = pruners[tuner->stage]->start(
        &tuner->study, (gt_trial **)tuner->contenders->pdata, tuner->contenders->len, error);
    return tuner->pruner_state != NULL;
}

static gt_batch ask_stage(const gt_tuner *tuner) {
    if (tuner->stage != IN_FULL)
        return pruners[tuner->stage]->ask(tuner->pruner_state);
    return (gt_batch){.trials = (gt_trial **)tuner->contenders->pdata,
                      .n_trials = tuner->contenders->len,
                      .n_splits = tuner->study.score_table->n_splits};
}

/* NULL at a stage that has none. */
static const gt_pruner_impl *pruner_at_hand(const gt_tuner *tuner) {
    return tuner->stage < IN_FULL ? pruners[tuner->stage] : NULL;
}

static void end_pruning(gt_tuner *tuner) {
    const gt_pruner_impl *pruner = pruner_at_hand(tuner);
    if (pruner && tuner->pruner_state)
        pruner->destroy(g_steal_pointer(&tuner->pruner_state));
}

static void forget_rung_losses(gt_study *study) {
    for (size_t rung = 0; rung < GT_MAX_RUNGS; rung++)
        g_clear_pointer(&study->rung_losses[rung], g_array_unref);
}

/* If all that halving sent to the top have failed there, those that they beat run again. */
static bool revive_dropped(gt_tuner *tuner) {
    gt_study *study = &tuner->study;
    if (study->best || !study->options->halving || tuner->contenders->len == 0)
        return false;
    for (size_t i = 0; i < tuner->contenders->len; i++)
        if (((const gt_trial *)tuner->contenders->pdata[i])->n_failed == 0)
            return false;
    forget_rung_losses(study);
    for (size_t i = tuner->round_start; i < study->trials->len; i++) {
        gt_trial *trial = study->trials->pdata[i];
        if (trial->status != GT_DROPPED)
            continue;
        trial->status = GT_SKIPPED;
        trial->sample_rows = 0;
    }
    return true;
}

/* A round that was short of time may have taken earlier rounds' trials further too. */
static void end_round(gt_tuner *tuner) {
    gt_study *study = &tuner->study;
    for (size_t i = tuner->is_behind ? 0 : tuner->round_start; i < study->trials->len; i++) {
        gt_trial *trial = study->trials->pdata[i];
        tuner->is_behind |= trial->status == GT_SKIPPED;
        if (trial->status == GT_SKIPPED)
            gt_ladder_note_last_sample(study->ladder, 0, trial);
        else if (trial->status != GT_DROPPED)
            trial->sample_rows = 0;
        if (trial->status == GT_OK && gt_score_table_leads(study->score_table, trial, study->best))
            study->best = trial;
    }
    tuner->round_start = study->trials->len;
    tuner->stage = BETWEEN_ROUNDS;
    if (tuner->strategy->tell)
        tuner->strategy->tell(tuner->strategy_state);
}

/* ---- The tuner ---- */

static bool can_race(const gt_study *study) {
    const char *reason = gt_race_unavailable(study->score_table, study->options);
    if (!reason)
        return true;
    bool has_predictions = !gt_metric_is_returned(study->score_table->metrics->items[0]);
    gt_warn(study->notes, "no_race", "Nothing was raced, because %s; use %s.", reason,
            has_predictions ? gt_spelled("--cv with three or more folds that each hold every class")
                            : "three or more folds or repeats");
    return false;
}

gt_tuner *gt_tuner_new(const gt_ladder *ladder, const gt_space *space, const gt_options *options,
                       gt_notes *notes) {
    gt_tuner *tuner = g_new(gt_tuner, 1);
    *tuner = (gt_tuner){.study = {.ladder = ladder,
                                  .score_table = ladder->rungs[0].score_table,
                                  .space = space,
                                  .options = options,
                                  .notes = notes,
                                  .trials = g_ptr_array_new(),
                                  .started = gt_now()},
                        .stage = BETWEEN_ROUNDS,
                        .contenders = g_ptr_array_new()};
    tuner->races = options->race && can_race(&tuner->study);
    use_strategy(tuner, strategies[options->strategy]);
    return tuner;
}

bool gt_tuner_ask(gt_tuner *tuner, double deadline, gt_batch *batch, GError **error) {
    gt_study *study = &tuner->study;
    study->deadline = deadline;
    while (tuner->strategy) {
        if (tuner->stage == BETWEEN_ROUNDS) {
            if (study->stopped || !tuner->strategy->has_next(tuner->strategy_state)) {
                end_strategy(tuner);
                continue;
            }
            if (!tuner->strategy->ask(tuner->strategy_state, error))
                return false;
            tuner->stage = BUDGET;
        }
        if (!tuner->pruner_state && !start_stage(tuner, error))
            return false;
        *batch = ask_stage(tuner);
        batch->cells_to_come += study->trials_to_come * study->score_table->n_splits;
        if (batch->n_trials > 0)
            return true;
        gt_tuner_tell(tuner, false);
    }
    *batch = (gt_batch){0};
    return true;
}

void gt_tuner_tell(gt_tuner *tuner, bool stopped) {
    tuner->study.stopped = stopped;
    const gt_pruner_impl *pruner = pruner_at_hand(tuner);
    if (pruner && !stopped && pruner->tell(tuner->pruner_state))
        return;
    bool is_cut_short =
        stopped || (pruner && pruner->ends_round && pruner->ends_round(tuner->pruner_state));
    end_pruning(tuner);
    if (!is_cut_short && tuner->stage < RACE)
        tuner->stage++;
    else if (!is_cut_short && revive_dropped(tuner))
        tuner->stage = HALVING;
    else
        end_round(tuner);
}

void gt_tuner_free(gt_tuner *tuner) {
    if (!tuner)
        return;
    end_pruning(tuner);
    use_strategy(tuner, NULL);
    forget_rung_losses(&tuner->study);
    g_ptr_array_unref(tuner->study.trials);
    g_ptr_array_unref(tuner->contenders);
    g_free(tuner);
}
