/* The option "time-budget" for a whole run: it divides the time between the searches and the final
 * fit, and makes that fit on as many rows as there is time for. How one search spends its part is
 * in strategy/budget.c. */
#ifndef GT_SEARCH_TUNING_BUDGET_H
#define GT_SEARCH_TUNING_BUDGET_H

#include "search/scores/ladder.h"
#include "search/setup/session.h"

/* The time of one fit, as a power of its rows. */
typedef struct gt_fit_cost {
    double n_rows;
    double seconds; /* 0 if unknown */
    double exponent;
    size_t min_rows; /* the smallest sample worth fitting; 0 if the rows are too few for one */
} gt_fit_cost;

/* From the cells of `trial` and the trials that share its fit. */
gt_fit_cost gt_fit_cost_of(const gt_ladder *ladder, const gt_trial *trial);

double gt_fit_seconds(gt_fit_cost cost, size_t n_rows);

/* When the run's last fit is to end; infinite without a budget. */
double gt_budget_end(const gt_session *session);

/* By how much a fit that was expected to end in time may be late. */
double gt_budget_overrun(const gt_options *options);

/* How long the run may go on for the sake of a first score, or of any model. */
double gt_budget_last_resort(const gt_options *options);

/* The seconds to keep for a final fit with this cost. */
double gt_budget_reserve(const gt_session *session, const gt_learner *learner, gt_fit_cost cost);

/* Runs a fit that is to end by `deadline`, on a sample of its training rows if need be. Afterwards
 * `fit->train` has the number of rows that were used, and does not list them. */
bool gt_refit_in_time(gt_session *session, gt_refit *fit, gt_fit_cost cost, double deadline,
                      GError **error);

#endif
