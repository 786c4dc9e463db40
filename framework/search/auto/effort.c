#include "search/auto/effort.h"

#include "base/threads/parallel.h"
#include "space/syntax/numbers.h"

#include <math.h>

/* Without a time budget, a table of 5,000 numbers gets this many seconds. */
#define USUAL_WORK 3.0
#define USUAL_ENTRIES 5000.0
#define USUAL_CORES 2.0
#define MIN_FITS 6.0
#define RESIDUAL_SHARE 0.03 /* of the work */

#define SECONDS_AROUND_A_FIT 0.002
#define HELD_OUT_ROWS 8000.0 /* of a single split, within the next two shares */
#define MIN_HOLDOUT 0.04
#define MAX_HOLDOUT 0.2

/* These count the typical fits that the work allows. */
#define FITS_TO_DECIDE 1.0     /* with fewer, a sample has to do */
#define FITS_WITHOUT_SCREEN 25 /* with fewer, screening pays */
#define FITS_TO_SCREEN 6.0

enum {
    MIN_SCREENED_ROWS = 8000 /* fewer say too little about more */
};

double gt_auto_cores(const gt_options *options) {
    if (options->time_budget <= 0)
        return USUAL_CORES;
    size_t n_workers = MAX(options->workers, 1);
    return (double)(options->open_executor ? n_workers : MIN(n_workers, gt_n_cores()));
}

/* The seconds of a typical fit: that of the first of the most promising proposals. */
static double typical_seconds(const gt_portfolio *portfolio) {
    const gt_proposal *best = portfolio->proposals->pdata[0];
    for (size_t i = 1; i < portfolio->proposals->len; i++) {
        const gt_proposal *proposal = portfolio->proposals->pdata[i];
        if (proposal->promise > best->promise)
            best = proposal;
    }
    return SECONDS_AROUND_A_FIT + best->seconds;
}

double gt_auto_work(const gt_portfolio *portfolio, const gt_options *options) {
    if (options->time_budget > 0)
        return options->time_budget * gt_auto_cores(options) / (double)(options->outer + 1);
    return fmax(USUAL_WORK * sqrt((double)portfolio->n_entries / USUAL_ENTRIES),
                MIN_FITS * typical_seconds(portfolio));
}

const gt_proposal *gt_auto_residual_proposal(const gt_portfolio *portfolio,
                                             const gt_options *options) {
    for (size_t i = 0; i < portfolio->residual_proposals->len; i++) {
        const gt_proposal *proposal = portfolio->residual_proposals->pdata[i];
        if (proposal->n_at_once > 0 &&
            proposal->seconds <= RESIDUAL_SHARE * gt_auto_work(portfolio, options))
            return proposal;
    }
    return NULL;
}

bool gt_auto_is_given_splits(const gt_split_settings *settings, const gt_frame *frame) {
    return settings->cv || settings->holdout != 0 || settings->repeats > 1 || settings->bootstrap ||
           settings->loo || settings->listed.count || frame->folds;
}

gt_split_settings gt_auto_splits(const gt_portfolio *portfolio, const gt_options *options,
                                 const gt_frame *frame) {
    gt_split_settings settings = options->splits;
    double n_fits = gt_auto_work(portfolio, options) / typical_seconds(portfolio);
    double n_rows = (double)portfolio->n_rows;
    /* The more rows, the less a second split adds to the first. */
    if (n_rows >= 2500 && n_fits < 35 * pow(n_rows / 2500, 0.75)) {
        double share = gt_round_digits(HELD_OUT_ROWS / n_rows, 1);
        settings.holdout = CLAMP(share, MIN_HOLDOUT, MAX_HOLDOUT);
        return settings;
    }
    bool has_free_rows = !frame->groups && !frame->times && n_rows - (double)frame->n_copies >= 100;
    if (!has_free_rows)
        return settings;
    if (n_fits < 15)
        settings.cv = 3;
    else if (n_fits >= 400 && n_rows < 5000)
        settings.cv = 10;
    if (n_fits >= 1200 && n_rows < 1000)
        settings.repeats = 2;
    return settings;
}

/* The highest rung from `first` on where the work allows this many typical fits; or the lowest. */
static size_t find_rung(const gt_portfolio *portfolio, const gt_ladder *ladder, size_t first,
                        double work, double n_fits) {
    double seconds_a_row = typical_seconds(portfolio) / (double)portfolio->n_rows;
    size_t rung = first;
    while (rung + 1 < ladder->n_rungs) {
        const gt_rung *at = &ladder->rungs[rung];
        if (n_fits * seconds_a_row * (double)(at->n_rows * at->n_splits) <= work)
            break;
        rung++;
    }
    return rung;
}

gt_auto_rungs gt_auto_choose_rungs(const gt_portfolio *portfolio, const gt_ladder *ladder,
                                   double work) {
    gt_auto_rungs rungs = {.deciding = find_rung(portfolio, ladder, 0, work, FITS_TO_DECIDE)};
    size_t roomy = find_rung(portfolio, ladder, rungs.deciding, work, FITS_WITHOUT_SCREEN);
    if (roomy == rungs.deciding)
        return rungs;
    size_t rung =
        find_rung(portfolio, ladder, rungs.deciding + 2, GT_SCREENING_SHARE * work, FITS_TO_SCREEN);
    if (rung < ladder->n_rungs && ladder->rungs[rung].n_rows >= MIN_SCREENED_ROWS)
        rungs.screening = rung;
    return rungs;
}
