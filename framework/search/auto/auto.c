#include "search/auto/auto.h"

#include "base/system/clock.h"
#include "options/spelling.h"
#include "search/auto/attempt_log.h"
#include "search/auto/dispatcher.h"
#include "search/auto/effort.h"
#include "search/auto/policy.h"

#include <math.h>

/* An attempt is given up once it has taken this many times its work, and this share of the time. */
#define OVERRUN_FACTOR 3.0
#define OVERRUN_SHARE 0.25
#define BLENDING_SHARE 0.02 /* of the time, kept for choosing the ensemble */
/* After a search on a sample, the final fit takes what time there is. */
#define MAX_REFIT_RATIO 2.0
/* Of a fit's time in its rows. Models that grow faster are only afforded where the rows are few. */
#define GROWTH_EXPONENT 1.25

enum {
    /* Without a time budget, a configuration is chosen from the results of all attempts but the
     * last few, whichever of those have ended. */
    N_UNTOLD = 4,
    MAX_UNTIMED_ATTEMPTS = 100,
    MAX_TRIALS_AN_ATTEMPT = 3,
    ROWS_A_LEVEL = 5,
    MAX_KEPT_LEVELS = 255,     /* that a tree can tell apart */
    NUMBERS_AN_ATTEMPT = 30000 /* of predictions; an attempt's best is kept whatever its size */
};

typedef struct run {
    gt_auto_search *search;
    const gt_options *options;
    gt_progress *progress;
    bool is_timed;
    gt_policy *policy;
    gt_dispatcher *dispatcher;
    GPtrArray *attempts; /* that the policy has not been told of, the oldest first */

    /* For the rung at hand. */
    gt_rung rung;
    gt_scheduler scheduler;
    double work;
    double deadline;
    GArray *logged; /* of gt_config */
    size_t n_started;
    size_t n_complete;
    bool is_last_rung;
} run;

