#include "search/tuning/forecast.h"

#include "base/memory.h"
#include "base/system/clock.h"
#include "data/resample/samples.h"
#include "search/strategy/fit_groups.h"

#include <math.h>

#define ENOUGH_SECONDS 0.2 /* a fit this long is timed well */
#define MAX_SECONDS 2.0

enum {
    MIN_NUMBERS = 500000, /* in the data; with fewer, the first cells soon show the pace */
    MIN_ROWS = 200,
    MAX_SAMPLED = 100000, /* the rows that samples are drawn from */
    MIN_RATIO = 27        /* of all rows to the largest sample, which keeps the cost unseen */
};

typedef struct timing {
    double n_rows;
    double seconds;
} timing;

/* The sample's first rows stand in for held-out ones, as only the time matters. */
static timing time_fit(gt_session *session, gt_refit fit, gt_subset sample, double held_out_ratio) {
    fit.train = sample;
    fit.held_out = (gt_subset){(size_t)ceil(held_out_ratio * (double)sample.n_rows), sample.rows};
    double deadline = session->progress.deadline = gt_now() + MAX_SECONDS;
    bool finished = gt_refit_run(session->pool, &fit, NULL);
    session->progress.deadline = INFINITY;
    g_free(fit.predictions.numbers);
    double unfinished = gt_now() >= deadline ? MAX_SECONDS : (double)NAN;
    return (timing){(double)sample.n_rows, finished ? fit.seconds : unfinished};
}

static double extrapolate(timing smaller, timing larger, size_t n_rows) {
    double exponent = log(larger.seconds / smaller.seconds) / log(larger.n_rows / smaller.n_rows);
    /* Small fits have costs that do not grow with the rows. */
    if (exponent < 1) {
        double slope = fmax(larger.seconds - smaller.seconds, 0) / (larger.n_rows - smaller.n_rows);
        return larger.seconds + slope * ((double)n_rows - larger.n_rows);
    }
    exponent = isnan(exponent) ? 1 : fmin(exponent, 2);
    return larger.seconds * pow((double)n_rows / larger.n_rows, exponent);
}

static bool time_samples(gt_session *session, gt_refit fit, const gt_splits *splits,
                         double *seconds, GError **error) {
    g_autofree uint32_t *rows = GT_NEW(uint32_t, splits->max_train, error);
    if (!rows)
        return false;
    gt_subset train = gt_splits_train(splits, splits->count - 1, rows);
    size_t stride = train.n_rows / MAX_SAMPLED + 1;
    gt_subset thinned = {train.n_rows / stride, rows};
    for (size_t i = 0; i < thinned.n_rows; i++)
        rows[i] = rows[i * stride];
    g_autoptr(gt_sample_order) order =
        gt_sample_order_new(session->result->frame, thinned, false, fit.seed, error);
    if (!order)
        return false;
    double held_out_ratio =
        fmin((double)splits->n_held_out / (double)(splits->count * train.n_rows), 1);
    size_t n_rows = train.n_rows / MIN_RATIO;
    while (n_rows / GT_RUNG_RATIO >= MIN_ROWS)
        n_rows /= GT_RUNG_RATIO;
    timing smaller = {NAN, NAN};
    timing larger = smaller;
    for (; n_rows > 0 && n_rows <= train.n_rows / MIN_RATIO; n_rows *= GT_RUNG_RATIO) {
        smaller = larger;
        gt_subset sample = gt_sample_take(order, (double)n_rows / (double)thinned.n_rows, rows);
        larger = time_fit(session, fit, sample, held_out_ratio);
        if (larger.seconds >= (isnan(smaller.seconds) ? MAX_SECONDS / 4 : ENOUGH_SECONDS))
            break;
    }
    *seconds = extrapolate(smaller, larger, train.n_rows);
    return true;
}

bool gt_forecast_cell(gt_session *session, gt_learner *learner, const gt_splits *splits,
                      gt_batch batch, double *seconds, GError **error) {
    *seconds = NAN;
    /* The fits of a worker program are its caller's own code, which may count or log them. */
    if (!gt_progress_may_warn(&session->progress) || learner->info->evaluates ||
        learner->source.program || learner->shape.n_entries < MIN_NUMBERS)
        return true;
    g_auto(gt_fit_groups) groups = {0};
    if (!gt_fit_groups_init(&groups, batch.trials, batch.n_trials, error))
        return false;
    gt_fit_groups_spread(&groups, session->options->seed);
    gt_fit_group central = groups.items[0];
    gt_refit fit = {.learner = learner,
                    .values = central.trials[central.n_trials - 1]->values,
                    .outputs = learner->outputs,
                    .seed = session->options->seed,
                    .memory = session->memory,
                    .timeout = MAX_SECONDS,
                    .is_small = true};
    if (!time_samples(session, fit, splits, seconds, error))
        return false;
    *seconds *= (double)groups.count / (double)batch.n_trials;
    return true;
}
