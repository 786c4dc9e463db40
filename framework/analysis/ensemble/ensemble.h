/* Chooses a search's ensemble, and finds out whether it beats a single winner. Both ways of
 * choosing are cross-fitted: all of the choice is made again for each fold of the held-out rows,
 * from the other folds, and scored on that fold alone. */
#ifndef GT_ANALYSIS_ENSEMBLE_ENSEMBLE_H
#define GT_ANALYSIS_ENSEMBLE_ENSEMBLE_H

#include "analysis/ensemble/blend.h"
#include "search/scores/prediction_store.h"

/* How one way of choosing does on rows that had no say in the choice. */
typedef struct gt_cross_fit {
    gt_score_table *table;        /* NULL if there is no score */
    const gt_trial *trial;        /* the only one there; it has scores, and no values */
    double se;                    /* by the splits or by the rows, whichever is larger */
    double blocks[GT_MAX_BLOCKS]; /* the jackknife's pseudo-values */
    gt_predictions *held_out;     /* for each split */
} gt_cross_fit;

static inline double gt_cross_fit_score(const gt_cross_fit *fit) {
    return fit->table ? fit->trial->scores[0] : (double)NAN;
}

typedef struct gt_ensemble_input {
    const gt_score_table *score_table;
    const gt_prediction_store *store;
    gt_splits *splits;
    const gt_trial *winner;
    gt_blend_budget budget;
    /* The weight is spread, and the blend is used however it compares. It is for candidates that
     * were themselves chosen by their scores, which flatters the best of them. */
    bool prefers_blend;
} gt_ensemble_input;

/* What a fitted model costs. */
typedef struct gt_ensemble_cost {
    size_t bytes;       /* 0 if it cannot be saved */
    double row_seconds; /* to predict a row of a batch, on one core */
} gt_ensemble_cost;

typedef struct gt_ensemble {
    gt_ensemble_input input;
    bool is_used;
    bool is_ruled_out; /* it is clearly worse than a single winner, or could not be fitted */
    gt_blend blend;    /* if it is not used, the winner alone */
    gt_cross_fit blended;
    gt_cross_fit single;
    gt_ensemble_cost cost;      /* 0 until the members have been fitted */
    const char *residual_model; /* the name of one that was fitted to correct them; or NULL */
    bool has_lookup;            /* its model has a lookup table of the training rows */

    /* The predictions of candidates that the search's own store had no room for; or NULL. */
    gt_score_table *extra_table;
    gt_prediction_store *extra_store;
} gt_ensemble;

/* The winner alone, with no score. */
gt_ensemble *gt_ensemble_new(gt_ensemble_input input);

/* Chooses from these, whose predictions must outlast the ensemble. With `is_forced` the blend is
 * used however it compares. It leaves no score if the held-out rows cannot be dealt into folds. */
bool gt_ensemble_choose(gt_ensemble *ensemble, const gt_blend_member *candidates,
                        size_t n_candidates, bool is_forced, GError **error);

void gt_ensemble_keep_winner(gt_ensemble *ensemble);

/* The better of two scores that differ only by chance would flatter. So it is the blend's, even if
 * the winner is kept, unless the blend is ruled out. */
static inline const gt_cross_fit *gt_ensemble_score(const gt_ensemble *ensemble) {
    return ensemble->is_ruled_out ? &ensemble->single : &ensemble->blended;
}

/* The cross-fitted predictions of one that is used, for gt_held_out_free. */
gt_predictions *gt_ensemble_take_held_out(gt_ensemble *ensemble);

void gt_ensemble_free(gt_ensemble *ensemble);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_ensemble, gt_ensemble_free)

/* Quick, spread weights for the selecting metric, with no cross-fitting. The trials are complete.
 * One whose predictions are not stored gets 0, as does any past the first GT_MAX_MEMBERS. */
bool gt_blend_weights(const gt_prediction_store *store, const gt_trial *const *trials, size_t n,
                      double *weights, GError **error);

#endif
