#include "search/tuning/budget.h"

#include "base/memory.h"
#include "base/system/clock.h"
#include "data/resample/samples.h"
#include "search/strategy/fit_groups.h"

#include <math.h>

/* These are shares of the budget. */
#define OUTPUT_SHARE 0.04 /* kept for the analysis and the reports */
#define OVERRUN_SHARE 0.1 /* by which a fit that was expected to end in time may be late */
#define LAST_RESORT_SHARE 10.0

#define MAX_RESERVE_SHARE 0.45 /* of the time after reading, for the final fit */
#define RESERVE_MARGIN 1.4
#define ENSEMBLE_FITS 3.0    /* the members, side by side, may take as long as this many */
#define CALIBRATION_FITS 4.0 /* a fit that calibrates takes about as long as this many */
#define MIN_SECONDS 0.5      /* for the final fit, however late it starts */
#define MIN_LAST_RESORT 3.0
#define MIN_GROWTH 1.3       /* a smaller gain in rows is not worth another fit */
#define EXPONENT_MARGIN 0.15 /* more rows also outgrow the caches, and a late fit is all lost */
#define TRUSTED_GROWTH 9.0   /* the time of a larger step is not foretold */

double gt_budget_end(const gt_session *session) {
    const gt_options *options = session->options;
    if (options->time_budget <= 0)
        return INFINITY;
    double started = gt_options_clock_start(options, session->progress.started);
    return started + (1 - OUTPUT_SHARE) * options->time_budget;
}

double gt_budget_overrun(const gt_options *options) {
    return OVERRUN_SHARE * options->time_budget;
}

double gt_budget_last_resort(const gt_options *options) {
    return fmax(LAST_RESORT_SHARE * options->time_budget, MIN_LAST_RESORT);
}

/* ---- Costs ---- */

gt_fit_cost gt_fit_cost_of(const gt_ladder *ladder, const gt_trial *trial) {
    gt_fit_cost cost = {.n_rows = 1,
                        .exponent = gt_ladder_growth(ladder, trial->space).exponent,
                        .min_rows =
                            ladder->n_rungs > 1 ? ladder->rungs[ladder->n_rungs - 1].n_rows : 0};
    size_t rung = 0;
    while (rung < ladder->n_rungs && isnan(gt_ladder_cell_seconds(ladder, rung, trial)))
        rung++;
    if (rung == ladder->n_rungs)
        return cost;
    cost.n_rows = (double)ladder->rungs[rung].n_rows;
    const GPtrArray *twins = ladder->rungs[rung].score_table->trials;
    for (size_t i = 0; i < twins->len; i++)
        if (gt_trials_share_fit(twins->pdata[i], trial))
            cost.seconds += fmax(gt_ladder_cell_seconds(ladder, rung, twins->pdata[i]), 0);
    return cost;
}

double gt_fit_seconds(gt_fit_cost cost, size_t n_rows) {
    return cost.seconds * pow((double)n_rows / cost.n_rows, cost.exponent);
}

static double rows_for(gt_fit_cost cost, double seconds) {
    return cost.n_rows * pow(fmax(seconds, 0) / cost.seconds, 1 / cost.exponent);
}

static double calibration_factor(const gt_learner *learner, bool calibrate) {
    bool is_extra = calibrate && learner->space->design->n_classes > 0 &&
                    gt_calibrates(learner->info->table.flags) &&
                    !(learner->outputs & GT_OUTPUT_PROBABILITIES);
    return is_extra ? CALIBRATION_FITS : 1;
}

double gt_budget_reserve(const gt_session *session, const gt_learner *learner, gt_fit_cost cost) {
    double seconds = gt_fit_seconds(cost, session->result->n_rows) *
                     calibration_factor(learner, !session->options->no_calibration);
    seconds *= gt_session_blends(session) ? ENSEMBLE_FITS : 1;
    double available = fmax(gt_budget_end(session) - session->progress.started, 0);
    return fmin(RESERVE_MARGIN * seconds, MAX_RESERVE_SHARE * available);
}

/* ---- Fitting in time ---- */

typedef struct growing_fit {
    gt_session *session;
    gt_refit whole; /* as it was asked for */
    gt_fit_cost cost;
    double deadline;
    double overrun;
    gt_sample_order *order; /* NULL until a sample is needed */
    uint32_t *rows;
    gt_refit done; /* the largest that has finished; it has no rows before any */
} growing_fit;