static void clear_run(run *self) {
    for (size_t i = 0; i < self->attempts->len; i++) {
        gt_dispatcher_withdraw(self->dispatcher, self->attempts->pdata[i]);
        gt_attempt_free(self->attempts->pdata[i]);
    }
    g_ptr_array_unref(self->attempts);
    gt_dispatcher_free(self->dispatcher);
    gt_policy_free(self->policy);
    g_clear_pointer(&self->logged, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run, clear_run)

/* ---- What is left ---- */

static gt_work_left find_work_left(const run *self) {
    double n_cores = gt_auto_cores(self->options);
    gt_work_left left = {.total = self->work};
    if (!self->is_timed) {
        left.work = self->work - gt_policy_spent(self->policy);
        left.time = self->work / n_cores;
        return left;
    }
    left.time = self->deadline - gt_now();
    left.work = left.time * n_cores;
    for (size_t i = 0; i < self->attempts->len; i++) {
        const gt_attempt *attempt = self->attempts->pdata[i];
        left.work -= gt_history_pass_seconds(gt_policy_history(self->policy), &attempt->config) *
                     gt_attempt_passes_left(attempt);
    }
    return left;
}

static size_t numbers_a_trial(const run *self) {
    const GPtrArray *proposals = self->search->portfolio->proposals;
    unsigned outputs = 0;
    for (size_t i = 0; i < proposals->len; i++)
        outputs |= ((const gt_proposal *)proposals->pdata[i])->learner->outputs;
    return gt_out_of_fold_size(gt_prediction_store_rows(self->rung.store), outputs);
}

static size_t trials_an_attempt(const run *self) {
    return CLAMP(NUMBERS_AN_ATTEMPT / numbers_a_trial(self), 1, MAX_TRIALS_AN_ATTEMPT);
}

/* The ensemble needs the predictions of every trial. */
static bool has_room_for_trials(const run *self) {
    size_t n_trials =
        self->rung.score_table->trials->len + (self->attempts->len + 1) * trials_an_attempt(self);
    return n_trials <= GT_MAX_STORED_TRIALS &&
           n_trials * numbers_a_trial(self) <= self->search->prediction_cap;
}

/* ---- Attempts ---- */

static bool start_attempt(run *self, const gt_config *config, GError **error) {
    const gt_cell_recorder *recorder = &self->scheduler.recorder;
    size_t number = self->n_started++;
    if (!config->proposal)
        return true;
    bool is_logged = number < self->logged->len;
    if (self->is_timed && recorder->journal && !is_logged &&
        !gt_attempt_log_write(recorder->journal, recorder->place, number, config, error))
        return false;
    gt_attempt_rules rules = gt_policy_start(self->policy, config, self->work);
    gt_attempt *attempt = gt_attempt_new(config, rules, self->rung, &self->scheduler, error);
    if (!attempt)
        return false;
    if (self->is_timed && self->n_complete > 0)
        attempt->give_up = gt_now() + fmax(OVERRUN_FACTOR * rules.expected_work,
                                           OVERRUN_SHARE * self->options->time_budget);
    g_ptr_array_add(self->attempts, attempt);
    return true;
}

static bool choose_config(run *self, gt_config *config) {
    if (self->n_started < self->logged->len) {
        *config = g_array_index(self->logged, gt_config, self->n_started);
        return true;
    }
    bool may_go_on = self->is_timed || self->n_started < MAX_UNTIMED_ATTEMPTS;
    if (may_go_on && has_room_for_trials(self) &&
        gt_policy_choose(self->policy, find_work_left(self), config))
        return true;
    bool lacks_score = self->n_complete == 0 && self->attempts->len == 0;
    return lacks_score && self->is_last_rung && gt_policy_choose_quickest(self->policy, config);
}

static bool end_attempt(run *self, size_t index, GError **error) {
    g_autoptr(gt_attempt) attempt = g_ptr_array_remove_index(self->attempts, (guint)index);
    gt_dispatcher_withdraw(self->dispatcher, attempt);
    const gt_trial *best = NULL;
    if (!gt_attempt_commit(attempt, trials_an_attempt(self), &best, error))
        return false;
    self->n_complete += best != NULL;
    return gt_policy_tell(self->policy, attempt, best, error);
}

/* Under a time budget, the policy hears of each attempt as it ends. */
static bool end_finished(run *self, GError **error) {
    double now = gt_now();
    for (size_t i = 0; i < self->attempts->len;) {
        const gt_attempt *attempt = self->attempts->pdata[i];
        if (attempt->batch && now < attempt->give_up)
            i++;
        else if (!end_attempt(self, i, error))
            return false;
    }
    return true;
}

/* Sets `*started` if it did start one. */
static bool start_next(run *self, bool *started, GError **error) {
    gt_config config;
    *started = choose_config(self, &config);
    return !*started || start_attempt(self, &config, error);
}

static bool step_by_clock(run *self, bool *is_over, GError **error) {
    bool has_room = false;
    if (!gt_dispatcher_feed(self->dispatcher, &has_room, error))
        return false;
    if (!end_finished(self, error))
        return false;
    bool started = false;
    if ((has_room || self->attempts->len == 0) && !start_next(self, &started, error))
        return false;
    *is_over = !started && self->attempts->len == 0;
    return started || gt_dispatcher_wait(self->dispatcher, error);
}

/* Starts all that it may, then waits for the oldest attempt. */
static bool step_in_order(run *self, bool *is_over, GError **error) {
    for (bool started = true; started && self->attempts->len < N_UNTOLD;)
        if (!start_next(self, &started, error))
            return false;
    *is_over = self->attempts->len == 0;
    if (*is_over)
        return true;
    const gt_attempt *oldest = self->attempts->pdata[0];
    while (oldest->batch && !gt_progress_stopped(self->progress)) {
        bool has_room = false;
        if (!gt_journal_commit(self->scheduler.recorder.journal, false, error))
            return false;
        if (!gt_dispatcher_feed(self->dispatcher, &has_room, error))
            return false;
        if (!gt_dispatcher_wait(self->dispatcher, error))
            return false;
    }
    return end_attempt(self, 0, error);
}

/* ---- Rungs ---- */

/* A model is owed whatever the budget, and so is the score that chooses it. */
static double find_stopping_time(const run *self) {
    if (self->n_complete == 0 && self->is_last_rung)
        return self->deadline + self->search->last_resort;
    return self->deadline - gt_final_seconds(gt_policy_history(self->policy));
}

static bool search_rung(run *self, GError **error) {
    gt_journal *journal = self->scheduler.recorder.journal;
    for (bool is_over = false; !is_over;) {
        self->progress->deadline = find_stopping_time(self);
        if (gt_progress_stopped(self->progress))
            break;
        if (!gt_journal_commit(journal, false, error))
            return false;
        if (!(self->is_timed ? step_by_clock : step_in_order)(self, &is_over, error))
            return false;
    }
    while (self->attempts->len > 0)
        if (!end_attempt(self, 0, error))
            return false;
    return gt_journal_commit(journal, true, error);
}

static gt_journal_place place_of(const run *self, size_t rung) {
    return (gt_journal_place){.part = self->search->scheduler.recorder.place.part,
                              .sample = rung ? self->search->ladder->rungs[rung].n_rows : 0};
}

static GArray *read_log(const run *self, size_t rung, GError **error) {
    gt_journal *journal = self->is_timed ? self->search->scheduler.recorder.journal : NULL;
    return gt_attempt_log_read(journal, place_of(self, rung), self->search->portfolio, error);
}

static bool run_rung(run *self, size_t rung, double refit_ratio, GError **error) {
    gt_auto_search *search = self->search;
    if (!gt_ladder_open(search->ladder, rung, error))
        return false;
    self->rung = search->ladder->rungs[rung];
    gt_prediction_store_set_cap(self->rung.store,
                                MAX(search->prediction_cap, numbers_a_trial(self)));
    self->scheduler.recorder.place = place_of(self, rung);
    self->n_started = self->n_complete = 0;
    g_clear_pointer(&self->logged, g_array_unref);
    self->logged = read_log(self, rung, error);
    if (!self->logged)
        return false;
    gt_progress_watch(self->progress, self->rung.score_table);
    gt_policy_begin_rung(self->policy, self->rung, refit_ratio);
    if (!search_rung(self, error))
        return false;
    if (self->n_complete > 0)
        search->rung = rung;
    return true;
}

/* Tries the proposals on a sample, to learn which deserve all the rows. */
static bool screen(run *self, size_t rung, double work, double deadline, GError **error) {
    self->work = GT_SCREENING_SHARE * work;
    self->deadline = gt_now() + GT_SCREENING_SHARE * (deadline - gt_now());
    return run_rung(self, rung, 0, error);
}

/* One split leaves most rows without a held-out residual. */
static double residual_seconds(const gt_auto_search *search, const gt_options *options) {
    const gt_proposal *proposal = gt_auto_residual_proposal(search->portfolio, options);
    return proposal && search->ladder->rungs[0].n_splits > 1 ? proposal->seconds : 0;
}

bool gt_auto_run(gt_auto_search *search, GError **error) {
    const gt_options *options = search->scheduler.progress->options;
    g_auto(run) self = {.search = search,
                        .options = options,
                        .progress = search->scheduler.progress,
                        .is_timed = options->time_budget > 0,
                        .policy = gt_policy_new(search->portfolio, options),
                        .attempts = g_ptr_array_new(),
                        .scheduler = search->scheduler};
    self.dispatcher = gt_dispatcher_new(search->scheduler.pool, self.attempts);
    search->ladder->unknown_exponent = GROWTH_EXPONENT;
    double work = gt_auto_work(search->portfolio, options);
    double deadline = search->deadline - BLENDING_SHARE * options->time_budget;
    deadline -= residual_seconds(search, options);
    if (self.is_timed)
        work = fmax(deadline - gt_now(), 0) * gt_auto_cores(options);
    gt_auto_rungs rungs = gt_auto_choose_rungs(search->portfolio, search->ladder, work);
    if (rungs.screening && !screen(&self, rungs.screening, work, deadline, error))
        return false;
    self.work = rungs.screening ? (1 - GT_SCREENING_SHARE) * work : work;
    self.deadline = deadline;
    self.is_last_rung = self.n_complete == 0;
    double growth =
        (double)search->portfolio->n_rows / (double)search->ladder->rungs[rungs.deciding].n_rows;
    double refit_ratio = search->refits ? fmin(pow(growth, GROWTH_EXPONENT), MAX_REFIT_RATIO) : 0;
    if (!run_rung(&self, rungs.deciding, refit_ratio, error))
        return false;
    search->final_seconds = gt_final_seconds(gt_policy_history(self.policy));
    return true;
}

/* ---- The model string ---- */

bool gt_auto_is_named(const char *models, bool *is_auto, GError **error) {
    g_auto(GStrv) names = g_strsplit_set(models, ",+", -1);
    *is_auto = false;
    for (char **name = names; *name; name++)
        *is_auto |= g_str_equal(g_strstrip(*name), "auto");
    if (*is_auto && names[1])
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "auto chooses the models and steps itself, so it stands alone; write auto, "
                       "or name the models and add --ensemble");
    return true;
}

size_t gt_auto_max_levels(size_t n_rows) {
    return CLAMP(n_rows / ROWS_A_LEVEL, GT_DEFAULT_MAX_LEVELS, MAX_KEPT_LEVELS);
}

bool gt_auto_check_options(const gt_options *options, const char *values, GError **error) {
    const gt_grid *grid = options->own_grid;
    const struct {
        bool is_given;
        const char *name;
    } refused[] = {
        {(values && *values) || (grid && grid->crossed->len + grid->rows->len > 0),
         "parameter values"},
        {options->grid != NULL, "--grid"},
        {options->strategy != GT_STRATEGY_GRID, "--strategy"},
        {options->trials > 0, "--trials"},
        {options->batch > 0, "--batch"},
        {options->refine > 0, "--refine"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        if (refused[i].is_given)
            return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                           "auto chooses the candidates itself, so it takes no %s; use "
                           "--time-budget to search more or less, or name a model",
                           gt_spelled(refused[i].name));
    return true;
}
