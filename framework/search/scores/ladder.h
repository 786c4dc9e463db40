/* A ladder is one search's splits at several sizes. Rung 0 is the search as it was asked for, and
 * each rung below it trains on a third as many rows, which are among those of the rung above.
 *
 * Every rung has a score table of its own, in which a trial has a "twin" with the same index. What
 * the rungs hold follows from the splits and the seed alone. */
#ifndef GT_SEARCH_SCORES_LADDER_H
#define GT_SEARCH_SCORES_LADDER_H

#include "search/scores/prediction_store.h"

#define GT_RUNG_RATIO 3
#define GT_MAX_RUNGS 24

typedef struct gt_rung {
    size_t n_rows; /* about how many a fit trains on; 0 with no data */
    size_t n_splits;
    /* These are NULL until the rung is opened. */
    gt_score_table *score_table;
    gt_splits *splits;          /* stays NULL with no data */
    gt_prediction_store *store; /* stays NULL if the models return scores */
} gt_rung;

typedef struct gt_ladder {
    const gt_frame *frame; /* may be NULL */
    size_t n_rungs;        /* 1 if the rows are too few for a sample */
    gt_rung rungs[GT_MAX_RUNGS];
    double unknown_exponent; /* of the rows, that a fit's time is taken to grow by until measured */

    /* Private. */
    gt_split_settings settings;
    uint64_t seed;
    gt_splits *few_splits; /* sampled in place of splits that each hold out very little */
    GPtrArray *orders;     /* of gt_sample_order: for each split, its training and held-out rows */
} gt_ladder;

/* Borrows the table, splits and store of `top`, which were made by `settings`. It draws no sample
 * yet. */
gt_ladder *gt_ladder_new(gt_rung top, const gt_frame *frame, const gt_split_settings *settings,
                         uint64_t seed);

/* Draws the rung's samples if need be, and gives every trial a twin there. */
bool gt_ladder_open(gt_ladder *ladder, size_t rung, GError **error);

/* NULL if the rung was last opened before the trial was proposed. */
gt_trial *gt_ladder_twin(const gt_ladder *ladder, size_t rung, const gt_trial *trial);

/* Notes in a trial, of any rung, that it got no further than its twin on this one. */
void gt_ladder_note_sample(const gt_ladder *ladder, size_t rung, gt_trial *trial);
/* Likewise for the highest rung below `above` on which it is complete, if there is one. */
void gt_ladder_note_last_sample(const gt_ladder *ladder, size_t above, gt_trial *trial);

/* The mean time of a twin's cells; NaN if none is known. */
double gt_ladder_cell_seconds(const gt_ladder *ladder, size_t rung, const gt_trial *trial);

/* How the time of one model's cells grows with the rows. */
typedef struct gt_growth {
    double times[GT_MAX_RUNGS]; /* on each rung, relative to the lowest; measured where possible */
    double exponent;            /* of the rows, between the highest rungs that were measured */
} gt_growth;

gt_growth gt_ladder_growth(const gt_ladder *ladder, const gt_space *space);

/* The rung that should choose the winner of a search that ran out of time: the highest that has
 * scored the best of those below it, or something better. */
size_t gt_ladder_deciding_rung(const gt_ladder *ladder);

/* Hands the caller a rung's table, splits and store, and takes over those of rung 0 for them. The
 * ladder can then only be freed. */
gt_rung gt_ladder_exchange(gt_ladder *ladder, size_t rung);

void gt_ladder_free(gt_ladder *ladder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_ladder, gt_ladder_free)

#endif
