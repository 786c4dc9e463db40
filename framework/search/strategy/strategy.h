/* The ways of searching. A strategy decides which candidates to try, and a pruner how much of each
 * to evaluate. Both are asked and then told, by the tuner, and neither runs anything. Each is a
 * file of static functions that ends in one of these tables; tuner.c chooses among them.
 *
 * They decide from the scores of the cells that they asked for, in the order proposed, so the
 * number of workers and resuming change nothing. The time budget alone goes by the clock. */
#ifndef GT_SEARCH_STRATEGY_STRATEGY_H
#define GT_SEARCH_STRATEGY_STRATEGY_H

#include "search/strategy/study.h"

/* A round is one `ask`, the evaluation of what it proposed, and one `tell`. */
typedef struct gt_strategy_impl {
    /* The most candidates that it can propose. NULL if that follows from the scores. */
    bool (*count)(const gt_space *space, const gt_options *options, double *n_candidates,
                  GError **error);
    /* Returns the state that the other calls get. */
    void *(*start)(gt_study *study);
    bool (*has_next)(const void *state);
    /* Proposes the next round's candidates, if any, with gt_study_propose. */
    bool (*ask)(void *state, GError **error);
    /* The round's trials have their scores. May be NULL. */
    void (*tell)(void *state);
    /* Adds remarks on a search that has ended. May be NULL. */
    void (*explain)(const void *state);
    void (*destroy)(void *state);
} gt_strategy_impl;

extern const gt_strategy_impl gt_grid_strategy;
extern const gt_strategy_impl gt_random_strategy;
extern const gt_strategy_impl gt_tpe_strategy;
/* It follows any of those, for as many rounds as the option "refine" says. */
extern const gt_strategy_impl gt_refine_strategy;

/* Work to be done: the cells that some trials of one model lack on the first `n_splits` splits. */
typedef struct gt_batch {
    gt_trial *const *trials;
    size_t n_trials;
    size_t n_splits;
    size_t rung;          /* of the ladder; below rung 0 it is the trials' twins that run */
    double deadline;      /* by gt_now, at which to give up the rest of it; 0 for none */
    size_t cells_to_come; /* for progress: about how many later batches will add */
} gt_batch;

/* Takes one round's trials through batches. Those that it does not drop go on to the next pruner,
 * and after the last are evaluated in full. */
typedef struct gt_pruner_impl {
    /* Returns the state that the other calls get. It borrows `trials`. */
    void *(*start)(gt_study *study, gt_trial *const *trials, size_t n_trials, GError **error);
    gt_batch (*ask)(void *state);
    /* The batch has its scores. Returns whether there is another. */
    bool (*tell)(void *state);
    /* After its last batch: whether the round goes no further. May be NULL. */
    bool (*ends_round)(const void *state);
    void (*destroy)(void *state);
} gt_pruner_impl;

/* In the order in which they get a round. */
extern const gt_pruner_impl gt_budget_pruner;
extern const gt_pruner_impl gt_halving_pruner;
extern const gt_pruner_impl gt_race_pruner;

/* The rung on which halving starts a study of this many fits; 0 if it would drop none. */
size_t gt_halving_first_rung(const gt_ladder *ladder, double n_fits);
/* About what share of a whole search's time it takes from there. */
double gt_halving_cost(size_t first_rung);

/* Why the table's splits cannot be raced; NULL if they can. */
const char *gt_race_unavailable(const gt_score_table *score_table, const gt_options *options);

#endif