static void clear_growing_fit(growing_fit *self) {
    gt_refit_clear(&self->done);
    gt_sample_order_free(self->order);
    g_free(self->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(growing_fit, clear_growing_fit)

static bool take_rows(growing_fit *self, size_t n_rows, gt_subset *sample, GError **error) {
    gt_subset all = *sample = self->whole.train;
    if (n_rows >= all.n_rows)
        return true;
    if (!self->order) {
        self->rows = GT_NEW(uint32_t, all.n_rows, error);
        if (!self->rows)
            return false;
        self->order =
            gt_sample_order_new(self->session->result->frame, all, true, self->whole.seed, error);
        if (!self->order)
            return false;
    }
    *sample = gt_sample_take(self->order, (double)n_rows / (double)all.n_rows, self->rows);
    return true;
}

static void learn_cost(growing_fit *self, size_t n_rows, double seconds) {
    double ratio = (double)n_rows / self->cost.n_rows;
    if (self->done.train.n_rows > 0 && ratio >= 2)
        self->cost.exponent = CLAMP(log(seconds / self->cost.seconds) / log(ratio), 1, 3);
    self->cost.n_rows = (double)n_rows;
    self->cost.seconds = seconds;
}

/* Sets `*late`, and fails, if the fit was given up after `limit` seconds. */
static bool try_fit(growing_fit *self, size_t n_rows, double limit, bool *late, GError **error) {
    gt_session *session = self->session;
    gt_refit fit = self->whole;
    if (!take_rows(self, n_rows, &fit.train, error))
        return false;
    fit.timeout = fit.timeout > 0 ? fmin(fit.timeout, limit) : limit;
    double started = gt_now();
    session->progress.deadline = started + limit;
    bool finished = gt_refit_run(session->pool, &fit, error);
    session->progress.deadline = INFINITY;
    double seconds = gt_now() - started;
    *late = !finished && seconds >= limit && !session->progress.cancelled;
    if (!finished)
        return false;
    learn_cost(self, fit.train.n_rows, seconds);
    gt_refit_clear(&self->done);
    self->done = fit;
    return true;
}

/* Unless all the rows are sure to fit, the first model is a quick one to fall back on. */
static bool make_first_model(growing_fit *self, GError **error) {
    size_t n_all = self->whole.train.n_rows;
    size_t min_rows = self->cost.min_rows ? MIN(self->cost.min_rows, n_all) : n_all;
    for (size_t max_rows = n_all;;) {
        double left = fmax(self->deadline - gt_now(), MIN_SECONDS);
        size_t n_rows = max_rows;
        /* A time that was measured on nearly as many rows needs no such margin. */
        bool is_measured = MIN_GROWTH * self->cost.n_rows >= (double)max_rows;
        if (gt_fit_seconds(self->cost, max_rows) > (is_measured ? left : left / 3))
            n_rows = (size_t)fmin(rows_for(self->cost, left / 10), (double)n_all / GT_RUNG_RATIO);
        n_rows = MAX(MIN(n_rows, max_rows), min_rows);
        bool is_smallest = n_rows == min_rows;
        double limit = is_measured && n_rows == max_rows ? left + self->overrun : 0.75 * left;
        if (is_smallest)
            limit = gt_budget_last_resort(self->session->options);
        bool late = false;
        g_autoptr(GError) failure = NULL;
        if (try_fit(self, n_rows, limit, &late, &failure))
            return true;
        if (!late || is_smallest) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        max_rows = (size_t)((double)n_rows / TRUSTED_GROWTH);
    }
}

/* 0 if no larger fit is worth trying. */
static size_t next_size(const growing_fit *self) {
    size_t n_all = self->whole.train.n_rows;
    double n_done = (double)self->done.train.n_rows;
    double left = self->deadline - gt_now();
    if (self->done.train.n_rows >= n_all)
        return 0;
    gt_fit_cost cost = self->cost;
    cost.exponent += EXPONENT_MARGIN;
    if (gt_fit_seconds(cost, n_all) <= left + self->overrun / 2)
        return n_all;
    double n_rows = fmin(rows_for(cost, 0.9 * left), (double)n_all);
    if (n_rows > TRUSTED_GROWTH * n_done)
        return (size_t)(n_rows / GT_RUNG_RATIO);
    return n_rows >= MIN_GROWTH * n_done ? (size_t)n_rows : 0;
}

static bool grow_model(growing_fit *self, GError **error) {
    bool late = false;
    for (size_t n_rows = 0; (n_rows = next_size(self)) > 0;) {
        g_autoptr(GError) failure = NULL;
        if (try_fit(self, n_rows, self->deadline + self->overrun - gt_now(), &late, &failure))
            continue;
        if (!late) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (!self->whole.keep || !gt_model_stays_in_worker(self->whole.learner))
            return true;
        /* The last model went with its worker. */
        return try_fit(self, self->done.train.n_rows, gt_budget_last_resort(self->session->options),
                       &late, error);
    }
    return true;
}

bool gt_refit_in_time(gt_session *session, gt_refit *fit, gt_fit_cost cost, double deadline,
                      GError **error) {
    cost.seconds *= calibration_factor(fit->learner, fit->calibrate);
    g_auto(growing_fit)
        self = {.session = session,
                .whole = *fit,
                .cost = cost,
                .deadline = fmax(deadline, gt_now() + (fit->keep ? MIN_SECONDS : 0)),
                .overrun = fit->keep ? gt_budget_overrun(session->options) : 0};
    if (!make_first_model(&self, error))
        return false;
    if (!grow_model(&self, error))
        return false;
    *fit = self.done;
    fit->train.rows = NULL;
    self.done = (gt_refit){0};
    return true;
}
