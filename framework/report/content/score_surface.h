/* How the winning model's score depends on each searched parameter and on pairs of them. The
 * profiles and heat maps of the text and HTML reports are drawn from this. */
#ifndef GT_REPORT_CONTENT_SCORE_SURFACE_H
#define GT_REPORT_CONTENT_SCORE_SURFACE_H

#include "search/job/result.h"

/* The values that one parameter took. Neighbouring values share a level if there are more values
 * than levels. */
typedef struct gt_sweep {
    const gt_result *result;
    size_t parameter;
    const char *name;
    bool numeric;
    GArray *values;  /* of gridtune_value: those that have a score, in order */
    size_t n_levels; /* a narrow chart may lower it */
    double effect;   /* the spread of the levels' best scores */
} gt_sweep;

/* The winner's parameters that took several values, as gt_sweep, the most influential first. */
GPtrArray *gt_sweeps_new(const gt_result *result);

/* A level's value; for several, "<=" and the highest. */
char *gt_sweep_label(const gt_sweep *sweep, size_t level);

/* The best complete trial at each level of `across`, for one level of `down` after another; NULL
 * where there is none. `down` may be NULL. Free the array with g_free. */
const gt_trial **gt_best_trials_by_level(const gt_sweep *across, const gt_sweep *down);

/* How one of the `best` trials ranks among them: from 1 for the best to 0 for the worst. Ranks keep
 * the good region readable beside scores that are far off. */
double gt_relative_rank(const gt_result *result, const gt_trial *const *best, size_t n_best,
                        const gt_trial *trial);

#endif
